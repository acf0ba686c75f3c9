"""The pointer over source and entry tokens, with the marks and tags that steer it, for any trunk.

A decoder without input feeding forgets where it was copying from. So every key also gets cues from
the output so far: whether the last tokens written are those before the key, and whether it is used up.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from dge_jax.data.arrays import CONTEXT, Inputs
from dge_jax.data.examples import Tag
from dge_jax.data.vocabulary import BOS, PAD
from dge_jax.model.attention import MASKED
from dge_jax.model.linear import Linear

_CUES = 2 * CONTEXT + 1


class Keys(NamedTuple):
    tokens: Int[Array, "batch keys"]
    vectors: Float[Array, "batch keys attention"]
    in_source: Int[Array, "batch keys context"]
    in_edited: Int[Array, "batch keys context"]
    earlier: Int[Array, "batch keys"]


class Trail(NamedTuple):
    """The output so far, as the cues need it."""

    recent: Int[Array, "batch queries context"]
    written: Int[Array, "batch queries keys"]

    @staticmethod
    def along(previous: Int[Array, "batch target"], keys: Keys) -> "Trail":
        """The trail at every position of a known output, which begins with BOS."""
        same = previous[:, :, None] == keys.tokens[:, None]
        return Trail(_windows(previous, CONTEXT - 1), jnp.cumsum(same, axis=1, dtype=jnp.int32))

    @staticmethod
    def empty(keys: Keys, beams: int) -> "Trail":
        rows, count = keys.tokens.shape
        return Trail(jnp.full((rows, beams, CONTEXT), BOS), jnp.zeros((rows, beams, count), jnp.int32))

    def after(self, tokens: Int[Array, "batch queries"], keys: Keys) -> "Trail":
        recent = jnp.concatenate([self.recent[..., 1:], tokens[..., None]], axis=-1)
        return Trail(recent, self.written + (tokens[..., None] == keys.tokens[:, None]))

    def cues(self, keys: Keys) -> list[Bool[Array, "batch queries keys"]]:
        cues = []
        for preceding in (keys.in_source, keys.in_edited):
            follows = jnp.array(True)
            for back in range(1, CONTEXT + 1):
                follows &= self.recent[:, :, None, -back] == preceding[:, None, :, -back]
                cues.append(follows)
        return [*cues, self.written <= keys.earlier[:, None]]


class Pointer(nnx.Module):
    def __init__(self, hidden: int, embed: int, attention: int, spread: float, rngs: nnx.Rngs) -> None:
        small = nnx.initializers.normal(spread)
        self.tag = nnx.Embed(len(Tag), embed, embedding_init=small, rngs=rngs)
        self.source_mark = nnx.Param(small(rngs.params(), (embed,)))
        self.entry_mark = nnx.Param(small(rngs.params(), (attention,)))
        self.source_key = Linear(hidden, attention, rngs=rngs)
        self.anchor_key = Linear(hidden, attention, use_bias=False, rngs=rngs)
        self.entry_key = Linear(embed, attention, rngs=rngs)
        self.query = Linear(2 * hidden, attention, rngs=rngs)
        trusting = nnx.initializers.ones
        self.cues_for_pointing = Linear(2 * hidden, _CUES, bias_init=trusting, rngs=rngs)
        self.cues_for_reading = Linear(hidden, _CUES, bias_init=trusting, rngs=rngs)

    def tag_vector(self, inputs: Inputs) -> Float[Array, "batch 1 embed"]:
        assert inputs.steering
        return self.tag(jnp.asarray(inputs.steering.tag))[:, None]

    def source_signal(
        self, inputs: Inputs, embed: Callable[[Array], Array]
    ) -> Float[Array, "batch source embed"]:
        """What is added to the source's embeddings: the tag, the mark on spans to replace, slots' glosses."""
        assert inputs.steering
        marked = inputs.steering.marked[:, : inputs.source.shape[1], None]
        gloss = jnp.asarray(inputs.steering.gloss)
        mask = (gloss != PAD)[..., None]
        glossed = (embed(gloss) * mask).sum(axis=2) * jnp.maximum(mask.sum(axis=2), 1) ** -0.5
        return self.tag_vector(inputs) + marked * self.source_mark[...] + glossed

    def read(
        self, inputs: Inputs, states: Float[Array, "batch source hidden"], embed: Callable[[Array], Array]
    ) -> Keys:
        assert inputs.entries and inputs.steering
        source, new, steering = jnp.asarray(inputs.source), jnp.asarray(inputs.entries.new), inputs.steering
        width = source.shape[1]
        anchors = jax.nn.one_hot(steering.anchor - 1, width) @ self.anchor_key(states)
        marks = steering.marked[:, width:, None] * self.entry_mark[...]
        entry_vectors = jnp.tanh(self.entry_key(embed(new)) + anchors) + marks
        return Keys(
            tokens=jnp.concatenate([source, new], axis=1),
            vectors=jnp.concatenate([self.source_key(states), entry_vectors], axis=1),
            in_source=jnp.pad(_windows(source, CONTEXT)[:, :width], ((0, 0), (0, new.shape[1]), (0, 0))),
            in_edited=jnp.asarray(steering.preceding),
            earlier=jnp.asarray(steering.earlier),
        )

    def reading_bias(
        self, hidden: Array, cues: list[Array], width: int
    ) -> Float[Array, "batch queries source"]:
        """Draws the source attention to where the output has got to."""
        return _weigh(self.cues_for_reading(hidden), [cue[..., :width] for cue in cues])

    def __call__(
        self, hidden: Array, attentional: Array, cues: list[Array], keys: Keys
    ) -> Float[Array, "batch queries keys"]:
        """Scores that share one softmax with the vocabulary's."""
        state = jnp.concatenate([hidden, attentional], axis=-1)
        scores = jnp.einsum("bqa,bka->bqk", self.query(state), keys.vectors) * keys.vectors.shape[-1] ** -0.25
        scores += _weigh(self.cues_for_pointing(state), cues)
        return jnp.where(keys.tokens[:, None] != PAD, scores, MASKED)


def _weigh(weights: Float[Array, "batch queries cues"], cues: list[Array]) -> Array:
    return sum((weights[..., number, None] * cue for number, cue in enumerate(cues)), jnp.zeros(()))


def _windows(tokens: Int[Array, "batch n"], lead: int) -> Int[Array, "batch windows context"]:
    """Every run of CONTEXT tokens, after `lead` BOS tokens have been put in front."""
    padded = jnp.pad(tokens, ((0, 0), (lead, 0)), constant_values=BOS)
    count = padded.shape[1] - CONTEXT + 1
    return jnp.stack([padded[:, shift : shift + count] for shift in range(CONTEXT)], axis=-1)
