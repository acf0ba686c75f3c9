"""Matrix products with weights that may be held in bfloat16. Sums and results stay float32."""

import functools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from paracore.pure import Params

_CPU_INFO = Path("/proc/cpuinfo")


@functools.cache
def _multiplies_bfloat16() -> bool:
    """On a CPU without the instructions, XLA would widen every weight again at every call."""
    return jax.default_backend() != "cpu" or (_CPU_INFO.exists() and "avx512_bf16" in _CPU_INFO.read_text())


def product_dtype(dtype: str) -> str:
    """`dtype`, if this device gains by it."""
    return dtype if dtype == "float32" or _multiplies_bfloat16() else "float32"


def in_full_precision(function: Callable[..., Any], dtype: str) -> Callable[..., Any]:
    """Makes float32 mean float32: left alone, a GPU keeps 10 bits of each factor and a TPU 7."""
    return jax.default_matmul_precision("highest")(function) if dtype == "float32" else function


def narrowed(weights: Mapping[str, Any], names: Iterable[str], dtype: str) -> Params:
    """`weights` with the named ones in `dtype`, if this device gains by it."""
    if product_dtype(dtype) == "float32":
        return dict(weights)
    return {**weights, **{name: weights[name].astype(jnp.bfloat16, copy=False) for name in names}}


def matmul(rows: Float[Array, "*batch m"], kernel: Float[Array, "m n"]) -> Float[Array, "*batch n"]:
    return jnp.matmul(rows.astype(kernel.dtype), kernel, preferred_element_type=jnp.float32)


@jax.custom_vjp
def frozen_product(rows: Float[Array, "rows m"], kernel: Float[Array, "n m"]) -> Float[Array, "rows n"]:
    """JAX's own gradient would multiply in float32, and widen the kernel to do it."""
    return jnp.einsum("ri,oi->ro", rows.astype(kernel.dtype), kernel, preferred_element_type=jnp.float32)


frozen_product.defvjp(
    lambda rows, kernel: (frozen_product(rows, kernel), kernel),
    lambda kernel, gradient: (matmul(gradient, kernel), None),
)
