"""Finding the paraphrases among many sentences: nearest neighbours first, then the classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from paracore.errors import UserError
from pid.mining.search import Space, copies, neighbour_pairs

MAX_NEIGHBOURS = 100
Scorer = Callable[[list[tuple[str, str]]], np.ndarray]

# In a long list a question has many duplicates, and a fixed few neighbours would miss most of its pairs.
_NEIGHBOURS, _CLOSE_NEIGHBOURS = 5, 45
_BATCH = 1024


class MinedPair(NamedTuple):
    """`a` indexes the sentences. `b` indexes `against` if that was given, and else the sentences too."""

    a: int
    b: int
    probability: float


@dataclass(frozen=True)
class Mined:
    """`pairs` come likeliest first. `groups` are the sets that they connect, largest first.

    In a group, sentence i of `against` is numbered len(sentences) + i.
    """

    pairs: tuple[MinedPair, ...]
    groups: tuple[tuple[int, ...], ...]


def mine(
    sentences: list[str],
    against: list[str] | None,
    space: Space,
    score: Scorer,
    neighbours: int | None,
    threshold: float,
) -> Mined:
    """Repeats of a sentence are searched once, so they cannot crowd out its other neighbours."""
    if neighbours is not None and not 1 <= neighbours <= MAX_NEIGHBOURS:
        raise UserError(f"--neighbours must be from 1 to {MAX_NEIGHBOURS}, not {neighbours}")
    others = sentences if against is None else against
    rows = copies(sentences)
    columns = rows if against is None else copies(against)
    texts = [sentences[own[0]] for own in rows]
    vectors = space.embed(texts if against is None else texts + [against[own[0]] for own in columns])
    least = [space.related] * (neighbours or _NEIGHBOURS)
    least += [] if neighbours else [space.close] * _CLOSE_NEIGHBOURS
    found = neighbour_pairs(vectors[: len(rows)], None if against is None else vectors[len(rows) :], least)
    firsts = [(rows[row][0], columns[column][0]) for row, column in found.tolist()]
    probabilities = _scored(firsts, sentences, others, score)
    matches = []
    for at in np.flatnonzero(probabilities >= threshold).tolist():
        (a, b), probability = firsts[at], float(probabilities[at])
        matches.append(MinedPair(a, b, probability))
        if against is not None:  # Each copy is tied to the other side's first, not to all of its copies.
            matches += [MinedPair(copy, b, probability) for copy in rows[found[at, 0]][1:]]
            matches += [MinedPair(a, copy, probability) for copy in columns[found[at, 1]][1:]]
    if against is None:
        matches += [MinedPair(first, copy, 1.0) for first, *repeats in rows for copy in repeats]
    matches.sort(key=lambda match: (-match.probability, match.a, match.b))
    return Mined(tuple(matches), _groups(matches, 0 if against is None else len(sentences)))


def _scored(places: list[tuple[int, int]], first: list[str], second: list[str], score: Scorer) -> np.ndarray:
    from tqdm import tqdm

    probabilities = np.empty(len(places))
    for start in tqdm(range(0, len(places), _BATCH), "checking candidates", disable=None, delay=2):
        batch = places[start : start + _BATCH]
        probabilities[start : start + _BATCH] = score([(first[a], second[b]) for a, b in batch])
    return probabilities


def _groups(matches: list[MinedPair], offset: int) -> tuple[tuple[int, ...], ...]:
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet(at for match in matches for at in (match.a, match.b + offset))
    for match in matches:
        sets.merge(match.a, match.b + offset)
    groups = [tuple(sorted(group)) for group in sets.subsets()]
    return tuple(sorted(groups, key=lambda group: (-len(group), group)))
