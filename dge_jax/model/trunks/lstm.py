"""An LSTM layer whose scan holds only the recurrent product, forwards and backwards."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float

from dge_jax.model.linear import Linear, weight_gradient
from paracore.pretrained.precision import matmul

_SHUT = -1e4


class LstmState(NamedTuple):
    hidden: Float[Array, "*batch hidden"]
    cell: Float[Array, "*batch hidden"]


class Lstm(nnx.Module):
    """Gates lie in the order input, forget, candidate, output."""

    def __init__(self, inputs: int, size: int, rngs: nnx.Rngs) -> None:
        def forget_slowly(key: Array, shape: tuple[int, ...], dtype: jnp.dtype) -> Array:
            return jnp.zeros(shape, dtype).at[size : 2 * size].set(1.0)

        self.drive = Linear(inputs, 4 * size, bias_init=forget_slowly, rngs=rngs)
        self.recurrent = nnx.Param(nnx.initializers.lecun_uniform()(rngs.params(), (size, 4 * size)))

    def __call__(
        self, inputs: Float[Array, "time batch inputs"], hidden: Float[Array, "batch hidden"]
    ) -> Float[Array, "time batch hidden"]:
        return _unroll(self.drive(inputs), self.recurrent[...], hidden)

    def backwards(
        self, inputs: Float[Array, "time batch inputs"], mask: Bool[Array, "time batch"]
    ) -> Float[Array, "time batch hidden"]:
        """Reads from the end. Shut gates hold the state at zero until the padding is over."""
        driven = jnp.where(mask[::-1, :, None], self.drive(inputs[::-1]), _SHUT)
        start = jnp.zeros((inputs.shape[1], self.recurrent.shape[0]))
        return _unroll(driven, self.recurrent[...], start)[::-1]

    def step(self, inputs: Float[Array, "*batch inputs"], state: LstmState) -> LstmState:
        return _advance(_activate(self.drive(inputs) + matmul(state.hidden, self.recurrent[...])), state.cell)


def _scale(width: int) -> np.ndarray:
    return np.repeat(np.array([0.5, 0.5, 1.0, 0.5], np.float32), width // 4)


def _activate(gates: Array) -> Array:
    # sigmoid(x) = (tanh(x / 2) + 1) / 2, so one vectorised tanh serves all four gates.
    scale = _scale(gates.shape[-1])
    return jnp.tanh(gates * scale) * scale + (1 - scale)


def _advance(gates: Array, cell: Array) -> LstmState:
    let_in, keep, candidate, let_out = jnp.split(gates, 4, axis=-1)
    cell = keep * cell + let_in * candidate
    return LstmState(let_out * jnp.tanh(cell), cell)


@jax.custom_vjp
def _unroll(driven: Array, recurrent: Array, hidden: Array) -> Array:
    return _unroll_forward(driven, recurrent, hidden)[0]


def _unroll_forward(driven: Array, recurrent: Array, hidden: Array) -> tuple[Array, tuple[Array, ...]]:
    def step(state: LstmState, drive: Array) -> tuple[LstmState, tuple[Array, LstmState]]:
        gates = _activate(drive + matmul(state.hidden, recurrent))
        state = _advance(gates, state.cell)
        return state, (gates, state)

    steps = jax.lax.scan(step, LstmState(hidden, jnp.zeros_like(hidden)), driven)[1]
    gates, states = steps
    return states.hidden, (recurrent, hidden, gates, *states)


def _unroll_backward(saved: tuple[Array, ...], hidden_gradients: Array) -> tuple[Array, Array, Array]:
    recurrent, first_hidden, gates, hiddens, cells = saved
    scale, transposed = _scale(gates.shape[-1]), recurrent.T

    def step(later: LstmState, now: tuple[Array, ...]) -> tuple[LstmState, Array]:
        gate, cell, cell_before, from_above = now
        let_in, keep, candidate, let_out = jnp.split(gate, 4, axis=-1)
        squashed, d_hidden = jnp.tanh(cell), later.hidden + from_above
        d_cell = later.cell + d_hidden * let_out * (1 - squashed**2)
        d_gate = jnp.concatenate(
            [d_cell * candidate, d_cell * cell_before, d_cell * let_in, d_hidden * squashed], -1
        )
        d_drive = d_gate * (scale**2 - (gate - (1 - scale)) ** 2)
        return LstmState(matmul(d_drive, transposed), d_cell * keep), d_drive

    zeros = jnp.zeros_like(first_hidden)
    cells_before = jnp.concatenate([zeros[None], cells[:-1]])
    first, d_driven = jax.lax.scan(
        step, LstmState(zeros, zeros), (gates, cells, cells_before, hidden_gradients), reverse=True
    )
    # One large product here, where automatic differentiation would add up a small one each step.
    hiddens_before = jnp.concatenate([first_hidden[None], hiddens[:-1]])
    d_recurrent = weight_gradient(hiddens_before, d_driven, recurrent.dtype)
    return d_driven, d_recurrent, first.hidden


_unroll.defvjp(_unroll_forward, _unroll_backward)
