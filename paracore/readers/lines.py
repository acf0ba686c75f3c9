"""A file as lines or as one text, within limits."""

import contextlib
import itertools
import weakref
from collections.abc import Iterator

from paracore.errors import UserError
from paracore.readers.options import ReadOptions
from paracore.readers.streams import display_name, open_bytes, read_chunks
from paracore.storage.files import PathLike, suffix_of

MAX_LINE_CHARACTERS = 1_000_000
MAX_TEXT_CHARACTERS = 50_000_000
HEAD_LINES = 25

# Why a record could not be read. Batch jobs write the code; messages use the words.
PROBLEMS = {
    "line_too_long": f"the line is longer than {MAX_LINE_CHARACTERS:,} characters",
    "bad_encoding": "the line holds bytes that are not text in the file's encoding; see --encoding",
    "bad_json": "the line is not a JSON record",
    "bad_row": "the row has more cells than the table has columns; see --separator and --quoting",
    "bad_rule": "the line does not have the five fields of PPDB 1.0 or the six of 2.0",
    "missing_column": "the record lacks a column that is needed; see --columns",
    "not_text": "the value is not text; see --columns",
}


class BadLine(str):
    """An empty stand-in that keeps the place of a line that could not be read."""

    problem: str


def is_sound(text: str) -> bool:
    """Whether `text` has no NUL and no byte that failed to decode."""
    try:
        return b"\x00" not in text.encode()
    except UnicodeEncodeError:
        return False


class Source:
    """An open file. Look at `form` and `head`, then read it once with `blocks`, `lines` or `whole`."""

    def __init__(self, path: PathLike, options: ReadOptions | None) -> None:
        self.options = options or ReadOptions()
        self.name, self.suffix = display_name(path), suffix_of(path)
        weakref.finalize(self, (stack := contextlib.ExitStack()).close)
        self.form, self.stream = open_bytes(path, stack)
        self._rest = read_chunks(self.stream, self.name, self.options.encoding)
        self._start = next(self._rest) if self.form == "text" else ""
        # In any other file a lone CR is text: breaking there would misalign parallel files.
        self._ends_with_cr = self._start.count("\r") - self._start.count("\r\n") > self._start.count("\n")
        self.head = self._split(self._start)[:HEAD_LINES]
        self.separator, self.has_header = "", True  # As a table's reader finds them.

    def error(self, line: int, cause: str) -> UserError:
        return UserError(f"{self.name}:{line}: {cause}")

    def blocks(self, *, strict: bool) -> Iterator[list[str]]:
        """Lists of lines without their ends. An unreadable one raises, or else is a `BadLine`."""
        number, pending, kept = 1, "", MAX_LINE_CHARACTERS + len("\r\r\n")
        for chunk in self._chunks():
            *lines, pending = self._split(pending[:kept] + chunk)
            yield self._checked(
                [*lines, pending] if strict and len(pending) > kept else lines, number, strict
            )
            number += len(lines)
        if pending not in ("", "\x1a"):  # DOS ends a file with Ctrl-Z.
            yield self._checked([pending.removesuffix("\r")], number, strict)

    def lines(self, *, strict: bool) -> Iterator[str]:
        return itertools.chain.from_iterable(self.blocks(strict=strict))

    def whole(self, limit: int) -> str:
        text = ""
        for chunk in self._chunks():
            if not is_sound(chunk):
                sound = list(itertools.takewhile(is_sound, (text + chunk).split("\n")))
                raise self.error(len(sound) + 1, PROBLEMS["bad_encoding"])
            text += chunk
            if len(text) > limit:
                raise UserError(f"{self.name}: is longer than {limit:,} characters; split it")
        return text

    def _chunks(self) -> Iterator[str]:
        if self.form != "text":
            raise UserError(f"{self.name}: is a table ({self.form}), and plain text is needed here")
        return itertools.chain([self._start], self._rest)

    def _split(self, text: str) -> list[str]:
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
            text = text.replace("\r", "\n") if self._ends_with_cr else text
        # Files joined by `cat` keep their byte-order marks.
        return text.replace("\n\ufeff", "\n").removeprefix("\ufeff").split("\n")

    def _checked(self, lines: list[str], first: int, strict: bool) -> list[str]:
        if len(text := "".join(lines)) <= MAX_LINE_CHARACTERS and is_sound(text):
            return lines
        for index, line in enumerate(lines):
            if (too_long := len(line) > MAX_LINE_CHARACTERS) or not is_sound(line):
                lines[index] = bad = BadLine()
                bad.problem = "line_too_long" if too_long else "bad_encoding"
                if strict:
                    raise self.error(first + index, PROBLEMS[bad.problem])
        return lines


def read_lines(path: PathLike, options: ReadOptions | None = None) -> Iterator[str]:
    """Every line, blank ones too, without its end. `-` is stdin."""
    return Source(path, options).lines(strict=True)


def read_text(path: PathLike, options: ReadOptions | None = None) -> str:
    """The whole text, with its line ends as they are."""
    return Source(path, options).whole(MAX_TEXT_CHARACTERS)
