"""Times whole processes."""

import os
import statistics
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def seconds(command: Sequence[str], text: Path) -> float:
    """The time that `command` takes on `text`, from its start to its exit."""
    with text.open("rb") as source:
        started = time.perf_counter()
        subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started


def race(commands: Mapping[str, Sequence[str]], text: Path, rounds: int) -> dict[str, float]:
    """Each command's median time. They take turns, so that all meet the same disturbances."""
    times = [{name: seconds(c, text) for name, c in commands.items()} for _ in range(rounds)]
    return {name: statistics.median(turn[name] for turn in times) for name in commands}


def megabytes(process: int, field: str) -> float:
    """A measure of a process's memory, or 0 once it has ended. Linux only."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(field))


def peak_megabytes(command: Sequence[str], text: Path) -> float:
    """The most memory that `command` holds while it works on `text`. Linux only."""
    with text.open("rb") as source:
        process = subprocess.Popen(command, stdin=source, stdout=subprocess.DEVNULL)
    return watch(process)


def watch(process: subprocess.Popen[Any]) -> float:
    """Waits for `process` to succeed, and gives the most megabytes that it held."""
    # `ru_maxrss` would count this interpreter too, since the child starts as a copy of it.
    peak = 0.0
    while os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        peak = max(peak, megabytes(process.pid, "VmHWM"))
        time.sleep(0.02)
    if process.wait() != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak
