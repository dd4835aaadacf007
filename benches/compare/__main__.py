"""Times Aipo's engines against LuaJIT, Lua 5.4 and Node. Linux only; see benches/README.md."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

import chart
import contests
import suite
import tables
from engines import ENGINES, Engine, absent_commands, tool_commands, version
from runner import Runner

BENCHES = Path(__file__).resolve().parent.parent


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def words(text: str) -> list[str]:
    return list(dict.fromkeys(text.split(",")))


def output_file(text: str) -> Path:
    """Checked before the runs, so that a mistyped path does not waste them."""
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a file in an existing folder")
    return path


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 benches/compare", description=__doc__)
    add = parser.add_argument
    add("--aipo", default=str(BENCHES.parent / "target/release/aipo"), metavar="PATH", help="default: release build")
    add("--dir", type=Path, default=BENCHES / "programs", help="a folder with a suite.toml")
    add("--only", type=words, default=[], metavar="A,B", help="run only these programs")
    add("--group", type=words, default=[], metavar="G,H", help="run only these groups")
    add("--engines", type=words, default=list(ENGINES), help=",".join(ENGINES))
    add("--runs", type=positive, default=5, metavar="N", help="runs per program and engine (default: 5)")
    add("--timeout", type=positive, default=120, metavar="S", help="seconds allowed per run (default: 120)")
    add("--markdown", type=output_file, metavar="FILE", help="also write the tables here")
    add("--svg", type=output_file, metavar="FILE", help="write a chart of the times here")
    add("--json", type=output_file, metavar="FILE", help="write every sample and the summary here")
    sizes = parser.add_mutually_exclusive_group()
    sizes.add_argument("--small", action="store_true", help="use each program's small size")
    sizes.add_argument("--size", type=positive, metavar="N", help="use this n; the engines must agree")
    return parser


def available_engines(names: list[str], tools: dict[str, str]) -> list[Engine]:
    engines = []
    for name in names:
        if name not in ENGINES:
            raise ValueError(f"unknown engine {name!r}; choose from {', '.join(ENGINES)}")
        if absent := absent_commands(ENGINES[name], tools):
            print(f"leaving out {name}: cannot find {' or '.join(absent)}", file=sys.stderr)
        else:
            engines.append(ENGINES[name])
    if not engines:
        raise ValueError("none of the engines is available")
    return engines


def main() -> int:
    parser = make_parser()
    args = parser.parse_args()
    tools = tool_commands(args.aipo)
    try:
        programs = suite.select(suite.load(args.dir, small=args.small, size=args.size), args.only, args.group)
        engines = available_engines(args.engines, tools)
        needed = dict.fromkeys(tool for engine in engines for tool in engine.needs)
        versions = {tool: version(tool, tools[tool]) for tool in needed}
    except (OSError, ValueError) as error:
        parser.error(str(error))

    report: list[str] = []

    def show(lines: list[str]) -> None:
        report.extend(lines)
        print(*lines, sep="\n", flush=True)

    show(tables.opening(versions, args.runs, [engine.name for engine in engines]))
    runner = Runner(args.dir, engines, tools, args.runs, args.timeout)
    for program in programs:
        runner.run(program)
        show([tables.program_row(program)])
    scores = contests.scores(programs)
    show(tables.closing(scores))

    if args.markdown:
        args.markdown.write_text("\n".join(report) + "\n", encoding="utf-8")
    if args.svg:
        args.svg.write_text(chart.draw(programs), encoding="utf-8")
    if args.json:
        everything = {"versions": versions, "programs": programs, "summary": scores}
        args.json.write_text(json.dumps(everything, default=asdict, indent=2) + "\n", encoding="utf-8")

    failures = [
        (p.name, engine, result.error) for p in programs for engine, result in p.results.items() if result.error
    ]
    for name, engine, reason in failures:
        print(f"FAILED {name} on {engine}: {reason}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
