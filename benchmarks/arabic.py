#!/usr/bin/env python3
"""Measures the Arabic model. `speed` needs the packages in rivals.txt and a quiet machine."""

import functools
import math
import random
import re
import sys
from collections.abc import Iterator

from conditions import SEED, Reference, Trial
from harness import OHUN, Benchmark, Figure
from timing import race

RESTORE = [OHUN, "restore", "--lang", "ara"]
HARAKAT = re.compile("[\u064b-\u0652]+")
# Each test set with its measure, its target, and what the built-in model is held to meanwhile.
TARGETS = [("fadel", "der", 2.5, 2.85), ("catt", "der_marked", 6.7, 7.1)]


class Arabic(Benchmark):
    @functools.cached_property
    def reference(self) -> Reference:
        return Reference(self.refscore, "ara")

    def trial(self, test: str) -> Trial:
        return Trial(
            RESTORE, self.reference, self.reference.read(self.data / f"text/ara/test/{test}.txt")
        )

    def accuracy(self) -> Iterator[Figure]:
        rng = random.Random(SEED)

        def thinned(line: str) -> str:
            return HARAKAT.sub(lambda marks: marks[0] if rng.random() < 0.2 else "", line)

        for test, headline, most, ceiling in TARGETS:
            trial = self.trial(test)
            scores = trial.from_input(self.reference.strip)
            for rate in ("der", "der_marked", "wer"):
                bound = most if rate == headline else math.inf
                yield Figure(f"**{test}**: {rate}", scores[rate], most=bound, ceiling=ceiling)
            yield Figure(
                "Lines whose letters were altered", scores["altered_lines"], most=0, digits=0
            )
            helped = trial.from_input(thinned)[headline]
            yield Figure(
                f"A fifth of the marks given: {headline}", helped, most=0.8 * scores[headline]
            )
            yield Figure("As the reference has it: words unchanged", trial.unchanged(trial.gold))

    def speed(self) -> Iterator[Figure]:
        rivals = {
            "text2tashkeel": [sys.executable, str(self.tools / "peers.py"), "text2tashkeel"],
            "ohun": RESTORE,
        }
        for test, lines in [
            ("catt", self.trial("catt").gold),
            ("fadel", self.trial("fadel").gold[:1000]),
        ]:
            text = self.reference.strip("\n".join(lines) + "\n")
            times, words = race(rivals, self.write("text", text), rounds=3), len(text.split())
            for system, taken in times.items():
                yield Figure(
                    f"**{test}**, {words:,} words: {system}, words a second",
                    words / taken,
                    digits=0,
                )
            yield Figure(
                "Times text2tashkeel's", times["text2tashkeel"] / times["ohun"], least=12.0
            )


if __name__ == "__main__":
    sys.exit(Arabic.main(["accuracy", "speed"]))
