"""Runs a DeBERTa with merged adapters, by one compiled call for each layer.

A scan would copy each layer's weights out of their stack at every call, and on a CPU widen them too, which
costs more than a short pair's products do. One program for all the layers would be slow to compile.
"""

import functools
from typing import NamedTuple

import jax
from jaxtyping import Array

from paracore.pure import Params, PureModule
from pid.entailment.checkpoint import DebertaSizes
from pid.entailment.deberta import Ends, Layer, Positions, Tokens, Verdicts, offset_rows

_HALVES = ("lower.", "upper.")


class MergedWeights(NamedTuple):
    ends: Params
    layers: list[tuple[Params, Positions]]


class Layerwise:
    def __init__(self, sizes: DebertaSizes) -> None:
        ends = PureModule(functools.partial(Ends, sizes, 0))
        layer = PureModule(functools.partial(Layer, sizes, 0))

        def step(own: Params, positions: Positions, states: Array, mask: Array) -> Array:
            rows = offset_rows(mask.shape[1], sizes)
            return layer.bind(own)(states, mask, Positions(*(part[rows] for part in positions)))

        self._step = jax.jit(step)
        self._offsets = jax.jit(lambda own: ends.bind(own).normed_offsets())
        self._positions = jax.jit(lambda own, offsets: layer.bind(own).positions(offsets))
        self._embed = jax.jit(lambda own, vectors: ends.bind(own).embedding_norm(vectors))
        self._verdicts = jax.jit(lambda own, states: ends.bind(own).verdicts(states))

    def placed(self, merged: Params) -> MergedWeights:
        """The weights of a `Deberta` of rank 0, dealt into layers on the device."""
        ends = jax.device_put({name: array for name, array in merged.items() if not name.startswith(_HALVES)})
        offsets, layers = self._offsets(ends), []
        for half in _HALVES:
            stacks = {
                name.removeprefix(half): array for name, array in merged.items() if name.startswith(half)
            }
            for arrays in zip(*stacks.values(), strict=True):
                own = jax.device_put(dict(zip(stacks, arrays, strict=True)))
                layers.append((own, self._positions(own, offsets)))
        return MergedWeights(ends, layers)

    def __call__(self, weights: MergedWeights, tokens: Tokens) -> Verdicts:
        states, mask = self._embed(weights.ends, tokens.vectors), jax.device_put(tokens.mask)
        for own, positions in weights.layers:
            states = self._step(own, positions, states, mask)
        return self._verdicts(weights.ends, states)
