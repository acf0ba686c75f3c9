"""The softmax of equation 10, over the whole vocabulary or a sentence's shortlist."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from dge_jax.model.attention import MASKED
from dge_jax.model.linear import product, weight_gradient
from dge_jax.model.sampled_softmax import Sample
from paracore.pretrained.precision import frozen_product, matmul


class Pointed(NamedTuple):
    """The pointer's scores. A token's probability adds its own share to that of each key holding it."""

    scores: Float[Array, "batch queries keys"]
    tokens: Int[Array, "batch keys"]
    relative: bool = False

    def beside(self, vocabulary_total: Float[Array, "batch queries"]) -> Float[Array, "batch queries keys"]:
        """The scores on the scale of the vocabulary's logits, whose log-sum-exp is given."""
        return self.scores + vocabulary_total[..., None] if self.relative else self.scores


def target_log_probs(
    features: Float[Array, "batch target features"],
    table: Float[Array, "vocab features"],
    bias: Float[Array, " vocab"] | None,
    pointed: Pointed | None,
    target: Int[Array, "batch target"],
    sample: Sample | None = None,
) -> Float[Array, "batch target"]:
    """With a `sample`, the normalizer is an unbiased estimate from those tokens and the target."""
    if sample:
        # One gather, so that the table's gradient is written once.
        tokens = jnp.concatenate([sample.tokens, target.ravel()])
        table, bias = table[tokens], None if bias is None else bias[tokens]
    if bias is not None:
        # The bias rides along as one more feature, which saves a pass over the logits.
        features, table = (
            _with_ones(features),
            jnp.concatenate([table, bias[:, None].astype(table.dtype)], axis=1),
        )
    if sample:
        drawn, own = jnp.split(table, [len(sample.tokens)])
        chosen = jnp.sum(features * own.reshape(features.shape), axis=-1)
        logits = product(features, drawn.T) - sample.log_chances
        others = jnp.where(sample.tokens == target[..., None], MASKED, logits)
        total = jnp.logaddexp(chosen, jax.nn.logsumexp(others, axis=-1))
    else:
        chosen = jnp.sum(features * table[target], axis=-1)
        total = _log_normalizer(features.reshape(target.size, -1), table).reshape(target.shape)
    if pointed:
        scores = pointed.beside(total)
        holding = jnp.where(pointed.tokens[:, None] == target[..., None], scores, MASKED)
        chosen = jnp.logaddexp(chosen, jax.nn.logsumexp(holding, axis=-1))
        total = jnp.logaddexp(total, jax.nn.logsumexp(scores, axis=-1))
    return chosen - total


def _with_ones(values: Array) -> Array:
    return jnp.concatenate([values, jnp.ones((*values.shape[:-1], 1))], axis=-1)


@jax.custom_vjp
def _log_normalizer(
    features: Float[Array, "tokens features"], table: Float[Array, "vocab features"]
) -> Array:
    """Its own gradient scales the narrow operands, and so never writes a second [tokens, vocab] array."""
    return _forward(features, table)[0]


def _forward(features: Array, table: Array) -> tuple[Array, tuple[Array, ...]]:
    logits = matmul(features, table.T)
    peak = logits.max(axis=1, keepdims=True)
    weights = jax.lax.optimization_barrier(jnp.exp(logits - peak))
    total = weights.sum(axis=1, keepdims=True)
    return (peak + jnp.log(total))[:, 0], (features, table, weights, total)


def _backward(saved: tuple[Array, ...], gradient: Array) -> tuple[Array, Array]:
    features, table, weights, total = saved
    scale = gradient[:, None] / total
    d_table = jax.lax.optimization_barrier(weight_gradient(features * scale, weights, table.dtype)).T
    return matmul(weights, table) * scale, d_table


_log_normalizer.defvjp(_forward, _backward)


class OutputLayer(NamedTuple):
    """The output weights as a search uses them.

    With a shortlist, the columns are the most frequent tokens followed by each sentence's own rarer ones.
    """

    table: Float[Array, "common features"]
    bias: Float[Array, " common"]
    own_tokens: Int[Array, "batch own"] | None = None
    own_kernel: Float[Array, "batch features own"] | None = None
    own_bias: Float[Array, "batch own"] | None = None

    @staticmethod
    def shortlisted(
        table: Float[Array, "vocab features"], bias: Array | None, size: int, own: Int[Array, "batch own"]
    ) -> "OutputLayer":
        bias = jnp.zeros(len(table)) if bias is None else bias
        if not 0 < size < len(table):
            return OutputLayer(table, bias)
        repeated = jnp.tril(own[:, :, None] == own[:, None], -1).any(axis=-1)
        own_bias = jnp.where(repeated | (own < size), MASKED, bias[own])
        return OutputLayer(table[:size], bias[:size], own, table[own].swapaxes(1, 2), own_bias)

    def column_tokens(self) -> Int[Array, "batch columns"] | None:
        if self.own_tokens is None:
            return None
        common = jnp.broadcast_to(jnp.arange(len(self.bias)), (len(self.own_tokens), len(self.bias)))
        return jnp.concatenate([common, self.own_tokens], axis=1)

    def log_probs(self, features: Float[Array, "batch queries features"], pointed: Pointed | None) -> Array:
        rows = features.reshape(-1, features.shape[-1])
        logits = frozen_product(rows, self.table).reshape(*features.shape[:-1], -1) + self.bias
        if self.own_kernel is not None and self.own_bias is not None:
            logits = jnp.concatenate(
                [logits, matmul(features, self.own_kernel) + self.own_bias[:, None]], axis=-1
            )
        if not pointed:
            return jax.nn.log_softmax(logits)
        total = jax.nn.logsumexp(logits, axis=-1)
        scores = pointed.beside(total)
        total = jnp.logaddexp(total, jax.nn.logsumexp(scores, axis=-1))[..., None]
        columns = self._columns_of(pointed.tokens)[:, None]
        same = pointed.tokens[:, :, None] == pointed.tokens[:, None]
        own_share = jnp.exp(jnp.take_along_axis(logits, columns, axis=-1) - total)
        # Rounding can lift the shares of a certain token above 1.
        merged = jnp.log(jnp.minimum(own_share + jnp.exp(scores - total) @ same.astype(logits.dtype), 1))
        batch, queries = jnp.arange(len(logits))[:, None, None], jnp.arange(logits.shape[1])[:, None]
        return (logits - total).at[batch, queries, columns].max(merged)

    def _columns_of(self, tokens: Int[Array, "batch keys"]) -> Int[Array, "batch keys"]:
        if self.own_tokens is None:
            return tokens
        common = len(self.bias)
        return jnp.where(
            tokens < common, tokens, common + (tokens[:, :, None] == self.own_tokens[:, None]).argmax(-1)
        )
