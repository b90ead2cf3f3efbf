#!/usr/bin/env python3
"""Prints the transformer tables of docs/benchmarks.md, and fails if a figure misses its bound.

It needs the packages in rivals.txt, the Hugging Face hub, and `cargo build --release --examples`.
`training` and `tagging` need a quiet machine. `accuracy` first trains XLM-R into runs/, unless that
is done, which takes over an hour and a half.
"""

import json
import random
import subprocess
import sys
import time
import unicodedata
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import OHUN, Benchmark, Figure, ohun
from tag import read_conll
from timing import race, watch

XLMR = "FacebookAI/xlm-roberta-base"
NER = "dslim/bert-base-NER"
ENCODERS = [
    XLMR,
    "google-bert/bert-base-multilingual-cased",
    "distilbert/distilbert-base-uncased",
    "FacebookAI/roberta-base",
]
PEER = [sys.executable, str(Path(__file__).with_name("torch_peer.py"))]
ONNX = [sys.executable, str(Path(__file__).with_name("xlmr_onnx.py"))]
LOGITS = Path(OHUN).with_name("examples") / "logits"
TRAINED = Path(OHUN).parents[2] / "runs/xlmr-yor"
Sentence = list[list[str]]


def piped(command: Sequence[str | Path], lines: Sequence[str]) -> list[str]:
    text = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return done.stdout.splitlines()


def words(sentence: Sentence) -> str:
    return " ".join(token for token, _ in sentence)


class Epochs(Benchmark):
    def our_epoch(self, *arguments: str) -> tuple[float, float]:
        """The seconds from a loaded model to the end of an epoch, and the peak megabytes."""
        out = self.scratch / "model"
        command = [OHUN, "train", *arguments, "--epochs", "1", "--overwrite", "--out", str(out)]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8")
        with ThreadPoolExecutor() as pool:
            peak = pool.submit(watch, process)
            while not (out.with_suffix(".checkpoint").exists() or peak.done()):
                time.sleep(0.01)
            started = time.perf_counter()
            next(line for line in process.stderr or () if line.startswith("epoch"))
            return time.perf_counter() - started, peak.result()

    def their_epoch(self, *command: str) -> tuple[float, float]:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
        peak = watch(process)
        return float(list(process.stdout or ())[-1]), peak


