"""Measures a restorer's accuracy on marked text that has been typed in several ways."""

import json
import random
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SEED = 1
Lines = list[str]


@dataclass(frozen=True)
class Reference:
    """The reference scorer, which is independent of ohun's own."""

    module: Any
    language: str = "yor"

    def read(self, path: Path) -> Lines:
        return list(self.module.read_lines(str(path)))

    def strip(self, text: str) -> str:
        return str(self.module.strip(text, self.language))

    def canonical(self, text: str) -> str:
        return str(self.module.canonical(text, self.language))

    def same(self, a: str, b: str) -> bool:
        return a == b or self.canonical(a) == self.canonical(b)

    def score(self, gold: Lines, output: Lines) -> dict[str, float]:
        return dict(self.module.score(gold, output, self.language))


def run_filter(command: Sequence[str], lines: Lines) -> Lines:
    """What `command` prints when it is given `lines`."""
    text = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True)
    return done.stdout.decode().split("\n")[:-1]


def is_word(text: str) -> bool:
    return any(character.isalpha() for character in text)


def percent(outcomes: Sequence[bool]) -> float:
    return 100 * sum(outcomes) / len(outcomes)


@dataclass(frozen=True)
class Trial:
    """One restorer on one marked text."""

    command: Sequence[str]
    reference: Reference
    gold: Lines

    def words(self) -> list[list[str]]:
        """The words of each line, less the stray marks that stripping would remove altogether."""
        return [[word for word in line.split() if self.reference.strip(word)] for line in self.gold]

    def from_input(self, type_line: Callable[[str], str]) -> dict[str, float]:
        """The reference scores when each line is typed as `type_line` makes it."""
        output = run_filter(self.command, [type_line(line) for line in self.gold])
        return self.reference.score(self.gold, output)

    def unchanged(self, lines: Lines) -> float:
        """The percentage of words that come back byte for byte."""
        pairs = zip(
            " ".join(lines).split(), " ".join(run_filter(self.command, lines)).split(), strict=True
        )
        return percent([before == after for before, after in pairs if is_word(before)])

    def part_marked(self, share: float) -> float:
        """The accuracy on the stripped words, when this share of words keeps its marks."""
        rng = random.Random(SEED)
        plan = [[(word, rng.random() >= share) for word in line] for line in self.words()]
        typed = [
            " ".join(self.reference.strip(w) if cut else w for w, cut in line) for line in plan
        ]
        pairs = zip(flatten(plan), " ".join(run_filter(self.command, typed)).split(), strict=True)
        return percent(
            [self.reference.same(w, out) for (w, cut), out in pairs if cut and is_word(w)]
        )

    def spliced(self, english: Lines) -> tuple[float, float]:
        """With 3 to 8 English words put in each line: those unchanged, and accuracy on the rest."""
        rng = random.Random(SEED)
        plan = []
        for line in self.words():
            words = [(word, False) for word in line]
            sentence, length = rng.choice(english).split(), rng.randint(3, 8)
            start, at = rng.randint(0, max(0, len(sentence) - length)), rng.randint(0, len(words))
            words[at:at] = [(word, True) for word in sentence[start : start + length]]
            plan.append(words)
        typed = [" ".join(self.reference.strip(word) for word, _ in line) for line in plan]
        pairs = zip(flatten(plan), " ".join(run_filter(self.command, typed)).split(), strict=True)
        results = [
            (is_english, self.reference.same(w, out))
            for (w, is_english), out in pairs
            if is_word(w)
        ]
        return (
            percent([right for is_english, right in results if is_english]),
            percent([right for is_english, right in results if not is_english]),
        )

    def confidences(self) -> list[tuple[float, bool]]:
        """Each word's confidence when it is restored from bare, and whether it is right."""
        command = [*self.command, "--format", "jsonl"]
        bare = run_filter(command, [self.reference.strip(line) for line in self.gold])
        results = []
        for restored, marked in zip(bare, run_filter(command, self.gold), strict=True):
            for word, gold in zip(
                json.loads(restored)["words"], json.loads(marked)["words"], strict=True
            ):
                results.append(
                    (word["confidence"], self.reference.same(word["output"], gold["input"]))
                )
        return results


def flatten(plan: list[list[tuple[str, bool]]]) -> list[tuple[str, bool]]:
    return [word for line in plan for word in line]
