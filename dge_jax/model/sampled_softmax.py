"""The tokens that stand for the whole vocabulary in an update's softmax (Jean et al. 2015)."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int


class Sample(NamedTuple):
    tokens: Int[Array, " size"]
    log_chances: Float[Array, " size"]


def draw(vocab: int, size: int, step: ArrayLike) -> Sample | None:
    """One token from each of `size` runs of ids, or None if that is all of them.

    Ids are in order of frequency and the runs lengthen geometrically, so the commonest are always drawn.
    The step alone seeds the draw, which is therefore the same on every device.
    """
    if size >= vocab:
        return None
    edges = [0]
    for left in range(size, 0, -1):
        start = edges[-1] + 1
        edges.append(max(start, round(start * ((vocab + 1) / start) ** (1 / left)) - 1))
    tokens = jax.random.randint(jax.random.key(step), (size,), np.array(edges[:-1]), np.array(edges[1:]))
    return Sample(tokens, -jnp.log(np.diff(edges)))
