"""Min-p sampling (Nguyen et al. 2024) over any step function."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int, UInt32

from dge_jax.decoding.beam import IMPOSSIBLE, Cache, Guide, Hypotheses, Shape, Step, by_column, normalized

_TOP_K = 10


class _Draws(NamedTuple):
    position: Array
    last: Int[Array, "batch beam"]
    written: Hypotheses
    ended: Bool[Array, "batch beam"]
    cache: Cache
    guide: Any


def sample(
    step: Step,
    cache: Cache,
    limits: Int[Array, " batch"],
    shape: Shape,
    columns: Int[Array, "batch columns"] | None,
    guide: Guide | None,
    seeds: UInt32[Array, " batch"],
    temperature: float,
    min_p: float = 0.0,
) -> Hypotheses:
    """`shape.beam` independent outputs for each row, scored and ordered as `beam_search` does.

    A row's draws depend on its own seed alone. A token needs `min_p` times the probability of the likeliest
    that the guide allows, so the guide's preferences only choose among plausible ones.
    """
    rows, lanes = len(limits), shape.beam
    keys = jax.vmap(jax.random.key)(seeds)

    def going_on(state: _Draws) -> Array:
        return ~state.ended & (state.position < limits)[:, None]

    def extend(state: _Draws) -> _Draws:
        log_probs, cache = step(state.cache, state.last)
        liked = jnp.zeros_like(log_probs)
        if guide:
            liked = by_column(guide.preference(state.guide, state.written.tokens, state.position), columns)
            log_probs = jnp.where(liked > IMPOSSIBLE / 2, log_probs, IMPOSSIBLE)
        best, places = (
            part.reshape(rows, lanes, -1)
            for part in jax.lax.top_k(log_probs.reshape(rows * lanes, -1), _TOP_K)
        )
        step_keys = jax.vmap(jax.random.fold_in, (0, None))(keys, state.position)
        logits = (best + jnp.take_along_axis(liked, places, axis=-1)) / temperature
        logits = jnp.where(best >= best[..., :1] + jnp.log(min_p), logits, -jnp.inf)
        drawn = jax.vmap(jax.random.categorical)(step_keys, logits)[..., None]
        gain, tokens = (jnp.take_along_axis(part, drawn, axis=-1)[..., 0] for part in (best, places))
        tokens = tokens if columns is None else jnp.take_along_axis(columns, tokens, axis=1)
        live = going_on(state)
        ends, totals = live & (tokens == shape.eos), state.written.scores + gain * live
        written = Hypotheses(
            state.written.tokens.at[:, :, state.position].set(tokens * live),
            jnp.where(ends, normalized(totals, state.position + 1, shape.length_penalty), totals),
        )
        guided = guide.advance(state.guide, tokens) if guide else None
        return _Draws(state.position + 1, tokens, written, state.ended | ends, cache, guided)

    first = _Draws(
        position=jnp.int32(0),
        last=jnp.full((rows, lanes), shape.bos, jnp.int32),
        written=Hypotheses(jnp.zeros((rows, lanes, shape.max_length), jnp.int32), jnp.zeros((rows, lanes))),
        ended=jnp.zeros((rows, lanes), bool),
        cache=cache,
        guide=guide.first_state(lanes) if guide else None,
    )
    last = jax.lax.while_loop(lambda state: going_on(state).any(), extend, first)
    scores, order = jax.lax.top_k(jnp.where(last.ended, last.written.scores, IMPOSSIBLE), shape.n_best)
    return Hypotheses(jnp.take_along_axis(last.written.tokens, order[..., None], axis=1), scores)
