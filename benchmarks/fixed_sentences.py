"""The model-written sentences: `dev` is for tuning, and `test` is kept from it."""

import json
from pathlib import Path
from typing import Any

_FILES = {"dev": "tuning.jsonl", "test": "held_out.jsonl"}


def sentence_rows(split: str) -> list[dict[str, Any]]:
    lines = (Path(__file__).parent / "sentences" / _FILES[split]).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def sentence_texts(split: str) -> list[str]:
    return [row["text"] for row in sentence_rows(split)]
