"""MAXSIM, BADGER and SEPIA, by their published ideas. docs/scores.md lists how they differ from the tools."""

import functools
import operator
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from paracore.metrics.links import FUNCTION_WORDS, Stem, Words, check_length, snowball_stem, synonyms
from paracore.metrics.ngrams import brevity_penalty, ngrams, shared_ngrams

if TYPE_CHECKING:
    from paracore.lexicon.wordnet import WordNet

# Gives the position of each word's head, and -1 for a root.
Parse = Callable[[Words], Sequence[int]]

_MAXSIM_ORDER = 3
_MAXSIM_ALPHA = 0.9
_SYNONYM_WEIGHT = 0.5
_BADGER_CONTEXT = 12


def maxsim(
    hypothesis: Words, reference: Words, wordnet: "WordNet | None" = None, stem: Stem = snowball_stem
) -> float:
    """Chan and Ng (2008): the mean F-score of one-to-one matchings of 1-, 2- and 3-grams, from 0 to 1.

    N-grams with equal stems are matched first, and the rest by synonymy for the greatest total weight.
    """
    check_length(hypothesis, reference)
    hypothesis, reference = _without_punctuation(hypothesis), _without_punctuation(reference)
    ours, theirs = tuple(map(stem, hypothesis)), tuple(map(stem, reference))
    pairs = synonyms(hypothesis, reference, wordnet) if wordnet is not None else []
    related = {(h, r) for h, r in pairs if ours[h] != theirs[r]}
    orders = min(_MAXSIM_ORDER, max(len(ours), len(theirs)))
    total = 0.0
    for n in range(1, min(orders, len(ours), len(theirs)) + 1):
        weight: float = sum(shared_ngrams(ours, theirs, n).values())
        if related:
            weight += _heaviest_matching(_synonym_edges(ours, theirs, related, n))
        total += weight / (_MAXSIM_ALPHA * len(theirs) + (1 - _MAXSIM_ALPHA) * len(ours) - n + 1)
    return total / orders if orders else 0.0


def badger(hypothesis: Words, reference: Words) -> float:
    """Parker (2008): one minus a compression distance on the Burrows-Wheeler transform, from 0 to 1.

    The transform groups the characters that precede like contexts, and its size is its number of runs.
    The score is the same in both directions.
    """
    return _compression_similarity(*sorted((" ".join(hypothesis), " ".join(reference))))


def sepia(
    hypothesis: Words, reference: Words, parse: Parse | None = None, stem: Stem = snowball_stem
) -> float:
    """Habash and Elkholy (2008): precision of head-dependent pairs that favours long spans, from 0 to 1.

    It is the mean of the precisions of words, of pairs, and of pairs weighted by their squared span,
    times BLEU's brevity penalty. Without `parse`, a word's head is taken to be the next content word.
    """
    if not hypothesis or not reference:
        return 0.0
    ours, theirs = tuple(map(stem, hypothesis)), tuple(map(stem, reference))
    parse = parse or _next_content_word
    available = Counter((theirs[at], theirs[head]) for at, head in enumerate(parse(reference)) if head >= 0)
    arcs = [(abs(head - at), ours[at], ours[head]) for at, head in enumerate(parse(hypothesis)) if head >= 0]
    found = []
    for span, dependent, head in sorted(arcs, reverse=True):
        if available.get((dependent, head)):
            available[dependent, head] -= 1
            found.append(span)
    precisions = [sum(shared_ngrams(ours, theirs, 1).values()) / len(ours)]
    if arcs:
        precisions += [len(found) / len(arcs), sum(s * s for s in found) / sum(arc[0] ** 2 for arc in arcs)]
    return brevity_penalty(hypothesis, reference) * sum(precisions) / len(precisions)


def _without_punctuation(words: Words) -> list[str]:
    return [word for word in words if word.isalnum() or any(map(str.isalnum, word))]


def _synonym_edges(
    ours: tuple[str, ...], theirs: tuple[str, ...], related: set[tuple[int, int]], n: int
) -> dict[tuple[int, int], float]:
    """Weights of unmatched n-grams, by their starts, whose words are all equal or synonyms."""
    shared = shared_ngrams(ours, theirs, n)

    def is_free(words: tuple[str, ...], start: int) -> bool:
        if not 0 <= start <= len(words) - n:
            return False
        gram = words[start : start + n]  # Of equal n-grams, the earliest were matched.
        return gram not in shared or ngrams(words[: start + n], n)[gram] > shared[gram]

    edges = {}
    for h, r in sorted({(h - back, r - back) for h, r in related for back in range(n)}):
        if is_free(ours, h) and is_free(theirs, r):
            unequal = [(h + k, r + k) for k in range(n) if ours[h + k] != theirs[r + k]]
            if related.issuperset(unequal):
                edges[h, r] = 1 - (1 - _SYNONYM_WEIGHT) * len(unequal) / n
    return edges


def _heaviest_matching(edges: dict[tuple[int, int], float]) -> float:
    rows, columns = sorted({h for h, _ in edges}), sorted({r for _, r in edges})
    if len(rows) == len(columns) == len(edges):
        return sum(edges.values())
    from scipy.optimize import linear_sum_assignment

    weights = [[edges.get((h, r), 0.0) for r in columns] for h in rows]
    return sum(weights[i][j] for i, j in zip(*linear_sum_assignment(weights, maximize=True), strict=True))


@functools.lru_cache(4)
def _compression_similarity(first: str, second: str) -> float:
    if not first or not second:
        return 0.0
    ours, theirs = _sorted_rotations(first), _sorted_rotations(second)
    smaller, larger = sorted((_runs(ours), _runs(theirs)))
    return max(0.0, 1 - (_runs(sorted(ours + theirs)) - smaller) / larger)


def _sorted_rotations(text: str) -> list[str]:
    """Each rotation cut to its first characters, and then the character before it."""
    text += " "
    ring = text * (2 + _BADGER_CONTEXT // len(text))
    return sorted([ring[at : at + _BADGER_CONTEXT] + before for at, before in enumerate(text, 1)])


def _runs(rotations: list[str]) -> int:
    transform = "".join(rotations)[_BADGER_CONTEXT :: _BADGER_CONTEXT + 1]
    return 1 + sum(map(operator.ne, transform, transform[1:]))


def _next_content_word(words: Words) -> list[int]:
    heads, head = [], -1
    for at in reversed(range(len(words))):
        heads.append(head)
        if words[at] not in FUNCTION_WORDS:
            head = at
    return heads[::-1]
