"""Dropout whose mask for a row depends on that row's key alone."""

import itertools

import jax
import jax.numpy as jnp


class Dropout:
    """Made anew for each forward pass. Without keys it changes nothing."""

    def __init__(self, rate: float = 0.0, keys: jax.Array | None = None) -> None:
        # Random bytes cost a quarter of what random floats do, so the rate moves in steps of 1/256.
        self._threshold = round(rate * 256)
        self._keys = keys
        self._uses = itertools.count()

    def __call__(self, values: jax.Array) -> jax.Array:
        if self._keys is None or not self._threshold:
            return values
        use, size = next(self._uses), values[0].size
        draws = jax.vmap(lambda key: jax.random.bits(jax.random.fold_in(key, use), (-(-size // 4),)))(
            self._keys
        )
        noise = jax.lax.bitcast_convert_type(draws, jnp.uint8).reshape(len(values), -1)[:, :size]
        kept = noise.reshape(values.shape) >= self._threshold
        return jnp.where(kept, values * (256 / (256 - self._threshold)), 0)
