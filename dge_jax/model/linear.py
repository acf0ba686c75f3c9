"""Linear layers whose weight gradient is one plain matrix product.

Left to itself, XLA on a CPU transposes the wide gradient of the output; here the narrow input is transposed.
A product is made in its kernel's dtype, and its result is float32.
"""

import functools
from typing import Any

import jax
from flax import nnx
from jax.typing import DTypeLike
from jaxtyping import Array, Float

from paracore.pretrained.precision import matmul


def weight_gradient(
    inputs: Float[Array, "*batch m"], d_outputs: Float[Array, "*batch n"], dtype: DTypeLike
) -> Float[Array, "m n"]:
    transposed = jax.lax.optimization_barrier(inputs.reshape(-1, inputs.shape[-1]).T)
    return matmul(transposed, d_outputs.reshape(-1, d_outputs.shape[-1]).astype(dtype)).astype(dtype)


@jax.custom_vjp
def product(inputs: Float[Array, "*batch m"], kernel: Float[Array, "m n"]) -> Float[Array, "*batch n"]:
    return matmul(inputs.reshape(-1, len(kernel)), kernel).reshape(*inputs.shape[:-1], -1)


def _forward(inputs: Array, kernel: Array) -> tuple[Array, tuple[Array, Array]]:
    return product(inputs, kernel), (inputs, kernel)


def _backward(saved: tuple[Array, Array], d_outputs: Array) -> tuple[Array, Array]:
    inputs, kernel = saved
    return product(d_outputs, kernel.T), weight_gradient(inputs, d_outputs, kernel.dtype)


product.defvjp(_forward, _backward)


def _dot_general(inputs: Array, kernel: Array, *_: Any, **__: Any) -> Array:
    return product(inputs, kernel)


Linear = functools.partial(
    nnx.Linear,
    dot_general=_dot_general,
    promote_dtype=lambda arrays, **_: arrays,
    kernel_init=nnx.initializers.lecun_uniform(),
)
