"""Runs a program on each engine in turn, and checks the output of every run."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from engines import Engine
from process import RunError, measure
from suite import Program, Result


@dataclass(frozen=True)
class Runner:
    folder: Path
    engines: list[Engine]
    tools: dict[str, str]
    runs: int
    timeout: float

    def run(self, program: Program) -> None:
        """Fills in `program.results`, rotating which engine goes first."""
        program.results = {engine.name: Result() for engine in self.engines}
        commands: dict[Engine, list[str]] = {}
        # Where the output is not known beforehand, a peer sets it.
        order = sorted(self.engines, key=lambda engine: not engine.is_peer)
        with tempfile.TemporaryDirectory(prefix="aipo-bench-") as name:
            scratch = Path(name)
            for _ in range(self.runs):
                for engine in order:
                    result = program.results[engine.name]
                    if result.error:
                        continue
                    try:
                        if engine not in commands:
                            commands[engine] = self._prepare(program, engine, scratch)
                        self._sample(program, result, commands[engine], scratch)
                    except (RunError, OSError) as error:
                        result.error = str(error)
                order = order[1:] + order[:1]

    def _prepare(self, program: Program, engine: Engine, scratch: Path) -> list[str]:
        """Copies the source at the chosen size, builds it if need be, and returns the command to time."""
        source = scratch / (program.name + engine.suffix)
        text = (self.folder / source.name).read_text(encoding="utf-8")
        if program.size is not None:
            text, found = re.subn(r"\A((?:let|local|const) n = )\d+", rf"\g<1>{program.size}", text)
            if not found:
                raise RunError(f"the first line of {source.name} does not set n")
        source.write_text(text, encoding="utf-8")
        if engine.built:
            measure([self.tools["aipo"], "build", str(source), "--out", str(scratch / "js")], scratch, self.timeout)
            source = scratch / "js" / "app.js"
        return [self.tools[engine.tool], *engine.flags, str(source)]

    def _sample(self, program: Program, result: Result, command: list[str], scratch: Path) -> None:
        sample = measure(command, scratch, self.timeout)
        if program.expected is None:
            program.expected = sample.output
        if sample.output != program.expected:
            raise RunError(f"printed {sample.output[:200]!r}, expected {program.expected!r}")
        result.seconds.append(sample.seconds)
        result.peak_rss_kib = max(result.peak_rss_kib, sample.peak_rss_kib)
