"""The editing network on a pretrained T5. Before training, its output layer gives T5's own logits."""

from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array

from dge_jax.data.config import DataConfig
from dge_jax.data.vocabulary import FIRST_SLOT, SLOTS
from dge_jax.model.config import ModelConfig
from dge_jax.model.dropout import Dropout
from dge_jax.model.linear import Linear
from dge_jax.model.network import Features, Memory, Network, Position
from dge_jax.model.trunks.t5 import T5Decoder, T5Encoder
from dge_jax.model.trunks.t5_weights import T5Sizes
from paracore.pure import Frozen


class T5Network(Network):
    pretrained = True

    def __init__(
        self, config: ModelConfig, data: DataConfig, vocab: int, rngs: nnx.Rngs, sizes: T5Sizes
    ) -> None:
        width, narrow = sizes.width, config.attention_size
        self.embedding, self.output = Frozen(jnp.zeros((vocab, width))), Frozen(jnp.zeros((vocab, width)))
        self.embedding_scale = Frozen(jnp.zeros(()))
        # Slots start as T5's marks for a missing span.
        self.slots = nnx.Param(jnp.zeros((len(SLOTS), width)))
        self.encoder = T5Encoder(sizes, config.adapter_rank, rngs)
        self.decoder = T5Decoder(sizes, config.adapter_rank, rngs)
        self.add_heads(config, data, width, width, rngs)
        self.combine = Linear((3 if data.entries else 1) * width, narrow, use_bias=False, rngs=rngs)
        self.widen = Linear(narrow, width, use_bias=False, kernel_init=nnx.initializers.zeros, rngs=rngs)

    def embed(self, tokens: Array) -> Array:
        slots = jax.nn.one_hot(tokens - FIRST_SLOT, len(SLOTS)) @ self.slots[...]
        return self.embedding[...][tokens] / self.embedding_scale[...] + slots

    def encode(self, embedded: Array, mask: Array, dropout: Dropout) -> tuple[Array, Any]:
        states = self.encoder(embedded * self.embedding_scale[...], mask, dropout)
        return states, self.decoder.read(states * self.encoder.norm[...])

    def decode(self, embedded: Array, memory: Memory, dropout: Dropout) -> Array:
        return self.decoder(embedded * self.embedding_scale[...], memory.encoded, memory.mask, dropout)

    def first_state(self, memory: Memory, beams: int, steps: int) -> tuple[Any, Any]:
        return self.decoder.first_cache(len(memory.mask), beams, steps)

    def advance(self, embedded: Array, memory: Memory, own: Any, shared: Any) -> tuple[Array, Any, Any]:
        states = embedded * self.embedding_scale[...]
        return self.decoder.step(states, memory.encoded, memory.mask, own, shared)

    def features(self, memory: Memory, position: Position, dropout: Dropout) -> Features:
        """Equation 4 as a correction to T5's state, which has already attended to the source."""
        hidden = position.hidden
        guided = self.widen(jnp.tanh(self.combine(jnp.concatenate([hidden, *position.contexts], axis=-1))))
        return Features((hidden + guided) * self.decoder.norm[...], hidden, guided)

    def output_weights(self) -> tuple[Array, None]:
        return self.output[...], None
