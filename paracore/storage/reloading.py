"""Pickling a model as how to load it, so that no weights are copied to a worker."""

import pickle
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from paracore.errors import ArtifactError
from paracore.storage.files import PathLike


class Origin(NamedTuple):
    """The arguments of `load`, and the digest of what it found."""

    model: PathLike
    arguments: Mapping[str, Any]
    digest: str

    @classmethod
    def of(cls, model: PathLike, folder: Path, digest: str, **arguments: Any) -> "Origin":
        """A bundled model goes by its name, and a folder by a path that holds wherever a worker starts."""
        return cls(folder.resolve() if folder == Path(model) else model, arguments, digest)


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
