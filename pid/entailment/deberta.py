"""DeBERTa-v3 (He et al. 2021) as a classifier of pairs, with frozen weights and adapters."""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from paracore.pretrained.adapters import AdaptedLinear
from paracore.pure import Frozen
from pid.entailment.checkpoint import DebertaSizes

# The trunk is far surer of entailment than anyone can be of a paraphrase.
_ENTAILMENT_WEIGHT = 0.3


class Tokens(NamedTuple):
    """The host looks the vectors up, since their table is most of the checkpoint."""

    vectors: Float[np.ndarray, "batch n hidden"]
    mask: Bool[np.ndarray, "batch n"]


class Verdicts(NamedTuple):
    """The trunk's logits; its log-odds that the first sentence entails the second; ours of a paraphrase."""

    logits: Float[Array, "batch labels"]
    entailment: Float[Array, " batch"]
    paraphrase: Float[Array, " batch"]


def offset_rows(length: int, sizes: DebertaSizes) -> Int[np.ndarray, " offsets"]:
    """The row for each offset from 1 - length to length - 1. Far ones share buckets of logarithmic size."""
    offsets, exact = np.arange(1 - length, length), sizes.buckets // 2
    distance = np.abs(offsets)
    share = np.log(np.maximum(distance, exact) / exact) / np.log((sizes.max_distance - 1) / exact)
    bucket = np.where(distance <= exact, distance, np.ceil(share * (exact - 1)).astype(int) + exact)
    return np.clip(np.sign(offsets) * bucket + sizes.buckets, 0, 2 * sizes.buckets - 1)


def _by_position(scores: Float[Array, "*batch n offsets"]) -> Float[Array, "*batch n n"]:
    """Gives [i, j] the score of row i at the offset j - i. Reshaping does it far faster than a gather."""
    *batch, n, offsets = scores.shape
    flat = scores.reshape(*batch, -1)[..., n - 1 : n - 1 + n * (offsets - 1)]
    return flat.reshape(*batch, n, offsets - 1)[..., :n]


class _Norm(nnx.Module):
    def __init__(self, sizes: DebertaSizes) -> None:
        self.epsilon = sizes.epsilon
        self.scale, self.bias = Frozen(jnp.zeros(sizes.width)), Frozen(jnp.zeros(sizes.width))

    def __call__(self, states: Array) -> Array:
        return jax.nn.standardize(states, epsilon=self.epsilon) * self.scale[...] + self.bias[...]


class Positions(NamedTuple):
    """A layer's key and query for each relative position."""

    keys: Float[Array, "offsets hidden"]
    queries: Float[Array, "offsets hidden"]


class Layer(nnx.Module):
    def __init__(self, sizes: DebertaSizes, rank: int, rngs: nnx.Rngs) -> None:
        linear = functools.partial(AdaptedLinear, rank=rank, rngs=rngs, bias=True)
        self.heads = sizes.heads
        self.query, self.key, self.value, self.mix = (linear(sizes.width, sizes.width) for _ in range(4))
        self.widen, self.narrow = linear(sizes.width, sizes.feed_width), linear(sizes.feed_width, sizes.width)
        self.attention_norm, self.feed_norm = _Norm(sizes), _Norm(sizes)

    def positions(self, offsets: Float[Array, "offsets hidden"]) -> Positions:
        return Positions(self.key(offsets), self.query(offsets))

    def __call__(self, states: Array, mask: Array, positions: Positions) -> Array:
        queries, keys, values = (self._by_head(read(states)) for read in (self.query, self.key, self.value))
        # Disentangled attention: content to content, content to position, and position to content.
        scores = (
            jnp.einsum("bihd,bjhd->bhij", queries, keys)
            + _by_position(jnp.einsum("bihd,ohd->bhio", queries, self._by_head(positions.keys[::-1])))
            + _by_position(jnp.einsum("bjhd,ohd->bhjo", keys, self._by_head(positions.queries))).mT
        )
        weights = jax.nn.softmax(
            scores / (3 * keys.shape[-1]) ** 0.5 + jnp.where(mask, 0, -1e9)[:, None, None]
        )
        mixed = jnp.einsum("bhij,bjhd->bihd", weights, values).reshape(states.shape)
        states = self.attention_norm(states + self.mix(mixed))
        return self.feed_norm(states + self.narrow(jax.nn.gelu(self.widen(states), approximate=False)))

    def _by_head(self, values: Array) -> Array:
        return values.reshape(*values.shape[:-1], self.heads, -1)


def _stacked(count: int, sizes: DebertaSizes, rank: int, rngs: nnx.Rngs) -> Layer:
    """Layers as one module whose arrays have a leading axis, so that a scan compiles one of them."""
    keys = jax.random.split(rngs.params(), count)
    return nnx.vmap(lambda key: Layer(sizes, rank, nnx.Rngs(params=key)))(keys)


def _through(layers: Layer, states: Array, mask: Array, offsets: Array) -> Array:
    graph, weights = nnx.split(layers)

    def step(held: Array, own: nnx.State) -> tuple[Array, None]:
        layer = nnx.merge(graph, own)
        return layer(held, mask, layer.positions(offsets)), None

    return jax.lax.scan(step, states, weights)[0]


class Ends(nnx.Module):
    """All that comes before and after the layers."""

    def __init__(self, sizes: DebertaSizes, rank: int, rngs: nnx.Rngs) -> None:
        self.sizes = sizes
        self.offsets = Frozen(jnp.zeros((2 * sizes.buckets, sizes.width)))
        self.embedding_norm, self.offset_norm = _Norm(sizes), _Norm(sizes)
        self.pool = AdaptedLinear(sizes.width, sizes.width, rank, rngs, bias=True)
        self.classify = AdaptedLinear(sizes.width, sizes.labels, 0, rngs, bias=True)
        self.head = nnx.Param(jnp.zeros(sizes.width + 1))

    def normed_offsets(self) -> Float[Array, "offsets hidden"]:
        return self.offset_norm(jnp.asarray(self.offsets[...]))

    def verdicts(self, states: Array) -> Verdicts:
        pooled = jax.nn.gelu(self.pool(states[:, 0]), approximate=False)
        logits, label = self.classify(pooled), self.sizes.entailment
        entailment = logits[:, label] - jax.nn.logsumexp(jnp.delete(logits, label, axis=1), axis=1)
        correction = pooled @ self.head[:-1] + self.head[-1]
        return Verdicts(logits, entailment, _ENTAILMENT_WEIGHT * entailment + correction)


class Deberta(Ends):
    def __init__(self, sizes: DebertaSizes, rank: int, rngs: nnx.Rngs) -> None:
        self.lower = _stacked(sizes.lower_layers, sizes, 0, rngs)
        self.upper = _stacked(sizes.layers - sizes.lower_layers, sizes, rank, rngs)
        super().__init__(sizes, rank, rngs)

    def __call__(self, tokens: Tokens) -> Verdicts:
        states, mask = self.embedding_norm(jnp.asarray(tokens.vectors)), jnp.asarray(tokens.mask)
        offsets = self.normed_offsets()[offset_rows(mask.shape[1], self.sizes)]
        for layers in (self.lower, self.upper):
            states = _through(layers, states, mask, offsets)
        return self.verdicts(states)
