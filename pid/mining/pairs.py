"""Finding the paraphrases among many sentences: nearest neighbours first, then the classifier."""

import functools
import hashlib
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from paracore.errors import UserError
from paracore.text.tokens import words
from pid.embeddings.neighbours import nearest
from pid.embeddings.vectors import Embeddings, unit_length

NEIGHBOURS = 5
MAX_NEIGHBOURS = 100
Scorer = Callable[[list[tuple[str, str]]], np.ndarray]

_SIGNATURE_BYTES = 16
_STEM_LETTERS = 5
_BATCH = 4096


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
    embeddings: Embeddings,
    score: Scorer,
    neighbours: int,
    threshold: float,
) -> Mined:
    """Repeats of a sentence are searched once, so they cannot crowd out its other neighbours."""
    if not 1 <= neighbours <= MAX_NEIGHBOURS:
        raise UserError(f"--neighbours must be from 1 to {MAX_NEIGHBOURS}, not {neighbours}")
    others = sentences if against is None else against
    ours = _copies(sentences)
    theirs = ours if against is None else _copies(against)
    rows, columns = list(ours.values()), list(theirs.values())
    found = candidates(list(ours), None if against is None else list(theirs), embeddings, neighbours)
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
        matches += [MinedPair(first, copy, 1.0) for first, *copies in rows for copy in copies]
    matches.sort(key=lambda match: (-match.probability, match.a, match.b))
    return Mined(tuple(matches), _groups(matches, 0 if against is None else len(sentences)))


def candidates(
    keys: list[str], others: list[str] | None, embeddings: Embeddings, neighbours: int
) -> np.ndarray:
    """Rows of two indices: each of `keys` with its nearest `others`, or with its nearest fellow keys."""
    vectors = _search_vectors(keys + (others or []), embeddings)
    queries = vectors[: len(keys)]
    if others is None:
        columns = nearest(queries, queries, neighbours + 1)
    else:
        columns = nearest(queries, vectors[len(keys) :], neighbours)
    found = np.column_stack([np.repeat(np.arange(len(keys)), columns.shape[1]), columns.ravel()])
    return found if others is not None else np.unique(np.sort(found[found[:, 0] != found[:, 1]]), axis=0)


def _copies(sentences: Sequence[str]) -> dict[str, list[int]]:
    """The places of each distinct sentence, by its tokens."""
    places: dict[str, list[int]] = {}
    for at, text in enumerate(sentences):
        if key := " ".join(words(text)):
            places.setdefault(key, []).append(at)
    return places


def _search_vectors(keys: list[str], embeddings: Embeddings) -> np.ndarray:
    """IDF-weighted sums of word vectors, for meaning, and of random signatures, for the exact words."""
    spread = Counter(word for key in keys for word in set(key.split()))
    signature = functools.lru_cache(maxsize=1 << 16)(_signature)
    vectors = np.empty((len(keys), embeddings.width + 8 * _SIGNATURE_BYTES), np.float32)
    for vector, key in zip(vectors, keys, strict=True):
        tokens = list(dict.fromkeys(key.split()))
        weights = np.array([math.log((len(keys) + 1) / spread[word]) for word in tokens], np.float32)
        rows = np.array([embeddings.rows.get(word, -1) for word in tokens])
        vector[: embeddings.width] = unit_length((weights * (rows >= 0)) @ embeddings.directions(rows))
        signatures = np.array([signature(word[:_STEM_LETTERS]) for word in tokens])
        vector[embeddings.width :] = unit_length(weights @ signatures)
    return vectors


def _signature(stem: str) -> np.ndarray:
    digest = hashlib.blake2b(stem.encode(errors="replace"), digest_size=_SIGNATURE_BYTES).digest()
    return np.unpackbits(np.frombuffer(digest, np.uint8)).astype(np.float32) * 2 - 1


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
