#!/usr/bin/env python3
"""What users of `transformers` and PEFT run to restore Yorùbá with a language model.

    language_peer.py generate MODEL TEXT DTYPE BATCH TOKENS    prints the seconds, and the replies
    language_peer.py lora MODEL TEXT [grouped]                 prints the seconds of an epoch

TEXT is marked. Loading is not timed. Lines are sorted by length before they are put in batches for
generating, which leaves the least padding.
"""

import json
import sys
import time
import unicodedata
from pathlib import Path
from typing import Any

import torch
import transformers as hf

from torch_peer import train

PROMPT = "Add diacritics and accent marks to this Yoruba text:"


def bare(line: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", line) if not unicodedata.combining(c))


def question(text: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": f"{PROMPT}\n{text}"}]


def exchange(tokenizer: Any, marked: str) -> tuple[list[int], int]:
    """The ids up to the token that ends the answer, and where the answer starts."""
    turns = question(bare(marked))
    start = len(tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"])
    ids = tokenizer.apply_chat_template([*turns, {"role": "assistant", "content": marked}])
    return ids["input_ids"][: ids["input_ids"].index(tokenizer.eos_token_id, start) + 1], start


def generate(name: str, lines: list[str], dtype: str, batch: int, tokens: int) -> None:
    tokenizer = hf.AutoTokenizer.from_pretrained(name, padding_side="left")
    model = hf.AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
    replies: dict[str, str] = {}
    texts, started = sorted(map(bare, lines), key=len), time.perf_counter()
    for some in (texts[first : first + batch] for first in range(0, len(texts), batch)):
        inputs = tokenizer.apply_chat_template(
            list(map(question, some)), add_generation_prompt=True, padding=True, return_tensors="pt"
        )
        ids = model.generate(**inputs, max_new_tokens=tokens, do_sample=False)
        said = tokenizer.batch_decode(ids[:, inputs.input_ids.shape[1] :], skip_special_tokens=True)
        replies.update(zip(some, map(str.strip, said), strict=True))
    print(json.dumps([time.perf_counter() - started, replies]))


def lora(name: str, lines: list[str], grouped: bool) -> None:
    import peft

    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    exchanges = (exchange(tokenizer, line) for line in lines)
    rows = [{"input_ids": ids, "labels": [-100] * at + ids[at:]} for ids, at in exchanges]
    shape = {"r": 16, "lora_alpha": 32, "lora_dropout": 0.05, "target_modules": "all-linear"}
    model = hf.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    model = peft.get_peft_model(model, peft.LoraConfig(task_type="CAUSAL_LM", **shape))
    train(model, rows, hf.DataCollatorForSeq2Seq(tokenizer), 8, grouped)


def read(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").splitlines()


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["generate", model, text, dtype, batch, tokens]:
            generate(model, read(text), dtype, int(batch), int(tokens))
        case ["lora", model, text, *grouped]:
            lora(model, read(text), bool(grouped))
        case _:
            raise SystemExit(__doc__)
