"""Which examples make each step's batch, and how wide it is."""

import functools
from collections.abc import Sequence

import numpy as np


def bucket(length: int, ladder: Sequence[int]) -> int:
    return next(size for size in ladder if size >= length)


class Schedule:
    """Each epoch deals every example once into batches of one length bucket, in a seeded order."""

    def __init__(self, lengths: np.ndarray, batch_size: int, seed: int, widths: Sequence[int]) -> None:
        self._widths, self._buckets = widths, np.searchsorted(widths, lengths)
        self._batch_size, self._seed = batch_size, seed
        self._epoch = functools.lru_cache(maxsize=1)(self._deal)
        self.steps_per_epoch = len(self._epoch(0))

    def __getitem__(self, step: int) -> tuple[np.ndarray, int]:
        """The rows of a step's batch, and their width."""
        epoch, place = divmod(step, self.steps_per_epoch)
        rows = self._epoch(epoch)[place]
        return rows, self._widths[self._buckets[rows].max()]

    def _deal(self, epoch: int) -> list[np.ndarray]:
        rng = np.random.default_rng([self._seed, epoch])
        order = rng.permutation(len(self._buckets))
        # Cut after sorting, so a bucket's remainder joins the next one and only the last batch is short.
        order = order[np.argsort(self._buckets[order], kind="stable")]
        batches = np.split(order, range(self._batch_size, len(order), self._batch_size))
        return [batches[number] for number in rng.permutation(len(batches))]
