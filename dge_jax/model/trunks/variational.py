"""VAE-SVG and VAE-SVG-eq (Gupta et al. 2017): the baseline's decoder, given a latent vector at each step."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float, Int

from dge_jax.data.arrays import Batch, Inputs
from dge_jax.data.config import DataConfig
from dge_jax.data.vocabulary import PAD
from dge_jax.model.config import ModelConfig
from dge_jax.model.dropout import Dropout
from dge_jax.model.linear import Linear
from dge_jax.model.network import Memory
from dge_jax.model.trunks.lstm import Lstm
from dge_jax.model.trunks.lstm_network import LstmNetwork
from dge_jax.model.trunks.lstm_trunk import LstmEncoder

_HASH_BASE = 1_000_003


class VariationalNetwork(LstmNetwork):
    def __init__(self, config: ModelConfig, data: DataConfig, vocab: int, rngs: nnx.Rngs) -> None:
        super().__init__(config, data, vocab, rngs)
        self.original = None if config.shared_encoder else LstmEncoder(config, rngs)
        self.paraphrase = Lstm(config.embedding_size, config.hidden_size, rngs)
        self.gaussian = Linear(config.hidden_size, 2 * config.latent_size, rngs=rngs)
        self.spread = Linear(config.latent_size, config.embedding_size, use_bias=False, rngs=rngs)

    def read(self, inputs: Inputs, dropout: Dropout) -> Memory:
        """The latent is drawn from the prior, with the sentence as its seed, so a result can be repeated."""
        latent = self._noise(jax.vmap(jax.random.key)(_sentence_hash(jnp.asarray(inputs.source))))
        return self._given(super().read(inputs, dropout), latent)

    def loss(self, batch: Batch, keys: Array | None) -> Array:
        """Minus the evidence lower bound, whose KL term rises to its full weight over `kl_steps`."""
        noise, dropout = jnp.zeros(()), Dropout()
        if keys is not None:
            noise_keys, dropout_keys = jax.vmap(jax.random.split, out_axes=1)(keys)
            noise, dropout = self._noise(noise_keys), Dropout(self.config.dropout, dropout_keys)
        memory = super().read(batch.inputs, dropout)
        mean, log_variance = self._posterior(batch, memory, dropout)
        memory = self._given(memory, mean + noise * jnp.exp(log_variance / 2))
        divergence = (mean**2 + jnp.exp(log_variance) - log_variance - 1).sum(axis=-1) / 2
        weight = 1.0 if batch.step is None else jnp.minimum(1, (batch.step + 1) / self.config.kl_steps)
        is_real = batch.target[:, 0] != PAD
        return jnp.sum(weight * divergence * is_real) - self.force(batch, memory, dropout).log_probs.sum()

    def _posterior(self, batch: Batch, memory: Memory, dropout: Dropout) -> list[Array]:
        """An LSTM reads the paraphrase, starting from the encoded original."""
        start, target = memory.encoded.start, jnp.asarray(batch.target)
        if self.original:
            _, start = self.original.encode(
                self.embed(jnp.asarray(batch.inputs.source)), memory.mask, dropout
            )
        states = self.paraphrase(dropout(self.embed(target)).swapaxes(0, 1), start[:, -1])
        last = states[(target != PAD).sum(axis=1) - 1, jnp.arange(len(target))]
        return jnp.split(self.gaussian(last), 2, axis=-1)

    def _given(self, memory: Memory, latent: Float[Array, "batch latent"]) -> Memory:
        return memory._replace(tag=memory.tag + self.spread(latent)[:, None])

    def _noise(self, keys: Array) -> Float[Array, "batch latent"]:
        return jax.vmap(lambda key: jax.random.normal(key, (self.config.latent_size,)))(keys)


def _sentence_hash(source: Int[Array, "batch source"]) -> Int[Array, " batch"]:
    """Padding is 0, so it adds nothing."""
    powers = jnp.cumprod(jnp.full(source.shape[1], _HASH_BASE, jnp.uint32))
    return (source.astype(jnp.uint32) * powers).sum(axis=1)
