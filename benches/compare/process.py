"""Measures the wall time and peak memory of one process. Needs Linux 5.3 or later.

A child's peak RSS starts at its parent's, so a small shell forks the measured process and exits.
We adopt the orphan, which waits until we close its standard input and then becomes the command.
"""

import ctypes
import os
import select
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

LAUNCHER = """unset NODE_OPTIONS NODE_EXTRA_CA_CERTS LUA_INIT  # these slow the peers' start-up
exec 3<&0; (shift; read _ <&3; exec "$@" 3<&-) >"$1/stdout" 2>"$1/stderr" & echo $!"""
PR_SET_CHILD_SUBREAPER = 36


class RunError(Exception):
    """An engine did not produce the right output for a program."""


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_rss_kib: int
    output: str


def adopt_orphans() -> None:
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0))) != 0:
        raise OSError(ctypes.get_errno(), "cannot adopt child processes")


def measure(command: list[str], scratch: Path, timeout: float) -> Sample:
    """Runs a command once, keeping its output in `scratch`."""
    adopt_orphans()
    launch = ["sh", "-c", LAUNCHER, "sh", str(scratch), *command]
    with subprocess.Popen(launch, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as launcher:
        assert launcher.stdin and launcher.stdout
        pid = int(launcher.stdout.readline())
        launcher.wait()
        handle = os.pidfd_open(pid)
        try:
            start = time.perf_counter()
            launcher.stdin.close()
            finished = select.select([handle], [], [], timeout)[0]
            seconds = time.perf_counter() - start
        finally:
            os.kill(pid, signal.SIGKILL)  # no effect once it has exited
            _, status, usage = os.wait4(pid, 0)
            os.close(handle)
    if not finished:
        raise RunError(f"timed out after {timeout:g} s")
    if code := os.waitstatus_to_exitcode(status):
        stderr = (scratch / "stderr").read_text(errors="replace")
        raise RunError(f"exit status {code}: {stderr.strip()[:300]}")
    return Sample(seconds, usage.ru_maxrss, (scratch / "stdout").read_text(errors="replace").strip())
