"""The tf.data pipeline. A batch depends on its step alone, so resuming needs no iterator state."""

import contextlib
import dataclasses
import random
from collections.abc import Iterator

import jax
import numpy as np

from dge_jax.data.arrays import Batch, to_batch
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.data.sampling import sampler_for
from dge_jax.data.store import Store
from paracore.errors import import_extra
from paracore.training.schedule import Schedule

# Each width is compiled once: finer steps waste less padding and more compile time.
WIDTHS = (10, 13, 16, 20, 25, 32, 44, 64, 96, 128, 192, 256)
_PREFETCHED = 8


class Batches:
    """`share` is this host's rows of each batch; it reads, and retrieves for, no others."""

    def __init__(
        self, store: Store, preprocessor: Preprocessor, batch_size: int, seed: int, share: range
    ) -> None:
        self.schedule = Schedule(store.lengths, batch_size, seed, WIDTHS)
        self._store, self._preprocessor, self._seed, self._share = store, preprocessor, seed, share
        by_fold = [dataclasses.replace(preprocessor, dictionary=own) for own in store.dictionaries]
        self._samplers = [sampler_for(own) for own in by_fold or [preprocessor]]

    def at(self, step: int) -> Batch:
        rows, width = self.schedule[step]
        examples = [
            self._samplers[self._store.fold(row)](
                *self._store[row], width, random.Random(f"{self._seed} {step} {row}")
            )
            for row in rows[self._share.start : self._share.stop].tolist()
        ]
        preprocessor, size = self._preprocessor, len(self._share)
        batch = to_batch(examples, preprocessor.vocabulary, preprocessor.config, size, (width, width))
        return batch._replace(step=np.full(size, step, np.int32))

    @contextlib.contextmanager
    def stream(self, steps: range) -> Iterator[Iterator[Batch]]:
        tf = import_extra("tensorflow", "train")
        tf.config.set_visible_devices([], "GPU")  # Its memory is JAX's.
        leaves, structure = jax.tree.flatten(self.at(0))
        types = [tf.as_dtype(leaf.dtype) for leaf in leaves]
        dataset = tf.data.Dataset.range(steps.start, steps.stop).map(
            lambda step: tuple(tf.numpy_function(lambda n: jax.tree.leaves(self.at(int(n))), [step], types))
        )
        # A live prefetching iterator hangs Python at exit, so this list alone may hold it.
        holder = [dataset.prefetch(_PREFETCHED).as_numpy_iterator()]
        try:
            yield (jax.tree.unflatten(structure, next(holder[0])) for _ in steps)
        finally:
            holder.clear()
