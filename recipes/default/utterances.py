"""Writes the pairs of the stage that teaches users' messages: utterances/, among some of the other pairs.

python -m recipes.default.utterances WORK
"""

import random
import sys
from pathlib import Path

from dge_jax import load_generator
from dge_jax.data.arrays import length_of
from recipes.default.pairs import pairs_of_a_row, written_rows
from recipes.files import RECIPES, read_records, read_rows, write_records

_HELD_OUT_EVERY, _HELD_OUT_DOMAIN, _OTHER_PAIRS, _LONGEST = 6, "travel", 7000, 44


def held_out_rows() -> list[list[str]]:
    """The generator never sees these, so its candidates for them have the faults that users would meet."""
    domain = read_rows(RECIPES / "default" / "utterances" / f"{_HELD_OUT_DOMAIN}.tsv")
    return [row for row in written_rows("utterances") if row not in domain][::_HELD_OUT_EVERY] + domain


def main() -> None:
    work, draw, held_out = Path(sys.argv[1]), random.Random(0), held_out_rows()
    rows = [row for row in written_rows("utterances") if row not in held_out]
    own = [{"source": a, "target": b} for row in rows for a, b in pairs_of_a_row(row, draw)]
    others = draw.sample(list(read_records(work / "train.jsonl")), _OTHER_PAIRS)
    vocabulary = load_generator("default").preprocessor.vocabulary
    short = (
        pair
        for pair in own + others
        if all(length_of(vocabulary.words(text), vocabulary) <= _LONGEST for text in pair.values())
    )
    write_records(work / "utterances.jsonl", short)
    print(len(own), "pairs of utterances")


if __name__ == "__main__":
    main()
