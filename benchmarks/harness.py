"""What the benchmarks share: their figures, their folders and their command line."""

import argparse
import functools
import importlib
import math
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OHUN = str(Path(__file__).resolve().parent.parent / "target/release/ohun")


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    least: float = -math.inf
    most: float = math.inf
    digits: int = 2
    # A figure that is known to miss its bound must still be no worse than this.
    floor: float = math.inf
    ceiling: float = -math.inf

    def holds(self) -> bool:
        return self.least <= self.value <= self.most

    def passes(self) -> bool:
        return self.holds() or self.value >= self.floor or self.value <= self.ceiling

    def row(self) -> str:
        limits = [("≥", self.least), ("≤", self.most)]
        bound = " ".join(f"{sign} {round(x, 2):g}" for sign, x in limits if math.isfinite(x))
        missed = "" if self.holds() else " **missed**"
        return f"| {self.name} | {self.value:,.{self.digits}f} | {bound}{missed} |"


@dataclass(frozen=True)
class Benchmark:
    """Each part is a method of a subclass that yields figures."""

    data: Path
    tools: Path
    scratch: Path

    @functools.cached_property
    def refscore(self) -> Any:
        sys.path.append(str(self.tools))
        return importlib.import_module("refscore")

    def write(self, name: str, text: str) -> Path:
        (self.scratch / name).write_text(text, encoding="utf-8")
        return self.scratch / name

    @classmethod
    def main(cls, parts: Sequence[str]) -> int:
        """Prints a table for each part that is asked for, and fails if a bound is missed."""
        parser = argparse.ArgumentParser(description=sys.modules[cls.__module__].__doc__)
        parser.add_argument("parts", nargs="+", choices=parts)
        parser.add_argument("--data", type=Path, required=True, help="the corpora")
        parser.add_argument("--tools", type=Path, required=True, help="the scorer and the rivals")
        arguments = parser.parse_args()

        held = []
        with tempfile.TemporaryDirectory() as scratch:
            benchmark = cls(arguments.data, arguments.tools, Path(scratch))
            for part in arguments.parts:
                print(f"\n| {part.capitalize()} | Measured | Bound |\n| --- | ---: | --- |")
                for figure in getattr(benchmark, part)():
                    print(figure.row(), flush=True)
                    held.append(figure.passes())
        return 0 if all(held) else 1


def ohun(*arguments: str | Path) -> str:
    """What a command prints. What it says on the side is shown only if it fails."""
    done = subprocess.run([OHUN, *arguments], capture_output=True, encoding="utf-8")
    if done.returncode > 1:
        raise RuntimeError(done.stderr)
    return done.stdout
