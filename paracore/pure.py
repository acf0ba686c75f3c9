"""A Flax module split once into its structure and flat dictionaries of arrays."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

import jax
import numpy as np
import safetensors.numpy
from flax import nnx, traverse_util

Params = dict[str, Any]
Module = TypeVar("Module", bound=nnx.Module)
_WEIGHTS = "weights.safetensors"


class Frozen(nnx.Variable):
    """A pretrained weight, which is neither trained nor stored."""


class PureModule(Generic[Module]):
    """`shapes` are those of the trained parameters."""

    def __init__(self, build: Callable[[nnx.Rngs], Module]) -> None:
        self._build = lambda seed: build(nnx.Rngs(params=jax.random.key(seed)))
        self._graph, state = nnx.split(nnx.eval_shape(lambda: self._build(0)))
        self._paths = {_name(path): path for path in traverse_util.flatten_dict(nnx.to_pure_dict(state))}
        self.shapes = _flatten(nnx.filter_state(state, nnx.Param))

    def initialize(self, seed: int) -> Params:
        # Not jitted as a whole, so that arrays of one shape share one compilation.
        return jax.tree.map(np.asarray, _flatten(nnx.state(self._build(seed), nnx.Param)))

    def bind(self, params: Mapping[str, Any]) -> Module:
        """`params` holds the frozen weights too."""
        nested = traverse_util.unflatten_dict({path: params[name] for name, path in self._paths.items()})
        return nnx.merge(self._graph, nested)


def save_params(folder: Path, params: Mapping[str, Any], half: bool) -> None:
    dtype = np.float16 if half else np.float32
    arrays = {name: np.ascontiguousarray(array, dtype) for name, array in params.items()}
    (folder / _WEIGHTS).write_bytes(safetensors.numpy.save(arrays))


def load_params(folder: Path) -> Params:
    stored = safetensors.numpy.load((folder / _WEIGHTS).read_bytes())
    return {name: array.astype(np.float32) for name, array in stored.items()}


def _name(path: tuple[Any, ...]) -> str:
    return ".".join(map(str, path))


def _flatten(state: Any) -> Params:
    return {_name(path): leaf for path, leaf in traverse_util.flatten_dict(nnx.to_pure_dict(state)).items()}
