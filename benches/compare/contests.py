"""Speed-ups of Aipo's engines over their peers, averaged over each group of programs."""

import statistics
from dataclasses import dataclass

from suite import Program, by_group

# One of our engines and its peers, of which the fastest on each program counts.
CONTESTS = [
    ("jit", ["luajit"]),
    ("jit", ["node"]),
    ("jit", ["luajit", "node"]),
    ("interp", ["lua"]),
    ("interp", ["luajit-interp"]),
    ("js", ["node"]),
]


@dataclass(frozen=True)
class Score:
    group: str
    contest: str
    geomean: float
    worst: str
    worst_ratio: float
    counted: int  # the programs that ran correctly on every engine of the contest
    programs: int


def speed_up(program: Program, ours: str, peers: list[str]) -> float | None:
    """The best peer's time divided by ours, if all have a time."""
    times = [time for name in (ours, *peers) if name in program.results and (time := program.results[name].median)]
    return min(times[1:]) / times[0] if len(times) == 1 + len(peers) else None


def scores(programs: list[Program]) -> list[Score]:
    rows = []
    for group, members in by_group(programs).items():
        for ours, peers in CONTESTS:
            if ratios := {program.name: ratio for program in members if (ratio := speed_up(program, ours, peers))}:
                worst = min(ratios, key=ratios.__getitem__)
                against = peers[0] if len(peers) == 1 else f"best({', '.join(peers)})"
                mean = statistics.geometric_mean(ratios.values())
                rows.append(Score(group, f"{ours} vs {against}", mean, worst, ratios[worst], len(ratios), len(members)))
    return rows
