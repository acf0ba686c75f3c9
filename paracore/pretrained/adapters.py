"""Frozen weights, and low-rank adapters on them (Hu et al. 2022)."""

from collections.abc import Mapping
from typing import Any

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Float

from paracore.pretrained.precision import frozen_product, product_dtype
from paracore.pure import Frozen, Params

# An adapter's output is scaled to this share of its layer's, so one learning rate suits every layer.
_GAIN = 0.3


class AdaptedLinear(nnx.Module):
    """`kernel` is [outputs, inputs], as checkpoints store it. Rank 0 has no adapter."""

    def __init__(self, inputs: int, outputs: int, rank: int, rngs: nnx.Rngs, bias: bool = False) -> None:
        self.rank = rank
        self.kernel = Frozen(jnp.zeros((outputs, inputs)))
        self.bias = Frozen(jnp.zeros(outputs)) if bias else None
        if rank:
            self.gain = Frozen(jnp.zeros(()))
            self.down = nnx.Param(nnx.initializers.normal(inputs**-0.5)(rngs.params(), (inputs, rank)))
            self.up = nnx.Param(jnp.zeros((rank, outputs)))

    def __call__(self, inputs: Float[Array, "*batch inputs"]) -> Float[Array, "*batch outputs"]:
        rows = inputs.reshape(-1, inputs.shape[-1])
        outputs = frozen_product(rows, self.kernel[...])
        if self.rank:
            outputs += (rows @ self.down[...] * self.gain[...]) @ self.up[...]
        if self.bias is not None:
            outputs += self.bias[...]
        return outputs.reshape(*inputs.shape[:-1], -1)


def with_gains(frozen: Mapping[str, Any]) -> Params:
    """Adds the gain that belongs to each kernel, or to each of a stack of kernels."""
    gains = {
        name.removesuffix("kernel") + "gain": _GAIN
        * np.linalg.norm(kernel, axis=(-2, -1))
        / kernel.shape[-2] ** 0.5
        for name, kernel in frozen.items()
        if name.endswith(".kernel")
    }
    return {**frozen, **gains}


def merged(frozen: Mapping[str, Any], trained: Mapping[str, Any], dtype: str = "float32") -> Params:
    """The weights with which the network of rank 0 computes the same, at no cost for the adapters.

    Each kernel is narrowed as it is made, so that there is never a second trunk in float32.
    """
    weights = {**frozen, **trained}
    for layer in (name.removesuffix(".down") for name in trained if name.endswith(".down")):
        gain, down, up = (weights.pop(f"{layer}.{part}") for part in ("gain", "down", "up"))
        kernel = weights[f"{layer}.kernel"] + (down @ up).mT * gain[..., None, None]
        weights[f"{layer}.kernel"] = kernel.astype(jnp.dtype(product_dtype(dtype)), copy=False)
    return {name: array for name, array in weights.items() if not name.endswith(".gain")}
