"""From bytes to text: UTF-8, UTF-16, UTF-32 and Windows-1252 are told apart without a flag."""

import codecs
import itertools
import logging
import re
from collections.abc import Iterator

from paracore.errors import UserError

_LOG = logging.getLogger(__name__)

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MAX_CONTROL_SHARE = 0.03
_UNDECODED = re.compile(r"[\ud800-\udfff]")
_DECODED = re.compile(r"[^\x00-\x7f\ud800-\udfff]")
# Western text has no such run of accented letters; Cyrillic, Greek and East Asian code pages do.
_OTHER_SCRIPT = re.compile(rb"[\xc0-\xff]{4}|[\x80-\x84\x86-\x90\x98-\x9f\xa1-\xff]{6}")


def is_sound(text: str) -> bool:
    """Whether `text` has no NUL and no byte that failed to decode."""
    try:
        return b"\x00" not in text.encode()
    except UnicodeEncodeError:
        return False


def _detect(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(1, len(head) / 4) and min(even, odd) < len(head) / 20:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


class Decoder:
    """Decodes one file. Bytes that fail are kept as surrogates until `mend` sees their whole line."""

    def __init__(self, name: str, encoding: str | None) -> None:
        self._name, self._encoding = name, encoding
        self._may_be_windows = self._noted = False

    def decode(self, chunks: Iterator[bytes]) -> Iterator[str]:
        head = next(chunks, b"")
        encoding = self._encoding or _detect(head)
        self._may_be_windows = self._encoding is None and encoding == "utf-8"
        decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
        try:
            text = decoder.decode(head).lstrip("\ufeff")
            if len(_CONTROL.findall(text)) > max(2, _MAX_CONTROL_SHARE * len(text)):
                raise UserError(f"{self._name}: is binary, not text; if it is text, name its --encoding")
            rest = (decoder.decode(chunk) for chunk in chunks)
            yield from filter(None, itertools.chain([text], rest))
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise UserError(f"{self._name}: is not valid {encoding}; name its --encoding") from error

    def mend(self, line: str, number: int) -> str | None:
        """An unsound line read as Windows-1252, or None if it is more likely something else."""
        if not self._may_be_windows or "\x00" in line:
            return None
        raw = line.encode("utf-8", "surrogateescape")
        if len(_DECODED.findall(line)) >= len(_UNDECODED.findall(line)) or _OTHER_SCRIPT.search(raw):
            return None
        try:
            mended = raw.decode("cp1252")
        except UnicodeDecodeError:
            return None
        if not self._noted:
            _LOG.info("%s:%d: not UTF-8, so read as Windows-1252 (see --encoding)", self._name, number)
            self._noted = True
        return mended
