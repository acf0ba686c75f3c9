"""The labelled candidates, split by source, and the written pairs that join them in training."""

import itertools
import random
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from paracore.metrics.ngrams import bleu
from paracore.text.protected import protected_spans
from paracore.text.tokens import words
from pid.training.cross_fitting import LabelledPair
from recipes.default.pairs import TextPair, written_rows
from recipes.files import RECIPES, read_rows

# A pair is bold if its self-BLEU is below this.
BOLD = 0.3
_SPLITS = ("test", "dev", *["train"] * 8)
_WRITTEN, _TRADED = 1200, 400
_LISTING = {",", "and", "or", ", and", ", or"}


class Labelled(NamedTuple):
    """`way` is beam, sample or swap, and `label` is sound, awkward or faulty."""

    source: str
    candidate: str
    way: str
    label: str

    @property
    def is_bold(self) -> bool:
        return bleu(words(self.candidate), words(self.source)) < BOLD


def written_sources() -> list[str]:
    paths = sorted((RECIPES / "verifier" / "sources").glob("*.txt"))
    return [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def split_of(source: str) -> str:
    return _SPLITS[zlib.crc32(source.encode()) % len(_SPLITS)]


def labelled(split: str, rounds: str = "*") -> list[Labelled]:
    """`rounds` is a pattern for the files of labels/."""
    paths = sorted((RECIPES / "verifier" / "labels").glob(f"{rounds}.tsv"))
    rows = (Labelled._make(row) for path in paths for row in read_rows(path))
    return [row for row in rows if split_of(row.source) == split]


def examples(split: str, rounds: str = "*") -> list[LabelledPair]:
    """An awkward candidate counts against soundness, but less than a faulty one."""
    return [
        LabelledPair(source, candidate, label == "sound", 0.5 if label == "awkward" else 1.0)
        for source, candidate, _, label in labelled(split, rounds)
    ]


def _with_roles_traded(text: str) -> Iterator[str]:
    """Two names, figures or placeholders of a kind change places. In a list, that would change nothing."""
    for one, other in itertools.combinations(protected_spans(text), 2):
        first, between, second = (
            text[one.start : one.end],
            text[one.end : other.start],
            text[slice(*other[:2])],
        )
        is_listed = between.strip() in _LISTING or between.endswith((" and ", " or "))
        if one.kind == other.kind != "markup" and first != second and one.start and not is_listed:
            yield text[: one.start] + second + between + first + text[other.end :]


def written_pairs() -> list[TextPair]:
    """One bold rewrite of each written source, shuffled. Training takes from the front."""
    draw = random.Random(0)
    pairs = [(row[0], draw.choice(row[1:3])) for row in written_rows("rewrites") if row[1:]]
    return draw.sample(pairs, len(pairs))


def written_examples() -> list[LabelledPair]:
    """Sound pairs that share few words, and a fault that is grave but too rare among the candidates."""
    pairs = written_pairs()
    traded = (
        (source, wrong) for source, text in pairs for wrong in itertools.islice(_with_roles_traded(text), 1)
    )
    return [
        *(LabelledPair(*pair, True, real=False) for pair in pairs[:_WRITTEN]),
        *(LabelledPair(*pair, False, real=False) for pair in itertools.islice(traded, _TRADED)),
    ]
