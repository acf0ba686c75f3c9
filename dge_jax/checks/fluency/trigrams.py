"""A trigram model over hashed symbols, stored in a table that several models can share."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from dge_jax.checks.fluency.hashed_table import MAX_VALUE, HashedTable
from dge_jax.checks.fluency.ngram_estimation import estimate

_OWN, _REST = 0x243F6A8885A308D3, 0x13198A2E03707344
# Nats in one step of a stored value.
_STEP = {_OWN: 0.27, _REST: 0.1}

Entries = tuple[np.ndarray, np.ndarray]


def mix(state: Any, symbol: Any) -> Any:
    """One step of an n-gram's hash, for Python integers and uint64 arrays alike."""
    return (state ^ state >> 32 ^ symbol) * 0x9E3779B97F4A7C15 & 0xFFFFFFFFFFFFFFFF


def trigram_entries(ids: np.ndarray, symbols: np.ndarray, seed: int, max_entries: int) -> list[Entries]:
    """The keys and values of a model of the text `ids`, unigrams first. `symbols` holds each id's hash."""
    counts = np.maximum(np.bincount(ids[1:], minlength=len(symbols)), 1)
    unigrams = counts / counts.sum()
    owns, rests = estimate(ids, unigrams, max(0, max_entries - len(symbols)))
    groups = [(_OWN, np.arange(len(symbols))[:, None], unigrams)]
    groups += [(_REST, *rest) for rest in rests] + [(_OWN, *own) for own in owns]
    return [
        (
            functools.reduce(mix, symbols[ngrams].T, mix(kind, seed)),
            np.rint(-np.log(weights) / _STEP[kind]).clip(0, MAX_VALUE),
        )
        for kind, ngrams, weights in groups
    ]


class Trigrams:
    def __init__(self, table: HashedTable, seed: int, boundary: int) -> None:
        self._table, self._seed, self._boundary = table, seed, boundary
        self._weight = functools.lru_cache(maxsize=1 << 16)(self._look_up)

    def _look_up(self, kind: int, *ngram: int) -> float:
        value = self._table.get(functools.reduce(mix, ngram, mix(kind, self._seed)))
        return 0.0 if value is None else math.exp(-value * _STEP[kind])

    def knows(self, symbol: int) -> bool:
        return self._weight(_OWN, symbol) > 0

    def log_probabilities(self, symbols: Sequence[int], i: int) -> tuple[float, float]:
        """Of symbol `i` after those before it, and of that symbol with no context."""
        probability = alone = self._weight(_OWN, symbols[i]) or math.exp(-MAX_VALUE * _STEP[_OWN])
        for start in (i - 1,) if symbols[i - 1] == self._boundary else (i - 1, i - 2):
            if rest := self._weight(_REST, *symbols[start:i]):
                probability = self._weight(_OWN, *symbols[start : i + 1]) + rest * probability
        return math.log(min(probability, 1.0)), math.log(alone)
