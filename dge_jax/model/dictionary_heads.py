"""The dictionary encoder and the delete and insert heads, for any trunk."""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float

from dge_jax.data.arrays import Entries
from dge_jax.model.attention import masked_softmax
from dge_jax.model.linear import Linear


class Side(NamedTuple):
    """One side of a sentence's entries: the phrases to delete, or those to insert."""

    vectors: Float[Array, "batch entries embed"]
    keys: Float[Array, "batch entries attention"]
    mask: Bool[Array, "batch entries"]


class Head(nnx.Module):
    def __init__(self, hidden: int, embed: int, attention: int, rngs: nnx.Rngs) -> None:
        # W [h; o] is split in two, so that an entry's half is computed once a sentence.
        self.query = Linear(hidden, attention, use_bias=False, rngs=rngs)
        self.key = Linear(embed, attention, use_bias=False, rngs=rngs)
        self.v = nnx.Param(nnx.initializers.normal(attention**-0.5)(rngs.params(), (attention,)))

    def read(
        self, embedded: Float[Array, "batch packed embed"], members: Bool[Array, "batch entries packed"]
    ) -> Side:
        """Equations 2 and 3: a phrase is the sum of its tokens' vectors."""
        vectors = members.astype(embedded.dtype) @ embedded
        return Side(vectors, self.key(vectors), members.any(axis=-1))

    def __call__(
        self, hidden: Float[Array, "batch queries hidden"], side: Side
    ) -> Float[Array, "batch queries entries"]:
        """Equations 6 and 7 for the delete head, 8 and 9 for the insert head."""
        scores = jnp.tanh(self.query(hidden)[:, :, None] + side.keys[:, None]) @ self.v[...]
        return masked_softmax(scores, side.mask)


class DictionaryHeads(nnx.Module):
    def __init__(self, entries: int, hidden: int, embed: int, attention: int, rngs: nnx.Rngs) -> None:
        self.entries = entries
        self.delete = Head(hidden, embed, attention, rngs)
        self.insert = Head(hidden, embed, attention, rngs)

    def read(self, entries: Entries, embed: Callable[[Array], Array]) -> tuple[Side, Side]:
        numbers = jnp.arange(1, self.entries + 1)[:, None]
        return (
            self.delete.read(embed(jnp.asarray(entries.old)), numbers == entries.old_entry[:, None]),
            self.insert.read(embed(jnp.asarray(entries.new)), numbers == entries.new_entry[:, None]),
        )

    def __call__(
        self, hidden: Float[Array, "batch queries hidden"], sides: tuple[Side, Side]
    ) -> tuple[Float[Array, "batch queries 2*embed"], tuple[Array, Array]]:
        """Equation 5's context c'_t, and the delete and insert weights behind it."""
        old, new = sides
        delete, insert = self.delete(hidden, old), self.insert(hidden, new)
        return jnp.concatenate([delete @ old.vectors, insert @ new.vectors], axis=-1), (delete, insert)
