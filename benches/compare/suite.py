"""The programs that `suite.toml` lists, and their results."""

import statistics
import tomllib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Result:
    """The samples of one program on one engine."""

    seconds: list[float] = field(default_factory=list)
    peak_rss_kib: int = 0
    error: str | None = None

    @property
    def median(self) -> float | None:
        return None if self.error else statistics.median(self.seconds)


@dataclass
class Program:
    name: str
    group: str
    size: int | None  # None: as written in the files
    expected: str | None  # None: unknown at this size, so the engines must agree
    results: dict[str, Result] = field(default_factory=dict)


def load(folder: Path, *, small: bool, size: int | None) -> list[Program]:
    programs = []
    for name, entry in tomllib.loads((folder / "suite.toml").read_text(encoding="utf-8")).items():
        try:
            n = entry["small"] if small else size
            outputs = {None: entry["expected"], entry["small"]: entry["expected_small"]}
            programs.append(Program(name, entry["group"], n, outputs.get(n)))
        except KeyError as key:
            raise ValueError(f"suite.toml: [{name}] lacks {key}") from None
    return programs


def select(programs: list[Program], names: list[str], groups: list[str]) -> list[Program]:
    """The programs with one of these names and in one of these groups. An empty list allows all."""
    for field_name, wanted in (("name", names), ("group", groups)):
        known = dict.fromkeys(getattr(program, field_name) for program in programs)
        if unknown := [word for word in wanted if word not in known]:
            raise ValueError(f"no program has the {field_name} {unknown[0]!r}; choose from {', '.join(known)}")
    chosen = [p for p in programs if p.name in (names or [p.name]) and p.group in (groups or [p.group])]
    if not chosen:
        raise ValueError("no program is selected")
    return chosen


def by_group(programs: list[Program]) -> dict[str, list[Program]]:
    groups: dict[str, list[Program]] = {}
    for program in programs:
        groups.setdefault(program.group, []).append(program)
    return groups
