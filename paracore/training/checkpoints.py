"""Orbax checkpoints inside checked folders, since Orbax alone loads a flipped bit silently."""

import contextlib
import errno
import os
import signal
import tempfile
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp

from paracore.storage.artifacts import Artifact, open_artifact, write_artifact
from paracore.storage.files import PathLike

KIND = "checkpoint"
VERSION = 1
LATEST, BEST = "latest", "best"


def save_checkpoint(path: PathLike, state: Any, meta: Mapping[str, Any]) -> None:
    """Replaces the checkpoint at `path` with a tree of NumPy arrays. One process calls this."""
    with _holding_ctrl_c(), write_artifact(path, KIND, VERSION, meta) as folder, _plain_name(folder) as plain:
        try:
            _checkpointer().save(plain / "state", _by_path(state))
        except ValueError as error:
            # TensorStore reports a full disk as a ValueError.
            if os.strerror(errno.ENOSPC) in str(error):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path)) from error
            raise


def restore_checkpoint(path: PathLike, target: Any) -> tuple[Any, Artifact]:
    """Reads NumPy arrays in the structure of `target`, and the folder's record."""
    artifact = open_artifact(path, KIND, VERSION)
    wanted = _by_path(target)
    with _holding_ctrl_c(), _plain_name(artifact.path) as plain:
        stored = _checkpointer().restore(plain / "state", wanted)
    return jax.tree.unflatten(jax.tree.structure(target), [stored[name] for name in wanted]), artifact


def _by_path(tree: Any) -> dict[str, Any]:
    """Flat names, so that the format does not depend on any library's container types."""
    leaves = jax.tree.leaves_with_path(tree)
    return {jax.tree_util.keystr(path, simple=True, separator="."): leaf for path, leaf in leaves}


def _checkpointer() -> ocp.Checkpointer:
    # The state is the same on every host, so each works alone and waits for no other.
    process = jax.process_index()
    alone = ocp.options.MultiprocessingOptions(primary_host=process, active_processes={process})
    handler = ocp.StandardCheckpointHandler(multiprocessing_options=alone)
    return ocp.Checkpointer(handler, multiprocessing_options=alone)


@contextlib.contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """Delivers Ctrl-C after the block: Orbax's threads would go on using a folder that is being removed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextlib.contextmanager
def _plain_name(folder: Path) -> Iterator[Path]:
    """An absolute alias of `folder`: Orbax takes brackets in a path for a pattern."""
    with tempfile.TemporaryDirectory() as scratch:
        alias = Path(scratch) / "checkpoint"
        alias.symlink_to(folder.resolve())
        yield alias
