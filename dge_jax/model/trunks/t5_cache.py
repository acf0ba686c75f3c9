"""What a search has written, and self-attention over it."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from dge_jax.model.attention import MASKED

Heads = Float[Array, "batch beam heads head"]
# At each step, the place in the batch's beams of the ancestor that wrote that step's token.
Ancestors = Int[Array, "batch beam steps"]


class LayerCache(NamedTuple):
    """Keys and values by step, sentence and beam. They never move: only `Ancestors` follows a beam."""

    keys: Float[Array, "places heads head"]
    values: Float[Array, "places heads head"]

    def with_step(self, step: Array, keys: Heads, values: Heads) -> "LayerCache":
        new = (part.reshape(-1, *part.shape[2:]) for part in (keys, values))
        return LayerCache(
            *(
                jax.lax.dynamic_update_slice_in_dim(old, part, step * len(part), 0)
                for old, part in zip(self, new, strict=True)
            )
        )

    def attend(
        self,
        queries: Heads,
        places: Int[Array, "steps batch beam"],
        bias: Float[Array, "steps heads"],
        step: Array,
    ) -> Heads:
        """Each beam's attention over its ancestors' `places`, up to `step`."""
        way = self.step_by_step if jax.default_backend() == "cpu" else self.at_once
        return way(queries, places, bias, step)

    def at_once(self, queries: Heads, places: Array, bias: Array, step: Array) -> Heads:
        bias = jnp.where(jnp.arange(len(bias))[:, None] <= step, bias, MASKED)
        scores = (self.keys[places] * queries).sum(axis=-1) + bias[:, None, None]
        return (jax.nn.softmax(scores, axis=0)[..., None] * self.values[places]).sum(axis=0)

    def step_by_step(self, queries: Heads, places: Array, bias: Array, step: Array) -> Heads:
        """An online softmax (Milakov and Gimelshein 2018), since most of the cache is still empty."""

        def add(at: Array, sums: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
            peak, total, mixed = sums
            keys, values = (part.at[places[at]].get(mode="promise_in_bounds") for part in self)
            scores = (keys * queries).sum(axis=-1, keepdims=True) + bias[at][:, None]
            higher = jnp.maximum(peak, scores)
            old, new = jnp.exp(peak - higher), jnp.exp(scores - higher)
            return higher, total * old + new, mixed * old + values * new

        zeros = jnp.zeros_like(queries)
        _, total, mixed = jax.lax.fori_loop(
            0, step + 1, add, (zeros[..., :1] + MASKED, zeros[..., :1], zeros)
        )
        return mixed / total


class Written(NamedTuple):
    step: Int[Array, ""]
    layers: list[LayerCache]


def with_own_places(ancestors: Ancestors, step: Array) -> tuple[Ancestors, Int[Array, "steps batch beam"]]:
    """The ancestors once each beam has written `step`, and their places in a `LayerCache`."""
    rows, beams, steps = ancestors.shape
    ancestors = ancestors.at[:, :, step].set(jnp.arange(rows * beams).reshape(rows, beams))
    return ancestors, jnp.moveaxis(ancestors + jnp.arange(steps) * rows * beams, -1, 0)
