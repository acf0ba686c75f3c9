"""The paper's BiLSTM encoder and LSTM decoder. It knows nothing of dictionaries."""

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Bool, Float

from dge_jax.model.config import ModelConfig
from dge_jax.model.dropout import Dropout
from dge_jax.model.trunks.lstm import Lstm, LstmState


def _input_widths(config: ModelConfig) -> list[int]:
    return [config.embedding_size] + [config.hidden_size] * (config.layers - 1)


class LstmEncoder(nnx.Module):
    def __init__(self, config: ModelConfig, rngs: nnx.Rngs) -> None:
        size, widths = config.hidden_size, _input_widths(config)
        self.residual = config.residual
        self.forward = nnx.List([Lstm(width, size // 2, rngs) for width in widths])
        self.backward = nnx.List([Lstm(width, size // 2, rngs) for width in widths])

    def encode(
        self,
        embedded: Float[Array, "batch source embed"],
        mask: Bool[Array, "batch source"],
        dropout: Dropout,
    ) -> tuple[Float[Array, "batch source hidden"], Float[Array, "batch layers hidden"]]:
        """Each position's state, and each layer's last states, from which the decoder starts."""
        states, finals = embedded, []
        rows, last = jnp.arange(len(mask)), mask.sum(axis=1) - 1
        for layer, (forward, backward) in enumerate(zip(self.forward, self.backward, strict=True)):
            inputs = dropout(states).swapaxes(0, 1)
            ahead = forward(inputs, jnp.zeros((len(mask), forward.recurrent.shape[0])))
            behind = backward.backwards(inputs, mask.T)
            finals.append(jnp.concatenate([ahead[last, rows], behind[0]], axis=-1))
            states = self._join(layer, states, jnp.concatenate([ahead, behind], axis=-1).swapaxes(0, 1))
        return states, jnp.stack(finals, axis=1)

    def _join(self, layer: int, inputs: Array, outputs: Array) -> Array:
        return inputs + outputs if self.residual and layer else outputs


class LstmTrunk(LstmEncoder):
    def __init__(self, config: ModelConfig, rngs: nnx.Rngs) -> None:
        super().__init__(config, rngs)
        self.decoder = nnx.List([Lstm(width, config.hidden_size, rngs) for width in _input_widths(config)])

    def decode(
        self,
        embedded: Float[Array, "batch target embed"],
        start: Float[Array, "batch layers hidden"],
        dropout: Dropout,
    ) -> Float[Array, "batch target hidden"]:
        states = embedded
        for layer, lstm in enumerate(self.decoder):
            outputs = lstm(dropout(states).swapaxes(0, 1), start[:, layer]).swapaxes(0, 1)
            states = self._join(layer, states, outputs)
        return states

    def first_cache(self, start: Float[Array, "batch layers hidden"], beams: int) -> list[LstmState]:
        hiddens = [jnp.repeat(start[:, layer, None], beams, axis=1) for layer in range(len(self.decoder))]
        return [LstmState(hidden, jnp.zeros_like(hidden)) for hidden in hiddens]

    def step(
        self, embedded: Float[Array, "batch queries embed"], cache: list[LstmState]
    ) -> tuple[Float[Array, "batch queries hidden"], list[LstmState]]:
        states, updated = embedded, []
        for layer, (lstm, state) in enumerate(zip(self.decoder, cache, strict=True)):
            updated.append(lstm.step(states, state))
            states = self._join(layer, states, updated[-1].hidden)
        return states, updated
