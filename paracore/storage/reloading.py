"""Pickling a model as how to load it, so that a worker process gets no copy of the weights."""

import os
import pickle
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from paracore.errors import ArtifactError, UserError
from paracore.storage.buckets import SCHEME
from paracore.storage.files import PathLike

# The processes that had started JAX when they forked.
_FORKED_WITH_JAX: set[int] = set()


def _note_fork() -> None:
    if (bridge := sys.modules.get("jax._src.xla_bridge")) and bridge.backends_are_initialized():
        _FORKED_WITH_JAX.add(os.getpid())


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(before=_note_fork)


def refuse_forked_jax() -> None:
    """A fork has none of JAX's threads, and would wait for them for ever."""
    if _FORKED_WITH_JAX - {os.getpid()}:
        raise UserError(
            "this worker was forked after JAX had started, and would hang; start workers with the method "
            '"spawn" (for datasets, multiprocess.set_start_method("spawn")), or before running any model'
        )


class Origin(NamedTuple):
    """The arguments of `load`, and the digest of what it found."""

    model: PathLike
    arguments: Mapping[str, Any]
    digest: str

    @classmethod
    def of(cls, model: PathLike, folder: Path, digest: str, **arguments: Any) -> "Origin":
        """A bundled model goes by its name, and a folder by a path that holds wherever a worker starts."""
        is_local = folder == Path(model) and not os.fspath(model).startswith(SCHEME)
        return cls(folder.resolve() if is_local else model, arguments, digest)


class Reloadable:
    """For a class whose `load` sets `_origin`."""

    _origin: Origin | None = None

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        if self._origin is None:
            raise pickle.PicklingError(f"only a {type(self).__name__} that came from load() can be pickled")
        return _reload, (type(self), *self._origin)


def _reload(kind: Any, model: PathLike, arguments: Mapping[str, Any], digest: str) -> Any:
    loaded = kind.load(model, **arguments)
    if loaded._origin.digest != digest:
        raise ArtifactError(f"{model}: is no longer the model that was pickled; load it again")
    return loaded
