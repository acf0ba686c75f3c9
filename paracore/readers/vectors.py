"""Word vectors: word2vec (text or binary), GloVe, and fastText (.vec or .bin)."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from paracore.errors import UserError
from paracore.readers.lines import read_lines
from paracore.readers.streams import STDIN, read_chunks
from paracore.storage.files import PathLike

MAX_WIDTH = 4096
Row = tuple[str, np.ndarray]

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_HEADER = re.compile(rb"(\d{1,10}) (\d{1,10}) *\r?\n")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_MAX_WORD_BYTES = 4096
_SEPARATOR = re.compile("[ \t]+")


def read_vectors(path: PathLike, limit: int | None = None) -> tuple[list[str], np.ndarray]:
    """The first `limit` words and their float32 vectors. The content decides the format."""
    if path == STDIN or Path(path).is_fifo():
        raise UserError(f"{path}: vectors must come from a file, not a pipe")
    head = next(read_chunks(path), b"")
    header = _HEADER.match(head)
    if head.startswith(_FASTTEXT_MAGIC):
        rows = _fasttext_rows(path)
    elif header and _is_binary(head[header.end() :], int(header[2])):
        rows = _binary_rows(path, header.end(), int(header[1]), int(header[2]))
    else:
        rows = _text_rows(path)
    names, numbers = [], bytearray()
    for name, vector in itertools.islice(rows, limit):
        if not np.isfinite(vector).all():
            raise UserError(f"{path}: the vector of {name[:40]!r} holds NaN or infinity")
        names.append(name)
        numbers += vector.tobytes()
    if not names:
        raise UserError(f"{path}: holds no vectors")
    return names, np.frombuffer(numbers, np.float32).reshape(len(names), -1)


def _is_binary(body: bytes, width: int) -> bool:
    numbers = body.partition(b" ")[2][: 4 * width].partition(b"\n")[0]
    return bool(_CONTROL_BYTE.search(body)) or not re.fullmatch(rb"[-+.\deE \t\rnaif]{2,}", numbers)


def _binary_rows(path: PathLike, start: int, count: int, width: int) -> Iterator[Row]:
    _check_width(width, f"{path}:1")
    chunks = read_chunks(path)
    data, size = next(chunks), 4 * width
    for done in range(count):
        while (space := data.find(b" ", start)) < 0 or len(data) < space + 1 + size:
            more = next(chunks, b"")
            if not more or len(data) - start > _MAX_WORD_BYTES + size:
                raise UserError(f"{path}: is damaged or cut short after {done:,} of {count:,} vectors")
            data, start = data[start:] + more, 0
        # word2vec cuts long words at a byte, not a character.
        yield data[start:space].decode(errors="replace").strip(), np.frombuffer(data, "<f4", width, space + 1)
        start = space + 1 + size


def _text_rows(path: PathLike) -> Iterator[Row]:
    width = promised = count = 0
    for number, line in enumerate(read_lines(path), 1):
        cells = (
            _SEPARATOR.split(line.rstrip(" \t"))
            if "\t" in line or "  " in line
            else line.rstrip(" ").split(" ")
        )
        if cells == [""]:
            continue
        if not width:
            is_header = len(cells) == 2 and all(cell.isdecimal() and len(cell) < 12 for cell in cells)
            promised, width = map(int, cells) if is_header else (0, len(cells) - 1)
            _check_width(width, f"{path}:{number}")
            if is_header:
                continue
        count += 1
        yield _text_row(cells, width, f"{path}:{number}")
    if count < promised:
        raise UserError(f"{path}: is cut short after {count:,} of {promised:,} vectors")


def _text_row(cells: list[str], width: int, place: str) -> Row:
    """A word may hold spaces, as some of GloVe's do, but a number after it means the row is too wide."""
    name = cells[:-width]
    try:
        if not name or (len(name) > 1 and re.fullmatch(r"-?\d+\.\d+", name[-1])):
            raise ValueError
        with np.errstate(over="ignore"):
            return " ".join(name), np.array(cells[-width:], np.float32)
    except ValueError:
        raise UserError(f"{place}: expected a word and {width} numbers; is this a file of vectors?") from None


def _fasttext_rows(path: PathLike) -> Iterator[Row]:
    from gensim.models.fasttext import load_facebook_vectors

    try:
        model = load_facebook_vectors(str(Path(path).resolve()))
    except Exception as error:  # gensim meets damage with assertions and errors of many kinds.
        raise UserError(f"{path}: this fastText model cannot be read ({error}); use its .vec file") from error
    return zip(model.index_to_key, model.vectors.astype(np.float32, copy=False), strict=True)


def _check_width(width: int, place: str) -> None:
    if not 1 <= width <= MAX_WIDTH:
        raise UserError(f"{place}: expected a word and 1 to {MAX_WIDTH} numbers; is this a file of vectors?")
