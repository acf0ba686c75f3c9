"""What a user asks of a run, read and checked once for all its sentences."""

import functools
import hashlib
import json
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from dge_jax.constraints.lexical import Constraints
from dge_jax.decoding.searcher import MAX_BEAM, MIN_P
from dge_jax.dictionary import Dictionary, Entry, inflected
from dge_jax.terms.lists import read_terms
from paracore.errors import UserError
from paracore.readers import ReadOptions
from paracore.storage.files import PathLike

CHANGES = ("none", "light", "medium", "heavy")
# A larger dictionary is a mined table, which lists the inflected forms itself.
_MOST_ENTRIES_TO_INFLECT = 10_000

# A mapping, (phrase, replacement) pairs, or a file.
Pairs = Mapping[str, str] | Iterable[Sequence[Any]] | PathLike


class Search(NamedTuple):
    """The change to ask the network for, and the costs of keeping the source's trigrams and content words.

    With no `min_p` it is a beam search even where the user samples.
    """

    change: str
    copy_cost: float = 0.0
    word_cost: float = 0.0
    min_p: float | None = MIN_P


@dataclass(frozen=True)
class Options:
    n: int
    change: str
    constraints: Constraints
    dictionary: Dictionary | None
    raw: bool
    # None searches with a beam; a number samples.
    seed: int | None = None
    # For a caller who chooses for itself: all that these find, sentence by sentence, doubtful ones too.
    pooled: tuple[Search, ...] = ()

    @classmethod
    def of(
        cls,
        n: int = 3,
        change: str = "medium",
        keep: Iterable[str] | None = (),
        avoid: Iterable[str] | None = (),
        glossary: Pairs | None = None,
        dictionary: Pairs | None = None,
        raw: bool = False,
        options: ReadOptions | None = None,
        sample: bool = False,
        seed: int = 0,
        inflect: bool = False,
    ) -> "Options":
        """`options` say how to read the glossary and dictionary files."""
        if not isinstance(n, numbers.Integral) or not 1 <= n <= MAX_BEAM:
            raise UserError(f"n must be from 1 to {MAX_BEAM}, not {n!r}")
        if change not in CHANGES:
            raise UserError(f"change must be one of {', '.join(CHANGES)}, not {change!r}")
        if not isinstance(seed, numbers.Integral):
            raise UserError(f"seed must be a whole number, not {seed!r}")
        if isinstance(glossary, str | os.PathLike):
            glossary = read_terms(glossary, options)
        constraints = Constraints(
            () if keep is None else keep, () if avoid is None else avoid, glossary, inflect
        )
        if raw and (change == "none" or constraints.keep or constraints.avoid or any(constraints.glossary)):
            raise UserError(
                "--raw keeps no promise, so it takes no --keep, --avoid, --glossary or --change=none"
            )
        preferred = None if dictionary is None else _dictionary(dictionary, options, raw)
        return cls(int(n), change, constraints, preferred, raw, int(seed) if sample else None)

    @functools.cached_property
    def description(self) -> dict[str, Any]:
        """Equal for instructions that give equal results."""
        return {
            "n": self.n,
            "change": self.change,
            "raw": self.raw,
            "keep": list(self.constraints.keep),
            "avoid": list(self.constraints.avoid),
            "glossary": hashlib.sha256(
                json.dumps(self.constraints.glossary.description).encode()
            ).hexdigest(),
            "dictionary": None if self.dictionary is None else self.dictionary.digest,
        } | ({} if self.seed is None else {"seed": self.seed})


def _dictionary(given: Pairs, options: ReadOptions | None, raw: bool) -> Dictionary:
    if isinstance(given, str | os.PathLike):
        dictionary = Dictionary.load(given, options)
    else:
        dictionary = Dictionary.from_entries(
            map(_entry, given.items() if isinstance(given, Mapping) else given)
        )
    if raw or len(dictionary) > _MOST_ENTRIES_TO_INFLECT:
        return dictionary
    return Dictionary.from_entries(inflected(dictionary))


def _entry(pair: Sequence[Any]) -> Entry:
    if (
        isinstance(pair, str)
        or len(pair) not in (2, 3)
        or not all(isinstance(side, str) for side in pair[:2])
    ):
        raise UserError(
            f"a dictionary entry is (phrase, paraphrase) or (phrase, paraphrase, score), not {pair!r}"
        )
    return Entry(pair[0], pair[1], pair[2] if len(pair) == 3 else None)
