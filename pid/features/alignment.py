"""Which word of one sentence stands for which of the other."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pid.embeddings.phrases import JOINER
from pid.features.analysis import Analysis
from pid.features.relations import Relations

_SHARED_PREFIX = 5


class Tile(NamedTuple):
    """A run of words that both sentences hold: where it starts in each, and its length."""

    a: int
    b: int
    length: int


class Alignment(NamedTuple):
    """`tiles` are in the first sentence's order. `left_a` and `left_b` are the positions nothing explains."""

    tiles: list[Tile]
    left_a: list[int]
    left_b: list[int]
    close: int
    loose: int
    derived: int


def align(a: Analysis, b: Analysis, relations: Relations) -> Alignment:
    """Pairs equal lemmas and then synonyms, of one word or two, and covers the result with tiles."""
    in_a, in_b = set(a.lemmas), set(b.lemmas)
    free_a = {at for at, lemma in enumerate(a.lemmas) if lemma not in in_b and not a.words[at].number}
    free_b = {at for at, lemma in enumerate(b.lemmas) if lemma not in in_a and not b.words[at].number}
    links: list[tuple[range, range]] = []
    counts = [0, 0, 0]
    if free_a and free_b:
        spans_a, spans_b = _spans(a, free_a), _spans(b, free_b)
        candidates = [
            _related(spans_a, spans_b, relations.close),
            _related(spans_a, spans_b, relations.loose),
            _respelled(spans_a, spans_b, relations.antonyms),
        ]
        for kind, found in enumerate(candidates):
            for ours, theirs in found:
                if not free_a.isdisjoint(ours) and not free_b.isdisjoint(theirs):
                    free_a.difference_update(ours)
                    free_b.difference_update(theirs)
                    links.append((ours, theirs))
                    counts[kind] += 1
    renamed = list(b.lemmas)
    for ours, theirs in links:
        renamed[theirs[0]] = a.lemmas[ours[0]]
    tiles, covered_a, covered_b = tile(a.lemmas, renamed)
    for ours, theirs in links:
        covered_a.update(ours)
        covered_b.update(theirs)
    left_a = [at for at in range(len(a.lemmas)) if at not in covered_a]
    left_b = [at for at in range(len(b.lemmas)) if at not in covered_b]
    return Alignment(tiles, left_a, left_b, *counts)


def tile(a: Sequence[str], b: Sequence[str]) -> tuple[list[Tile], set[int], set[int]]:
    """Greedy string tiling: the longest common runs first, in any order. Also gives the positions covered."""
    places: dict[str, list[int]] = {}
    for j, word in enumerate(b):
        places.setdefault(word, []).append(j)
    runs = []
    for i, word in enumerate(a):
        for j in places.get(word, ()):
            if not (i and j and a[i - 1] == b[j - 1]):
                length, most = 1, min(len(a) - i, len(b) - j)
                while length < most and a[i + length] == b[j + length]:
                    length += 1
                runs.append((-length, abs(i * len(b) - j * len(a)), i, j))
    tiles: list[Tile] = []
    covered_a: set[int] = set()
    covered_b: set[int] = set()
    for negated_length, _, i, j in sorted(runs):
        length = 0
        for step in range(1 - negated_length):
            if step < -negated_length and i + step not in covered_a and j + step not in covered_b:
                covered_a.add(i + step)
                covered_b.add(j + step)
                length += 1
            elif length:
                tiles.append(Tile(i + step - length, j + step - length, length))
                length = 0
    return sorted(tiles), covered_a, covered_b


def _spans(sentence: Analysis, free: set[int]) -> dict[str, range]:
    """The two-word spans that hold a free word, then the free words."""
    lemmas, positions = sentence.lemmas, sorted(free)
    starts = [start for at in positions for start in (at - 1, at) if 0 <= start < len(lemmas) - 1]
    spans = {lemmas[start] + JOINER + lemmas[start + 1]: range(start, start + 2) for start in starts}
    return spans | {lemmas[at]: range(at, at + 1) for at in positions}


def _related(
    spans_a: Mapping[str, range], spans_b: Mapping[str, range], table: Mapping[str, str]
) -> list[tuple[range, range]]:
    return [
        (span, spans_b[other])
        for key, span in spans_a.items()
        if key in table
        for other in table[key].split()
        if other in spans_b
    ]


def _respelled(
    spans_a: Mapping[str, range], spans_b: Mapping[str, range], antonyms: Mapping[str, str]
) -> list[tuple[range, range]]:
    """A compound written apart ("web site"), or words with other endings ("decide", "decision")."""
    closed = {key.replace(JOINER, ""): span for key, span in spans_b.items()}
    stems = {key[:_SHARED_PREFIX]: key for key, span in spans_b.items() if len(span) == 1}
    found = []
    for key, span in spans_a.items():
        if (compound := key.replace(JOINER, "")) in closed:
            found.append((span, closed[compound]))
        elif len(span) == 1 and (other := stems.get(key[:_SHARED_PREFIX])):
            stem = min(key, other, key=len)[:-2]
            alike = key.startswith(stem) and other.startswith(stem)
            if alike and other not in antonyms.get(key, "").split():
                found.append((span, spans_b[other]))
    return found
