#!/usr/bin/env python3
"""Times each feature through each interface, on a line, a large text and one ten times as large.

It fails if time or memory grows much faster than the input. It needs the wheel, a quiet Linux
machine, the Hugging Face hub, and `cargo build --release --bins --examples`.
"""

import argparse
import functools
import itertools
import json
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import ohun
from harness import OHUN
from timing import megabytes, serving, watch

FILTER = str(Path(OHUN).with_name("examples") / "filter")
WORDS = [15, 40_000, 400_000]
# Transformers are hundreds of times slower.
FEW_WORDS = [15, 200, 2_000]
# No model has learnt from these, and no setting was chosen on them. They repeat as needed.
TEXTS = {
    "yor": ["raw/yor/wikipedia.txt", "wild/yor/naijasenti.txt"],
    "ibo": ["wild/ibo/naijasenti.txt", "raw/ibo/naijasenti.txt"],
    "fon": ["raw/fon/udhr.txt"],
    "ara": ["wild/ara/wild2max.txt"],
}
# What ten times the input may cost, in time and in memory.
MOST_GROWTH = 12.5
PYTHON = {
    "restore": "ohun.restore(text, lang)",
    "annotate": "ohun.Restorer(lang).annotate(text)",
    "check": "ohun.Restorer(lang).check(text)",
    "tag": "ohun.tag(text, lang)",
    "strip": "ohun.strip(text, lang)",
    "normalize": "ohun.normalize(text, lang)",
    "score marks": "ohun.score_marks(text.splitlines(), ohun.strip(text).splitlines(), lang)",
    "score tags": "ohun.score_tags(*[[r.split()[1::2] for r in text.split(2 * chr(10))]] * 2)",
}
# The seconds and the peak megabytes of one call on the files in a folder.
Measure = Callable[[Path], tuple[float, float]]


def process(command: Sequence[str], source: str) -> Measure:
    def measure(folder: Path) -> tuple[float, float]:
        with (folder / source).open("rb") as text:
            quiet, started = subprocess.DEVNULL, time.perf_counter()
            child = subprocess.Popen(command, stdin=text, stdout=quiet, stderr=quiet, cwd=folder)
            peak = watch(child, pause=0.001, worst=1)
            return time.perf_counter() - started, peak

    return measure


def request(path: str, lang: str, source: str) -> Measure:
    def measure(folder: Path) -> tuple[float, float]:
        text, headers = (folder / source).read_text(encoding="utf-8"), {}
        body = json.dumps({"lang": lang, "text": text}, ensure_ascii=False)
        if path.startswith("documents"):
            part = "--cut\r\nContent-Disposition: form-data; name={}\r\n\r\n{}\r\n".format
            body = part('"lang"', lang) + part(f'"file"; filename="{source}"', text) + "--cut--\r\n"
            headers = {"Content-Type": "multipart/form-data; boundary=cut"}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with serving() as (url, server):
            started = time.perf_counter()
            opener.open(urllib.request.Request(f"{url}/{path}", body.encode(), headers)).read()
            return time.perf_counter() - started, megabytes(server, "VmHWM")

    return measure


