"""The dictionary-guided editing network. Without entries it is the attentional baseline."""

from typing import Any, NamedTuple

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from dge_jax.data.arrays import Batch, Inputs
from dge_jax.data.config import DataConfig
from dge_jax.data.vocabulary import BOS, PAD
from dge_jax.model.attention import SourceAttention
from dge_jax.model.config import ModelConfig
from dge_jax.model.dictionary_heads import DictionaryHeads, Side
from dge_jax.model.dropout import Dropout
from dge_jax.model.linear import Linear
from dge_jax.model.lstm_trunk import LstmTrunk
from dge_jax.model.output import OutputLayer, Pointed, target_log_probs
from dge_jax.model.pointer import Keys, Pointer, Trail


class Memory(NamedTuple):
    """All that the decoder reads of a sentence; the beams of a search share it."""

    states: Float[Array, "batch source hidden"]
    attention_keys: Float[Array, "batch source hidden"]
    real: Bool[Array, "batch source"]
    start: Float[Array, "batch layers hidden"]
    sides: tuple[Side, Side] | None
    pointer_keys: Keys | None
    tag: Float[Array, "batch 1 embed"] | float


class Cache(NamedTuple):
    trunk: Any
    trail: Trail | None


class Scored(NamedTuple):
    """Each target token's log-probability, 0 on padding, and the delete and insert weights."""

    log_probs: Float[Array, "batch target"]
    weights: tuple[Float[Array, "batch target entries"], Float[Array, "batch target entries"]] | None


class _Readout(NamedTuple):
    features: Float[Array, "batch queries features"]
    pointed: Pointed | None
    weights: tuple[Array, Array] | None


class Network(nnx.Module):
    def __init__(self, config: ModelConfig, data: DataConfig, vocab: int, rngs: nnx.Rngs) -> None:
        embed, hidden, attention = config.embedding_size, config.hidden_size, config.attention_size
        contexts = hidden + (2 * embed if data.entries else 0)
        features = hidden + (embed + contexts if config.wide_readout else 0)
        self.config = config
        self.embedding = nnx.Param(nnx.initializers.normal(embed**-0.5)(rngs.params(), (vocab, embed)))
        self.trunk = LstmTrunk(config, rngs)
        self.attention = SourceAttention(hidden, rngs)
        self.heads = DictionaryHeads(data.entries, hidden, embed, attention, rngs) if data.entries else None
        self.pointer = Pointer(hidden, embed, attention, rngs) if data.steering else None
        self.combine = Linear(hidden + contexts, hidden, use_bias=False, rngs=rngs)
        if config.narrow_output:
            self.narrow = Linear(features, embed, use_bias=False, rngs=rngs)
        else:
            self.output = nnx.Param(nnx.initializers.normal(features**-0.5)(rngs.params(), (vocab, features)))
        self.output_bias = nnx.Param(jnp.zeros(vocab))

    def __call__(self, batch: Batch, keys: Array | None = None) -> Scored:
        """Teacher forcing; equation 11 is minus the sum. `keys`, one a row, turn dropout on."""
        dropout = Dropout(self.config.dropout, keys)
        memory, target = self.read(batch.inputs, dropout), jnp.asarray(batch.target)
        previous = jnp.pad(target[:, :-1], ((0, 0), (1, 0)), constant_values=BOS)
        embedded = self._embed(previous) + memory.tag
        hidden = self.trunk.decode(embedded, memory.start, dropout)
        trail = Trail.along(previous, memory.pointer_keys) if memory.pointer_keys else None
        readout = self._read_out(memory, hidden, embedded, trail, dropout)
        log_probs = target_log_probs(
            readout.features, self._output_table(), self.output_bias[...], readout.pointed, target
        )
        return Scored(log_probs * (target != PAD), readout.weights)

    def read(self, inputs: Inputs, dropout: Dropout) -> Memory:
        source = jnp.asarray(inputs.source)
        real, embedded = source != PAD, self._embed(source)
        if self.pointer:
            embedded += self.pointer.source_signal(inputs)
        states, start = self.trunk.encode(embedded, real, dropout)
        return Memory(
            states,
            self.attention.key(states),
            real,
            start,
            self.heads.read(inputs.entries, self._look_up) if self.heads and inputs.entries else None,
            self.pointer.read(inputs, states, self._embed) if self.pointer else None,
            self.pointer.tag_vector(inputs) if self.pointer else 0.0,
        )

    def output_layer(self, inputs: Inputs, shortlist: int) -> OutputLayer:
        """With `shortlist` above 0: that many frequent tokens, and the sentence's and its entries' own."""
        own = jnp.concatenate([inputs.source, *([inputs.entries.new] if inputs.entries else [])], axis=1)
        return OutputLayer.shortlisted(self._output_table(), self.output_bias[...], shortlist, own)

    def first_cache(self, memory: Memory, beams: int) -> Cache:
        trail = Trail.empty(memory.pointer_keys, beams) if memory.pointer_keys else None
        return Cache(self.trunk.first_cache(memory.start, beams), trail)

    def step(
        self, memory: Memory, output: OutputLayer, cache: Cache, tokens: Int[Array, "batch queries"]
    ) -> tuple[Float[Array, "batch queries columns"], Cache]:
        embedded = self._embed(tokens) + memory.tag
        hidden, trunk = self.trunk.step(embedded, cache.trunk)
        trail = (
            cache.trail.after(tokens, memory.pointer_keys) if cache.trail and memory.pointer_keys else None
        )
        readout = self._read_out(memory, hidden, embedded, trail, Dropout())
        return output.log_probs(readout.features, readout.pointed), Cache(trunk, trail)

    def _read_out(
        self, memory: Memory, hidden: Array, previous: Array, trail: Trail | None, dropout: Dropout
    ) -> _Readout:
        """Equation 4, and the input of equation 10's softmax."""
        keys, weights, pointed = memory.pointer_keys, None, None
        cues = trail.cues(keys) if trail and keys else []
        bias = self.pointer.reading_bias(hidden, cues, memory.real.shape[1]) if self.pointer else 0.0
        contexts = [self.attention(hidden, memory.attention_keys, memory.states, memory.real, bias)]
        if self.heads and memory.sides:
            context, weights = self.heads(hidden, memory.sides)
            contexts.append(context)
        attentional = dropout(jnp.tanh(self.combine(jnp.concatenate([hidden, *contexts], axis=-1))))
        if self.pointer and keys:
            pointed = Pointed(self.pointer(hidden, attentional, cues, keys), keys.tokens)
        features = attentional
        if self.config.wide_readout:
            features = jnp.concatenate([previous, attentional, *contexts], axis=-1)
        return _Readout(self.narrow(features) if self.config.narrow_output else features, pointed, weights)

    def _look_up(self, tokens: Array) -> Array:
        return self.embedding[...][tokens]

    def _embed(self, tokens: Array) -> Array:
        """Scaled to unit variance; the table itself stays small enough to be the output layer."""
        return self._look_up(tokens) * self.config.embedding_size**0.5

    def _output_table(self) -> Float[Array, "vocab features"]:
        return self.embedding[...] if self.config.narrow_output else self.output[...]
