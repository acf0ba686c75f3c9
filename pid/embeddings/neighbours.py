"""Exact nearest neighbours, a block of rows at a time."""

import numpy as np

_BLOCK_CELLS = 1 << 24


def nearest(queries: np.ndarray, keys: np.ndarray, k: int) -> np.ndarray:
    """For each query, the rows of the (at most) k keys of highest dot product, best first."""
    k = min(k, len(keys))
    found = np.empty((len(queries), k), np.intp)
    step = max(_BLOCK_CELLS // max(len(keys), 1), 1)
    for start in range(0, len(queries), step):
        for at, row in enumerate(queries[start : start + step] @ keys.T, start):
            # k is small and a row fits the cache, so k scans beat a partial sort.
            for rank in range(k):
                best = found[at, rank] = row.argmax()
                row[best] = -np.inf
    return found
