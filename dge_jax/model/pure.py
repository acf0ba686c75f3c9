"""The blueprint of an editing network on either trunk, and its loss."""

import jax

from dge_jax.data.arrays import Batch
from dge_jax.data.config import DataConfig
from dge_jax.data.vocabulary import PAD
from dge_jax.model.config import ModelConfig
from dge_jax.model.network import Network
from dge_jax.model.trunks.lstm_network import LstmNetwork
from dge_jax.model.trunks.t5_network import T5Network
from dge_jax.model.trunks.t5_weights import T5Sizes
from dge_jax.model.trunks.variational import VariationalNetwork
from paracore.pure import Params, PureModule


class PureNetwork(PureModule[Network]):
    def __init__(self, config: ModelConfig, data: DataConfig, vocab: int, t5: T5Sizes | None = None) -> None:
        lstm = VariationalNetwork if config.latent_size else LstmNetwork
        super().__init__(
            lambda rngs: T5Network(config, data, vocab, t5, rngs) if t5 else lstm(config, data, vocab, rngs)
        )

    def loss(
        self, params: Params, batch: Batch, keys: jax.Array | None = None
    ) -> tuple[jax.Array, jax.Array]:
        """The loss summed over a batch, and its number of target tokens."""
        tokens = jax.numpy.sum(batch.target != PAD, dtype="float32")
        return self.bind(params).loss(batch, keys), tokens
