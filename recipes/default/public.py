"""Writes the best of the public pairs whose terms allow commercial use.

python -m recipes.default.public OUTPUT.jsonl
"""

import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pid import Identifier
from recipes.default.pairs import TextPair, keeps_promises
from recipes.files import data_folder, read_records, write_records

_LEAST_ENTAILMENT, _TOM_SHARE = 0.98, 0.1
# A file, how many of its pairs to take, and which of its rows are worth a look.
_SETS: list[tuple[str, int, Callable[[dict[str, Any]], bool]]] = [
    ("tatoeba.jsonl.gz", 400, lambda row: not row["that_only"] and len(row["source"].split()) > 4),
    ("sgd.jsonl.gz", 200, lambda row: True),
    ("sgdx.jsonl", 80, lambda row: row["variant"] < 4),
    ("onestop.jsonl.gz", 100, lambda row: True),
    ("wikisplit.jsonl.gz", 40, lambda row: row["changed_words"] == 0),
]


def _promising(name: str, wanted: Callable[[dict[str, Any]], bool]) -> Iterator[TextPair]:
    """One pair from a cluster, of about equal length, since the others mostly add or drop a detail."""
    rows, draw = list(filter(wanted, read_records(data_folder() / "pairs" / name))), random.Random(0)
    draw.shuffle(rows)
    for row in {row.get("cluster", row["source"]): row for row in rows}.values():
        pair = row["source"], row["target"]
        shorter, longer = sorted(len(text.split()) for text in pair)
        is_thinned = "Tom" in pair[0] and draw.random() > _TOM_SHARE
        if longer <= min(45, 1.25 * shorter) and not is_thinned and keeps_promises(*pair):
            yield pair


def main() -> None:
    judge, chosen = Identifier.load(strict=True), []
    for name, count, wanted in _SETS:
        sound = (p for p in _promising(name, wanted) if judge.predict([p], _LEAST_ENTAILMENT)[0])
        chosen += [
            {"source": a, "target": b, "set": name} for _, (a, b) in zip(range(count), sound, strict=False)
        ]
    write_records(Path(sys.argv[1]), chosen)


if __name__ == "__main__":
    main()
