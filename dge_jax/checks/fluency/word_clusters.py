"""Groups of words that keep the same company, which comes close to parts of speech with their inflections."""

import numpy as np

# The commonest words are both the company that is counted, and each a group of its own.
_FRAME_WORDS = 200
_RELIABLE_WORDS = 12_000


def _company(words: np.ndarray, neighbours: np.ndarray, size: int) -> np.ndarray:
    cells = words.astype(np.int64) * (_FRAME_WORDS + 1) + np.minimum(neighbours, _FRAME_WORDS)
    counts = np.bincount(cells, minlength=size * (_FRAME_WORDS + 1)).reshape(size, -1)
    # Square roots make the Euclidean distance Hellinger's.
    return np.sqrt(counts / np.maximum(1, counts.sum(axis=1, keepdims=True))).astype(np.float32)


def cluster_words(ids: np.ndarray, size: int, clusters: int) -> np.ndarray:
    """The cluster of each of `size` word ids, commonest first, or `clusters` for a word that stands alone."""
    from sklearn.cluster import KMeans

    labels = np.full(size, clusters)
    if size <= _FRAME_WORDS:
        return labels
    company = np.hstack([_company(ids[1:], ids[:-1], size), _company(ids[:-1], ids[1:], size)])
    reliable = company[_FRAME_WORDS:_RELIABLE_WORDS]
    weights = np.sqrt(np.bincount(ids, minlength=size)[_FRAME_WORDS:_RELIABLE_WORDS])
    means = KMeans(min(clusters, len(np.unique(reliable, axis=0))), n_init=1, max_iter=20, random_state=0)
    labels[_FRAME_WORDS:] = means.fit(reliable, sample_weight=weights).predict(company[_FRAME_WORDS:])
    return labels
