"""Whether a new line stays among the examples of its own label."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import issparse

from dge_jax.jobs.augment.utterances import Utterance

_BLOCK = 256
# The same text under two labels is equally near from both, up to rounding.
_TIE = 1e-6


class LabelGuard:
    """Compares by the cosine of MiniLM's vectors, or else of TF-IDF over letter n-grams."""

    def __init__(self, utterances: Sequence[Utterance], pretrained: bool) -> None:
        labelled = [one for one in utterances if one.label is not None and one.text.strip()]
        self._labels = np.array([one.label for one in labelled], object)
        self._needed = len(set(self._labels)) > 1
        if self._needed:
            texts = [one.text for one in labelled]
            self._embed = _embedder(texts, pretrained)
            self._vectors = self._embed(texts)

    def __call__(self, candidates: Sequence[Utterance]) -> list[bool]:
        """Whether no example of another label is nearer to each candidate than the nearest of its own."""
        if not self._needed:
            return [True] * len(candidates)
        verdicts = []
        for start in range(0, len(candidates), _BLOCK):
            block = candidates[start : start + _BLOCK]
            cosines = self._embed([one.text for one in block]) @ self._vectors.T
            for one, row in zip(block, cosines.toarray() if issparse(cosines) else cosines, strict=True):
                verdicts.append(one.label is None or row[self._labels == one.label].max() >= row.max() - _TIE)
        return verdicts


def _embedder(texts: Sequence[str], pretrained: bool) -> Callable[[Sequence[str]], Any]:
    if pretrained:
        from paracore.pretrained.sentence_encoder import SentenceEncoder

        return SentenceEncoder()
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True).fit(texts).transform
