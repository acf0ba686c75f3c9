"""`gs://` paths. A job works on a local copy, and publishes what it has changed there.

A bucket cannot rename a folder. So a marker stands beside a stored folder while it is uploaded, and readers
then take the spare copy that went up before it.
"""

import atexit
import contextlib
import functools
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paracore.errors import UserError

SCHEME = "gs://"
# Wildcards would be expanded, and hidden names are never copied.
_ADDRESS = re.compile(r"gs://[^./*?\[][^/*?\[]*(/[^./*?\[][^/*?\[]*)+/?")
# The size and time of each local file when it was last equal to the bucket's.
_in_step: dict[Path, tuple[int, int]] = {}
_copies: dict[str, Path] = {}


def local_copy(path: Any) -> Any:
    """The name of a fresh copy of what a `gs://` path holds, if anything. All else is returned as it is."""
    if not isinstance(path, str | os.PathLike) or not (address := os.fspath(path)).startswith(SCHEME):
        return path
    if not _ADDRESS.fullmatch(address):
        raise UserError(f"{address}: write gs://BUCKET/NAME, with no * ? or [, and no dot to begin a name")
    local = _copies[address] = _root() / address.removeprefix(SCHEME)
    local.parent.mkdir(parents=True, exist_ok=True)
    fetch(local)
    return str(local)


def in_bucket(local: Path) -> Any:
    """The `epath.Path` that `local` is the copy of, or None."""
    if not _copies or not local.is_relative_to(_root()):
        return None
    import fsspec.config
    from etils import epath

    # TensorFlow's own file system is no part of its wheels, and another host may write at any time.
    os.environ.setdefault("EPATH_USE_TF", "false")
    fsspec.config.conf.setdefault("gcs", {}).setdefault("use_listings_cache", False)
    return epath.Path(SCHEME + local.relative_to(_root()).as_posix())


def with_addresses(message: str) -> str:
    """Calls each local copy by its `gs://` name."""
    return message.replace(f"{_root()}{os.sep}", SCHEME) if _copies else message


def fetch(local: Path) -> None:
    """Brings a local copy up to date."""
    if remote := in_bucket(local):
        with _naming(remote):
            for gone in _known(local):
                gone.unlink(missing_ok=True)
                del _in_step[gone]
            shutil.rmtree(local, ignore_errors=True)
            _download(remote, local)


def publish(local: Path) -> None:
    """Uploads a local copy's new and changed files, and deletes those that it has lost."""
    if (remote := in_bucket(local)) and not _is_hidden(local):
        with _naming(remote):
            for file in _files(local):
                if _in_step.get(file) != (stamp := _stamp(file)):
                    _upload(file, in_bucket(file))
                    _in_step[file] = stamp
            for gone in _known(local):
                if not gone.exists():
                    in_bucket(gone).unlink(missing_ok=True)
                    del _in_step[gone]


def publish_whole(folder: Path) -> None:
    """`publish` for a folder that readers must never find half-written."""
    if (remote := in_bucket(folder)) and not _is_hidden(folder):
        marker, spare = _beside(remote, "uploading"), _beside(remote, "spare")
        with _naming(remote):
            if not marker.exists() and remote.exists():
                for file in _files(folder):
                    _upload(file, spare / file.relative_to(folder).as_posix())
            marker.write_bytes(b"")
            publish(folder)
            marker.unlink()
            spare.rmtree(missing_ok=True)


def publish_all() -> None:
    """Takes in what was written beside a copy too, such as a shard."""
    for folder in {local.parent for local in _copies.values()}:
        publish(folder)


@functools.cache
def _root() -> Path:
    root = Path(tempfile.mkdtemp(prefix="buckets-")).resolve()
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


def _download(remote: Any, local: Path) -> None:
    if remote.is_dir() and _beside(remote, "uploading").exists():
        remote = _beside(remote, "spare")
    if remote.is_dir():
        local.mkdir(exist_ok=True)
        # A folder made in the console lists itself.
        for child in remote.iterdir():
            if child != remote and not child.name.startswith("."):
                _download(child, local / child.name)
    elif remote.exists():
        with remote.open("rb") as source, local.open("wb") as target:
            shutil.copyfileobj(source, target)
        _in_step[local] = _stamp(local)


def _upload(file: Path, remote: Any) -> None:
    with file.open("rb") as source:
        target = remote.open("wb")
        try:
            with target:
                shutil.copyfileobj(source, target)
        except BaseException:
            remote.unlink(missing_ok=True)  # Closing has committed whatever was written.
            raise


def _files(local: Path) -> list[Path]:
    return [file for file in (local, *sorted(local.rglob("*"))) if file.is_file() and not _is_hidden(file)]


def _known(local: Path) -> list[Path]:
    return [file for file in list(_in_step) if file.is_relative_to(local)]


def _is_hidden(local: Path) -> bool:
    return any(part.startswith(".") for part in local.relative_to(_root()).parts)


def _stamp(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


def _beside(remote: Any, suffix: str) -> Any:
    return remote.parent / f".{remote.name}.{suffix}"


@contextlib.contextmanager
def _naming(remote: Any) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # Google's libraries share no narrower class.
        raise UserError(f"{remote}: cannot be copied ({str(error)[:200]})") from error
