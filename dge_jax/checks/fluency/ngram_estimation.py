"""Estimating a pruned trigram model with absolute discounting (Ney et al. 1994).

p(w | h) = own(h, w) + rest(h) p(w | shorter h), where own is the discounted relative frequency of an n-gram
that survived pruning and rest(h) is all that those leave over, so the model stays normalised however much
is pruned.
"""

from typing import NamedTuple

import numpy as np

BOUNDARY = 0
_DISCOUNT = 0.8
_ID_BITS = 21
_ID_MASK = (1 << _ID_BITS) - 1


class NgramWeights(NamedTuple):
    """One row of word ids for each n-gram, and its weight."""

    ngrams: np.ndarray
    weights: np.ndarray


class _Order(NamedTuple):
    """The repeated n-grams of one length, as sorted packed ids; `gain` is the log-likelihood each adds."""

    codes: np.ndarray
    own: np.ndarray
    probability: np.ndarray
    gain: np.ndarray


def _count(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    codes.sort()
    starts = np.flatnonzero(np.concatenate([[True], codes[1:] != codes[:-1]]))[: len(codes)]
    return codes[starts], np.diff(starts, append=len(codes))


def _group_sums(contexts: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For sorted contexts: the distinct ones, the sum of each one's values, and its number of rows."""
    distinct, sizes = _count(contexts)
    sums = np.add.reduceat(values, np.cumsum(sizes) - sizes) if len(sizes) else values
    return distinct, sums, sizes


def _order(occurrences: np.ndarray, length: int, shorter: _Order) -> _Order:
    codes, counts = _count(occurrences)
    _, totals, sizes = _group_sums(codes >> _ID_BITS, counts)
    repeated = counts > 1
    totals, sizes = np.repeat(totals, sizes)[repeated], np.repeat(sizes, sizes)[repeated]
    codes, counts = codes[repeated], counts[repeated]
    fallback = shorter.probability[np.searchsorted(shorter.codes, codes & (1 << _ID_BITS * (length - 1)) - 1)]
    own = (counts - _DISCOUNT) / totals
    probability = own + _DISCOUNT * sizes / totals * fallback
    return _Order(codes, own, probability, (counts - _DISCOUNT) * np.log1p(own / fallback))


def _unpack(codes: np.ndarray, length: int) -> np.ndarray:
    return np.stack([codes >> _ID_BITS * place & _ID_MASK for place in reversed(range(length))], axis=1)


def _prune(orders: list[_Order], threshold: float) -> tuple[list[NgramWeights], list[NgramWeights]]:
    owns, rests = [], []
    for length, order in enumerate(orders, 2):
        kept = order.gain > threshold
        contexts, taken, _ = _group_sums(order.codes[kept] >> _ID_BITS, order.own[kept])
        owns.append(NgramWeights(_unpack(order.codes[kept], length), order.own[kept]))
        rests.append(NgramWeights(_unpack(contexts, length - 1), 1 - taken))
    return owns, rests


def estimate(
    ids: np.ndarray, unigrams: np.ndarray, max_entries: int
) -> tuple[list[NgramWeights], list[NgramWeights]]:
    """The own weights of bigrams and trigrams, and the rest weights of their contexts: `max_entries` in all.

    `ids` is the whole text, with BOUNDARY around each sentence; `unigrams` is the probability of each id.
    """
    pairs = ids[:-1].astype(np.int64) << _ID_BITS | ids[1:]
    triples = (pairs[:-1] << _ID_BITS | ids[2:])[ids[1:-1] != BOUNDARY]
    bigrams = _order(pairs, 2, _Order(np.arange(len(unigrams)), unigrams, unigrams, unigrams))
    del pairs
    orders = [bigrams, _order(triples, 3, bigrams)]
    # An n-gram costs one entry, and so does a context from the moment that its best n-gram is kept.
    costs = [order.gain for order in orders]
    for order in orders:
        _, sizes = _count(order.codes >> _ID_BITS)
        if len(sizes):
            costs.append(np.maximum.reduceat(order.gain, np.cumsum(sizes) - sizes))
    gains = np.sort(np.concatenate(costs))[::-1]
    return _prune(orders, gains[max_entries] if len(gains) > max_entries else 0.0)
