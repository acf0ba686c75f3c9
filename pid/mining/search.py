"""Sentences as vectors, and the search for each one's neighbours."""

import functools
import hashlib
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from paracore.text.tokens import words
from pid.embeddings.neighbours import nearest
from pid.embeddings.vectors import Embeddings, unit_length

Vectors = Float[np.ndarray, "n hidden"]
Edges = Int[np.ndarray, "edges 2"]

_SIGNATURE_BYTES = 16
_STEM_LETTERS = 5
# Added to the number of lines, or in a short list the words that two lines share would weigh nothing.
_UNSEEN = 100
# While either side has no more rows than this, an index saves little.
_MOST_EXACT_ROWS = 20_000
_EXPANSION = 64


class Space(NamedTuple):
    """`embed` gives vectors of unit length. The cosines were chosen on Quora's train split.

    Below `related`, no pair is worth judging, and below `alike` no two groups. From `close`, any pair is.
    Below `sure`, a merge needs more than the model's bare word.
    """

    embed: Callable[[Sequence[str]], Vectors]
    related: float
    alike: float
    close: float
    sure: float = -1.0


def sentence_space() -> Space:
    from paracore.pretrained.sentence_encoder import SentenceEncoder  # Only this needs JAX.

    return Space(SentenceEncoder(), related=0.5, alike=0.65, close=0.8, sure=0.85)


def word_space(embeddings: Embeddings) -> Space:
    return Space(functools.partial(_word_sums, embeddings), related=-math.inf, alike=0.5, close=0.7, sure=0.7)


def copies(sentences: Sequence[str]) -> list[list[int]]:
    """The places of each distinct sentence, by its tokens. Empty ones are left out."""
    places: dict[str, list[int]] = {}
    for at, text in enumerate(sentences):
        if key := " ".join(words(text)):
            places.setdefault(key, []).append(at)
    return list(places.values())


def neighbour_pairs(queries: Vectors, keys: Vectors | None, least_cosines: Sequence[float]) -> Edges:
    """Each query with its nearest keys: the n-th nearest if it reaches the n-th of `least_cosines`.

    With no keys, the queries are searched among themselves, and each pair comes once, the lower row first.
    """
    searched = queries if keys is None else keys
    bounds = np.array([*least_cosines[: keys is None], *least_cosines])
    columns = _nearest(queries, searched, min(len(bounds), len(searched)))
    found = [np.empty((0, 2), np.intp)]
    for column, bound in zip(columns.T, bounds, strict=False):
        rows = np.flatnonzero(np.einsum("nh,nh->n", queries, searched[column]) >= bound)
        found.append(np.column_stack([rows, column[rows]]))
    edges = np.concatenate(found)
    return np.unique(edges if keys is not None else np.sort(edges[edges[:, 0] != edges[:, 1]]), axis=0)


def _nearest(queries: Vectors, keys: Vectors, k: int) -> Int[np.ndarray, "n k"]:
    if min(len(queries), len(keys)) <= _MOST_EXACT_ROWS:
        return nearest(queries, keys, k)
    from usearch.index import Index

    index = Index(
        ndim=keys.shape[1], metric="cos", dtype="i8", expansion_add=_EXPANSION, expansion_search=_EXPANSION
    )
    index.add(np.arange(len(keys)), keys, threads=1)  # More threads would build another graph each time.
    found: Any = index.search(queries, k)
    return np.where(np.arange(k) < found.counts[:, None], found.keys, found.keys[:, :1]).astype(np.intp)


def _word_sums(embeddings: Embeddings, texts: Sequence[str]) -> Vectors:
    """IDF-weighted sums of word vectors, for meaning, and of random signatures, for the exact words."""
    keys = [" ".join(dict.fromkeys(words(text))) for text in texts]
    spread = Counter(word for key in keys for word in key.split())
    signature = functools.lru_cache(maxsize=1 << 16)(_signature)
    vectors = np.empty((len(keys), embeddings.width + 8 * _SIGNATURE_BYTES), np.float32)
    for vector, tokens in zip(vectors, map(str.split, keys), strict=True):
        weights = np.array([math.log((len(keys) + _UNSEEN) / spread[word]) for word in tokens], np.float32)
        rows = np.array([embeddings.rows.get(word, -1) for word in tokens])
        vector[: embeddings.width] = unit_length((weights * (rows >= 0)) @ embeddings.directions(rows))
        signatures = np.array([signature(word[:_STEM_LETTERS]) for word in tokens])
        vector[embeddings.width :] = unit_length(weights @ signatures)
        vector[:] = unit_length(vector)
    return vectors


def _signature(stem: str) -> np.ndarray:
    digest = hashlib.blake2b(stem.encode(errors="replace"), digest_size=_SIGNATURE_BYTES).digest()
    return np.unpackbits(np.frombuffer(digest, np.uint8)).astype(np.float32) * 2 - 1
