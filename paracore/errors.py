"""Errors that a user can mend. The commands show them as one line and exit with status 2."""

import contextlib
import importlib
from types import ModuleType


class UserError(ValueError):
    """A mistake in a file, flag or argument. The message is one line that names the cause."""


class ArtifactError(UserError):
    """A stored model, checkpoint or index is missing, damaged or of a newer format."""


class Preempted(Exception):
    """SIGTERM has stopped training, after a checkpoint. The commands exit with status 143."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports an optional dependency, or names the command that installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(
            f'this needs {error.name}: run pip install ".[{extra}]" in the dge-jax checkout'
        ) from error


def import_tensorflow() -> ModuleType:
    """TensorFlow only feeds data here, and would claim the memory of every GPU that it sees."""
    tf = import_extra("tensorflow", "train")
    with contextlib.suppress(RuntimeError):  # The caller's own program has started it already.
        tf.config.set_visible_devices([], "GPU")
    return tf
