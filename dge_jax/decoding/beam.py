"""Batch beam search over any step function."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

IMPOSSIBLE = -1e9

# Each leaf of the first part has the axes [batch, beam, ...] and follows its beam; the second stays put.
Cache = tuple[Any, Any]
# (cache, last tokens [batch, beam]) -> (log-probabilities [batch, beam, columns], cache).
Step = Callable[[Cache, Array], tuple[Array, Cache]]


class Guide(Protocol):
    """Steers which hypotheses survive. Reported scores remain the model's own."""

    def first_state(self, beam: int) -> Any: ...

    def preference(self, state: Any, written: Int[Array, "batch beam target"], position: Array) -> Array:
        """[batch, beam, vocab], added to a continuation's log-probability; IMPOSSIBLE forbids it."""

    def advance(self, state: Any, tokens: Int[Array, "batch beam"]) -> Any: ...


class Shape(NamedTuple):
    beam: int
    n_best: int
    max_length: int
    length_penalty: float
    bos: int
    eos: int


class Hypotheses(NamedTuple):
    """Best first. A place that no hypothesis filled scores below IMPOSSIBLE / 2."""

    tokens: Int[Array, "batch beam target"]
    scores: Float[Array, "batch beam"]


class _State(NamedTuple):
    position: Array
    last: Int[Array, "batch beam"]
    live: Hypotheses  # Scored by plain log-probability.
    finished: Hypotheses
    cache: Cache
    guide: Any


def normalized(log_probability: Any, length: Any, length_penalty: float) -> Any:
    """The length penalty of Wu et al. 2016; `length` counts the end of sentence."""
    return log_probability / ((5 + length) / 6) ** length_penalty


def beam_search(
    step: Step,
    cache: Cache,
    limits: Int[Array, " batch"],
    shape: Shape,
    columns: Int[Array, "batch columns"] | None = None,
    guide: Guide | None = None,
) -> Hypotheses:
    """The `n_best` outputs of each row, of at most `limits` tokens with the end of sentence.

    `columns` names the token of each of `step`'s columns, if they differ; the end of sentence keeps its own.
    The search stops once no live hypothesis can enter any row's n best, so a row's result does not
    depend on how long the others keep it going. A beam of 1 is greedy search.
    """
    rows, beam = len(limits), shape.beam
    blank = jnp.zeros((rows, beam, shape.max_length), jnp.int32)
    nobody = jnp.full((rows, beam), IMPOSSIBLE, jnp.float32)
    first = _State(
        position=jnp.int32(0),
        last=jnp.full((rows, beam), shape.bos, jnp.int32),
        live=Hypotheses(blank, nobody.at[:, 0].set(0)),
        finished=Hypotheses(blank, nobody),
        cache=cache,
        guide=guide.first_state(beam) if guide else None,
    )

    def may_improve(state: _State) -> Array:
        best_live = state.live.scores.max(axis=1)
        bound = normalized(best_live, limits, shape.length_penalty)
        return jnp.any((best_live > IMPOSSIBLE / 2) & (bound > state.finished.scores[:, shape.n_best - 1]))

    last = jax.lax.while_loop(
        may_improve, lambda state: _extend(state, step, limits, shape, columns, guide), first
    )
    return Hypotheses(*(part[:, : shape.n_best] for part in last.finished))


def _extend(
    state: _State, step: Step, limits: Array, shape: Shape, columns: Array | None, guide: Guide | None
) -> _State:
    log_probs, (own, shared) = step(state.cache, state.last)
    rows, beam, width = log_probs.shape
    totals = ranks = state.live.scores[..., None] + log_probs
    if guide:
        ranks += by_column(guide.preference(state.guide, state.live.tokens, state.position), columns)
    at_limit = (state.position >= limits - 1)[:, None]

    going_on = jnp.where(jnp.arange(width) == shape.eos, IMPOSSIBLE, ranks)
    best_ranks, best = _best_continuations(going_on, beam)
    best_ranks = jnp.where(at_limit, IMPOSSIBLE, best_ranks)
    parents, tokens = jnp.divmod(best, width)
    tokens = tokens if columns is None else _take(columns, tokens)

    # A hypothesis may end only if ending is itself among the beam's best continuations.
    end_ranks = ranks[..., shape.eos]
    cutoff = jax.lax.top_k(jnp.concatenate([best_ranks, end_ranks], axis=1), beam)[0][:, -1:]
    ends = (end_ranks >= cutoff) & (end_ranks > IMPOSSIBLE / 2)
    alive = best_ranks > IMPOSSIBLE / 2
    if beam == 1:
        alive &= ~ends
    scores = _take(totals.reshape(rows, -1), best) if guide else best_ranks
    end_scores = normalized(totals[..., shape.eos], state.position + 1, shape.length_penalty)
    ended = Hypotheses(
        state.live.tokens.at[:, :, state.position].set(shape.eos), jnp.where(ends, end_scores, IMPOSSIBLE)
    )

    written, own, guided = jax.tree.map(
        lambda leaf: _take(leaf, parents), (state.live.tokens, own, state.guide)
    )
    return _State(
        position=state.position + 1,
        last=tokens,
        live=Hypotheses(written.at[:, :, state.position].set(tokens), jnp.where(alive, scores, IMPOSSIBLE)),
        finished=_merge(state.finished, ended),
        cache=(own, shared),
        guide=guide.advance(guided, tokens) if guide else None,
    )


def _best_continuations(ranks: Float[Array, "batch beam columns"], count: int) -> tuple[Array, Array]:
    return jax.lax.top_k(ranks.reshape(len(ranks), -1), count)


def _merge(finished: Hypotheses, ended: Hypotheses) -> Hypotheses:
    tokens, scores = (jnp.concatenate(parts, axis=1) for parts in zip(finished, ended, strict=True))
    best_scores, best = jax.lax.top_k(scores, finished.scores.shape[1])
    return Hypotheses(_take(tokens, best), best_scores)


def by_column(preference: Float[Array, "batch beam vocab"], columns: Array | None) -> Array:
    return preference if columns is None else jnp.take_along_axis(preference, columns[:, None], axis=-1)


def _take(values: Array, indices: Int[Array, "batch beam"]) -> Array:
    return values.at[jnp.arange(len(values))[:, None], indices].get(mode="promise_in_bounds")
