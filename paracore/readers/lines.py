"""A file as lines or as one text, within limits."""

import itertools
from collections.abc import Iterator

from paracore.errors import UserError
from paracore.readers.encodings import Decoder, is_sound
from paracore.readers.options import ReadOptions
from paracore.readers.streams import display_name, read_chunks, suffix_of
from paracore.storage.files import PathLike

MAX_LINE_CHARACTERS = 1_000_000
MAX_TEXT_CHARACTERS = 50_000_000
# COCO's training captions are one JSON value of 92 million characters.
MAX_JSON_CHARACTERS = 250_000_000
HEAD_LINES = 25
_HEAD_CHARACTERS = 1 << 16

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

    def __new__(cls, problem: str) -> "BadLine":
        line = super().__new__(cls)
        line.problem = problem
        return line


class Source:
    """An open file. Look at `head`, then read it once with `blocks`, `lines` or `whole`."""

    def __init__(self, path: PathLike, options: ReadOptions | None) -> None:
        self.options = options or ReadOptions()
        self.name, self.suffix = display_name(path), suffix_of(path)
        self._decoder = Decoder(self.name, self.options.encoding)
        chunks = self._decoder.decode(read_chunks(path))
        start = ""
        for chunk in chunks:
            start += chunk
            if len(start) >= _HEAD_CHARACTERS or start.count("\n") >= HEAD_LINES:
                break
        # In any other file a lone CR is text: breaking there would misalign parallel files.
        self._ends_with_cr = start.count("\r") - start.count("\r\n") > start.count("\n")
        self._chunks = itertools.chain([start], chunks)
        self.head = self._split(start)[:HEAD_LINES]

    def error(self, line: int, cause: str) -> UserError:
        return UserError(f"{self.name}:{line}: {cause}")

    def _split(self, text: str) -> list[str]:
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
            if self._ends_with_cr:
                text = text.replace("\r", "\n")
        # Files joined by `cat` keep their byte-order marks.
        return text.replace("\n\ufeff", "\n").removeprefix("\ufeff").split("\n")

    def blocks(self, *, strict: bool) -> Iterator[list[str]]:
        """Lists of lines without their ends. An unreadable one raises, or else is a `BadLine`."""
        number, pending, skipping = 1, "", False
        for chunk in self._chunks:
            text = pending + chunk
            whole = text.rstrip("\r") if text[-3:] != "\r\r\r" else text  # Its LF may be in the next chunk.
            lines = self._split(whole)
            pending = lines.pop()
            if lines and (skipping or len(lines[0]) > MAX_LINE_CHARACTERS):
                lines[0], skipping = self._bad("line_too_long", number, strict), False
            if len(pending) > MAX_LINE_CHARACTERS or skipping:
                self._bad("line_too_long", number + len(lines), strict)
                pending, skipping = "", True
            pending += text[len(whole) :]
            if lines:
                yield lines if is_sound(text) else self._mended(lines, number, strict)
                number += len(lines)
        if skipping:
            yield [BadLine("line_too_long")]
        elif pending not in ("", "\x1a"):  # DOS ends a file with Ctrl-Z.
            last = pending.removesuffix("\r")
            yield self._mended(self._split(last), number, strict)

    def lines(self, *, strict: bool) -> Iterator[str]:
        return itertools.chain.from_iterable(self.blocks(strict=strict))

    def whole(self, limit: int) -> str:
        chunks, size = [], 0
        for chunk in self._chunks:
            chunks.append(chunk)
            size += len(chunk)
            if size > limit:
                raise UserError(f"{self.name}: is longer than {limit:,} characters; split it")
        text = "".join(chunks)
        return text if is_sound(text) else "\n".join(self._mended(text.split("\n"), 1, strict=True))

    def _mended(self, lines: list[str], first: int, strict: bool) -> list[str]:
        return [
            line
            if is_sound(line)
            else self._decoder.mend(line, number) or self._bad("bad_encoding", number, strict)
            for number, line in enumerate(lines, first)
        ]

    def _bad(self, problem: str, number: int, strict: bool) -> BadLine:
        if strict:
            raise self.error(number, PROBLEMS[problem])
        return BadLine(problem)


def read_lines(path: PathLike, options: ReadOptions | None = None) -> Iterator[str]:
    """Every line, blank ones too, without its end. `-` is stdin."""
    return Source(path, options).lines(strict=True)


def read_text(path: PathLike, options: ReadOptions | None = None) -> str:
    """The whole text, with its line ends as they are."""
    return Source(path, options).whole(MAX_TEXT_CHARACTERS)
