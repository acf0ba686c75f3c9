"""Running text: plain files, WikiExtractor's output (tagged or JSON) and TFDS data sets."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from paracore.errors import UserError
from paracore.readers import ReadOptions, read_lines
from paracore.readers.formats.tfds import TFDS_PREFIX, tfds_examples
from paracore.storage.files import PathLike

_ARTICLE_START = re.compile(r"<doc\s.*?\btitle=\"(.*)\">|<doc\b.*>")
# The markup of TFDS's wiki40b: titles and section names, then line breaks.
_WIKI40B_MARKUP = re.compile(r"_START_(?:ARTICLE|SECTION)_\n.*|_START_PARAGRAPH_|_NEWLINE_")


def read_corpus(path: PathLike, options: ReadOptions | None = None) -> Iterator[str]:
    """The paragraphs of a file, of every file under a folder, or of `tfds:NAME:SPLIT`.

    Blank lines, and the tags and titles of WikiExtractor's articles, are left out.
    """
    if str(path).startswith(TFDS_PREFIX):
        lines = _tfds_lines(str(path))
    elif Path(path).is_dir():
        lines = (line for file in corpus_files(path) for line in _file_lines(file, options))
    else:
        lines = _file_lines(path, options)
    return filter(None, map(str.strip, lines))


def corpus_files(folder: PathLike) -> list[Path]:
    """The files under a folder in a fixed order, less the hidden ones."""
    return [
        file
        for file in sorted(Path(folder).rglob("*"))
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]


def _file_lines(path: PathLike, options: ReadOptions | None) -> Iterator[str]:
    numbered = ((number, line.strip()) for number, line in enumerate(read_lines(path, options), 1))
    filled = (item for item in numbered if item[1])
    first = next(filled, None)
    if first is None:
        return
    filled = itertools.chain([first], filled)  # type: ignore[assignment]
    if _json_text(first[1]) is None:
        yield from _without_tags(line for _, line in filled)
        return
    for number, line in filled:
        text = _json_text(line)
        if text is None:
            raise UserError(f'{path}:{number}: not a JSON record with a "text" field, as the first line is')
        yield from text.splitlines()


def _json_text(line: str) -> str | None:
    if not line.startswith("{"):
        return None
    try:
        text = json.loads(line).get("text")
    except (ValueError, RecursionError):
        return None
    return text if isinstance(text, str) else None


def _without_tags(lines: Iterable[str]) -> Iterator[str]:
    title = None
    for line in lines:
        if line.startswith("<doc") and (start := _ARTICLE_START.fullmatch(line)):
            title = start.group(1)
            continue
        # The tag escapes the title's ampersands and quotes in some versions; the line below it does not.
        is_title = title is not None and line in (title, title.replace("&amp;", "&").replace("&quot;", '"'))
        title = None
        if not is_title and line != "</doc>":
            yield line


def _tfds_lines(address: str) -> Iterator[str]:
    for example in tfds_examples(address):
        if "text" not in example:
            raise UserError(f"{address}: has no text feature, only {', '.join(example)}")
        yield from _WIKI40B_MARKUP.sub("\n", example["text"]).splitlines()
