"""Orbax checkpoints inside checked folders, since Orbax alone loads a flipped bit silently."""

import contextlib
import errno
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp

from paracore.storage.artifacts import MANIFEST, Artifact, open_artifact, seal, write_artifact
from paracore.storage.buckets import publish
from paracore.storage.files import PathLike, naming_a_full_disk

KIND = "checkpoint"
VERSION = 1
BEST, STEPS = "best", "checkpoints"
# Earlier releases kept the state here, in the format of one step's folder.
LATEST = "latest"


class StepCheckpoints:
    """Writes STEPS/<step> while training goes on, and keeps the newest. One process holds this.

    A folder counts once it has its manifest. An error is raised by the next `save`, or by `close`.
    """

    def __init__(self, workdir: Path) -> None:
        self._workdir, self._folder = workdir, workdir / STEPS
        self._folder.mkdir(parents=True, exist_ok=True)
        self._remove_all_but(newest_checkpoint(workdir))
        self._stack = contextlib.ExitStack()
        options = ocp.CheckpointManagerOptions(create=False, multiprocessing_options=_alone())
        handlers = {"state": ocp.StandardCheckpointHandler(multiprocessing_options=_alone())}
        plain = self._stack.enter_context(_plain_name(self._folder))
        self._manager = ocp.CheckpointManager(plain, options=options, item_handlers=handlers)
        self._stack.callback(self._manager.close)
        self._thread = self._stack.enter_context(ThreadPoolExecutor(1))
        self._pending: Future[None] | None = None

    def save(self, step: int, state: Any, meta: Mapping[str, Any]) -> None:
        """`state` is a tree of NumPy arrays, which must not change afterwards."""
        with _holding_ctrl_c():
            self._wait()
            self._pending = self._thread.submit(self._write, step, state, meta)

    def close(self) -> None:
        with _holding_ctrl_c(), self._stack:
            self._wait()

    def _wait(self) -> None:
        pending, self._pending = self._pending, None
        if pending:
            pending.result()

    def _write(self, step: int, state: Any, meta: Mapping[str, Any]) -> None:
        with _naming_a_full_disk(self._folder):
            items = ocp.args.Composite(state=ocp.args.StandardSave(_by_path(state)))
            self._manager.save(step, args=items, force=True)
            self._manager.wait_until_finished()
            seal(self._folder / str(step), KIND, VERSION, meta)
        # Not left to the manager, which would remove the older one before the newer has its checksums.
        self._remove_all_but(self._folder / str(step))

    def _remove_all_but(self, kept: Path | None) -> None:
        for folder in (*self._folder.glob("[0-9]*"), self._workdir / LATEST):
            if folder != kept and folder.is_dir():
                shutil.rmtree(folder)
                publish(folder)


def newest_checkpoint(workdir: Path) -> Path | None:
    whole = [file.parent for file in (workdir / STEPS).glob(f"*/{MANIFEST}") if file.parent.name.isdecimal()]
    earlier = workdir / LATEST if (workdir / LATEST).exists() else None
    return max(whole, key=lambda folder: int(folder.name)) if whole else earlier


def save_checkpoint(path: PathLike, state: Any, meta: Mapping[str, Any]) -> None:
    """Replaces the checkpoint at `path` with a tree of NumPy arrays. One process calls this."""
    with (
        _holding_ctrl_c(),
        write_artifact(path, KIND, VERSION, meta) as folder,
        _plain_name(folder) as plain,
        _naming_a_full_disk(path),
    ):
        _checkpointer().save(plain / "state", _by_path(state))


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
    handler = ocp.StandardCheckpointHandler(multiprocessing_options=_alone())
    return ocp.Checkpointer(handler, multiprocessing_options=_alone())


def _alone() -> ocp.options.MultiprocessingOptions:
    """The state is the same on every host, so each works alone and waits for no other."""
    process = jax.process_index()
    return ocp.options.MultiprocessingOptions(primary_host=process, active_processes={process})


@contextlib.contextmanager
def _naming_a_full_disk(path: PathLike) -> Iterator[None]:
    """TensorStore reports a full disk as a ValueError."""
    with naming_a_full_disk(path):
        try:
            yield
        except ValueError as error:
            if os.strerror(errno.ENOSPC) in str(error):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
            raise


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
