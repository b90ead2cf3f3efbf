#!/usr/bin/env python3
"""Times the Python package and the service against the command line.

It needs the wheel, yotext, wrk and a quiet Linux machine.
"""

import functools
import itertools
import json
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yotext

import ohun
from conditions import Lines, Reference
from harness import OHUN, Benchmark, Figure
from restore import TESTS
from timing import megabytes, seconds, serving

LIMIT = 10_000_000


def medians(calls: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    def timed(call: Callable[[], object]) -> float:
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    times = [{name: timed(call) for name, call in calls.items()} for _ in range(rounds)]
    return {name: statistics.median(turn[name] for turn in times) for name in calls}


def words_in(lines: Lines) -> int:
    return sum(len(line.split()) for line in lines)


def body(text: str) -> str:
    return json.dumps({"lang": "yor", "text": text})


def post(url: str, body: str) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url, body.encode()) as response:
        response.read()


class Interfaces(Benchmark):
    @functools.cached_property
    def lines(self) -> Lines:
        reference = Reference(self.refscore)
        return [reference.strip(line) for line in reference.read(self.data / TESTS["MENYO-20k"])]

    def python(self) -> Iterator[Figure]:
        many = list(itertools.islice(itertools.cycle(self.lines), 100_000))
        for name, lines in [("restore", many), ("tag", many[:20_000])]:
            command, call = [OHUN, name, "--lang", "yor"], getattr(ohun, name)
            text = self.write("text", "\n".join(lines))
            times = medians(
                {
                    "command": functools.partial(seconds, command, text),
                    "list": functools.partial(call, lines),
                }
            )
            yield Figure(
                f"{name}, {len(lines):,} sentences: words a second",
                words_in(lines) / times["list"],
                digits=0,
            )
            yield Figure("Times the command line's", times["command"] / times["list"], least=0.85)

    def calls(self) -> Iterator[Figure]:
        functions = {"yotext": yotext.restore, "ohun": ohun.restore}
        times = medians(
            {
                name: functools.partial(lambda f: list(map(f, self.lines)), f)
                for name, f in functions.items()
            }
        )
        for name, taken in times.items():
            yield Figure(
                f"{name}, a sentence a call: words a second", words_in(self.lines) / taken, digits=0
            )
        yield Figure("Times yotext's", times["yotext"] / times["ohun"], least=1.0)

    def load(self, url: str, bodies: Lines, clients: int, duration: int) -> dict[str, float]:
        script = Path(__file__).with_name("load.lua")
        file = self.write(f"bodies-{len(bodies)}", "\n".join(bodies))
        options = ["-t1", f"-c{clients}", f"-d{duration}", "--timeout=300", f"--script={script}"]
        report = subprocess.run(["wrk", *options, url, "--", file], capture_output=True, check=True)
        return dict(json.loads(report.stdout.splitlines()[-1]))

    def largest(self) -> str:
        """A body just under the size limit."""
        return body("\n".join(self.lines * 20))[: LIMIT - 100].rsplit(" ", 1)[0] + '"}'

    def service(self) -> Iterator[Figure]:
        text, words = self.write("text", "\n".join(self.lines)), words_in(self.lines)
        with serving() as (url, _):
            for name in ("restore", "tag"):
                command = [OHUN, name, "--lang", "yor"]
                usual = words / medians({name: functools.partial(seconds, command, text)})[name]
                report = self.load(f"{url}/{name}", list(map(body, self.lines)), 32, 10)
                speed = report["requests"] / report["seconds"] * words / len(self.lines)
                yield Figure(f"**{name}**, 32 clients: words a second", speed, digits=0)
                yield Figure("Times the command line's", speed / usual, least=0.4)
                yield Figure("99th percentile, ms", report["p99"], most=50, digits=1)
                yield Figure(
                    "Requests not answered", report["refused"] + report["failed"], most=0, digits=0
                )

            waits = []
            with ThreadPoolExecutor() as background:
                long = background.submit(post, f"{url}/restore", self.largest())
                while not long.done():
                    waits.append(
                        medians({"": lambda: post(f"{url}/restore", body(self.lines[0]))}, 1)[""]
                    )
                    time.sleep(0.05)
                long.result()
            yield Figure(
                "The slowest short request beside one at the limit, ms",
                1000 * max(waits),
                most=1000,
            )

    def overload(self) -> Iterator[Figure]:
        paragraphs = [body(" ".join(self.lines[at : at + 10])) for at in range(0, 6000, 10)]
        with serving() as (url, process), ThreadPoolExecutor() as background:
            runs = [
                background.submit(self.load, f"{url}/restore", bodies, clients, 300)
                for bodies, clients in [(paragraphs, 900), ([body("\n".join(self.lines))], 48)]
            ]
            memory = []
            while not all(run.done() for run in runs):
                memory.append(megabytes(process, "VmRSS"))
                time.sleep(0.5)
        total = {
            key: sum(run.result()[key] for run in runs) for key in ("requests", "refused", "failed")
        }
        yield Figure("Answered", total["requests"] - total["refused"], least=1, digits=0)
        yield Figure("Refused with 503", total["refused"], least=1, digits=0)
        yield Figure("Any other outcome", total["failed"], most=0, digits=0)
        yield Figure("Long requests: 99th percentile, s", runs[1].result()["p99"] / 1000, digits=0)
        minute = len(memory) // 5
        second, last = max(memory[minute : 2 * minute]), max(memory[-minute:])
        yield Figure("Peak memory in the second minute, MB", second, digits=0)
        yield Figure("In the fifth", last, most=1.15 * second, digits=0)


if __name__ == "__main__":
    sys.exit(Interfaces.main(["python", "calls", "service", "overload"]))
