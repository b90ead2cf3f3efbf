#!/usr/bin/env python3
"""What users of `transformers` and PEFT run, for timing and for comparing.

    torch_peer.py full|lora MODEL TRAIN.conll [grouped]    prints the seconds that an epoch took
    torch_peer.py masked-lm MODEL TRAIN.txt [grouped]      likewise
    torch_peer.py igbobert FOLDER TEXT...                  saves a tokenizer and random weights
    torch_peer.py pipeline MODEL < text.txt
    torch_peer.py logits MODEL < words.txt                 prints those of each line's words

The Trainer has its defaults, but for saving nothing. `grouped` sorts the sentences by length, which
leaves less padding than the Trainer's own grouping would.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import transformers as hf


def train(model: Any, rows: list[Any], collate: Any, batch: int, grouped: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        arguments = hf.TrainingArguments(
            folder,
            num_train_epochs=1,
            per_device_train_batch_size=batch,
            train_sampling_strategy="sequential" if grouped else "random",
            save_strategy="no",
            disable_tqdm=True,
        )
        rows = sorted(rows, key=lambda row: len(row["input_ids"])) if grouped else rows
        trainer = hf.Trainer(model, arguments, data_collator=collate, train_dataset=rows)
        started = time.perf_counter()
        trainer.train()
        print(time.perf_counter() - started)


def firsts(encoding: Any, words: list[str]) -> list[int]:
    return [encoding.word_ids().index(word) for word in range(len(words))]


def fine_tune(name: str, path: str, lora: bool, grouped: bool) -> None:
    blocks = Path(path).read_text(encoding="utf-8").strip().split("\n\n")
    labels = sorted({tag for block in blocks for tag in block.split()[1::2]})
    tokenizer, rows = hf.AutoTokenizer.from_pretrained(name), []
    for words, tags in ((block.split()[::2], block.split()[1::2]) for block in blocks):
        row = tokenizer(words, is_split_into_words=True)
        answers = dict(zip(firsts(row, words), map(labels.index, tags), strict=True))
        rows.append({**row, "labels": [answers.get(at, -100) for at in range(len(row.input_ids))]})
    model = hf.AutoModelForTokenClassification.from_pretrained(name, num_labels=len(labels))
    if lora:
        import peft

        targets = ["query", "key", "value", "attention.output.dense"]
        shape = {"r": 8, "lora_alpha": 16, "lora_dropout": 0.1, "target_modules": targets}
        model = peft.get_peft_model(model, peft.LoraConfig(task_type="TOKEN_CLS", **shape))
    train(model, rows, hf.DataCollatorForTokenClassification(tokenizer), 8, grouped)


def masked_lm(name: str, path: str, grouped: bool) -> None:
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    rows = [tokenizer(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    model = hf.AutoModelForMaskedLM.from_pretrained(name)
    train(model, rows, hf.DataCollatorForLanguageModeling(tokenizer), 16, grouped)


def igbobert(folder: str, texts: list[str]) -> None:
    lines = [line for text in texts for line in Path(text).read_text(encoding="utf-8").split("\n")]
    pattern = hf.AutoTokenizer.from_pretrained("FacebookAI/roberta-base", add_prefix_space=True)
    pattern.train_new_from_iterator(lines, 52_000, show_progress=False).save_pretrained(folder)
    sizes = {"num_hidden_layers": 6, "max_position_embeddings": 514, "type_vocab_size": 1}
    hf.RobertaForMaskedLM(hf.RobertaConfig(vocab_size=52_000, **sizes)).save_pretrained(folder)


def logits(name: str) -> None:
    if Path(name, "adapter_config.json").exists():
        import peft

        base = peft.PeftConfig.from_pretrained(name).base_model_name_or_path
        config = hf.AutoConfig.from_pretrained(name)
        model = hf.AutoModelForTokenClassification.from_pretrained(base, config=config)
        model = peft.PeftModel.from_pretrained(model, name).eval()
    else:
        model = hf.AutoModelForTokenClassification.from_pretrained(name)
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    for words in map(str.split, sys.stdin):
        row = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        with torch.no_grad():
            print(*model(**row).logits[0, firsts(row, words)].flatten().tolist())


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["full" | "lora" as kind, model, text, *grouped]:
            fine_tune(model, text, kind == "lora", bool(grouped))
        case ["masked-lm", model, text, *grouped]:
            masked_lm(model, text, bool(grouped))
        case ["igbobert", folder, *texts]:
            igbobert(folder, texts)
        case ["pipeline", model]:
            tagger = hf.pipeline("token-classification", model, aggregation_strategy="simple")
            for line in sys.stdin:
                print(tagger(line))
        case ["logits", model]:
            logits(model)
        case _:
            raise SystemExit(__doc__)