def features() -> Iterator[tuple[str, str, Measure]]:
    def ways(name: str, lang: str, source: str, command: str) -> Iterator[tuple[str, str, Measure]]:
        title = name if lang == "yor" else f"{name}, {lang}"
        yield title, "Command line", process([OHUN, *command.split()], source)
        if name in PYTHON and not name.startswith("score"):
            yield title, "Rust", process([FILTER, name, lang], source)
        if name in PYTHON:
            script = f"import ohun, sys; lang, text = {lang!r}, sys.stdin.read(); {PYTHON[name]}"
            yield title, "Python", process([sys.executable, "-c", script], source)
        paths = {"annotate": "restore", "tag": "tag", "restore HTML": "documents/restore"}
        if name in paths:
            yield title, "HTTP", request(paths[name], lang, source)

    for lang in TEXTS:
        yield from ways("restore", lang, f"{lang}.txt", f"restore -l {lang}")
    for name, source, command in [
        ("annotate", "yor.txt", "restore -l yor -f jsonl"),
        ("restore HTML", "page.html", "restore -l yor page.html"),
        ("check", "marked.txt", "check -l yor"),
        ("tag", "yor.txt", "tag -l yor -f jsonl"),
        ("strip", "marked.txt", "strip -l yor"),
        ("normalize", "marked.txt", "normalize -l yor"),
        ("score marks", "marked.txt", "score marks -l yor marked.txt yor.txt"),
        ("score tags", "a.conll", "score tags a.conll a.conll"),
        ("eval, marks", "yor.txt", "eval -l yor marked.txt --conditions stripped"),
        ("eval, saved replies", "yor.txt", "eval -l yor marked.txt -m saved:yor.txt"),
        ("eval, tags", "yor.txt", "eval -l yor a.conll --conditions clean"),
        ("data check", "yor.txt", "data check -l yor a.conll marked.txt"),
        (
            "train n-grams",
            "yor.txt",
            "train restorer -l yor --engine ngram --train marked.txt -o m",
        ),
        ("train a restorer", "yor.txt", "train restorer -l yor --epochs 1 --train marked.txt -o m"),
        ("train a tagger", "yor.txt", "train tagger -l yor --epochs 1 --train a.conll -o m"),
    ]:
        writes = command.startswith(("eval", "train"))
        yield from ways(name, "yor", source, f"{command} --overwrite" if writes else command)


def transformers() -> Iterator[tuple[str, str, Measure]]:
    encoder, decoder = "hf:dslim/bert-base-NER", "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
    train = "-l yor --epochs 1 -o out --overwrite --train"
    for name, command in [
        ("BERT: tag", f"tag -m {encoder} --int8"),
        ("BERT: fine-tune", f"train tagger --encoder {encoder} {train} a.conll --dev a.conll"),
        ("RoBERTa: pre-train", f"train encoder {train} marked.txt --dev marked.txt"),
        ("SmolLM2: restore", f"restore -l yor -m {decoder}"),
        (
            "SmolLM2: tune",
            f"train restorer --decoder {decoder} {train} marked.txt --dev marked.txt",
        ),
    ]:
        yield name, "Command line", process([OHUN, *command.split()], "yor.txt")


def lay_out(data: Path, folder: Path, words: int) -> None:
    """The marked and the tagged text are model-labelled."""
    folder.mkdir()
    write = functools.partial(Path.write_text, encoding="utf-8")
    for lang, names in TEXTS.items():
        lines = [line for name in names for line in (data / name).read_text("utf-8").splitlines()]
        taken, held = [], 0
        for line in itertools.takewhile(lambda _: held < words, itertools.cycle(lines)):  # noqa: B023
            taken.append(" ".join(line.split()[: words - held]))
            held += len(line.split())
        write(folder / f"{lang}.txt", ohun.strip("\n".join(taken) + "\n", lang))
    bare = (folder / "yor.txt").read_text(encoding="utf-8")
    write(folder / "marked.txt", ohun.restore(bare))
    write(folder / "page.html", "".join(f"<p>{line}</p>\n" for line in bare.splitlines()))
    tag = ["tag", "-l", "yor", "--task", "ner", "-f", "conll", "marked.txt", "-o", "a.conll"]
    subprocess.run([OHUN, *tag], cwd=folder, check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the features whose names start so")
    parser.add_argument("--data", type=Path, required=True, help="the corpora")
    arguments, worst = parser.parse_args(), 0.0
    print(
        "| Feature | Interface | A line, ms | Large, s | Ten times, s | Large, MB | Ten times, MB |"
    )
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    for sizes, rows in [(WORDS, features()), (FEW_WORDS, transformers())]:
        with tempfile.TemporaryDirectory() as scratch:
            folders = [Path(scratch, str(words)) for words in sizes]
            for folder, words in zip(folders, sizes, strict=True):
                lay_out(arguments.data, folder, words)
            for name, interface, measure in rows:
                if name.startswith(tuple(arguments.names) or ""):
                    (line, _), (large, held), (tenfold, most) = map(measure, folders)
                    cells = f"{1000 * line:.0f} | {large:.2f} | {tenfold:.2f} | {held:.0f}"
                    print(f"| {name} | {interface} | {cells} | {most:.0f} |", flush=True)
                    worst = max(worst, tenfold / large, most / held)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
