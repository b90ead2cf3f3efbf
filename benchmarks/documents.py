#!/usr/bin/env python3
"""Measures each document format against the same words as plain text.

`speed` needs a quiet machine, and LibreOffice to write the packed formats.
"""

import csv
import html
import io
import json
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from conditions import Lines, Reference, run_filter
from harness import Benchmark, Figure
from restore import RESTORE, TESTS
from timing import race


def styled(line: str, opening: str, closing: str) -> str:
    """`line` with markup around every eighth word."""
    words = enumerate(line.split())
    return " ".join(f"{opening}{word}{closing}" if at % 8 == 4 else word for at, word in words)


def table(lines: Lines, separator: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows([("id", "text"), *enumerate(lines)])
    return out.getvalue()


def cues(lines: Lines, point: str) -> str:
    times = f"00:00:01{point}000 --> 00:00:02{point}000"
    return "".join(
        f"{n}\n{times}\n{textwrap.fill(line, 42)}\n\n" for n, line in enumerate(lines, 1)
    )


def each(lines: Lines, template: str) -> str:
    return "".join(template.format(line) + "\n" for line in lines)


def slides(lines: Lines) -> str:
    """A flat OpenDocument presentation, with ten of `lines` on each slide."""
    texts = [each(lines[at : at + 10], "<text:p>{}</text:p>") for at in range(0, len(lines), 10)]
    box = "<draw:frame><draw:text-box>{}</draw:text-box></draw:frame>"
    names = {"office": "office", "draw": "drawing", "text": "text"}
    spaces = [
        f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in names.items()
    ]
    kind = 'office:mimetype="application/vnd.oasis.opendocument.presentation"'
    return (
        f'<?xml version="1.0"?><office:document {" ".join(spaces)} {kind}>'
        f"<office:body><office:presentation>{each(texts, f'<draw:page>{box}</draw:page>')}"
        "</office:presentation></office:body></office:document>"
    )


class Documents(Benchmark):
    def wrapped(self) -> Iterator[Figure]:
        reference = Reference(self.refscore)
        gold = [line for line in reference.read(self.data / TESTS["Global Voices"]) if line.strip()]
        bare = [reference.strip(line) for line in gold]
        whole = reference.score(gold, run_filter(RESTORE, bare))["word_accuracy"]
        yield Figure("Unwrapped: word accuracy", whole)
        wrapper = textwrap.TextWrapper(40, break_long_words=False, break_on_hyphens=False)
        wrapped = "\n\n".join(map(wrapper.fill, bare)).split("\n")
        for options, least in [([], 0.0), (["--paragraphs"], whole)]:
            paragraphs = "\n".join(run_filter([*RESTORE, *options], wrapped)).split("\n\n")
            accuracy = reference.score(gold, paragraphs)["word_accuracy"]
            yield Figure(f"Wrapped at 40 columns {' '.join(options)}", accuracy, least)

    def speed(self) -> Iterator[Figure]:
        reference = Reference(self.refscore)
        lines = [reference.strip(line) for line in reference.read(self.data / TESTS["MENYO-20k"])]
        escaped = [html.escape(line) for line in lines]
        quoted = [json.dumps(line, ensure_ascii=False) for line in lines]
        page = "".join(f"<p>{styled(line, '<b>', '</b>')}</p>\n" for line in escaped)
        documents = {
            "txt": ("\n".join(lines), []),
            "html": (f"<!DOCTYPE html><meta charset=utf-8>{page}", []),
            "md": ("\n\n".join(styled(line, "**", "**") for line in lines), []),
            "srt": (cues(lines, ","), []),
            "vtt": ("WEBVTT\n\n" + cues(escaped, "."), []),
            "csv": (table(lines, ","), ["--column=text"]),
            "tsv": (table(lines, "\t"), ["--column=text"]),
            "jsonl": (
                "".join(json.dumps({"id": n, "text": line}) + "\n" for n, line in enumerate(lines)),
                ["--field=text"],
            ),
            "json": (json.dumps([{"text": line} for line in lines], indent=2), ["--field=text"]),
            "xml": (f"<page>{page}</page>", []),
            "xlf": (f"<xliff>{each(escaped, '<source>a</source><target>{}</target>')}</xliff>", []),
            "po": (each(quoted, 'msgid "a"\nmsgstr {}\n'), []),
            "conll": ("\n".join(each(line.split(), "{} O") for line in lines), []),
            "wrapped": ("\n\n".join(map(textwrap.fill, lines)), ["--paragraphs"]),
        }
        commands = {
            ending: [*RESTORE, str(self.write(f"text.{ending}", content)), *options]
            for ending, (content, options) in documents.items()
        }
        self.write("slides.fodp", slides(escaped))
        for source, target, options in [
            ("text.html", "docx:MS Word 2007 XML", []),
            ("text.html", "odt:writer8", []),
            ("text.csv", "xlsx", ["--column=text"]),
            ("slides.fodp", "pptx", []),
        ]:
            utf_8 = ["--infilter=CSV:44,34,76"] if source.endswith("csv") else []
            convert = ["soffice", "--headless", *utf_8, "--convert-to", target, source]
            subprocess.run(convert, cwd=self.scratch, capture_output=True, check=True)
            ending = target.split(":")[0]
            written = (self.scratch / source).with_suffix(f".{ending}")
            commands[ending] = [*RESTORE, str(written), *options]

        times = race(commands, Path("/dev/null"), rounds=5)
        plain = times.pop("txt")
        for ending, taken in times.items():
            yield Figure(f"{ending}: times the speed of plain text", plain / taken, least=0.7)


if __name__ == "__main__":
    sys.exit(Documents.main(["wrapped", "speed"]))
