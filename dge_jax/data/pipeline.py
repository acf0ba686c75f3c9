"""Training batches. A batch depends on its step alone, so resuming needs no iterator state."""

import contextlib
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from dge_jax.data.arrays import Batch, to_batch
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.data.retrievals import Retrievals
from dge_jax.data.sampling import sampler_for
from dge_jax.data.store import Store
from dge_jax.data.workers import mapped
from paracore.errors import import_tensorflow
from paracore.training.schedule import Schedule

# Each width is compiled once: finer steps waste less padding and more compile time.
WIDTHS = (10, 13, 16, 20, 25, 32, 44, 64, 96, 128, 192, 256)
_PREFETCHED = 8


class Batches:
    """`share` is this host's rows of each batch; it reads no others.

    With `live`, or a store that holds no retrievals, each example is retrieved for as it is read.
    """

    def __init__(
        self,
        store: Store,
        preprocessor: Preprocessor,
        batch_size: int,
        seed: int,
        share: range,
        live: bool = False,
    ) -> None:
        self.schedule = Schedule(store.lengths, batch_size, seed, preprocessor.config.ladder or WIDTHS)
        self._arguments = store, preprocessor, batch_size, seed, share, live
        self._store, self._preprocessor, self._seed, self._share = store, preprocessor, seed, share
        self._stored = None if live else Retrievals.of(store)
        self._samplers = [sampler_for(own) for own in store.by_fold(preprocessor)]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def at(self, step: int) -> Batch:
        rows, width = self.schedule[step]
        rows, size = rows[self._share.start : self._share.stop], len(self._share)
        store, stored, config = self._store, self._stored, self._preprocessor.config
        if stored and not config.steering:
            batch = stored.batch(store.rows[rows], config, size, width)
        else:
            examples = [
                self._samplers[store.fold(source)](
                    *store[row],
                    width,
                    random.Random(f"{self._seed} {step} {row}"),
                    stored[source] if stored else None,
                )
                for row, source in zip(rows.tolist(), store.rows[rows, 0].tolist(), strict=True)
            ]
            batch = to_batch(examples, self._preprocessor.vocabulary, config, size, (width, width))
        return batch._replace(step=np.full(size, step, np.int32))

    def stream(self, steps: range, workers: int = 1) -> contextlib.AbstractContextManager[Iterator[Batch]]:
        """Workers make the batches that need Python for each example."""
        is_gathered = self._stored and not self._preprocessor.config.steering
        return mapped(self.at, steps, 1 if is_gathered else workers)

    @contextlib.contextmanager
    def through_tf_data(self, steps: range) -> Iterator[Iterator[Batch]]:
        import jax  # Workers import this module, and need no JAX.

        tf = import_tensorflow()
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
