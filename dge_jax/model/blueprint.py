"""The network split once into its structure and a flat dictionary of arrays."""

from typing import Any

import jax
import numpy as np
from flax import nnx, traverse_util

from dge_jax.data.arrays import Batch
from dge_jax.data.config import DataConfig
from dge_jax.data.vocabulary import PAD
from dge_jax.model.config import ModelConfig
from dge_jax.model.network import Network

Params = dict[str, Any]


class Blueprint:
    def __init__(self, config: ModelConfig, data: DataConfig, vocab: int) -> None:
        self._build = lambda seed: Network(config, data, vocab, nnx.Rngs(params=jax.random.key(seed)))
        self._graph, state = nnx.split(nnx.eval_shape(lambda: self._build(0)))
        self._paths = {_name(path): path for path in traverse_util.flatten_dict(nnx.to_pure_dict(state))}
        self.shapes = _flatten(state)

    def initialize(self, seed: int) -> Params:
        return jax.tree.map(np.asarray, jax.jit(lambda seed: _flatten(nnx.state(self._build(seed))))(seed))

    def bind(self, params: Params) -> Network:
        nested = traverse_util.unflatten_dict({path: params[name] for name, path in self._paths.items()})
        return nnx.merge(self._graph, nested)

    def loss(
        self, params: Params, batch: Batch, keys: jax.Array | None = None
    ) -> tuple[jax.Array, jax.Array]:
        """Equation 11 summed over a batch, and its number of target tokens."""
        return -self.bind(params)(batch, keys).log_probs.sum(), jax.numpy.sum(
            batch.target != PAD, dtype="float32"
        )


def _name(path: tuple[Any, ...]) -> str:
    return ".".join(map(str, path))


def _flatten(state: Any) -> Params:
    return {_name(path): leaf for path, leaf in traverse_util.flatten_dict(nnx.to_pure_dict(state)).items()}
