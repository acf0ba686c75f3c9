"""Writes the model-written pairs as train.jsonl and dev.jsonl, and all of them as written.jsonl.

python -m recipes.default.pairs OUTPUT
"""

import functools
import itertools
import random
import sys
from pathlib import Path

from dge_jax.constraints.lexical import Constraints
from dge_jax.constraints.promises import broken_promise
from dge_jax.data.usage import Usage
from dge_jax.model.generator import ENGLISH
from recipes.files import RECIPES, read_rows, write_records

TextPair = tuple[str, str]
_DEV_EVERY, _CLOSE_EVERY = 50, 3
_NO_DEMANDS = Constraints()


@functools.cache
def _common() -> frozenset[str]:
    return Usage.load(ENGLISH).common


def keeps_promises(source: str, target: str) -> bool:
    """A pair that breaks one, sound or not, would teach rewrites that are never delivered."""
    requirements = _NO_DEMANDS.requirements(source, _common().__contains__)
    return broken_promise(requirements, target, _NO_DEMANDS) is None


def written_rows(folder: str) -> list[list[str]]:
    """Texts that all mean the same, the source first. The second reading left a gap where one did not."""
    rows = (row for path in sorted((RECIPES / "default" / folder).glob("*.tsv")) for row in read_rows(path))
    return [[text for text in row if text] for row in rows]


def pairs_of_a_row(row: list[str], draw: random.Random) -> list[TextPair]:
    """The source with each of its rewrites, and two pairs that start from a rewrite."""
    usable = [pair for pair in itertools.permutations(row, 2) if keeps_promises(*pair)]
    others = [pair for pair in usable if pair[0] != row[0]]
    return [pair for pair in usable if pair[0] == row[0]] + draw.sample(others, min(2, len(others)))


def main() -> None:
    output, draw = Path(sys.argv[1]), random.Random(0)
    rows, close = written_rows("rewrites"), written_rows("close")
    sets = {
        "dev": [(row[0], row[1]) for row in rows[::_DEV_EVERY]],
        "train": [pair for n, row in enumerate(rows) if n % _DEV_EVERY for pair in pairs_of_a_row(row, draw)]
        # The other close pairs stay unseen, as sources for the verifier's candidates.
        + [(a, b) for a, b in close[::_CLOSE_EVERY] if keeps_promises(a, b)],
        "written": [(row[0], text) for row in (*rows, *close) for text in row[1:]],
    }
    for name, pairs in sets.items():
        write_records(output / f"{name}.jsonl", ({"source": a, "target": b} for a, b in pairs))
        print(name, len(pairs))


if __name__ == "__main__":
    main()
