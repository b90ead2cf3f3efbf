#!/usr/bin/env python3
"""Measures restoring on text as people type it: other languages, other letters and names."""

import functools
import importlib
import sys
from collections.abc import Iterator
from typing import Any

from conditions import Lines, percent
from harness import OHUN, Benchmark, Figure

TESTS = {"yor": "menyo20k", "ibo": "mafand", "fon": "mafand", "ara": "fadel"}
# The target, and what a model that misses it must still reach.
FINISHED = {"yor": (99.3, 99.2), "ibo": (99.2, 99.0), "fon": (98.5, 97.5), "ara": (99.5, 99.5)}
OTHERS = ["yor", "ibo", "hau", "pcm", "swa", "twi", "wol", "zul"]


class Typed(Benchmark):
    @functools.cached_property
    def measures(self) -> Any:
        sys.path.append(str(self.tools))
        return importlib.import_module("as_typed")

    def restorer(self, language: str, *options: str) -> Any:
        return self.measures.restorer(OHUN, language, *options)

    def read(self, path: str) -> Lines:
        return list(self.refscore.read_lines(self.data / path))

    def test(self, language: str) -> Lines:
        return self.read(f"text/{language}/test/{TESTS[language]}.txt")

    def foreign(self) -> Iterator[Figure]:
        texts = {name: self.read(f"foreign/{name}/test.txt") for name in ("eng", "fra")}
        for name in OTHERS:
            sentences = self.measures.sentences(self.data / f"tagged/masakhaner2/{name}/test.txt")
            texts[name] = [self.refscore.strip(line, name) for line in sentences]
        for language in ("yor", "ibo", "fon"):
            restore = self.restorer(language)
            others = [text for name, text in texts.items() if name != language]
            cuts = [("whole lines", list, 99.0), ("first four words", self.measures.openings, 97.5)]
            for title, cut, least in cuts:
                worst = min(self.measures.unchanged(restore, cut(text)) for text in others)
                yield Figure(f"{language}: the worst other language, {title}", worst, least)

    def auto(self) -> Iterator[Figure]:
        for language in TESTS:
            lines = [self.refscore.strip(line, language) for line in self.test(language)]
            lines = [line for line in lines if len(line.split()) >= 5]
            pairs = zip(self.restorer("auto")(lines), self.restorer(language)(lines), strict=True)
            same = percent([found == named for found, named in pairs])
            yield Figure(f"{language}: lines as with the language named", same, least=99.0)

    def finished(self) -> Iterator[Figure]:
        for language, (least, floor) in FINISHED.items():
            unchanged = self.measures.unchanged(self.restorer(language), self.test(language))
            yield Figure(f"{language}: finished words unchanged", unchanged, least, floor=floor)

    def names(self) -> Iterator[Figure]:
        for form, most in [("text", 8.0), ("markdown", 0.5)]:
            restore = self.restorer("yor", "--input-format", form)
            varying = self.measures.varying_names(restore, self.test("yor"), "yor")
            yield Figure(f"Repeated names that vary, as {form}", varying, most=most)

    def letters(self) -> Iterator[Figure]:
        right = self.measures.right_with_sh(self.restorer("yor"), self.test("yor"))
        yield Figure("Words typed with sh, right", right, least=85.0)
        news = self.read("text/ara/test/catt.txt")
        typings = self.measures.ARABIC_TYPINGS.items()
        for (name, typing), most in zip(typings, [8.0, 12.0, 0.5, 0.0], strict=True):
            drift = self.measures.arabic_drift(self.restorer("ara"), news, typing)
            yield Figure(f"Vowels that drift, {name}", drift, most=most)

    def negation(self) -> Iterator[Figure]:
        """`ò` (not) for `ó` (he), or the other way, reverses a sentence."""
        gold = [self.refscore.canonical(line, "yor") for line in self.test("yor")]
        output = self.restorer("yor")([self.refscore.strip(line, "yor") for line in gold])
        words = (self.measures.WORD.findall(" ".join(text).lower()) for text in (gold, output))
        pairs = list(zip(*words, strict=True))
        for right, wrong in ("òó", "óò"):
            swapped = percent([found == wrong for word, found in pairs if word == right])
            yield Figure(f"{right} given as {wrong}", swapped)


if __name__ == "__main__":
    sys.exit(Typed.main(["foreign", "auto", "finished", "names", "letters", "negation"]))