class Encoders(Epochs):
    def split(self, name: str) -> Path:
        return self.data / f"tagged/masakhaner2/yor/{name}.txt"

    def sample(self, split: str, size: int) -> list[Sentence]:
        """In NFC, so that every system reads the same sub-words."""
        sample = random.Random(2).sample(read_conll(self.split(split)), size)
        return [[[unicodedata.normalize("NFC", x) for x in row] for row in rows] for rows in sample]

    def conll(self, name: str, sentences: list[Sentence]) -> str:
        rows = ("".join(f"{token} {tag}\n" for token, tag in rows) for rows in sentences)
        return str(self.write(name, "\n".join(rows)))

    def parity(self) -> Iterator[Figure]:
        import torch
        import transformers as hf

        english = "Ada Obi met the U.N. envoy in Port Harcourt on 3 May , didn't she ?"
        lines = [english, *(words(sentence[:12]) for sentence in self.sample("dev", 2))]
        for name in [*ENCODERS, NER]:
            kind = hf.AutoModelForTokenClassification if name == NER else hf.AutoModelForMaskedLM
            model, head = kind.from_pretrained(name), "tagger" if name == NER else "masked-lm"
            tokenizer = hf.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
            wrong, gap = 0, 0.0
            for line, ours in zip(lines, piped([LOGITS, head, f"hf:{name}"], lines), strict=True):
                row = tokenizer(line.split(), is_split_into_words=True, return_tensors="pt")
                firsts = [row.word_ids().index(word) for word in range(len(line.split()))]
                with torch.no_grad():
                    theirs, reading = model(**row).logits[0, firsts].flatten(), json.loads(ours)
                wrong += reading["ids"] != row.input_ids[0].tolist()
                gap = max(gap, (theirs - torch.tensor(reading["logits"])).abs().max().item())
            yield Figure(f"{name}: sentences with other ids", wrong, most=0, digits=0)
            yield Figure(f"{name}: widest gap in a logit, thousandths", 1000 * gap, most=1)

    def training(self) -> Iterator[Figure]:
        sentences = self.sample("train", 120)
        train, dev = self.conll("train", sentences), self.conll("dev", [sentences[0][:3]])
        tagger = ["tagger", "--encoder", f"hf:{XLMR}", "--no-mixed", "--train", train, "--dev", dev]

        igbobert, texts = str(self.scratch / "igbobert"), sorted(self.data.glob("text/ibo/train/*"))
        subprocess.run([*PEER, "igbobert", igbobert, *texts], check=True)
        lines = [line for text in texts for line in text.read_text(encoding="utf-8").splitlines()]
        lines = random.Random(2).sample([line for line in lines if 0 < len(line) < 1000], 160)
        text = str(self.write("text", unicodedata.normalize("NFC", "\n".join(lines))))
        encoder = ["encoder", "--from", igbobert, "--train", text, "--dev", dev]

        for name, least, ours, theirs in [
            ("Fine-tuning", 2.0, tagger, ["full", XLMR, train]),
            ("LoRA", 2.0, [*tagger, "--lora"], ["lora", XLMR, train]),
            ("Masked-LM", 1.5, encoder, ["masked-lm", igbobert, text]),
        ]:
            (seconds, peak), (usual, their_peak) = (
                self.our_epoch(*ours),
                self.their_epoch(*PEER, *theirs),
            )
            yield Figure(f"{name}: seconds, against the Trainer's {usual:.1f}", seconds, digits=1)
            yield Figure(f"{name}: times its speed", usual / seconds, least=least)
            grouped, _ = self.their_epoch(*PEER, *theirs, "grouped")
            yield Figure(f"{name}: times its speed with sorted batches", grouped / seconds)
            share = f"{name}: {peak:,.0f} MB, as a share of its {their_peak:,.0f}"
            yield Figure(share, peak / their_peak, most=0.6 if name == "Fine-tuning" else 1)

    def tagging(self) -> Iterator[Figure]:
        model, onnx = str(self.scratch / "tagger"), str(self.scratch / "xlmr.onnx")
        train = self.conll("train", self.sample("train", 8))
        tune = ["--encoder", f"hf:{XLMR}", "--no-mixed", "--epochs", "1", "--train", train]
        ohun("train", "tagger", *tune, "--out", model)
        subprocess.run([*ONNX, "build", onnx], check=True)
        systems = {
            "transformers pipeline": [*PEER, "pipeline", model],
            "ONNX Runtime int8": [*ONNX, "tag", onnx],
            "ohun": [OHUN, "tag", "--model", model],
            "ohun int8": [OHUN, "tag", "--model", model, "--int8"],
        }
        text = "".join(f"{words(sentence)}\n" for sentence in self.sample("dev", 200))
        idle, busy = (race(systems, self.write("text", t), rounds=1) for t in ("Adé\n", text))
        rates = {name: len(text.split()) / (busy[name] - idle[name]) for name in systems}
        for name, rate in rates.items():
            yield Figure(f"{name}: words a second, after {idle[name]:.1f} s", rate, digits=0)
        for name, least in [("transformers pipeline", 2), ("ONNX Runtime int8", 1)]:
            yield Figure(f"ohun int8: times the {name}", rates["ohun int8"] / rates[name], least)

    def accuracy(self) -> Iterator[Figure]:
        if not TRAINED.exists():
            dev = self.conll("dev", read_conll(self.split("dev"))[::5])
            tune = ["--lang", "yor", "--encoder", f"hf:{XLMR}", "--epochs", "2", "--dev", dev]
            ohun("train", "tagger", *tune, "--train", self.split("train"), "--out", TRAINED)

        def f1(condition: str, *options: str) -> float:
            run = ["--model", str(TRAINED), "--conditions", condition, "--out", str(self.scratch)]
            (outcome,) = json.loads(
                ohun("eval", self.split("test"), "--json", "--overwrite", *run, *options)
            )
            return 100 * float(outcome["scores"]["f1"])

        yield Figure("F1, clean", clean := f1("clean"), least=82)
        yield Figure("F1, stripped", f1("stripped"), least=81)
        yield Figure("F1, clean, in int8", f1("clean", "--int8"), least=clean - 0.5)

    def exchange(self) -> Iterator[Figure]:
        """Whether Python loads what ohun trains, and gives the same logits for decomposed text."""
        sentences = self.sample("dev", 8)
        lines = [unicodedata.normalize("NFD", words(sentence)) for sentence in sentences]
        composed = [words(sentence) for sentence in sentences]
        train, out = self.conll("train", sentences), self.scratch / "exchange"
        lora = [XLMR, "--lora", "--learning-rate", "0.01"]
        for name, *options in [[XLMR], lora, *([name] for name in ENCODERS[2:])]:
            tune = ["--encoder", f"hf:{name}", "--no-mixed", "--epochs", "1", "--train", train]
            ohun("train", "tagger", *tune, *options, "--out", out, "--overwrite")
            readings = map(json.loads, piped([LOGITS, "tagger", out], composed))
            ours = [logit for reading in readings for logit in reading["logits"]]
            theirs = map(float, " ".join(piped([*PEER, "logits", out], lines)).split())
            gap = max(abs(a - b) for a, b in zip(ours, theirs, strict=True))
            title = " ".join([name, *options[:1]])
            yield Figure(f"{title}: widest gap in a logit, thousandths", 1000 * gap, most=1)


if __name__ == "__main__":
    sys.exit(Encoders.main(["parity", "exchange", "training", "tagging", "accuracy"]))
