#!/usr/bin/env python3
"""Checks ohun's scorers against the reference scorer, jiwer, seqeval and published reports."""

import json
import random
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jiwer
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2, IOBES

from conditions import Reference, run_filter
from harness import OHUN, Benchmark, Figure, ohun
from restore import RESTORE, TESTS

RATES = {"precision": "precision", "recall": "recall", "f1": "f1-score", "support": "support"}


def difference(name: str, ours: list[float], theirs: list[float], most: float = 1e-9) -> Figure:
    largest = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
    return Figure(
        f"{name}: largest difference, in millionths", 1e6 * largest, most=1e6 * most, digits=3
    )


def report_rows(scores: dict[str, Any]) -> dict[str, dict[str, float]]:
    """ohun's scores under the names of the rows of a seqeval report."""
    means = {"micro avg": scores, "macro avg": scores["macro"], "weighted avg": scores["weighted"]}
    return dict(scores["by_type"] | means)


class Scorers(Benchmark):
    def marks(self) -> Iterator[Figure]:
        reference = Reference(self.refscore)
        for name, path in TESTS.items():
            gold = reference.read(self.data / path)
            output = run_filter(RESTORE, run_filter([OHUN, "strip", "--lang", "yor"], gold))
            restored = self.write("restored", "\n".join(output) + "\n")
            ours = json.loads(
                ohun("score", "marks", "--lang", "yor", self.data / path, restored, "--json")
            )
            theirs = reference.score(gold, output)
            theirs["word_accuracy"] /= 100
            yield difference(
                f"{name}, reference scorer", [ours[key] for key in theirs], [*theirs.values()]
            )
            a, b = [
                [unicodedata.normalize("NFD", reference.canonical(x)) for x in t]
                for t in (gold, output)
            ]
            # ohun reads a few look-alikes, such as ş, that the reference scorer does not.
            yield difference(
                f"{name}, jiwer",
                [ours["wer"], ours["cer"]],
                [jiwer.wer(a, b), jiwer.cer(a, b)],
                most=1e-5,
            )

    def arabic(self) -> Iterator[Figure]:
        reference = Reference(self.refscore, "ara")
        for output in sorted(self.data.glob("published/marks/ara/*/*.txt")):
            gold = self.data / f"text/ara/test/{output.parent.name}.txt"
            ours = json.loads(ohun("score", "marks", "--lang", "ara", gold, output, "--json"))
            theirs = reference.score(reference.read(gold), reference.read(output))
            theirs |= {rate: theirs[rate] / 100 for rate in ("der", "der_marked", "wer")}
            yield difference(output.stem, [ours[key] for key in theirs], [*theirs.values()])

    def tags(self) -> Iterator[Figure]:
        gold = self.data / "tagged/masakhaner2/ibo/test.txt"
        for folder in sorted((self.data / "published/ner/ibo").iterdir()):
            yield from self.published(gold, folder)
        rng = random.Random(1)
        for prefixes, scheme in [("BI", None), ("BIES", None), ("BI", IOB2), ("BIES", IOBES)]:
            tags = ["O"] * 3 + [f"{p}-{label}" for p in prefixes for label in ("PER", "ORG-GOV")]
            right = [rng.choices(tags, k=rng.randint(1, 12)) for _ in range(2000)]
            given = [[t if rng.random() < 0.7 else rng.choice(tags) for t in row] for row in right]
            texts = [
                "\n".join("".join(f"w {t}\n" for t in row) for row in rows)
                for rows in (right, given)
            ]
            files = [
                self.write(name, text) for name, text in zip(("right", "given"), texts, strict=True)
            ]
            ours = report_rows(
                json.loads(ohun("score", "tags", *files, "--json", *["--strict"] * bool(scheme)))
            )
            mode = "strict" if scheme else None
            theirs = classification_report(right, given, output_dict=True, mode=mode, scheme=scheme)
            yield difference(
                f"seqeval on random {prefixes}O tags, {mode or 'default'} mode",
                [ours[row][rate] for row in theirs for rate in RATES],
                [theirs[row][rate] for row in theirs for rate in RATES.values()],
            )

    def published(self, gold: Path, folder: Path) -> Iterator[Figure]:
        ours = json.loads(ohun("score", "tags", gold, folder / "predictions.txt", "--json"))
        report = (folder / "seqeval-report.txt").read_text()
        totals = re.findall(r"^(f1|precision|recall) = (\S+)", report, re.MULTILINE)
        rows = re.findall(
            r"^ *(\S+(?: avg)?) +(0\.\d\d) +(\S+) +(\S+) +(\d+)$", report, re.MULTILINE
        )
        yield difference(
            f"Published Igbo report of {folder.name}",
            [ours[name] for name, _ in totals]
            + [round(report_rows(ours)[row[0]][rate], 2) for row in rows for rate in RATES],
            [float(value) for _, value in totals]
            + [float(value) for row in rows for value in row[1:]],
        )

    def corpora(self) -> Iterator[Figure]:
        files = sorted(self.data.glob("tagged/*/*/*.txt"))
        scores = [
            json.loads(ohun("score", "tags", file, file, "--json", "--samples", "1"))
            for file in files
        ]
        yield Figure(
            "Tagged files that load", sum(s["f1"] == 1 for s in scores), len(files), digits=0
        )


if __name__ == "__main__":
    sys.exit(Scorers.main(["marks", "arabic", "tags", "corpora"]))
