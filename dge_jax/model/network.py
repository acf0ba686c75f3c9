"""The dictionary-guided editing network, on any trunk. Without entries it is the attentional baseline."""

from abc import abstractmethod
from typing import Any, NamedTuple

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from dge_jax.data.arrays import Batch, Inputs
from dge_jax.data.config import DataConfig
from dge_jax.data.vocabulary import BOS, PAD
from dge_jax.model.config import ModelConfig
from dge_jax.model.dictionary_heads import DictionaryHeads, Side
from dge_jax.model.dropout import Dropout
from dge_jax.model.output import OutputLayer, Pointed, target_log_probs
from dge_jax.model.pointer import Keys, Pointer, Trail
from dge_jax.model.sampled_softmax import draw


class Memory(NamedTuple):
    """All that the decoder reads of a sentence; the beams of a search share it."""

    encoded: Any
    mask: Bool[Array, "batch source"]
    sides: tuple[Side, Side] | None
    pointer_keys: Keys | None
    tag: Float[Array, "batch 1 embed"] | float


class Progress(NamedTuple):
    """The part of a search's state that has a place for each beam, and follows it."""

    trunk: Any
    trail: Trail | None


# A beam's progress, and what the beams of a sentence share.
SearchState = tuple[Progress, Any]


class Forced(NamedTuple):
    """Each target token's log-probability, 0 on padding, and the delete and insert weights."""

    log_probs: Float[Array, "batch target"]
    weights: tuple[Float[Array, "batch target entries"], Float[Array, "batch target entries"]] | None


class Position(NamedTuple):
    """What is known where a token is to be written. `contexts` holds c'_t, if there are entries."""

    hidden: Float[Array, "batch queries hidden"]
    previous: Float[Array, "batch queries embed"]
    contexts: list[Array]
    cues: list[Array]


class Features(NamedTuple):
    """The input of the output layer, and the decoder's state before and after attention, for the pointer."""

    output: Float[Array, "batch queries features"]
    hidden: Float[Array, "batch queries hidden"]
    attentional: Float[Array, "batch queries hidden"]


