"""The bytes of a file or of stdin, unpacked. Content decides the packing, never the name."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from paracore.errors import UserError
from paracore.storage.files import PathLike

STDIN = "-"
CHUNK_BYTES = 1 << 16
_PACKED_SUFFIXES = (".gz", ".xz", ".bz2", ".zip")
_MAX_LAYERS = 3
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an Office document; save it as CSV or text",
    b"%PDF-": "a PDF; save it as text",
    b"{\\rtf": "rich text; save it as plain text",
    b"PAR1\x15": "a Parquet file; convert it to JSON Lines",
    b"\x28\xb5\x2f\xfd": "packed with zstd; unpack it first",
    b"7z\xbc\xaf": "packed with 7-Zip; unpack it first",
    b"version https://git-lfs": "a Git LFS pointer; run git lfs pull",
}


def display_name(path: PathLike) -> str:
    return "stdin" if path == STDIN else os.fspath(path)


def suffix_of(path: PathLike) -> str:
    """`.csv` for both `a.csv` and `a.CSV.gz`."""
    suffixes = [suffix for suffix in Path(os.fspath(path).lower()).suffixes if suffix not in _PACKED_SUFFIXES]
    return suffixes[-1] if suffixes else ""


class _Rewound(io.RawIOBase):
    """A stream whose start has been looked at; a pipe cannot seek back."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = head, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head[: len(buffer)] or self._rest.read1(len(buffer))
        self._head = self._head[len(data) :]
        buffer[: len(data)] = data
        return len(data)


def read_chunks(path: PathLike) -> Iterator[bytes]:
    """The unpacked content as it arrives. The first chunk is long enough to judge the encoding."""
    name = display_name(path)
    with contextlib.ExitStack() as stack:
        stream = _open(path, stack)
        try:
            for _ in range(_MAX_LAYERS):
                head = _read_head(stream)
                inner = _unpack(head, stream, name, stack)
                if inner is None:
                    break
                stream = inner
            else:
                raise UserError(f"{name}: is packed many times over; unpack it first")
            _refuse_other_formats(head, name)
            while head:
                yield head
                head = stream.read1(CHUNK_BYTES)
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise UserError(f"{name}: is damaged or cut short ({error})") from error


def _open(path: PathLike, stack: contextlib.ExitStack) -> Any:
    if path == STDIN:
        if sys.stdin is None:
            raise UserError("stdin: is closed")
        # Notebooks and tests replace stdin with a stream of text.
        return getattr(sys.stdin, "buffer", None) or io.BytesIO(sys.stdin.read().encode())
    try:
        return stack.enter_context(Path(path).open("rb"))
    except FileNotFoundError as error:
        raise UserError(f"{path}: no such file") from error
    except IsADirectoryError as error:
        raise UserError(f"{path}: is a folder; give a file") from error
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error


def _read_head(stream: Any) -> bytes:
    head = b""
    while len(head) < 1024 and (more := stream.read1(CHUNK_BYTES)):
        head += more
        if head.endswith(b"\n") and b"\x00" not in head and not head.startswith(b"BZh"):
            break  # Plain lines: a slow pipe is not kept waiting.
    return head


def _unpack(head: bytes, stream: Any, name: str, stack: contextlib.ExitStack) -> Any:
    whole: Any = _Rewound(head, stream)
    if head.startswith(b"\x1f\x8b"):
        return stack.enter_context(gzip.open(io.BufferedReader(whole)))
    if head.startswith(b"\xfd7zXZ\x00"):
        return stack.enter_context(lzma.open(whole))
    if head.startswith(b"BZh") and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        return stack.enter_context(bz2.open(whole))
    if not head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None
    if not (isinstance(stream, io.BufferedReader) and stream.seekable()):
        # A zip's index is at its end.
        stream = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(whole, stream)
    archive = stack.enter_context(zipfile.ZipFile(stream))
    try:
        return stack.enter_context(archive.open(_only_member(archive, name)))
    except RuntimeError as error:
        raise UserError(f"{name}: is encrypted or packed in an unusual way; unpack it first") from error


def _only_member(archive: zipfile.ZipFile, name: str) -> str:
    members = [
        member.filename
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if "[Content_Types].xml" in members or "mimetype" in members:
        raise UserError(f"{name}: is an Office document; save it as CSV or text")
    if len(members) != 1:
        raise UserError(f"{name}: holds {len(members)} files; unpack the one to read {members[:4]}")
    return members[0]


def _refuse_other_formats(head: bytes, name: str) -> None:
    if head[257:263] in (b"ustar\x00", b"ustar ") and b"\x00" in head[:257]:
        raise UserError(f"{name}: is a tar archive; unpack the file to read")
    for magic, what in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise UserError(f"{name}: is {what}")
