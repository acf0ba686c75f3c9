"""The bytes of a file or of stdin, unpacked and decoded. Content decides how, never the name.

The libraries are imported on first use, so that importing the readers needs none.
"""

import codecs
import contextlib
import io
import logging
import os
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paracore.errors import UserError
from paracore.storage.files import PathLike

STDIN = "-"
CHUNK_BYTES = 1 << 16
_LOG = logging.getLogger(__name__)
_UNSOUND = re.compile(r"[\x00\ud800-\udfff]")
# Left to choose among every code page, the library takes short English for Baltic or Chinese.
_NARROW: dict[str, Any] = {"cp_isolation": ["ascii", "utf_8", "utf_16", "cp1252"]}
_WIDE = {"cp_isolation": ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be"], "threshold": 0.5}
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old or locked Office document; save it as xlsx, CSV or text",
    rb"%PDF-|\{\\rtf": "a PDF or rich text; save it as plain text",
    rb"(?s).{256}\0ustar|7z\xbc\xaf": "a 7-Zip or tar archive; unpack the file to read",
    rb"version https://git-lfs": "a Git LFS pointer; run git lfs pull",
}


def display_name(path: PathLike) -> str:
    return "stdin" if path == STDIN else os.fspath(path)


@contextlib.contextmanager
def naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # The libraries of these formats share no narrower class.
        raise UserError(f"{name}: is damaged or cut short ({str(error)[:200]})") from error


def open_bytes(path: PathLike, stack: contextlib.ExitStack) -> tuple[str, Any]:
    """The form (`text`, `xlsx` or `parquet`) and the unpacked stream, which `stack` closes."""
    from xopen import xopen

    name, file = display_name(path), _open(path, stack)
    with naming_damage(name):
        stream: Any = xopen(file, "rb", threads=0)
        magic = stream.peek(5)[:5]
        if magic.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PAR1\x15")):
            if stream is not file or not file.seekable():  # Their index is at the end.
                shutil.copyfileobj(stream, stream := stack.enter_context(tempfile.TemporaryFile()))  # noqa: SIM115
            if magic.startswith(b"PAR1"):
                return "parquet", stream
            archive = zipfile.ZipFile(stream)
            members = [member for member in archive.namelist() if not re.search(r"/$|(^|/)\.", member)]
            if "xl/workbook.xml" in members:
                return "xlsx", stream
            if len(members) != 1:
                office = {"[Content_Types].xml", "mimetype"} & set(members)
                advice = "save it as xlsx, CSV or text" if office else f"unpack the one to read {members[:4]}"
                raise UserError(f"{name}: holds {len(members)} files; {advice}")
            stream = archive.open(members[0])
        stream = xopen(stream, "rb", threads=0)  # A download may be packed twice.
        for start, what in _OTHER_FORMATS.items():
            if re.match(start, stream.peek(512)):
                raise UserError(f"{name}: is {what}")
    return "text", stream


def _open(path: PathLike, stack: contextlib.ExitStack) -> Any:
    if path == STDIN and sys.stdin is None:
        raise UserError("stdin: is closed")
    if path == STDIN:  # Notebooks and tests replace it with a stream of text.
        held: Any = getattr(sys.stdin, "buffer", None) or io.BytesIO(sys.stdin.read().encode())
        return held if hasattr(held, "peek") else io.BufferedReader(held)
    try:  # Opened by its number, it has no extension for xopen to trust.
        return open(stack.enter_context(Path(path).open("rb")).fileno(), "rb", closefd=False)
    except OSError as error:
        causes = {FileNotFoundError: "no such file", IsADirectoryError: "is a folder; give a file"}
        raise UserError(f"{path}: {causes.get(type(error), error.strerror)}") from error


def read_chunks(stream: Any, name: str, encoding: str | None) -> Iterator[str]:
    """The text. Bytes that fail are kept as surrogates, so that only their own line is lost."""
    from charset_normalizer import from_bytes

    decoder, first = codecs.getincrementaldecoder(encoding or "utf_8")("surrogateescape"), True
    with naming_damage(name):
        while chunk := stream.read(CHUNK_BYTES):
            while chunk[-1] > 127 and len(chunk) < 2 * CHUNK_BYTES and (more := stream.read(4)):
                chunk += more  # So that it ends on a whole character.
            if encoding is None:
                best = from_bytes(chunk, **(_WIDE if b"\0" in chunk else _NARROW)).best()
                if best and best.encoding != "ascii":
                    encoding = best.encoding
                    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
                if encoding == "cp1252":
                    _LOG.info("%s: not UTF-8, so read as Windows-1252 (see --encoding)", name)
            text = decoder.decode(chunk)
            if first and len(_UNSOUND.findall(text)) > max(2, len(text) / 5):
                raise UserError(f"{name}: is binary, or text in another encoding; name its --encoding")
            yield text.lstrip("\ufeff") if first else text
            first = False
        yield decoder.decode(b"", final=True)
