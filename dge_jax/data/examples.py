"""What a network is asked, in words, before it becomes arrays."""

import enum
from collections.abc import Sequence
from typing import NamedTuple

Words = tuple[str, ...]


class Tag(enum.IntEnum):
    """The task: write the marked entries and nothing else, or rewrite by this much."""

    SUBSTITUTE = 0
    LIGHT = 1
    MEDIUM = 2
    HEAVY = 3


class PhrasePair(NamedTuple):
    """A dictionary entry beside one sentence. `start` is the word where `old` stands in it, if it does."""

    old: Words
    new: Words
    start: int | None = None
    marked: bool = False


class Example(NamedTuple):
    source: Words
    phrase_pairs: tuple[PhrasePair, ...] = ()
    tag: Tag = Tag.MEDIUM
    target: Words = ()


def find(words: Sequence[str], phrase: Sequence[str]) -> int | None:
    """Where `phrase` first stands in `words`; both are tuples or both lists."""
    size, first = len(phrase), phrase[0]
    return next(
        (at for at, word in enumerate(words) if word == first and words[at : at + size] == phrase), None
    )
