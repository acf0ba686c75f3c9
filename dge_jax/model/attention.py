"""Attention over the source sentence."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float

from dge_jax.model.linear import Linear

MASKED = -1e9


def masked_softmax(scores: Float[Array, "batch queries n"], mask: Bool[Array, "batch n"]) -> Array:
    """A row with nothing real gets no weight at all, and so a context of zeros."""
    return jax.nn.softmax(jnp.where(mask[:, None], scores, MASKED)) * mask[:, None]


class SourceAttention(nnx.Module):
    """Luong's general attention, which gives c_t of equation 4."""

    def __init__(self, size: int, rngs: nnx.Rngs) -> None:
        self.key = Linear(size, size, use_bias=False, rngs=rngs)

    def __call__(
        self,
        hidden: Float[Array, "batch queries hidden"],
        keys: Float[Array, "batch source hidden"],
        states: Float[Array, "batch source hidden"],
        mask: Bool[Array, "batch source"],
        bias: Float[Array, "batch queries source"] | float,
    ) -> Float[Array, "batch queries hidden"]:
        return masked_softmax(jnp.einsum("bqh,bsh->bqs", hidden, keys) + bias, mask) @ states
