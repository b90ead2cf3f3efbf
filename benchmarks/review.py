#!/usr/bin/env python3
"""Measures `ohun check`, and what adapting a model gains and loses."""

import functools
import json
import random
import re
import sys
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from conditions import SEED, Lines, Reference, Trial, percent
from harness import OHUN, Benchmark, Figure, ohun
from restore import RESTORE, TESTS

WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
# A made-up house style, which differs from the training text in some common words.
HOUSE_STYLE = {"nínú": "ninú", "gbogbo": "gbogbò", "pẹ̀lú": "pẹlú", "ìjọba": "ijọba", "náà": "nàá"}
FINISHED = [
    *(("yor", path) for path in TESTS.values()),
    ("ibo", "text/ibo/test/mafand.txt"),
    ("ara", "text/ara/test/fadel.txt"),
]


def parts(word: str) -> Counter[str]:
    """A word's letters and marks. The vertical line below is a look-alike of the dot."""
    return Counter(unicodedata.normalize("NFD", word).replace("\u0329", "\u0323"))


class Review(Benchmark):
    @functools.cached_property
    def reference(self) -> Reference:
        return Reference(self.refscore)

    def read(self, path: str) -> Lines:
        return [self.reference.canonical(line) for line in self.reference.read(self.data / path)]

    @functools.cached_property
    def attested(self) -> dict[str, Counter[str]]:
        """How often the training text has each spelling of each bare word."""
        words: Counter[str] = Counter()
        for path in sorted(self.data.glob("text/yor/train/*.txt")):
            words.update(WORD.findall(self.reference.canonical(path.read_text("utf-8")).lower()))
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for word, count in words.items():
            spellings[self.reference.strip(word)][word] = count
        return spellings

    def corrupt(self, gold: Lines, by_count: bool) -> tuple[Lines, set[tuple[int, int]]]:
        """Gives one word in 20 another attested spelling, and says which word of which line."""
        lines = [re.split(f"({WORD.pattern})", line) for line in gold]
        places = [(n, at) for n, line in enumerate(lines) for at in range(1, len(line), 2)]
        rng, changed = random.Random(SEED), set[tuple[int, int]]()
        for n, at in rng.sample(places, len(places)):
            word = lines[n][at].lower()
            others = self.attested[self.reference.strip(word)].copy()
            del others[word]
            if others and len(changed) < len(places) / 20:
                [other] = rng.choices(list(others), list(others.values()) if by_count else None)
                lines[n][at] = other.capitalize() if lines[n][at][0].isupper() else other
                changed.add((n, at // 2))
        return ["".join(line) for line in lines], changed

    def flagged(self, lines: Lines) -> set[tuple[int, int]]:
        text = self.write("text", "\n".join(lines) + "\n")
        findings = map(json.loads, ohun("check", "--lang", "yor", "-f", "jsonl", text).splitlines())
        places = [(finding["line"] - 1, finding["column"] - 1) for finding in findings]
        return {(n, len(WORD.findall(lines[n][:column]))) for n, column in places}

    def fixes(self, lines: Lines, gold: Lines) -> list[bool]:
        """For each word that `--replace-marks` changes, whether it then agrees with `gold`."""
        text = self.write("text", "\n".join(lines) + "\n")
        ohun("check", "--lang", "yor", "--fix", "--replace-marks", text)
        texts = ("\n".join(lines), text.read_text("utf-8"), "\n".join(gold))
        words = zip(*map(WORD.findall, texts), strict=True)
        return [new == right for old, new, right in words if old != new]

    def check(self, path: str = TESTS["Global Voices"]) -> Iterator[Figure]:
        gold = self.read(path)
        words = sum(len(WORD.findall(line)) for line in gold)
        yield Figure("Untouched: words flagged", 100 * len(self.flagged(gold)) / words, most=4.0)
        yield Figure(
            "Untouched: changed by --replace-marks", 100 * len(self.fixes(gold, gold)) / words
        )
        for name, by_count in [("with equal chances", False), ("by their counts", True)]:
            lines, changed = self.corrupt(gold, by_count)
            found = 100 * len(changed & self.flagged(lines)) / len(changed)
            yield Figure(f"Other spellings drawn {name}: found", found, least=70.0)
            fixes = self.fixes(lines, gold)
            yield Figure("Mended by --replace-marks", 100 * sum(fixes) / len(changed))
            yield Figure("Fixes that agree with the reference", percent(fixes))

    def fixing(self) -> Iterator[Figure]:
        for language, path in FINISHED:
            before = (self.data / path).read_text("utf-8")
            text = self.write("text", before)
            ohun("check", "--lang", language, "--fix", text)
            words = list(zip(before.split(), text.read_text("utf-8").split(), strict=True))
            changed = percent([old != new for old, new in words])
            yield Figure(f"{path}: words that --fix changes", changed, most=0.7)
            lost = sum(bool(parts(old) - parts(new)) for old, new in words)
            yield Figure("Words that lose a mark", lost, most=0, digits=0)

    def adapting(self) -> Iterator[Figure]:
        tests = {name: self.read(path) for name, path in TESTS.items()}
        text = self.read("text/yor/dev/iroyinspeech.txt")
        yield from self.adapt("The dev text", text, tests)
        styled = [WORD.sub(lambda word: HOUSE_STYLE.get(word[0], word[0]), line) for line in text]
        yield from self.adapt("The same in a house style", styled, {})

    def adapt(self, name: str, text: Lines, tests: dict[str, Lines]) -> Iterator[Figure]:
        """Adapts to four fifths of `text`, and scores on the rest and on `tests`."""
        own = "\n".join(line for n, line in enumerate(text) if n % 5)
        model, started = str(self.scratch / "house.ohun"), time.perf_counter()
        out = ["--out", model, "--overwrite"]
        ohun("train", "restorer", "--from", "yor", "--train", self.write("own", own), *out)
        seconds = time.perf_counter() - started
        yield Figure(f"**{name}**, {len(own.split()):,} words: seconds", seconds, digits=0)
        adapted = [OHUN, "restore", "--model", model]
        for test, gold in {"Its held-out fifth": text[::5], **tests}.items():
            trials = (Trial(command, self.reference, gold) for command in (RESTORE, adapted))
            before, after = (t.from_input(self.reference.strip)["word_accuracy"] for t in trials)
            yield Figure(f"{test}: word accuracy before", before)
            yield Figure(f"{test}: after", after, least=before - 1 if test in tests else before)
        english = self.reference.read(self.data / "foreign/eng/test.txt")
        unchanged = Trial(adapted, self.reference, english).unchanged(english)
        yield Figure("English text: words unchanged", unchanged, least=99.0)


if __name__ == "__main__":
    sys.exit(Review.main(["check", "fixing", "adapting"]))
