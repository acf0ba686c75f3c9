"""Sentence-level BLEU and NIST against one reference."""

import functools
import math
from collections import Counter

from paracore.metrics.links import Words

# NIST's length penalty halves the score of a hypothesis with two thirds of the reference's words.
_NIST_BETA = math.log(0.5) / math.log(2 / 3) ** 2


def bleu(hypothesis: Words, reference: Words, order: int = 4) -> float:
    """From 0 to 1, as sacreBLEU scores a sentence: smoothed, and over the orders that the hypothesis has."""
    orders = min(order, len(hypothesis))
    product, smoothing = 1.0, 1.0
    for n in range(1, orders + 1):
        matches = sum(shared_ngrams(tuple(hypothesis), tuple(reference), n).values())
        if not matches:
            if n == 1:
                return 0.0
            smoothing /= 2
        product *= (matches or smoothing) / (len(hypothesis) - n + 1)
    return brevity_penalty(hypothesis, reference) * product ** (1 / orders) if orders else 0.0


def nist(hypothesis: Words, reference: Words, order: int = 5) -> float:
    """Doddington's (2002) score, with each n-gram's information measured on the reference itself."""
    words, other = tuple(hypothesis), tuple(reference)
    if not words or not other:
        return 0.0
    total = 0.0
    for n in range(1, min(order, len(words)) + 1):
        counts, contexts = ngrams(other, n), ngrams(other, n - 1)
        shared = shared_ngrams(words, other, n).items()
        information = sum(times * math.log2(contexts[gram[:-1]] / counts[gram]) for gram, times in shared)
        total += information / (len(words) - n + 1)
    return total * math.exp(_NIST_BETA * math.log(min(1, len(words) / len(other))) ** 2)


def brevity_penalty(hypothesis: Words, reference: Words) -> float:
    return math.exp(min(0, 1 - len(reference) / len(hypothesis))) if hypothesis else 0.0


# The caches hold one pair, which callers score by several metrics and in both directions.
@functools.lru_cache(64)
def ngrams(words: tuple[str, ...], n: int) -> Counter[tuple[str, ...]]:
    """The empty n-gram, which is the context of every word, occurs once for each."""
    return Counter(zip(*[words[start:] for start in range(n)], strict=False) if n else {(): len(words)})


@functools.lru_cache(64)
def shared_ngrams(first: tuple[str, ...], second: tuple[str, ...], n: int) -> dict[tuple[str, ...], int]:
    if second < first:
        return shared_ngrams(second, first, n)
    others = ngrams(second, n)
    return {
        gram: times if times == 1 else min(times, others[gram])
        for gram, times in ngrams(first, n).items()
        if gram in others
    }
