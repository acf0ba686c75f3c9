"""Dictionary and glossary entries from PPDB packs, Meteor's table, other tables and JSON."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from paracore.readers.columns import ENTRIES, MISSING, number
from paracore.readers.formats.ppdb import is_ppdb, ppdb_rows
from paracore.readers.formats.structured import read_records
from paracore.readers.lines import Source
from paracore.readers.options import ReadOptions
from paracore.readers.records import Skips, second_texts, text_of
from paracore.storage.files import PathLike

_ALL_BUT_SPACES = bytes(set(range(256)) - set(b" \n"))


class Entry(NamedTuple):
    phrase: str
    paraphrase: str
    score: float | None = None


def read_entries(
    path: PathLike,
    options: ReadOptions | None = None,
    *,
    relations: Collection[str] = ("Equivalence",),
    max_words: int | None = 7,
    scores: bool = True,
    skipped: Counter[str] | None = None,
) -> Iterator[Entry]:
    """Entries in file order, repeats included. What is left out is logged and counted in `skipped`.

    `relations` applies to PPDB 2.0 alone. A glossary is read with `max_words=None` and no `scores`.
    """
    source = Source(path, options)
    skips, kept = Skips(source.name, skipped), 0
    limit = math.inf if max_words is None else max_words
    if _is_meteor(source):
        for block in _meteor_blocks(source, limit, skips):
            kept += len(block)
            yield from block
    else:
        rows = ppdb_rows(source, relations, skips) if is_ppdb(source) else _table_rows(source, skips, scores)
        for line, phrase, paraphrase, score in rows:
            entry = Entry(phrase, paraphrase, score)
            if cause := _unusable(entry, limit):
                skips.add(cause, line)
            else:
                kept += 1
                yield entry
    skips.report(kept, ENTRIES.what)


def _unusable(entry: Entry, max_words: float) -> str | None:
    lengths = len(entry.phrase.split()), len(entry.paraphrase.split())
    return "empty_phrase" if min(lengths) == 0 else "too_many_words" if max(lengths) > max_words else None


def _is_meteor(source: Source) -> bool:
    openings = [line.strip() for line in source.head if line.strip()][:-1:3]  # The last may be cut.
    return not source.options.separator and bool(openings) and all(map(_is_probability, openings[:2]))


def _is_probability(line: str) -> bool:
    value = None if "," in line else number(line)
    return value is not None and math.isfinite(value)


def _meteor_blocks(source: Source, max_words: float, skips: Skips) -> Iterator[list[Entry]]:
    """Records of three lines: probability, phrase, paraphrase."""
    first, record = 1, list[str]()
    for block in source.blocks(strict=True):
        block = list(map(str.strip, block))
        lines = record + block
        entries = _tidy_meteor_entries(lines, max_words)
        if entries is not None:
            record = lines[3 * len(entries) :]
        else:
            entries = []
            for line_number, line in enumerate(block, first):
                record += [line] if line else []
                if record and not _is_probability(record[0]):
                    raise source.error(line_number, f"expected a probability, not {record[0][:40]!r}")
                if len(record) == 3:
                    entry, record = Entry(record[1], record[2], float(record[0])), []
                    if cause := _unusable(entry, max_words):
                        skips.add(cause, line_number - 2)
                    else:
                        entries.append(entry)
        yield entries
        first += len(block)
    if record:
        raise source.error(first - 1, "the last record is cut short: it needs three lines")


def _tidy_meteor_entries(lines: list[str], max_words: float) -> list[Entry] | None:
    """The whole records with no loop in Python, as there are five million; None if a line needs care."""
    spaces = "\n".join(lines).encode().translate(None, _ALL_BUT_SPACES)
    if not all(lines) or (max_words <= len(spaces) and b" " * int(max_words) in spaces):
        return None
    try:
        scores = list(map(float, lines[::3]))
    except ValueError:
        return None
    records = zip(lines[1::3], lines[2::3], scores, strict=False)
    return list(map(tuple.__new__, itertools.repeat(Entry), records)) if math.isfinite(sum(scores)) else None


def _table_rows(source: Source, skips: Skips, scores: bool) -> Iterator[tuple[int, str, str, float | None]]:
    for values, columns, line, problem in read_records(source, ENTRIES._replace(needs_extra=scores), skips):
        if columns is None:
            skips.add(problem or "blank", line)
            continue
        phrase = text_of(values[columns.first])
        score = _score(values[columns.extra], source, line) if scores and columns.extra else None
        for paraphrase in second_texts(values, columns) or [""]:
            if phrase is None or paraphrase is None:
                skips.add("not_text", line)
            else:
                yield line, phrase.strip(), paraphrase.strip(), score


def _score(value: Any, source: Source, line: int) -> float | None:
    cell = str(value).strip()
    score = number(cell)
    if cell.lower() not in MISSING and (score is None or not math.isfinite(score)):
        raise source.error(
            line,
            f"the score {cell[:40]!r} is not a number; "
            "name another column, or none, with --columns=PHRASE,PARAPHRASE,SCORE",
        )
    return score
