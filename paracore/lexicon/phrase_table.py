"""Phrases and their scored paraphrases, in arrays that are memory-mapped when opened from a folder."""

import array
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from paracore.lexicon.arrays import Arrays, StringPool, boundaries, map_arrays, narrowed
from paracore.storage.artifacts import Artifact, open_artifact
from paracore.storage.files import PathLike

KIND = "dictionary"
VERSION = 1
# Larger files are checked by size alone, so that opening costs the same for any table.
_HASH_BELOW = 1 << 20


def open_compiled(folder: PathLike) -> tuple[Artifact, Arrays]:
    """Checks and maps a folder written by `dge dictionary build`."""
    artifact = open_artifact(folder, KIND, VERSION, hash_below=_HASH_BELOW)
    return artifact, map_arrays(artifact.path)


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


class PhraseTable:
    """Entries are ordered by phrase, then by falling score, then by paraphrase.

    `strings` numbers both sides alphabetically. The entries of string `i` are `starts[i]:starts[i + 1]`,
    and entry `j` gives `strings[targets[j]]` the score `scores[j]`.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.strings = StringPool(arrays, "string")
        # The most words on either side of an entry.
        self.max_words = int(arrays["max_words"][0])
        self.starts = arrays["entry_starts"].data
        self.targets = arrays["entry_paraphrases"].data
        self.scores = arrays["entry_scores"].data

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.arrays,)  # Memoryviews cannot be sent to a worker process.

    @classmethod
    def open(cls, folder: PathLike) -> "PhraseTable":
        return cls(open_compiled(folder)[1])

    @classmethod
    def from_entries(
        cls,
        entries: Iterable[tuple[str, str, float | None]],
        *,
        key: Callable[[str], str] = _single_spaced,
        unscored: float = 1.0,
    ) -> "PhraseTable":
        """Stores both sides as `key(side)`.

        A repeated pair keeps its best score. A pair whose sides are equal, or one of them empty, is left out.
        """
        spellings: dict[str, int] = {}
        sides, scores = array.array("I"), array.array("d")
        for phrase, paraphrase, score in entries:
            sides.append(spellings.setdefault(phrase, len(spellings)))
            sides.append(spellings.setdefault(paraphrase, len(spellings)))
            scores.append(unscored if score is None else score)
        keys = [key(spelling) for spelling in spellings]
        del spellings
        strings = sorted({"", *keys})
        numbers = {string: number for number, string in enumerate(strings)}
        pairs = np.array([numbers[string] for string in keys], np.uint32)[np.asarray(sides)].reshape(-1, 2)
        del numbers, keys
        useful = (pairs[:, 0] != pairs[:, 1]) & (pairs > 0).all(axis=1)
        return cls(_pack(strings, pairs[useful], np.asarray(scores)[useful]))

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[tuple[str, str, float]]:
        for number in np.flatnonzero(np.diff(np.asarray(self.starts))).tolist():
            phrase = self.strings[number]
            yield from ((phrase, paraphrase, score) for paraphrase, score in self._paraphrases_of(number))

    def paraphrases(self, phrase: str) -> list[tuple[str, float]]:
        """The paraphrases of exactly this phrase, best first."""
        number = self.strings.find(phrase)
        return [] if number is None else self._paraphrases_of(number)

    def _paraphrases_of(self, number: int) -> list[tuple[str, float]]:
        entries = range(self.starts[number], self.starts[number + 1])
        return [(self.strings[self.targets[entry]], self.scores[entry]) for entry in entries]


def _pack(strings: list[str], pairs: np.ndarray, scores: np.ndarray) -> Arrays:
    """Drops unused strings and repeated pairs, so that equal content gives equal arrays."""
    used = np.zeros(len(strings), bool)
    used[pairs] = True
    strings = [strings[number] for number in np.flatnonzero(used).tolist()]
    sources, targets = (np.cumsum(used) - 1)[pairs].T
    codes = sources * len(strings) + targets
    by_pair = np.argsort(codes)
    firsts = np.flatnonzero(np.diff(codes[by_pair], prepend=-1))
    scores = np.maximum.reduceat(scores[by_pair], firsts)
    sources, targets = sources[by_pair[firsts]], targets[by_pair[firsts]]
    # Complex numbers sort by real part first; on nearly sorted input this beats lexsort severalfold.
    order = np.argsort(sources - 1j * scores, kind="stable")
    return {
        **StringPool.pack(strings, "string"),
        "entry_starts": boundaries(np.bincount(sources, minlength=len(strings))),
        "entry_paraphrases": narrowed(targets[order]),
        "entry_scores": scores[order],
        "max_words": np.array([max((string.count(" ") + 1 for string in strings), default=0)], np.uint32),
    }
