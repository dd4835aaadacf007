"""The report as Markdown tables, padded so that they also read well in a terminal."""

from collections.abc import Sequence

from contests import Score
from suite import Program, Result

WIDTH = 16


def row(labels: Sequence[str], figures: Sequence[str], width: int = WIDTH) -> str:
    cells = [label.ljust(width) for label in labels] + [figure.rjust(WIDTH) for figure in figures]
    return f"| {' | '.join(cells)} |"


def header(labels: Sequence[str], figures: Sequence[str], width: int = WIDTH) -> list[str]:
    rule = row(["-" * width] * len(labels), ["-" * (WIDTH - 1) + ":"] * len(figures), width)
    return [row(labels, figures, width), rule]


def opening(versions: dict[str, str], runs: int, engines: list[str]) -> list[str]:
    return [
        "; ".join(f"{tool}: {text}" for tool, text in versions.items()),
        "",
        f"Median wall seconds of {runs} run(s), and peak resident memory in MiB.",
        "",
        *header(["Program", "Group"], engines),
    ]


def cell(result: Result) -> str:
    return "FAILED" if result.error else f"{result.median:.3f} s {result.peak_rss_kib / 1024:4.0f} M"


def program_row(program: Program) -> str:
    return row([program.name, program.group], [cell(result) for result in program.results.values()])


def closing(scores: list[Score]) -> list[str]:
    if not scores:
        return []
    width = max(len(f"{score.group}: {score.contest}") for score in scores)
    lines = ["", "A speed-up is the peer's time divided by Aipo's: above 1, Aipo is faster.", ""]
    lines += header(["Contest"], ["Geometric mean", "Programs", "Worst", "Worst program"], width)
    for score in scores:
        figures = [f"{score.geomean:.2f}x", f"{score.counted}/{score.programs}", f"{score.worst_ratio:.2f}x"]
        lines.append(row([f"{score.group}: {score.contest}"], [*figures, score.worst], width))
    return lines
