"""Writing files so that a crash, a full disk or a second job leaves nothing half-written."""

import contextlib
import errno
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from paracore.errors import UserError
from paracore.storage.buckets import in_bucket
from paracore.storage.leases import lease

PathLike = str | os.PathLike[str]
_PACKED = (".gz", ".xz", ".bz2", ".zst", ".zip")


def sha256(path: PathLike) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def suffix_of(path: PathLike) -> str:
    """`.csv` for both `a.csv` and `a.CSV.gz`."""
    suffixes = [suffix for suffix in Path(os.fspath(path).lower()).suffixes if suffix not in _PACKED]
    return suffixes[-1] if suffixes else ""


def sidecar(path: PathLike, suffix: str) -> Path:
    """A hidden name beside `path`, on the same file system so that renaming is atomic."""
    path = Path(path).resolve()
    return path.with_name(f".{path.name}.{suffix}")


def refuse_overwriting(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Raises if `output` is one of the inputs, or a folder that holds one."""
    target = Path(output).resolve()
    for name in inputs:
        if name is None or not Path(name).exists():
            continue
        if Path(name).resolve().is_relative_to(target) or (target.exists() and target.samefile(name)):
            raise UserError(f"{output}: writing here would overwrite the input {name}")


@contextlib.contextmanager
def exclusive(path: PathLike) -> Iterator[None]:
    """Holds the right to write `path`, until the process ends at the latest.

    The kernel's lock answers at once, but a network file system may lack it or keep it to one machine.
    """
    import filelock  # A job that only reads starts faster without it.

    file, shared = sidecar(path, "lock"), sidecar(path, "lease")
    file.parent.mkdir(parents=True, exist_ok=True)
    taken, remote = UserError(f"{path}: another job is writing here"), in_bucket(shared)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(file, fallback_to_soft=False).acquire(blocking=False))
            locked = True
        except filelock.Timeout:
            raise taken from None
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                raise
            locked = False
        stack.callback(_remove_lock, file)
        if not stack.enter_context(lease(remote or shared, alone_on_host=locked and not remote)):
            raise taken
        yield


def _remove_lock(file: Path) -> None:
    with contextlib.suppress(OSError):  # Windows cannot remove an open file.
        file.unlink()


@contextlib.contextmanager
def naming_a_full_disk(path: PathLike) -> Iterator[None]:
    """A failed write names no file, or a hidden one; the user knows it as `path`."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            error.filename = os.fspath(path)
        raise


def flush_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def atomic_file(path: PathLike) -> Iterator[IO[bytes]]:
    """A binary stream whose content appears at `path` whole or not at all."""
    if Path(path).is_dir():
        raise UserError(f"{path}: is a folder; give a file name")
    if Path(path).exists() and not Path(path).is_file():
        # A pipe or device must not be replaced.
        with naming_a_full_disk(path), Path(path).open("wb") as stream:
            yield stream
        return
    with naming_a_full_disk(path), exclusive(path), replacing(path) as stream:
        yield stream


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """`atomic_file` for one who already holds the right to write `path`."""
    partial = sidecar(path, "partial")
    try:
        with partial.open("wb") as stream:
            yield stream
        flush_to_disk(partial)
        if Path(path).exists():
            shutil.copymode(path, partial)
        partial.replace(Path(path).resolve())
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """An empty folder that replaces `path` when the block ends without an error."""
    target = Path(path).resolve()
    if target.exists() and not target.is_dir():
        raise UserError(f"{path}: is a file; give a folder")
    if Path.cwd().is_relative_to(target):
        raise UserError(f"{path}: the current folder cannot be replaced; name a new folder inside it")
    partial, previous = sidecar(path, "partial"), sidecar(path, "previous")
    with naming_a_full_disk(path), exclusive(path):
        restore_interrupted_swap(path)
        for leftover in (partial, previous):
            shutil.rmtree(leftover, ignore_errors=True)
        partial.mkdir()
        try:
            yield partial
            for written in partial.rglob("*"):
                if not written.is_symlink():
                    flush_to_disk(written)
            if target.exists():
                target.rename(previous)
            partial.rename(target)
            shutil.rmtree(previous, ignore_errors=True)
        finally:
            restore_interrupted_swap(path)
            shutil.rmtree(partial, ignore_errors=True)


def restore_interrupted_swap(path: PathLike) -> None:
    """Puts the old folder back if its writer died between the two renames of `atomic_folder`."""
    previous = sidecar(path, "previous")
    if previous.is_dir() and not Path(path).exists():
        previous.rename(Path(path).resolve())
