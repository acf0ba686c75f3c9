"""The prompted baseline and the judge of entailed.py. Runs in the peers' environment.

usage: judge.py prompt|judge ROWS.json; a row is a sentence to paraphrase, or a pair to judge.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer

BASELINE, JUDGE = "google/flan-t5-base", "facebook/bart-large-mnli"
BEAM, BATCH = 5, 8


def in_batches(rows: list, work: Callable[[list], list]) -> list:
    """Rows of like length go together."""
    order, found = sorted(range(len(rows)), key=lambda row: len(str(rows[row]))), {}
    for start in range(0, len(order), BATCH):
        numbers = order[start : start + BATCH]
        found.update(zip(numbers, work([rows[row] for row in numbers]), strict=True))
    return [found[row] for row in range(len(rows))]


def prompt(texts: list[str]) -> list[list[str]]:
    """Each sentence's whole beam."""
    tokenizer, model = (
        AutoTokenizer.from_pretrained(BASELINE),
        AutoModelForSeq2SeqLM.from_pretrained(BASELINE),
    )

    def beams(batch: list[str]) -> list[list[str]]:
        inputs = tokenizer(
            [f"Paraphrase this sentence: {t}" for t in batch], padding=True, return_tensors="pt"
        )
        written = model.generate(**inputs, num_beams=BEAM, num_return_sequences=BEAM, max_new_tokens=64)
        outputs = tokenizer.batch_decode(written, skip_special_tokens=True)
        return [outputs[start : start + BEAM] for start in range(0, len(outputs), BEAM)]

    return in_batches(texts, beams)


def judge(pairs: list[list[str]]) -> list[bool]:
    """Whether entailment is the likeliest label."""
    tokenizer = AutoTokenizer.from_pretrained(JUDGE)
    model = AutoModelForSequenceClassification.from_pretrained(JUDGE)

    def entailed(batch: list[list[str]]) -> list[bool]:
        inputs = tokenizer(*map(list, zip(*batch, strict=True)), padding=True, return_tensors="pt")
        return (model(**inputs).logits.argmax(-1) == model.config.label2id["entailment"]).tolist()

    return in_batches(pairs, entailed)


if __name__ == "__main__":
    with torch.inference_mode():
        rows = json.loads(Path(sys.argv[2]).read_text())
        print(json.dumps({"results": {"prompt": prompt, "judge": judge}[sys.argv[1]](rows)}))
