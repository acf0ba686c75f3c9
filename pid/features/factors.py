"""Ji and Eisenstein's (2013) inductive system: TF-KLD n-grams, factorised by NMF on the training set."""

import itertools
import warnings
from collections import Counter

import numpy as np

from paracore.errors import UserError
from paracore.metrics.ngrams import bleu
from paracore.text.tokens import words
from pid.embeddings.vectors import Embeddings
from pid.features.overlap import ngram_shares
from pid.features.weighted import UnitPairs, compare_vectors, sentence_vectors, vector_names
from pid.tfkld.weights import UnitWeights, tf_kld

_FACTORS = 100
_UPDATES = 60
_SURFACE = ("1gram_a", "1gram_b", "2gram_a", "2gram_b", "bleu_a", "bleu_b", "length_gap")


def ngram_units(text: str) -> list[str]:
    tokens = words(text)
    return tokens + [" ".join(bigram) for bigram in itertools.pairwise(tokens)]


def fit_basis(pairs: UnitPairs, labels: np.ndarray, smoothing: float, seed: int) -> Embeddings:
    """The factors' loadings, as one vector for each n-gram that two sentences hold."""
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction import DictVectorizer

    weights = tf_kld(pairs, labels, smoothing)
    sentences = [Counter(units) for pair in pairs for units in pair]
    spread = Counter(unit for sentence in sentences for unit in sentence)
    columns = DictVectorizer(dtype=np.float32)
    matrix = columns.fit_transform(
        {unit: count * weights[unit] for unit, count in sentence.items() if spread[unit] > 1}
        for sentence in sentences
    )
    if not matrix.count_nonzero():
        raise UserError("the training pairs share no word that tells the labels apart")
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        nmf = NMF(min(_FACTORS, *matrix.shape), init="nndsvda", max_iter=_UPDATES, random_state=seed).fit(
            matrix
        )
    return Embeddings(columns.feature_names_, np.ascontiguousarray(nmf.components_.T, np.float32))


def factor_names(width: int) -> list[str]:
    return [*vector_names(width), *_SURFACE]


def factor_features(pairs: UnitPairs, weights: UnitWeights) -> np.ndarray:
    """The latent vectors compared, and the measures of overlap that their system adds to them."""
    basis = weights.embeddings.codes
    first, second = (_latent(projected, basis.T @ basis) for projected in sentence_vectors(pairs, weights))
    surface = []
    for pair in pairs:
        a, b = ([unit for unit in units if " " not in unit] for units in pair)
        surface.append(
            [*ngram_shares(a, b, 1), *ngram_shares(a, b, 2), bleu(a, b), bleu(b, a), len(b) - len(a)]
        )
    return np.column_stack([compare_vectors(first, second), np.reshape(surface, (len(pairs), len(_SURFACE)))])


def _latent(projected: np.ndarray, gram: np.ndarray) -> np.ndarray:
    """Lee and Seung's multiplicative update, with the basis held fixed."""
    latent = np.ones(projected.shape)
    for _ in range(_UPDATES):
        latent = latent * projected / np.maximum(latent @ gram, 1e-12)
    return latent
