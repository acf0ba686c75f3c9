"""Word vectors: word2vec (text or binary), GloVe, and fastText (.vec or .bin)."""

import contextlib
import io
import itertools
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np

from paracore.errors import UserError, import_extra
from paracore.readers.lines import read_lines
from paracore.readers.streams import STDIN, naming_damage, open_bytes
from paracore.storage.files import PathLike

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_HEADER = re.compile(rb"\d{1,10} \d{1,4} *\r?\n")
_TEXT_ROW = re.compile(rb"\s*\S+[ \t][-+.\deE \t\rnaif]{2,}(\n[^\0-\x08]*)?|\s*")


def read_vectors(path: PathLike, limit: int | None = None) -> tuple[list[str], np.ndarray]:
    """The first `limit` words and their float32 vectors. The content decides the format."""
    if path == STDIN or Path(path).is_fifo():
        raise UserError(f"{path}: vectors must come from a file, not a pipe")
    with contextlib.ExitStack() as stack, naming_damage(str(path)):
        stream = open_bytes(path, stack)[1]
        header = _HEADER.match(head := stream.peek(4096))
        if not head.startswith(_FASTTEXT_MAGIC) and (not header or _TEXT_ROW.fullmatch(head, header.end())):
            names, vectors = _text_vectors(path, limit)
        else:
            models, file = import_extra("gensim.models", "embed"), str(Path(path).resolve())
            # gensim takes a path, and of packed files knows only those that their extension names.
            if isinstance(getattr(stream, "raw", None), io.FileIO) == file.endswith(".gz"):
                shutil.copyfileobj(stream, copy := stack.enter_context(tempfile.NamedTemporaryFile()))
                copy.flush()
                file = copy.name
            if header:
                load = models.KeyedVectors.load_word2vec_format
                model = load(file, binary=True, limit=limit, unicode_errors="replace")
            else:
                model = models.fasttext.load_facebook_vectors(file)
            names = [name for name in model.index_to_key[:limit] if name is not None]  # Repeats leave gaps.
            vectors = model.vectors[: len(names)]
    if not np.isfinite(vectors).all() or not names:
        raise UserError(f"{path}: holds {'NaN or infinity' if names else 'no vectors'}")
    return names, vectors


def _text_vectors(path: PathLike, limit: int | None) -> tuple[list[str], np.ndarray]:
    """Some of GloVe's words hold spaces, which gensim cannot read; it would also spread a short row."""
    rows = (
        (n, cells) for n, line in enumerate(read_lines(path), 1) if (cells := re.findall("[^ \t]+", line))
    )
    top = next(rows, (1, ["0", "1"]))
    is_header = len(top[1]) == 2 and all(map(str.isdecimal, top[1]))
    promised, width = map(int, top[1]) if is_header else (0, len(top[1]) - 1)
    names, numbers = [], bytearray()
    for line, cells in itertools.islice(itertools.chain([] if is_header else [top], rows), limit):
        try:
            if not (name := cells[:-width]) or (name[1:] and re.fullmatch(r"-?\d+\.\d+", name[-1])):
                raise ValueError
            numbers += np.array(cells[-width:], np.float32).tobytes()
        except ValueError:
            raise UserError(f"{path}:{line}: expected a word and {width} numbers, as vectors have") from None
        names.append(" ".join(name))
    if len(names) < min(promised, limit or promised):
        raise UserError(f"{path}: is cut short after {len(names):,} of {promised:,} vectors")
    return names, np.frombuffer(numbers, np.float32).reshape(len(names), width)
