"""Times whole processes."""

import contextlib
import os
import statistics
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from harness import OHUN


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


def watch(process: subprocess.Popen[Any], pause: float = 0.02, worst: int = 0) -> float:
    """Waits for an exit code up to `worst`, and gives the most megabytes that `process` held."""
    # `ru_maxrss` would count this interpreter too, since the child starts as a copy of it.
    peak = 0.0
    while os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        peak = max(peak, megabytes(process.pid, "VmHWM"))
        time.sleep(pause)
    if not 0 <= process.wait() <= worst:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak


@contextlib.contextmanager
def serving() -> Iterator[tuple[str, int]]:
    """The address of a service's endpoints, and its process."""
    with subprocess.Popen(
        [OHUN, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr
        try:
            yield process.stderr.readline().split()[-1] + "/v1", process.pid
        finally:
            process.kill()
