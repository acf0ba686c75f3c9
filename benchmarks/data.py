"""What the benchmarks score. Of the model-written sentences, `dev` is for tuning and `test` is not."""

import json
from pathlib import Path
from typing import Any

from pid.training.labelled import read_labelled
from recipes.files import data_folder
from recipes.pid_fast.data import BIMPM_OPTIONS

_FILES = {"dev": "tuning.jsonl", "test": "held_out.jsonl"}


def sentence_rows(split: str) -> list[dict[str, Any]]:
    lines = (Path(__file__).parent / "sentences" / _FILES[split]).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def sentence_texts(split: str) -> list[str]:
    return [row["text"] for row in sentence_rows(split)]


def test_sets() -> dict[str, tuple[list[tuple[str, str]], list[bool]]]:
    data = data_folder()
    return {
        "MSRP test": read_labelled(data / "msrp/msr_paraphrase_test.txt"),
        "Quora test (BiMPM)": read_labelled(data / "quora/bimpm/test.tsv", BIMPM_OPTIONS),
        "PAWS dev": read_labelled(data / "paws/dev.tsv"),
    }
