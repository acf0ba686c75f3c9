"""T5's encoder and decoder (Raffel et al. 2020), with frozen weights and adapters. It knows no dictionary."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from dge_jax.model.attention import MASKED
from dge_jax.model.dropout import Dropout
from dge_jax.model.trunks.t5_cache import Ancestors, LayerCache, Written, with_own_places
from dge_jax.model.trunks.t5_weights import T5Sizes
from paracore.pretrained.adapters import AdaptedLinear
from paracore.pure import Frozen


class KeysAndValues(NamedTuple):
    """The keys lie as a matrix product wants them, or XLA would transpose them all at every step."""

    keys: Float[Array, "batch heads head n"]
    values: Float[Array, "batch heads n head"]


def unit_rms(values: Array, epsilon: float) -> Array:
    return values * jax.lax.rsqrt(jnp.mean(values**2, axis=-1, keepdims=True) + epsilon)


def position_buckets(length: int, sizes: T5Sizes, both_ways: bool) -> Int[np.ndarray, "queries n"]:
    """Near offsets have a bucket each, and far ones share buckets of logarithmic size."""
    back = np.arange(length)[:, None] - np.arange(length)
    count = sizes.buckets // 2 if both_ways else sizes.buckets
    distance, exact = np.abs(back) if both_ways else np.maximum(back, 0), count // 2
    share = np.log(np.maximum(distance, exact) / exact) / np.log(sizes.max_distance / exact)
    far = np.minimum(exact + (share * (count - exact)).astype(np.float32).astype(int), count - 1)
    return np.where(distance < exact, distance, far) + count * (both_ways & (back < 0))


class _Attention(nnx.Module):
    def __init__(self, sizes: T5Sizes, rank: int, rngs: nnx.Rngs) -> None:
        inner = sizes.heads * sizes.head_width
        self.sizes = sizes
        self.norm = Frozen(jnp.zeros(sizes.width))
        self.q, self.k, self.v = (AdaptedLinear(sizes.width, inner, rank, rngs) for _ in range(3))
        self.o = AdaptedLinear(inner, sizes.width, rank, rngs)

    def normed(self, states: Array) -> Array:
        return unit_rms(states, self.sizes.epsilon) * self.norm[...]

    def read(self, states: Array) -> KeysAndValues:
        return KeysAndValues(self._by_head(self.k(states)).mT, self._by_head(self.v(states)))

    def __call__(self, normed: Array, read: KeysAndValues, bias: Array) -> Array:
        scores = self._by_head(self.q(normed)) @ read.keys + bias
        mixed = (jax.nn.softmax(scores) @ read.values).swapaxes(1, 2)
        return self.o(mixed.reshape(*mixed.shape[:2], -1))

    def _by_head(self, values: Array) -> Array:
        return values.reshape(*values.shape[:2], self.sizes.heads, -1).swapaxes(1, 2)


class _FeedForward(nnx.Module):
    def __init__(self, sizes: T5Sizes, rank: int, rngs: nnx.Rngs) -> None:
        widen = functools.partial(AdaptedLinear, sizes.width, sizes.feed_width, rank, rngs)
        self.sizes = sizes
        self.norm = Frozen(jnp.zeros(sizes.width))
        if sizes.gated:
            self.wi_0, self.wi_1 = widen(), widen()
        else:
            self.wi = widen()
        self.wo = AdaptedLinear(sizes.feed_width, sizes.width, rank, rngs)

    def __call__(self, states: Array) -> Array:
        normed = unit_rms(states, self.sizes.epsilon) * self.norm[...]
        if self.sizes.gated:
            return self.wo(jax.nn.gelu(self.wi_0(normed)) * self.wi_1(normed))
        return self.wo(jax.nn.relu(self.wi(normed)))


class _Block(nnx.Module):
    def __init__(self, sizes: T5Sizes, rank: int, decodes: bool, rngs: nnx.Rngs) -> None:
        self.attention = _Attention(sizes, rank, rngs)
        if decodes:
            self.cross = _Attention(sizes, rank, rngs)
        self.feed = _FeedForward(sizes, rank, rngs)


class _Stack(nnx.Module):
    """Its states are those before the weights of the last norm, so they have unit variance."""

    decodes = False

    def __init__(self, sizes: T5Sizes, rank: int, rngs: nnx.Rngs) -> None:
        layers = sizes.decoder_layers if self.decodes else sizes.encoder_layers
        self.sizes = sizes
        self.position_bias = Frozen(jnp.zeros((sizes.buckets, sizes.heads)))
        self.block = nnx.List([_Block(sizes, rank, self.decodes, rngs) for _ in range(layers)])
        self.norm = Frozen(jnp.zeros(sizes.width))

    def _bias(self, length: int) -> Float[Array, "heads queries n"]:
        buckets = position_buckets(length, self.sizes, both_ways=not self.decodes)
        return self.position_bias[...][buckets].transpose(2, 0, 1)


def _hiding(visible: Array) -> Array:
    return jnp.where(visible, 0, MASKED)


class T5Encoder(_Stack):
    def __call__(self, states: Array, mask: Bool[Array, "batch source"], dropout: Dropout) -> Array:
        bias = self._bias(mask.shape[1]) + _hiding(mask[:, None, None])
        for block in self.block:
            normed = block.attention.normed(states)
            states += dropout(block.attention(normed, block.attention.read(normed), bias))
            states += dropout(block.feed(states))
        return unit_rms(states, self.sizes.epsilon)


class T5Decoder(_Stack):
    decodes = True

    def read(self, encoded: Float[Array, "batch source hidden"]) -> list[KeysAndValues]:
        return [block.cross.read(encoded) for block in self.block]

    def __call__(self, states: Array, source: list[KeysAndValues], mask: Array, dropout: Dropout) -> Array:
        bias = self._bias(states.shape[1]) + _hiding(jnp.tri(states.shape[1], dtype=bool))
        for block, read in zip(self.block, source, strict=True):
            normed = block.attention.normed(states)
            states += dropout(block.attention(normed, block.attention.read(normed), bias))
            states = _after_self_attention(block, states, read, mask, dropout)
        return unit_rms(states, self.sizes.epsilon)

    def first_cache(self, rows: int, beams: int, steps: int) -> tuple[Ancestors, Written]:
        blank = jnp.zeros((steps * rows * beams, self.sizes.heads, self.sizes.head_width))
        written = Written(jnp.int32(0), [LayerCache(blank, blank) for _ in self.block])
        return jnp.zeros((rows, beams, steps), jnp.int32), written

    def step(
        self, states: Array, source: list[KeysAndValues], mask: Array, ancestors: Ancestors, written: Written
    ) -> tuple[Float[Array, "batch beam hidden"], Ancestors, Written]:
        ancestors, places = with_own_places(ancestors, written.step)
        bias, layers = self._bias(len(places))[:, written.step].T, []
        for block, read, earlier in zip(self.block, source, written.layers, strict=True):
            attention, normed = block.attention, block.attention.normed(states)
            queries, keys, values = (
                project(normed).reshape(*states.shape[:2], self.sizes.heads, -1)
                for project in (attention.q, attention.k, attention.v)
            )
            layers.append(earlier.with_step(written.step, keys, values))
            mixed = layers[-1].attend(queries, places, bias, written.step)
            states += attention.o(mixed.reshape(*states.shape[:2], -1))
            states = _after_self_attention(block, states, read, mask, Dropout())
        return unit_rms(states, self.sizes.epsilon), ancestors, Written(written.step + 1, layers)


def _after_self_attention(
    block: _Block, states: Array, source: KeysAndValues, mask: Array, dropout: Dropout
) -> Array:
    states += dropout(block.cross(block.cross.normed(states), source, _hiding(mask[:, None, None])))
    return states + dropout(block.feed(states))
