"""Glossaries in tables: delimited text, JSON, spreadsheets and Markdown."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from dge_jax.terms.entries import PARTS_OF_SPEECH, Term, warn_of
from paracore.errors import UserError
from paracore.readers import ReadOptions, read_entries
from paracore.readers.columns import ENTRIES, MISSING, Columns, called, label, plain, readings, unclear
from paracore.readers.formats.ppdb import is_ppdb
from paracore.readers.formats.structured import read_records
from paracore.readers.lines import MAX_TEXT_CHARACTERS, Source
from paracore.readers.records import Record, Skips, second_texts, text_of
from paracore.storage.files import PathLike

_SCHEMA = ENTRIES._replace(
    families=(*ENTRIES.families, ("us american enus", "uk british engb")), needs_extra=False
)
_COLUMNS = {
    "pos": "pos partofspeech wordclass",
    "match_case": "matchcase casesensitive",
    "except": "except exceptions exception",
    "note": "note notes comment comments reason why",
    # Spelling lists mark the rows that nobody has checked, and those that hold for one sense alone.
    "verified": "verified",
    "sense": "sensedependent",
}
_POS = {name[:length]: name for name in PARTS_OF_SPEECH for length in (3, 4, None)} | {
    "n": "noun",
    "v": "verb",
}
_OMIT = re.compile(r"[(\[<](?:omit|delete|remove|cut|leave out)(?: it)?[)\]>]", re.IGNORECASE)
_ASIDE = re.compile(r"(?:^| )\([^()]*\)")
_GLOSS = re.compile(r" \(([a-z. ]+)\)\Z")
_BLANK = re.compile(r"_{3}|\w…\w|\w ?\.\.\. ?\w")
_ALTERNATIVE = re.compile(r"(?!and |or )(?:[a-z(]|I\b)\S*(?: \S+){0,3}")


def _split(cell: str) -> list[str]:
    """Commas part short phrases in lower case, but not "Washington, D.C."."""
    parts = [part.strip() for part in re.split(r"(?<=\S)\s*(?:\||;\s|\n)\s*(?=\S)", cell.strip())]
    by_comma = re.split(r",\s+", cell.strip())
    return by_comma if len(parts) == 1 and all(map(_ALTERNATIVE.fullmatch, by_comma)) else parts


@functools.lru_cache(256)
def _optional_columns(names: tuple[str, ...]) -> dict[str, str]:
    return {role: found[0] for role, aliases in _COLUMNS.items() if (found := called(names, aliases))}


def _cell(value: Any) -> str:
    cell = "; ".join(map(str, value)) if isinstance(value, list) else str(value).strip()
    return "" if cell.lower() in MISSING else cell


def _flag(cells: dict[str, str], role: str, place: str) -> bool | None:
    cell = cells.get(role, "")
    flag = cell.lower() in ("x", "✓") or label(cell)
    if cell and flag is None:
        raise UserError(f"{place}: {role} is yes or no, not {cell[:40]!r}")
    return flag


def _parts_of_speech(cell: str, place: str) -> tuple[str, ...]:
    names = [name for name in re.findall(r"\w+", cell.lower()) if name not in ("or", "and", "any")]
    if not set(names) <= _POS.keys():
        raise UserError(f"{place}: pos is one of {', '.join(PARTS_OF_SPEECH)}, not {cell[:40]!r}")
    return tuple(dict.fromkeys(_POS[name] for name in names))


def _terms(phrase: str, given: list[str], rest: dict[str, Any], place: str, is_guide: bool) -> Iterator[Term]:
    """A writers' guide may also list several phrases in a cell, gloss one, or give advice in brackets."""
    cells = {role: _cell(rest[name]) for role, name in _optional_columns(tuple(rest)).items()}
    news = ["" if _OMIT.fullmatch(new) else new for cell in given for new in _split(cell)]
    notes = [cells.get("note", "")]
    if advice := [new for new in news if _ASIDE.match(new) or (is_guide and _ASIDE.search(new))]:
        notes += advice
        news = [bare for new in news if (bare := _ASIDE.sub("", new).strip()) or not new]
    pos = _parts_of_speech(cells.get("pos", ""), place)
    if (gloss := _GLOSS.search(phrase)) and (is_guide or gloss[1].rstrip(".") in _POS):
        phrase, named = phrase[: gloss.start()], _POS.get(gloss[1].rstrip("."))
        pos = (named,) if named else pos
    is_doubtful = _flag(cells, "verified", place) is False or _flag(cells, "sense", place)
    for one in _split(phrase) if is_guide else [phrase]:
        yield Term(
            one,
            tuple(dict.fromkeys(news)),
            pos,
            bool(_flag(cells, "match_case", place)),
            tuple(filter(None, map(str.strip, re.split(r"[;|,\n]", cells.get("except", ""))))),
            "; ".join(filter(None, notes)),
            bool(advice or is_doubtful),
        )


def _markdown_records(source: Source, skips: Skips) -> Iterator[Record]:
    from markdown_it import MarkdownIt

    tables: list[list[tuple[int, list[str]]]] = []
    in_cell = False
    for token in MarkdownIt("commonmark").enable("table").parse(source.whole(MAX_TEXT_CHARACTERS)):
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open" and token.map:
            tables[-1].append((token.map[0] + 1, []))
        elif in_cell:
            shown = (
                "\n" if child.content.startswith("<br") else child.content for child in token.children or ()
            )
            tables[-1][-1][1].append("".join(shown).strip())
        in_cell = token.type in ("th_open", "td_open")
    if not tables:
        raise source.error(1, "holds no table")
    found = [readings(table[0][1], _SCHEMA, source.options.columns, {}) for table in tables]
    if not any(len(columns) == 1 for columns in found):
        raise unclear(f"{source.name}:{tables[0][0][0]}", tables[0][0][1], _SCHEMA, source.options.columns)
    for ((_, names), *rows), columns in zip(tables, found, strict=True):
        for line, cells in rows:
            if len(columns) != 1:
                skips.add("in_another_table", line)
            elif not cells[0].startswith("{:"):  # Kramdown's attributes.
                yield Record(dict(zip(names, cells, strict=True)), columns[0], line)


def _is_guide(source: Source, columns: Columns) -> bool:
    return source.suffix in (".md", ".markdown") or plain(columns.first).endswith("say")


def read_table(path: PathLike, options: ReadOptions | None) -> list[Term]:
    source = Source(path, options)
    if is_ppdb(source):
        return [Term(old, (new,)) for old, new, _ in read_entries(path, options, max_words=None)]
    skips, terms, unusable = Skips(source.name), list[Term](), []
    is_markdown = source.suffix in (".md", ".markdown")
    records = _markdown_records(source, skips) if is_markdown else read_records(source, _SCHEMA, skips)
    for values, columns, line, problem in records:
        if columns is None:
            skips.add(problem or "blank", line)
            continue
        phrase, *news = texts = [text_of(values[columns.first]), *second_texts(values, columns)]
        if phrase is None or None in texts:
            skips.add("not_text", line)
        elif not phrase.strip():
            skips.add("empty_phrase", line)
        elif _is_guide(source, columns) and _BLANK.search(phrase):
            unusable.append(f"line {line}, {phrase!r}")
        else:
            place, given = f"{source.name}:{line}", [new or "" for new in news]
            terms += _terms(phrase.strip(), given, columns.rest(values), place, _is_guide(source, columns))
    skips.report(len(terms), _SCHEMA.what)
    warn_of(source.name, "not honoured, for a blank to fill in", unusable)
    return terms
