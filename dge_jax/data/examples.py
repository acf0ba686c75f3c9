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
    """`glosses` gives each slot of the source the words that it stands for."""

    source: Words
    phrase_pairs: tuple[PhrasePair, ...] = ()
    tag: Tag = Tag.MEDIUM
    target: Words = ()
    glosses: tuple[tuple[str, Words], ...] = ()


def lower(words: Sequence[str]) -> Words:
    return tuple(word.lower() for word in words)


def cased_like(old: Words, new: Words) -> Words:
    """`new`, with the capital of the phrase that it replaces."""
    return (new[0].capitalize(), *new[1:]) if old[0].istitle() and new[0].islower() else new


def find(words: Sequence[str], phrase: Sequence[str]) -> int | None:
    """Where `phrase` first stands in `words`; both are tuples or both lists."""
    size, first = len(phrase), phrase[0]
    return next(
        (at for at, word in enumerate(words) if word == first and words[at : at + size] == phrase), None
    )


def placed(pair: PhrasePair, words: Words) -> PhrasePair:
    """`pair` at its phrase's first place in `words`, and in the letter case that it has there."""
    start = find(lower(words), lower(pair.old))
    if start is None:
        return pair._replace(start=None)
    old = words[start : start + len(pair.old)]
    return pair._replace(old=old, new=cased_like(old, pair.new), start=start)