class Network(nnx.Module):
    """Joins the dictionary heads and the pointer to a trunk: a subclass that has the abstract methods."""

    # A pretrained output layer has logits of no fixed level, so the pointer is scored against their total.
    pretrained = False

    @abstractmethod
    def __init__(self, config: ModelConfig, data: DataConfig, vocab: int, rngs: nnx.Rngs) -> None:
        """Makes the trunk's layers, and calls `add_heads` with their widths."""

    def add_heads(
        self, config: ModelConfig, data: DataConfig, hidden: int, embed: int, rngs: nnx.Rngs
    ) -> None:
        attention, spread = config.attention_size, 0.15 if self.pretrained else 0.5
        self.config = config
        self.heads = DictionaryHeads(data.entries, hidden, embed, attention, rngs) if data.entries else None
        self.pointer = Pointer(hidden, embed, attention, spread, rngs) if data.steering else None

    def __call__(self, batch: Batch, keys: Array | None = None) -> Forced:
        """Teacher forcing. `keys`, one a row, turn dropout on."""
        dropout = Dropout(self.config.dropout, keys)
        return self.force(batch, self.read(batch.inputs, dropout), dropout)

    def loss(self, batch: Batch, keys: Array | None) -> Array:
        """Equation 11, summed over the batch."""
        return -self(batch, keys).log_probs.sum()

    def force(self, batch: Batch, memory: Memory, dropout: Dropout) -> Forced:
        target = jnp.asarray(batch.target)
        previous = jnp.pad(target[:, :-1], ((0, 0), (1, 0)), constant_values=BOS)
        embedded = self.embed(previous) + memory.tag
        hidden = self.decode(embedded, memory, dropout)
        trail = Trail.along(previous, memory.pointer_keys) if memory.pointer_keys else None
        features, pointed, weights = self._read_out(memory, hidden, embedded, trail, dropout)
        (table, bias), size = self.output_weights(), self.config.sampled_softmax
        sample = draw(len(table), size, batch.step[0]) if batch.step is not None and size else None
        log_probs = target_log_probs(features, table, bias, pointed, target, sample)
        return Forced(log_probs * (target != PAD), weights)

    def read(self, inputs: Inputs, dropout: Dropout) -> Memory:
        source = jnp.asarray(inputs.source)
        mask, embedded = source != PAD, self.embed(source)
        if self.pointer:
            embedded += self.pointer.source_signal(inputs, self.embed)
        states, encoded = self.encode(embedded, mask, dropout)
        return Memory(
            encoded,
            mask,
            self.heads.read(inputs.entries, self.embed_entry) if self.heads and inputs.entries else None,
            self.pointer.read(inputs, states, self.embed) if self.pointer else None,
            self.pointer.tag_vector(inputs) if self.pointer else 0.0,
        )

    def output_layer(self, inputs: Inputs, shortlist: int) -> OutputLayer:
        """With `shortlist` above 0: that many frequent tokens, and the sentence's and its entries' own."""
        own = jnp.concatenate([inputs.source, *([inputs.entries.new] if inputs.entries else [])], axis=1)
        return OutputLayer.shortlisted(*self.output_weights(), shortlist, own)

    def first_cache(self, memory: Memory, beams: int, steps: int) -> SearchState:
        trail = Trail.empty(memory.pointer_keys, beams) if memory.pointer_keys else None
        own, shared = self.first_state(memory, beams, steps)
        return Progress(own, trail), shared

    def step(
        self, memory: Memory, output: OutputLayer, cache: SearchState, tokens: Int[Array, "batch queries"]
    ) -> tuple[Float[Array, "batch queries columns"], SearchState]:
        embedded, keys = self.embed(tokens) + memory.tag, memory.pointer_keys
        (own, trail), shared = cache
        hidden, own, shared = self.advance(embedded, memory, own, shared)
        trail = trail.after(tokens, keys) if trail and keys else None
        features, pointed, _ = self._read_out(memory, hidden, embedded, trail, Dropout())
        return output.log_probs(features, pointed), (Progress(own, trail), shared)

    def _read_out(
        self, memory: Memory, hidden: Array, previous: Array, trail: Trail | None, dropout: Dropout
    ) -> tuple[Array, Pointed | None, tuple[Array, Array] | None]:
        keys, contexts, weights, pointed = memory.pointer_keys, [], None, None
        cues = trail.cues(keys) if trail and keys else []
        if self.heads and memory.sides:
            context, weights = self.heads(hidden, memory.sides)
            contexts.append(context)
        features = self.features(memory, Position(hidden, previous, contexts, cues), dropout)
        if self.pointer and keys:
            scores = self.pointer(features.hidden, features.attentional, cues, keys)
            pointed = Pointed(scores, keys.tokens, self.pretrained)
        return features.output, pointed, weights

    @abstractmethod
    def embed(self, tokens: Array) -> Float[Array, "*batch embed"]:
        """Vectors of about unit variance."""

    def embed_entry(self, tokens: Array) -> Float[Array, "*batch embed"]:
        """The vectors that equations 2 and 3 sum."""
        return self.embed(tokens)

    @abstractmethod
    def encode(self, embedded: Array, mask: Array, dropout: Dropout) -> tuple[Array, Any]:
        """Each source position's state, and whatever the decoder needs of them."""

    @abstractmethod
    def decode(self, embedded: Array, memory: Memory, dropout: Dropout) -> Array:
        """The decoder's state at each position of a known output."""

    @abstractmethod
    def first_state(self, memory: Memory, beams: int, steps: int) -> tuple[Any, Any]:
        """The `own` and `shared` parts of a cache with room for `steps` tokens."""

    @abstractmethod
    def advance(self, embedded: Array, memory: Memory, own: Any, shared: Any) -> tuple[Array, Any, Any]:
        """The decoder's state after one more token, and the new `own` and `shared`."""

    @abstractmethod
    def features(self, memory: Memory, position: Position, dropout: Dropout) -> Features:
        """Equation 4: what the output layer reads at each position."""

    @abstractmethod
    def output_weights(self) -> tuple[Float[Array, "vocab features"], Float[Array, " vocab"] | None]:
        """The output layer's matrix and bias."""
