"""The logits of `transformers` for quality/trunk_parity.py. Runs in the peers' environment.

usage: logits.py t5|deberta FOLDER ROWS.json OUTPUT.npz
A row holds the token ids of a source and a decoder input for T5, and two sentences for DeBERTa.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import (
    AutoModelForSequenceClassification,
    PreTrainedTokenizerFast,
    T5ForConditionalGeneration,
)


def t5(folder: str, rows: list) -> list[torch.Tensor]:
    model = T5ForConditionalGeneration.from_pretrained(folder).eval()
    return [
        model(input_ids=torch.tensor([source]), decoder_input_ids=torch.tensor([previous])).logits[0]
        for source, previous in rows
    ]


def deberta(folder: str, rows: list) -> list[torch.Tensor]:
    model = AutoModelForSequenceClassification.from_pretrained(folder).eval()
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=f"{folder}/tokenizer.json")
    return [model(input_ids=tokenizer(a, b, return_tensors="pt").input_ids).logits[0] for a, b in rows]


if __name__ == "__main__":
    kind, folder, rows, output = sys.argv[1:]
    with torch.no_grad():
        logits = {"t5": t5, "deberta": deberta}[kind](folder, json.loads(Path(rows).read_text()))
    np.savez(output, *(array.numpy() for array in logits))
