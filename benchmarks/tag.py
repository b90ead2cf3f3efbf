#!/usr/bin/env python3
"""Prints the tagging tables of docs/benchmarks.md, and fails if a figure misses its bound.

`speed` needs the packages in rivals.txt, the Hugging Face hub and a quiet machine.
"""

import json
import math
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import OHUN, Benchmark, Figure, ohun
from timing import race

CORPORA = {"ner": "tagged/masakhaner2", "pos": "tagged/masakhapos"}
LEAST = {
    "yor": {"ner": 87.0, "pos": 94.0},
    "ibo": {"ner": 88.0, "pos": 78.0},
    "fon": {"ner": 83.0, "pos": 90.0},
}
Span = tuple[int, int, int, str]


def read_conll(path: Path) -> list[list[list[str]]]:
    blocks = path.read_text(encoding="utf-8").split("\n\n")
    return [
        [row.split(" ") for row in block.split("\n") if row] for block in blocks if block.strip()
    ]


def as_typed(path: Path) -> tuple[list[str], set[Span]]:
    """A file's sentences with their punctuation closed up, and its entities by line and offset."""
    lines, spans = [], list[Span]()
    for number, sentence in enumerate(read_conll(path)):
        line, before, previous = "", "", "O"
        for token, tag in sentence:
            is_closed_up = token in set(",.;:!?)”-") or before in {"", "(", "“", "-"}
            line += token if is_closed_up else f" {token}"
            if tag.startswith("I-") and previous[2:] == tag[2:]:
                spans[-1] = (*spans[-1][:2], len(line), tag[2:])
            elif tag != "O":
                spans.append((number, len(line) - len(token), len(line), tag[2:]))
            before, previous = token, tag
        lines.append(line)
    return lines, set(spans)


class Tagging(Benchmark):
    def split(self, task: str, language: str, name: str) -> Path:
        return self.data / CORPORA[task] / language / f"{name}.txt"

    def evaluate(self, test: Path, *options: str | Path) -> dict[str, float]:
        """F1 under each condition. For parts of speech, that is accuracy."""
        outcomes = json.loads(
            ohun("eval", test, *options, "--json", "--out", self.scratch / "eval", "--overwrite")
        )
        return {outcome["condition"]: 100 * outcome["scores"]["f1"] for outcome in outcomes}

    def accuracy(self) -> Iterator[Figure]:
        for language, least in LEAST.items():
            test = self.split("ner", language, "test")
            ner = self.evaluate(test, "--lang", language)
            for condition, f1 in ner.items():
                is_bound = condition in {"clean", "stripped", "code-switch"}
                name = f"**{language}** NER F1" if condition == "clean" else "NER F1"
                yield Figure(f"{name}, {condition}", f1, least["ner"] if is_bound else -math.inf)
            yield Figure("NER F1, raw sentences", self.raw_f1(language), ner["clean"] - 1)
            if language == "ibo":
                unseen = self.scratch / "unseen.txt"
                ohun("data", "check", test, self.split("ner", language, "train"), "--clean", unseen)
                name = f"NER F1 on the {len(read_conll(unseen)):,} unrepeated sentences"
                yield Figure(
                    name,
                    self.evaluate(unseen, "--lang", language, "--conditions", "clean")["clean"],
                )
            pos = self.evaluate(self.split("pos", language, "test"), "--lang", language)
            yield Figure(
                "POS accuracy, clean",
                pos["clean"],
                least["pos"],
                floor=89.1 if language == "fon" else math.inf,
            )
            yield Figure("POS accuracy, stripped", pos["stripped"], pos["clean"] - 2)

    def raw_f1(self, language: str) -> float:
        lines, gold = as_typed(self.split("ner", language, "test"))
        output = ohun(
            "tag", "--lang", language, "--format", "jsonl", self.write("raw", "\n".join(lines))
        )
        found = {
            (number, entity["start"], entity["end"], entity["label"])
            for number, line in enumerate(output.split("\n")[:-1])
            for entity in json.loads(line)["entities"]
        }
        return 200 * len(gold & found) / (len(gold) + len(found))

    def train(self, task: str, language: str, *options: str) -> float:
        """Trains a tagger from scratch, and gives its score on clean test text."""
        model = self.scratch / f"{language}-{task}.ohun"
        train, dev, test = (self.split(task, language, name) for name in ("train", "dev", "test"))
        ohun(
            "train", "tagger", "--train", train, "--dev", dev, "-o", model, "--overwrite", *options
        )
        return self.evaluate(test, "--model", model, "--conditions", "clean")["clean"]

    def languages(self) -> Iterator[Figure]:
        names = sorted(path.name for path in (self.data / CORPORA["ner"]).iterdir())
        for task, least in [("ner", 82.0), ("pos", 87.0)]:
            with ThreadPoolExecutor(2) as pool:
                scores = list(pool.map(self.train, [task] * len(names), names))
            each = ", ".join(
                f"{name} {score:.1f}" for name, score in zip(names, scores, strict=True)
            )
            yield Figure(f"**Mean {task.upper()}**: {each}", statistics.mean(scores), least)

    def training(self) -> Iterator[Figure]:
        for name, options in [
            ("From scratch", ["--lang", "yor"]),
            ("From the restorer, one epoch", ["--from", "yor", "--epochs", "1"]),
        ]:
            started = time.perf_counter()
            yield Figure(f"{name}: Yorùbá NER F1", self.train("ner", "yor", *options), least=84)
            yield Figure(f"{name}: seconds", time.perf_counter() - started, most=180, digits=0)

    def speed(self) -> Iterator[Figure]:
        crf, onnx = str(self.scratch / "crf"), str(self.scratch / "xlmr.onnx")
        crf_peer = [sys.executable, str(self.tools / "crf_peer.py")]
        xlmr_peer = [sys.executable, str(Path(__file__).with_name("xlmr_onnx.py"))]
        subprocess.run([*crf_peer, "train", crf, self.split("ner", "yor", "train")], check=True)
        subprocess.run([*xlmr_peer, "build", onnx], check=True)

        text = (self.data / "raw/yor/bbc.txt").read_text(encoding="utf-8")
        tag = [OHUN, "tag", "--lang", "yor", "--format"]
        systems = {
            "CRFsuite, NER": [*crf_peer, "tag", crf],
            "ohun, NER": [*tag, "conll", "--task", "ner"],
            "ohun, NER and POS": [*tag, "conll"],
            "ohun, NER and POS, JSON Lines": [*tag, "jsonl"],
        }
        times = race(systems, self.write("text", text), rounds=3)
        rates = {name: len(text.split()) / taken for name, taken in times.items()}

        # XLM-R gets a part of the text, and is not charged for its start.
        sample = "".join(re.findall(".*\n", text)[:300])
        xlmr = {"": [*xlmr_peer, "tag", onnx]}
        idle, busy = (race(xlmr, self.write("text", t), rounds=1)[""] for t in ("", sample))
        xlmr_rate = len(sample.split()) / (busy - idle)

        yield Figure("XLM-R base in ONNX Runtime int8: words a second", xlmr_rate, digits=0)
        for name, rate in rates.items():
            yield Figure(f"{name}: words a second", rate, digits=0)
            if name.startswith("ohun"):
                yield Figure(f"{name}: times XLM-R's", rate / xlmr_rate, least=100, digits=0)
                yield Figure(f"{name}: times CRFsuite's", rate / rates["CRFsuite, NER"], least=1)


if __name__ == "__main__":
    sys.exit(Tagging.main(["accuracy", "languages", "speed", "training"]))
