"""How phrases are used in running text: how often, whether as names, and between which words."""

import array
from collections import Counter
from collections.abc import Iterable

import numpy as np
from tqdm import tqdm

from paracore.text.names import inner_capitals
from paracore.text.tokens import words as token_keys

# Neighbours are told apart if they are among this many commonest words, and otherwise by their ending.
_COMMON_NEIGHBOURS = 120
_ENDINGS = ("ed", "ing", "ly", "s", "")
# A phrase suits a neighbour beside which it stands at least this share as often as the phrase it replaces.
_SUITING_SHARE = 1 / 3
# A neighbour never seen beside a rare phrase may be missing by chance.
_UNSEEN_USES = 0.5
_BOUNDARY = 0


class CorpusCounts:
    def __init__(self, texts: Iterable[str]) -> None:
        numbers = {"": _BOUNDARY}
        tokens = array.array("I", [_BOUNDARY])
        capitals: Counter[str] = Counter()
        for text in tqdm(texts, "reading text", unit=" lines", disable=None):
            tokens.extend([numbers.setdefault(word, len(numbers)) for word in token_keys(text)])
            tokens.append(_BOUNDARY)
            capitals.update(inner_capitals(text))
        self._numbers, self._capitals = numbers, capitals
        self._tokens = np.asarray(tokens)
        self._counts = np.bincount(self._tokens)
        self._places = self._tokens.argsort().astype(np.min_scalar_type(len(tokens)))
        self._starts = np.concatenate([[0], self._counts.cumsum()])
        self._classes = _neighbour_classes(numbers, self._counts)
        self._neighbours: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self._tokens)

    def count(self, phrase: str) -> int:
        return int(self._neighbours_of(phrase)[0].sum())

    def is_name(self, word: str) -> bool:
        """Whether the word mostly has a capital within a sentence."""
        return word in self._numbers and bool(2 * self._capitals[word] > self._counts[self._numbers[word]])

    def fit(self, phrase: str, paraphrase: str) -> float:
        """The share of the phrase's uses whose neighbours suit the paraphrase too, on the worse side.

        It falls when the part of speech, the preposition that follows or the usual sense differs.
        """
        old, new = self._neighbours_of(phrase), self._neighbours_of(paraphrase)
        if not old.any() or not new.any():
            return 0.0
        suiting = (new + _UNSEEN_USES) / new[0].sum() / _SUITING_SHARE
        return float(np.minimum(old / old[0].sum(), suiting).sum(axis=1).min())

    def _neighbours_of(self, phrase: str) -> np.ndarray:
        """How often each class of word stands before the phrase (row 0) and after it (row 1)."""
        if phrase not in self._neighbours:
            words = phrase.split(" ")
            starts = self._find(words)
            size = _COMMON_NEIGHBOURS + len(_ENDINGS)
            beside = (self._classes[self._tokens[starts + offset]] for offset in (-1, len(words)))
            self._neighbours[phrase] = np.array(
                [np.bincount(side, minlength=size) for side in beside], np.int32
            )
        return self._neighbours[phrase]

    def _find(self, words: list[str]) -> np.ndarray:
        if not all(word and word in self._numbers for word in words):
            return np.zeros(0, np.int64)
        wanted = [self._numbers[word] for word in words]
        rarest = min(wanted, key=lambda number: self._counts[number])
        places = self._places[self._starts[rarest] : self._starts[rarest + 1]]
        starts = places.astype(np.int64) - wanted.index(rarest)
        for offset, number in enumerate(wanted):
            starts = starts[self._tokens.take(starts + offset, mode="clip") == number]
        return starts


def _neighbour_classes(numbers: dict[str, int], counts: np.ndarray) -> np.ndarray:
    endings = [next(at for at, ending in enumerate(_ENDINGS) if word.endswith(ending)) for word in numbers]
    classes = _COMMON_NEIGHBOURS + np.array(endings)
    common = np.argsort(-counts, kind="stable")[:_COMMON_NEIGHBOURS]
    classes[common] = np.arange(len(common))
    # Which of these precedes a phrase says nothing of its meaning.
    for word, like in (("an", "a"), ("", ".")):
        if word in numbers and like in numbers:
            classes[numbers[word]] = classes[numbers[like]]
    return classes
