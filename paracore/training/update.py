"""One optimiser step, the same on any number of devices."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from paracore.training import parallel
from paracore.training.config import LoopConfig

# (params, batch, one random key a row) -> (summed loss, number of items that it sums over)
Loss = Callable[[Any, Any, jax.Array], tuple[jax.Array, jax.Array]]


class TrainState(NamedTuple):
    step: Any
    params: Any
    optimizer: Any


def initial_state(config: LoopConfig, params: Any) -> TrainState:
    return jax.tree.map(np.asarray, TrainState(np.int32(0), params, _optimizer(config).init(params)))


def make_update(
    config: LoopConfig, loss: Loss, frozen: Mapping[str, Any]
) -> Callable[[TrainState, Any], tuple[TrainState, jax.Array]]:
    """Returns `update(replicated state, this host's rows) -> (state, [summed loss, count])`."""
    optimizer = _optimizer(config)

    def update(state: TrainState, batch: Any, frozen: Mapping[str, Any]) -> tuple[TrainState, jax.Array]:
        local = jax.tree.leaves(batch)[0].shape[0]
        # Keyed by step and global row, so neither resuming nor the device count changes the noise.
        rows = jax.lax.axis_index(parallel.AXIS) * local + jnp.arange(local)
        step_key = jax.random.fold_in(jax.random.key(config.seed), state.step)
        keys = jax.vmap(jax.random.fold_in, (None, 0))(step_key, rows)
        (total, count), gradients = jax.value_and_grad(
            lambda params: loss({**frozen, **params}, batch, keys), has_aux=True
        )(state.params)
        total, count, gradients = jax.lax.psum((total, count, gradients), parallel.AXIS)
        gradients = jax.tree.map(lambda gradient: gradient / count, gradients)
        changes, optimizer_state = optimizer.update(gradients, state.optimizer)
        params = optax.apply_updates(state.params, changes)
        return TrainState(state.step + 1, params, optimizer_state), jnp.stack([total, count])

    return parallel.across_devices(update, dict(frozen))


def _optimizer(config: LoopConfig) -> optax.GradientTransformation:
    def rate(step: Any) -> jax.Array:
        rise = jnp.minimum(1.0, (step + 1) / (config.warmup_steps + 1))
        return config.learning_rate * rise * (1 - step / config.steps if config.decay else 1.0)

    return optax.chain(optax.clip_by_global_norm(config.clip_norm), optax.adam(rate))
