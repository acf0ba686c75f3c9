"""Writes the second stage's pairs, on users' messages, beside the first's in WORK.

python -m recipes.pid_default.messages WORK

Each row of message_misses.tsv holds a text of recipes/default/utterances, and that text with one small
change of meaning. The rows are model-written and model-labelled.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from recipes.default.pairs import written_rows
from recipes.files import read_records, write_records
from recipes.pid_default.written import Example, message_misses, same_topic
from recipes.verifier.data import split_of

# Of the first stage's pairs, lest they be forgotten.
_EARLIER, _DEV_PAIRS = 15_000, 400


def _examples(held_out: bool, draw: random.Random) -> Iterator[Example]:
    """Each paraphrase stands beside a miss that shares as many words."""
    misses = message_misses()
    rows = [row for row in written_rows("utterances") if (split_of(row[0]) == "dev") == held_out]
    for row in rows:
        if edited := next((text for text in row if text in misses), None):
            others = draw.sample([text for text in row if text != edited], 2)
            yield from ((text, edited, True) for text in others)
            yield draw.choice([edited, *others]), misses[edited], False
            yield others[0], misses[edited], False
    yield from same_topic(rows[::4], draw)


def main() -> None:
    work, draw = Path(sys.argv[1]), random.Random(0)
    for name in ("train", "dev"):
        own = [
            {"a": a, "b": b, "label": label, "part": "messages"}
            for a, b, label in dict.fromkeys(_examples(name == "dev", draw))
        ]
        earlier = read_records(work / f"{name}.jsonl")
        rows = (
            own + draw.sample(earlier, _EARLIER)
            if name == "train"
            else earlier + draw.sample(own, _DEV_PAIRS)
        )
        write_records(work / f"messages-{name}.jsonl", rows)
        print(name, len(rows))


if __name__ == "__main__":
    main()
