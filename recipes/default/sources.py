"""Writes the sentences that the generator practises on. They need no rewrites.

python -m recipes.default.sources OUTPUT.txt
"""

import random
import sys
from pathlib import Path

from recipes.default.pairs import written_rows
from recipes.files import data_folder, read_records, write_lines
from recipes.verifier.data import split_of, written_sources

_PUBLIC = {"onestop.jsonl.gz": 3000, "wikisplit.jsonl.gz": 1500, "sgd.jsonl.gz": 1000}
_LEAST_WORDS = 3


def main() -> None:
    draw = random.Random(0)
    texts = [*written_sources(), *(row[0] for row in written_rows("close"))]
    for name, count in _PUBLIC.items():
        texts += draw.sample(
            sorted({row["source"] for row in read_records(data_folder() / "pairs" / name)}), count
        )
    # The verifier is calibrated and scored on sources that neither model has met.
    usable = [text for text in texts if split_of(text) == "train" and len(text.split()) >= _LEAST_WORDS]
    write_lines(Path(sys.argv[1]), dict.fromkeys(usable))


if __name__ == "__main__":
    main()
