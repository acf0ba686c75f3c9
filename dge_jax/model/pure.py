"""An editing network as a pure function of its parameters, and its loss."""

from collections.abc import Mapping
from typing import Any

import jax

from dge_jax.data.arrays import Batch
from dge_jax.data.config import DataConfig
from dge_jax.data.vocabulary import PAD
from dge_jax.model.config import ModelConfig
from dge_jax.model.network import Network
from dge_jax.model.trunks import find_trunk
from paracore.pretrained.precision import narrowed
from paracore.pure import Params, PureModule


class PureNetwork(PureModule[Network]):
    def __init__(self, config: ModelConfig, data: DataConfig, vocab: int, **pretrained: Any) -> None:
        trunk = find_trunk(config, data)
        super().__init__(lambda rngs: trunk(config, data, vocab, rngs, **pretrained))
        self._dtype = "float32" if trunk.pretrained else config.dtype

    def bind(self, params: Mapping[str, Any]) -> Network:
        """Trained kernels are narrowed here, so the optimiser keeps float32. Frozen ones come narrowed."""
        kernels = [name for name in self.shapes if name.endswith((".kernel", ".recurrent"))]
        return super().bind(narrowed(params, kernels, self._dtype))

    def loss(
        self, params: Params, batch: Batch, keys: jax.Array | None = None
    ) -> tuple[jax.Array, jax.Array]:
        """The loss summed over a batch, and its number of target tokens."""
        tokens = jax.numpy.sum(batch.target != PAD, dtype="float32")
        return self.bind(params).loss(batch, keys), tokens
