"""The engines that can run a program, and the installed tools behind them."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass


@dataclass(frozen=True)
class Engine:
    """One way to run a program: `tool flags FILE`."""

    name: str
    suffix: str
    tool: str
    flags: tuple[str, ...] = ()
    built: bool = False  # FILE is the output of `aipo build`

    @property
    def needs(self) -> tuple[str, ...]:
        return ("aipo", self.tool) if self.built else (self.tool,)

    @property
    def is_peer(self) -> bool:
        return self.suffix != ".aipo"


ENGINES = {
    engine.name: engine
    for engine in (
        Engine("jit", ".aipo", "aipo", ("run", "--jit")),
        Engine("interp", ".aipo", "aipo", ("run", "--no-jit")),
        Engine("js", ".aipo", "node", built=True),
        Engine("luajit", ".lua", "luajit"),
        Engine("luajit-interp", ".lua", "luajit", ("-joff",)),
        Engine("lua", ".lua", "lua"),
        Engine("node", ".js", "node"),
    )
}


def tool_commands(aipo: str) -> dict[str, str]:
    """The command that starts each tool."""
    return {
        "aipo": aipo,
        "luajit": os.environ.get("LUAJIT", "luajit"),
        "lua": os.environ.get("LUA", "lua5.4"),
        "node": os.environ.get("NODE", "node"),
    }


def absent_commands(engine: Engine, tools: dict[str, str]) -> list[str]:
    return [tools[tool] for tool in engine.needs if not shutil.which(tools[tool])]


def version(tool: str, command: str) -> str:
    flag = "-v" if tool in ("luajit", "lua") else "--version"
    done = subprocess.run(
        [command, flag], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=30, check=False
    )
    return re.split(r"\n| -- |  Copyright", done.stdout)[0] or "unknown version"
