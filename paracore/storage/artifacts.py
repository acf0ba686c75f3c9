"""Stored folders (models, checkpoints, indexes): a manifest, a format version and checksums."""

import contextlib
import hashlib
import json
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paracore.errors import ArtifactError, UserError
from paracore.storage.buckets import publish_whole
from paracore.storage.files import (
    PathLike,
    atomic_folder,
    exclusive,
    flush_to_disk,
    replacing,
    restore_interrupted_swap,
    sha256,
    sidecar,
)

MANIFEST = "manifest.json"
# A model's card is prose that may be edited after the model is written.
CARD = "CARD.md"


@dataclass(frozen=True)
class Artifact:
    """A checked folder. `digest` identifies its whole content."""

    path: Path
    kind: str
    version: int
    meta: dict[str, Any]
    digest: str


def _digest(manifest: Mapping[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "digest"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def kind_of(path: PathLike) -> str | None:
    """What a folder says it holds, or None if it has no readable manifest."""
    try:
        return str(json.loads((Path(path) / MANIFEST).read_bytes())["kind"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def refuse_replacing(path: PathLike, kind: str) -> None:
    """Raises unless `path` is new, empty or a `kind`. Call it early to fail before the work."""
    target = Path(path)
    if target.exists() and kind_of(target) != kind and (not target.is_dir() or any(target.iterdir())):
        raise UserError(f"{path}: exists and is no {kind}; choose a new or empty folder")


@contextlib.contextmanager
def write_artifact(path: PathLike, kind: str, version: int, meta: Mapping[str, Any]) -> Iterator[Path]:
    """Yields a folder to fill; it then gets its manifest and replaces `path` atomically.

    `meta` is read when the block ends, so the block may still add to it.
    """
    refuse_replacing(path, kind)
    with atomic_folder(path) as folder:
        yield folder
        (folder / MANIFEST).write_bytes(_manifest(folder, kind, version, meta))
        _keep_added_files(Path(path), folder)
    publish_whole(Path(path))


def seal(folder: Path, kind: str, version: int, meta: Mapping[str, Any]) -> None:
    """Makes an artifact of a folder that another has filled. The manifest appears once all is on disk."""
    for written in folder.rglob("*"):
        flush_to_disk(written)
    manifest = _manifest(folder, kind, version, meta)
    with replacing(folder / MANIFEST) as stream:
        stream.write(manifest)
    publish_whole(folder)


def _manifest(folder: Path, kind: str, version: int, meta: Mapping[str, Any]) -> bytes:
    files = {
        file.relative_to(folder).as_posix(): {"bytes": file.stat().st_size, "sha256": sha256(file)}
        for file in sorted(folder.rglob("*"))
        if file.is_file() and file.name != CARD
    }
    manifest = json.loads(json.dumps({"kind": kind, "version": version, "meta": meta, "files": files}))
    return (json.dumps(manifest | {"digest": _digest(manifest)}, indent=1) + "\n").encode()


def _keep_added_files(old: Path, new: Path) -> None:
    """What a user put in the old folder is not ours to delete."""
    try:
        ours = {name.split("/")[0] for name in json.loads((old / MANIFEST).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        return
    for added in old.iterdir():
        if added.name in ours or (new / added.name).exists():
            continue
        if added.is_dir() and not added.is_symlink():
            shutil.copytree(added, new / added.name, symlinks=True)
        else:
            shutil.copy2(added, new / added.name, follow_symlinks=False)


def open_artifact(path: PathLike, kind: str, version: int, *, hash_below: int | None = None) -> Artifact:
    """Checks a folder of `kind`, whose format may be `version` or older.

    Files of `hash_below` bytes or more are checked by size alone, so that a large
    memory-mapped index opens without being read.
    """
    folder = Path(path)
    if not folder.exists() and sidecar(path, "previous").is_dir():
        with exclusive(path):
            restore_interrupted_swap(path)
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.exists() else "no such folder"
        raise ArtifactError(f"{path}: not a {kind} ({cause})")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        found_kind, found_version = manifest["kind"], int(manifest["version"])
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise ArtifactError(f"{path}: damaged {kind} ({MANIFEST} cannot be read)") from error
    if found_kind != kind:
        raise ArtifactError(f"{path}: holds a {found_kind}, not a {kind}")
    if found_version > version:
        raise ArtifactError(
            f"{path}: {kind} format {found_version} is newer than this release reads ({version}); "
            "upgrade dge-jax"
        )
    if manifest.get("digest") != _digest(manifest):
        raise ArtifactError(f"{path}: damaged {kind} ({MANIFEST} fails its checksum)")
    for name, expected in manifest["files"].items():
        file = folder / name
        if not file.is_file():
            raise ArtifactError(f"{path}: damaged {kind} ({name} is missing)")
        size = file.stat().st_size
        hashed = hash_below is None or size < hash_below
        if size != expected["bytes"] or (hashed and sha256(file) != expected["sha256"]):
            raise ArtifactError(f"{path}: damaged {kind} ({name} fails its checksum)")
    return Artifact(folder, kind, found_version, manifest["meta"], manifest["digest"])
