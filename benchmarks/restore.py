#!/usr/bin/env python3
"""Prints the restoration tables of docs/benchmarks.md, and fails if a figure misses its bound.

`speed` needs the packages in rivals.txt and a quiet machine.
"""

import functools
import math
import sys
import time
import unicodedata
from collections.abc import Iterator

from conditions import Reference, Trial, percent
from harness import OHUN, Benchmark, Figure, ohun
from timing import peak_megabytes, race

RESTORE = [OHUN, "restore", "--lang", "yor"]
TESTS = {
    "MENYO-20k": "text/yor/test/menyo20k.txt",
    "Global Voices": "text/yor/test/globalvoices.txt",
}
NO_TONES = str.maketrans("", "", "\u0300\u0301")


class Restoration(Benchmark):
    @functools.cached_property
    def reference(self) -> Reference:
        return Reference(self.refscore)

    @functools.cached_property
    def trigram(self) -> list[str]:
        return self.train("trigram.ohun", "--engine", "ngram")

    def train(self, name: str, *options: str, language: str = "yor") -> list[str]:
        """Trains on all the training text, and gives the command that runs the model."""
        model, texts = (
            str(self.scratch / name),
            sorted(self.data.glob(f"text/{language}/train/*.txt")),
        )
        out = ["--out", model, "--overwrite"]
        ohun("train", "restorer", "--lang", language, "--train", *texts, *out, *options)
        return [OHUN, "restore", "--model", model]

    def trial(self, command: list[str], test: str) -> Trial:
        return Trial(command, self.reference, self.reference.read(self.data / TESTS[test]))

    def bare_accuracy(self, command: list[str], test: str) -> float:
        return self.trial(command, test).from_input(self.reference.strip)["word_accuracy"]

    def stripped(self, *paths: str) -> str:
        lines = [line for path in paths for line in self.reference.read(self.data / path)]
        return self.reference.strip("\n".join(lines) + "\n")

    def accuracy(self) -> Iterator[Figure]:
        english = self.reference.read(self.data / "foreign/eng/test.txt")
        for test, least in [("MENYO-20k", 90.0), ("Global Voices", 91.0)]:
            yield from self.conditions(test, least, english)
        unchanged = self.trial(RESTORE, "MENYO-20k").unchanged(english)
        yield Figure("English text: words unchanged", unchanged, least=99.5)
        for test, least in [("MENYO-20k", 87.3), ("Global Voices", -math.inf)]:
            accuracy = self.bare_accuracy(self.trigram, test)
            yield Figure(f"Trigram engine, {test}, bare: word accuracy", accuracy, least)

    def conditions(self, test: str, least: float, english: list[str]) -> Iterator[Figure]:
        trial = self.trial(RESTORE, test)
        scores = trial.from_input(self.reference.strip)
        bare = scores["word_accuracy"]
        yield Figure(f"**{test}**, bare: word accuracy", bare, least)
        yield Figure("Lines whose letters were altered", scores["altered_lines"], most=0, digits=0)
        dotted = trial.from_input(
            lambda line: unicodedata.normalize("NFD", line).translate(NO_TONES)
        )
        yield Figure("Dots but no tones: word accuracy", dotted["word_accuracy"], least=bare)
        yield Figure("Fully marked: words unchanged", trial.unchanged(trial.gold), least=99.0)
        for share in (0.1, 0.5, 0.9):
            name = f"{share:.0%} of words left marked: accuracy on the others"
            yield Figure(name, trial.part_marked(share), least=bare - 2)
        kept, rest = trial.spliced(english)
        yield Figure("English clause spliced in: its words unchanged", kept, least=97.0)
        yield Figure("English clause spliced in: Yorùbá points lost", bare - rest, most=1.0)
        words = sorted(trial.confidences(), key=lambda word: word[0])
        sure = percent([confidence >= 0.9 for confidence, _ in words])
        right = percent([is_right for confidence, is_right in words if confidence >= 0.9])
        yield Figure("Words with a confidence of 0.9 or more", sure, least=70.0)
        yield Figure("Of those, right", right, least=95.0)
        errors = [rank < len(words) / 5 for rank, (_, right) in enumerate(words) if not right]
        yield Figure("Errors in the least confident 20% of words", percent(errors), least=60.0)

    def languages(self) -> Iterator[Figure]:
        for language, typing, least in [
            ("ibo", "ibo", 95.0),
            ("fon", "fon", 71.0),
            ("fon", "fon-plain", None),
        ]:
            reference = Reference(self.refscore, language)
            gold = reference.read(self.data / f"text/{language}/test/mafand.txt")
            builtin = Trial([OHUN, "restore", "--lang", language], reference, gold)
            trigram = Trial(
                self.train("other.ohun", "--engine", "ngram", language=language), reference, gold
            )
            strip = Reference(self.refscore, typing).strip
            ours, baseline = (
                trial.from_input(strip)["word_accuracy"] for trial in (builtin, trigram)
            )
            yield Figure(
                f"**MAFAND, `strip {typing}`**: word accuracy",
                ours,
                least or baseline,
            )
            yield Figure("The same with the trigram engine", baseline)
            if least:
                yield Figure("Fully marked: words unchanged", builtin.unchanged(gold))

    def speed(self) -> Iterator[Figure]:
        rivals = {
            "yotext": [sys.executable, str(self.tools / "peers.py"), "yotext"],
            "Built-in model": RESTORE,
            "Built-in model, JSON Lines": [*RESTORE, "--format", "jsonl"],
            "Trigram engine": self.trigram,
        }
        bounds = {"Built-in model": 2.5, "Trigram engine": 12.0}
        for name, text in [
            ("MENYO-20k", self.stripped(TESTS["MENYO-20k"])),
            ("BBC news", self.stripped("raw/yor/bbc.txt")),
        ]:
            times, words = race(rivals, self.write("text", text), rounds=3), len(text.split())
            yield Figure(
                f"**{name}**, {words:,} words: yotext, words a second",
                words / times["yotext"],
                digits=0,
            )
            for system, taken in list(times.items())[1:]:
                yield Figure(f"{system}: words a second", words / taken, digits=0)
                yield Figure(
                    f"{system}: times yotext's",
                    times["yotext"] / taken,
                    bounds.get(system, -math.inf),
                )

        times = race(rivals, self.write("text", "Awon omo naa ti lo si oja\n"), rounds=15)
        ours, theirs = times["Built-in model"], times["yotext"]
        yield Figure("**One line from a cold start**: yotext, ms", 1000 * theirs, digits=1)
        yield Figure("Built-in model, ms", 1000 * ours, digits=1)
        yield Figure("Built-in model: share of yotext's time", ours / theirs, most=0.15, digits=3)

    def memory(self) -> Iterator[Figure]:
        text = self.stripped("raw/yor/masakhanews.txt")
        text = (text * (10**8 // len(text) + 1))[: 10**8]
        for name, form in [("in lines", text), ("as one line", text.replace("\n", " "))]:
            peak = peak_megabytes(RESTORE, self.write("text", form))
            yield Figure(f"Peak memory on 100 MB {name}, MB", peak, most=250, digits=0)

    def training(self) -> Iterator[Figure]:
        started = time.perf_counter()
        command = self.train("default.ohun")
        yield Figure(
            "Default training, minutes", (time.perf_counter() - started) / 60, most=45, digits=1
        )
        for test in TESTS:
            least = self.bare_accuracy(RESTORE, test) - 1
            yield Figure(f"Its word accuracy on {test}", self.bare_accuracy(command, test), least)


if __name__ == "__main__":
    sys.exit(Restoration.main(["accuracy", "languages", "speed", "memory", "training"]))
