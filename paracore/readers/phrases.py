"""Lists of phrases: Wiktionary's titles dump, wiktextract's JSON lines, or a plain list."""

import json
from collections.abc import Iterator

from paracore.errors import UserError
from paracore.readers import ReadOptions, read_lines
from paracore.storage.files import PathLike


def read_phrases(path: PathLike, options: ReadOptions | None = None) -> Iterator[str]:
    """The headwords of two or more words, with spaces between the words.

    A plain list has one a line, perhaps followed by a tab and more columns. Entries that
    wiktextract marks as another language than English are left out.
    """
    namespaced = False
    for number, line in enumerate(map(str.strip, read_lines(path, options)), 1):
        if line.startswith('{"'):
            headword = _wiktextract_headword(line, f"{path}:{number}")
        elif line == "page_namespace\tpage_title":  # The dump of every title: entries are namespace 0.
            namespaced, headword = True, ""
        elif namespaced:
            headword = line[2:] if line.startswith("0\t") else ""
        else:
            headword = "" if line == "page_title" else line.partition("\t")[0]
        parts = headword.replace("_", " ").split()
        if len(parts) > 1:
            yield " ".join(parts)


def _wiktextract_headword(line: str, place: str) -> str:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{place}: not a whole JSON record; is the file cut short?") from error
    return str(entry.get("word", "")) if entry.get("lang_code", "en") == "en" else ""
