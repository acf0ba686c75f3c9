"""The labelled candidates, split by source, and the written pairs that join them in training."""

import itertools
import random
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from paracore.metrics.ngrams import bleu
from paracore.text.protected import protected_spans
from paracore.text.tokens import words
from pid.training.cross_fitting import LabelledPair
from recipes.default.pairs import TextPair, written_rows
from recipes.default.utterances import held_out_rows
from recipes.files import RECIPES, read_rows
from recipes.pid_default.written import message_misses

# A pair is bold if its self-BLEU is below this.
BOLD = 0.3
_SPLITS = ("test", "dev", *["train"] * 8)
_LISTING = {",", "and", "or", ", and", ", or"}


def overlap(source: str, rewrite: str) -> float:
    return bleu(words(rewrite), words(source))


class Labelled(NamedTuple):
    """`way` is beam, sample or swap, and `label` is sound, awkward or faulty.

    `mended`, where there is one, is the candidate made sound by the fewest changes.
    """

    source: str
    candidate: str
    way: str
    label: str
    mended: str = ""

    @property
    def is_bold(self) -> bool:
        return overlap(self.source, self.candidate) < BOLD

    def as_mended(self) -> "Labelled | None":
        return Labelled(self.source, self.mended, "mended", "sound") if self.mended else None


def written_sources() -> list[str]:
    paths = sorted((RECIPES / "verifier" / "sources").glob("*.txt"))
    return [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def messages() -> list[str]:
    """Users' messages that the generator has not seen."""
    listed = (RECIPES / "verifier" / "sources" / "messages.txt").read_text(encoding="utf-8").splitlines()
    seen = {text for row in written_rows("utterances") for text in row}
    return [text for text in listed if text not in seen] + [row[0] for row in held_out_rows()]


def split_of(source: str) -> str:
    return _SPLITS[zlib.crc32(source.encode()) % len(_SPLITS)]


def labelled(split: str, rounds: str = "*") -> list[Labelled]:
    """`rounds` is a pattern for the files of labels/."""
    paths = sorted((RECIPES / "verifier" / "labels").glob(f"{rounds}.tsv"))
    rows = (Labelled(*row) for path in paths for row in read_rows(path))
    return [row for row in rows if split_of(row.source) == split]


def examples(rows: Iterable[Labelled]) -> list[LabelledPair]:
    """An awkward candidate counts against soundness, but less than a faulty one."""
    return [
        LabelledPair(source, candidate, label == "sound", 0.5 if label == "awkward" else 1.0)
        for source, candidate, _, label, _ in rows
    ]


def with_mended(rows: list[Labelled], others: float) -> list[Labelled]:
    """Each mended candidate before and after, which differ in the fault alone, and a share of the others."""
    draw = random.Random(0)
    kept = [row for row in rows if row.mended or draw.random() < others]
    return kept + [mended for row in kept if (mended := row.as_mended())]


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


def written_examples(sound: int, faulty: int) -> list[LabelledPair]:
    """Sound pairs that share few words, and a fault that is grave but too rare among the candidates."""
    pairs = written_pairs()
    traded = (
        (source, wrong) for source, text in pairs for wrong in itertools.islice(_with_roles_traded(text), 1)
    )
    return [
        *(LabelledPair(*pair, True, real=False) for pair in pairs[:sound]),
        *(LabelledPair(*pair, False, real=False) for pair in itertools.islice(traded, faulty)),
    ]


def utterance_examples(count: int) -> list[LabelledPair]:
    """Sound pairs of users' messages, and a third as many near misses, of sources that are for training."""
    draw, misses = random.Random(0), message_misses()
    rows = [row for row in held_out_rows() if split_of(row[0]) == "train"]
    sound = [LabelledPair(row[0], text, True, real=False) for row in rows for text in row[1:]]
    faulty = [
        LabelledPair(row[0], misses[text], False, real=False)
        for row in rows
        for text in row
        if text in misses
    ]
    return draw.sample(sound, count) + draw.sample(faulty, count // 3)
