#!/usr/bin/env python3
"""Prints the speed and parity tables of language models, and fails if a figure misses its bound.

It needs the packages in rivals.txt, the Hugging Face hub, and `cargo build --release --examples`.
`generating` and `tuning` need a quiet machine. `server` starts `transformers serve` on this one.
"""

import json
import random
import socket
import subprocess
import sys
import time
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from encoders import LOGITS, Epochs, piped
from harness import Figure, ohun

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PEER = [sys.executable, str(Path(__file__).with_name("language_peer.py"))]
TOKENS = "40"


class LanguageModels(Epochs):
    def sample(self, split: str, size: int) -> Path:
        """In NFC and with single spaces, so that every system reads the same tokens."""
        lines = (self.data / f"text/yor/{split}/menyo20k.txt").read_text("utf-8").splitlines()
        sample = (" ".join(line.split()) + "\n" for line in random.Random(2).sample(lines, size))
        return self.write(f"{split}.txt", unicodedata.normalize("NFC", "".join(sample)))

    def evaluate(self, test: Path, *options: str) -> list[Any]:
        run = ["--lang", "yor", "--json", "--out", str(self.scratch), *options]
        return list(json.loads(ohun("eval", test, "--overwrite", *run)))

    def parity(self) -> Iterator[Figure]:
        import peft
        import torch
        import transformers as hf

        from language_peer import bare, exchange

        text, adapter = self.sample("dev", 3), self.scratch / "adapter"
        tune = ["--lang", "yor", "--decoder", f"hf:{SMOL}", "--learning-rate", "0.003"]
        ohun("train", "restorer", *tune, "--train", text, "--epochs", "2", "--out", adapter)
        lines = text.read_text(encoding="utf-8").splitlines()

        def decode(model: Any, line: str) -> tuple[list[int], Any]:
            ids, start = exchange(hf.AutoTokenizer.from_pretrained(SMOL), line)
            return ids, model(torch.tensor([ids])).logits[0, start - 1 : -1]

        def translate(model: Any, line: str) -> tuple[list[int], Any]:
            ids = hf.AutoTokenizer.from_pretrained(model.name_or_path)([bare(line), line]).input_ids
            logits = model(torch.tensor(ids[:1]), labels=torch.tensor(ids[1:])).logits
            return ids[0] + ids[1], logits

        for name, kind, read in [
            (f"hf:{SMOL}", hf.AutoModelForCausalLM, decode),
            (str(adapter), peft.AutoPeftModelForCausalLM, decode),
            ("hf:google-t5/t5-small", hf.AutoModelForSeq2SeqLM, translate),
            ("hf:google/flan-t5-small", hf.AutoModelForSeq2SeqLM, translate),
        ]:
            model = kind.from_pretrained(name.removeprefix("hf:"), dtype=torch.float32)
            wrong, gap, pairs = 0, 0.0, [f"{bare(line)}\t{line}" for line in lines]
            for line, ours in zip(lines, piped([LOGITS, "restorer", name], pairs), strict=True):
                with torch.no_grad():
                    (ids, logits), reading = read(model, line), json.loads(ours)
                wrong += reading["ids"] != ids
                gap = max(gap, (logits.flatten() - torch.tensor(reading["logits"])).abs().max())
            yield Figure(f"{Path(name).name}: sentences with other ids", wrong, most=0, digits=0)
            yield Figure(f"{Path(name).name}: widest gap, thousandths", 1000 * float(gap), most=1)

    def generating(self) -> Iterator[Figure]:
        for bits, dtype, batch, size in [
            ("32", "float32", "1", 6),
            ("32", "float32", "8", 24),
            ("32", "float32", "24", 48),
            ("16", "bfloat16", "1", 6),
            ("8", None, "1", 6),
            ("16", None, "24", 48),
            ("8", None, "24", 48),
        ]:
            text, title = self.sample("dev", size), f"{bits} bits, batches of {batch}"
            options = ["--precision", bits, "--batch-size", batch, "--max-tokens", TOKENS]
            raw, guarded = self.evaluate(text, "--model", f"hf:{SMOL}", *options)
            seconds = len(text.read_text(encoding="utf-8").split()) / raw["words_per_second"]
            yield Figure(f"{title}: seconds for {size} replies", seconds)
            yield Figure(
                f"{title}: words a second, constrained", guarded["words_per_second"], digits=0
            )
            if dtype:
                (line,) = piped([*PEER, "generate", SMOL, text, dtype, batch, TOKENS], [])
                usual, replies = json.loads(line)
                yield Figure(f"{title}: times the speed of its {usual:.2f}", usual / seconds, 1.5)
                kept = Path(raw["predictions"].replace("raw.txt", "replies.jsonl"))
                rows = map(json.loads, kept.read_text(encoding="utf-8").splitlines())
                same = sum(replies.get(row["input"]) == row["replies"][0]["text"] for row in rows)
                yield Figure(f"{title}: replies that are the same", same, digits=0)

    def tuning(self) -> Iterator[Figure]:
        text, dev = str(self.sample("train", 40)), str(self.write("word.txt", "ilé\n"))
        tune = ["restorer", "--lang", "yor", "--decoder", f"hf:{SMOL}", "--train", text]
        seconds, peak = self.our_epoch(*tune, "--dev", dev, "--precision", "32")
        usual, their_peak = self.their_epoch(*PEER, "lora", SMOL, text)
        yield Figure(f"Seconds, against PEFT's {usual:.1f}", seconds, digits=1)
        yield Figure("Times its speed", usual / seconds, least=1.5)
        grouped, _ = self.their_epoch(*PEER, "lora", SMOL, text, "grouped")
        yield Figure("Times its speed with sorted batches", grouped / seconds)
        yield Figure(f"{peak:,.0f} MB, as a share of its {their_peak:,.0f}", peak / their_peak)
        seconds, peak = self.our_epoch(*tune, "--dev", dev)
        yield Figure(f"Seconds with weights in 16 bits, in {peak:,.0f} MB", seconds, digits=1)

    def server(self) -> Iterator[Figure]:
        """The same model behind a real server must say what it says here."""
        from language_peer import PROMPT

        with socket.create_server(("127.0.0.1", 0)) as free:
            host, port = free.getsockname()
        serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", SMOL]
        serve += ["--host", host, "--port", str(port), "--device", "cpu", "--dtype", "float32"]
        server = subprocess.Popen(serve, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            while socket.socket().connect_ex((host, port)) and server.poll() is None:
                time.sleep(1)
            models = ["-m", f"chat:{SMOL}@http://{host}:{port}/v1", "-m", f"hf:{SMOL}"]
            options = ["--prompt", PROMPT, "--max-tokens", TOKENS, "--no-cache"]
            raw, guarded, local, _ = self.evaluate(self.sample("dev", 8), *models, *options)
        finally:
            server.terminate()
        lines = (Path(row["predictions"]).read_text("utf-8").splitlines() for row in (raw, local))
        same = sum(a == b for a, b in zip(*lines, strict=True))
        yield Figure("Replies of 8 that are the local model's", same, least=8, digits=0)
        yield Figure("Failed replies", raw["failed"], most=0, digits=0)
        yield Figure("Replies that were cut off", raw["cut_off"], digits=0)
        yield Figure("Hallucination WER, raw", 100 * raw["scores"]["hallucination_wer"])
        yield Figure("Guarded", 100 * guarded["scores"]["hallucination_wer"], most=0)


if __name__ == "__main__":
    sys.exit(LanguageModels.main(["parity", "generating", "tuning", "server"]))
