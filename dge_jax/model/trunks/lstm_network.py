"""The paper's network: the LSTM trunk, attention over the source, and the output layer."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from dge_jax.data.config import DataConfig
from dge_jax.model.attention import SourceAttention
from dge_jax.model.config import ModelConfig
from dge_jax.model.dropout import Dropout
from dge_jax.model.linear import Linear
from dge_jax.model.network import Features, Memory, Network, Position
from dge_jax.model.trunks.lstm_trunk import LstmTrunk
from paracore.pretrained.precision import product_dtype


class _Encoded(NamedTuple):
    states: Float[Array, "batch source hidden"]
    keys: Float[Array, "batch source hidden"]
    start: Float[Array, "batch layers hidden"]


class LstmNetwork(Network):
    def __init__(self, config: ModelConfig, data: DataConfig, vocab: int, rngs: nnx.Rngs) -> None:
        embed, hidden = config.embedding_size, config.hidden_size
        contexts = hidden + (2 * embed if data.entries else 0)
        features = hidden + (embed + contexts if config.wide_readout else 0)
        self.embedding = nnx.Param(nnx.initializers.normal(embed**-0.5)(rngs.params(), (vocab, embed)))
        self.trunk = LstmTrunk(config, rngs)
        self.attention = SourceAttention(hidden, rngs)
        self.add_heads(config, data, hidden, embed, rngs)
        self.combine = Linear(hidden + contexts, hidden, use_bias=False, rngs=rngs)
        if config.narrow_output:
            self.narrow = Linear(features, embed, use_bias=False, rngs=rngs)
        else:
            self.output = nnx.Param(nnx.initializers.normal(features**-0.5)(rngs.params(), (vocab, features)))
        self.output_bias = nnx.Param(jnp.zeros(vocab))

    def embed(self, tokens: Array) -> Array:
        # The table itself stays small enough to be the output layer.
        return self.embed_entry(tokens) * self.config.embedding_size**0.5

    def embed_entry(self, tokens: Array) -> Array:
        return self.embedding[...][tokens]

    def encode(self, embedded: Array, mask: Array, dropout: Dropout) -> tuple[Array, Any]:
        states, start = self.trunk.encode(embedded, mask, dropout)
        return states, _Encoded(states, self.attention.key(states), start)

    def decode(self, embedded: Array, memory: Memory, dropout: Dropout) -> Array:
        return self.trunk.decode(embedded, memory.encoded.start, dropout)

    def first_state(self, memory: Memory, beams: int, steps: int) -> tuple[Any, Any]:
        return self.trunk.first_cache(memory.encoded.start, beams), None

    def advance(self, embedded: Array, memory: Memory, own: Any, shared: Any) -> tuple[Array, Any, Any]:
        return *self.trunk.step(embedded, own), None

    def features(self, memory: Memory, position: Position, dropout: Dropout) -> Features:
        """Equation 4, and the input of equation 10's softmax."""
        hidden, encoded = position.hidden, memory.encoded
        bias = self.pointer.reading_bias(hidden, position.cues, memory.mask.shape[1]) if self.pointer else 0.0
        contexts = [
            self.attention(hidden, encoded.keys, encoded.states, memory.mask, bias),
            *position.contexts,
        ]
        output = attentional = dropout(jnp.tanh(self.combine(jnp.concatenate([hidden, *contexts], axis=-1))))
        if self.config.wide_readout:
            output = jnp.concatenate([position.previous, attentional, *contexts], axis=-1)
        return Features(self.narrow(output) if self.config.narrow_output else output, hidden, attentional)

    def output_weights(self) -> tuple[Array, Array]:
        table = self.embedding if self.config.narrow_output else self.output
        return table[...].astype(product_dtype(self.config.dtype)), self.output_bias[...]
