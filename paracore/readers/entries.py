"""Dictionary and glossary entries from PPDB packs, Meteor's table, other tables and JSON."""

import functools
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from paracore.errors import UserError
from paracore.files import PathLike
from paracore.readers.columns import ENTRIES, MISSING, number
from paracore.readers.lines import BadLine, Source
from paracore.readers.options import ReadOptions
from paracore.readers.records import read_records, second_texts, text_of
from paracore.readers.skips import Skips

PPDB_RELATIONS = (
    "Equivalence",
    "ForwardEntailment",
    "ReverseEntailment",
    "OtherRelated",
    "Independent",
    "Exclusion",
)
_PPDB_SEPARATOR = " ||| "
_PPDB_SCORE = re.compile(r"PPDB2\.0Score=(\S+)")
_NONTERMINAL = re.compile(r"\[[^\s\]]+,\d\]")
# Escaped bytes, as in `caf\xc3\xa9`. Once a tokeniser has split them, the word is lost.
_ESCAPED_BYTES = re.compile(r"(?:\\+x[0-9a-f]{2})+")
_BROKEN_ESCAPE = re.compile(r"\\ *x[0-9a-f]{2}")
_TREEBANK_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_TREEBANK_BRACKET = re.compile("|".join(_TREEBANK_BRACKETS))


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
    skipped: Counter[str] | None = None,
) -> Iterator[Entry]:
    """Entries in file order, repeats included. What is left out is logged and counted in `skipped`.

    `relations` applies to PPDB 2.0 alone. A glossary is read with `max_words=None`.
    """
    known = {relation.lower() for relation in PPDB_RELATIONS}
    if unknown := [relation for relation in relations if relation.lower() not in known]:
        raise UserError(f"PPDB has no relation {unknown[0]!r}; choose from {', '.join(PPDB_RELATIONS)}")
    source = Source(path, options)
    skips, kept = Skips(source.name, skipped), 0
    limit = math.inf if max_words is None else max_words
    if _is_meteor(source):
        for block in _meteor_blocks(source, limit, skips):
            kept += len(block)
            yield from block
    else:
        rows = _ppdb_rows(source, relations, skips) if _is_ppdb(source) else _table_rows(source, skips)
        for line, entry in rows:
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
    lines = source.head[:-1] if len(source.head) > 3 else source.head  # The last may be cut or empty.
    while lines and not lines[-1]:
        lines = lines[:-1]
    return (
        not source.options.separator
        and len(lines) >= 3
        and all("," not in line and number(line.strip()) is not None for line in lines[::3])
    )


def _meteor_blocks(source: Source, max_words: float, skips: Skips) -> Iterator[list[Entry]]:
    """Records of three lines: probability, phrase, paraphrase. Five million want no loop in Python."""
    make = functools.partial(tuple.__new__, Entry)
    first, left = 1, list[str]()
    for block in source.blocks(strict=True):
        lines = left + block
        end = len(lines)
        while end and not lines[end - 1]:  # Blank lines may end the file.
            end -= 1
        end -= end % 3
        lines, left = lines[:end], lines[end:]
        if len(left) > 1000:
            raise source.error(first + end, "expected a probability, a phrase and a paraphrase")
        entries = list(
            map(make, zip(lines[1::3], lines[2::3], _probabilities(source, lines, first), strict=True))
        )
        spaces = max(map(str.count, lines, [" "] * end), default=0)
        if spaces >= max_words or not all(lines):
            causes = [_unusable(entry, max_words) for entry in entries]
            for index, cause in enumerate(causes):
                if cause:
                    skips.add(cause, first + 3 * index)
            entries = [entry for entry, cause in zip(entries, causes, strict=True) if not cause]
        yield entries
        first += end
    if any(left):
        raise source.error(first, "the last record is cut short: it needs three lines")


def _probabilities(source: Source, lines: list[str], first: int) -> list[float]:
    try:
        values = list(map(float, lines[::3]))
        if math.isfinite(sum(values)):
            return values
    except ValueError:
        pass
    at = next((at for at in range(0, len(lines), 3) if number(lines[at].replace(",", "?")) is None), 0)
    raise source.error(first + at, f"expected the probability that opens a record, not {lines[at][:40]!r}")


def _is_ppdb(source: Source) -> bool:
    rows = (line for line in source.head if line.startswith("["))
    return not source.options.separator and any(line.count(_PPDB_SEPARATOR) >= 3 for line in rows)


def _ppdb_rows(source: Source, relations: Collection[str], skips: Skips) -> Iterator[tuple[int, Entry]]:
    """`[LHS] ||| phrase ||| paraphrase ||| features ||| alignment`, and in 2.0 `||| relation`."""
    known = {relation.lower() for relation in PPDB_RELATIONS}
    wanted = {relation.lower() for relation in relations}
    for line_number, line in enumerate(source.lines(strict=False), 1):
        fields = line.split(_PPDB_SEPARATOR)
        if not 4 <= len(fields) <= 6:
            blank = "malformed" if line.strip() else "blank"
            skips.add(line.problem if isinstance(line, BadLine) else blank, line_number)
            continue
        relation = fields[5].strip().lower() if len(fields) == 6 else None
        if _NONTERMINAL.search(fields[1]) or _NONTERMINAL.search(fields[2]):
            skips.add("syntactic_rule", line_number)
        elif relation is not None and relation not in wanted:
            skips.add("other_relation" if relation in known else "malformed", line_number)
        elif (score := _PPDB_SCORE.search(fields[3])) and relation is None:
            skips.add("malformed", line_number)  # A 2.0 row that was cut before its relation.
        else:
            phrase, paraphrase = _ppdb_text(fields[1]), _ppdb_text(fields[2])
            if phrase is None or paraphrase is None:
                skips.add("escaped_bytes", line_number)
            else:
                yield line_number, Entry(phrase, paraphrase, number(score[1]) if score else None)


def _ppdb_text(phrase: str) -> str | None:
    """The phrase as it is written in text, or None if its escapes cannot be undone."""
    if "\\" in phrase:
        try:
            phrase = _ESCAPED_BYTES.sub(
                lambda run: bytes.fromhex(re.sub(r"\\+x", "", run[0])).decode(), phrase
            )
        except UnicodeDecodeError:
            return None
        if _BROKEN_ESCAPE.search(phrase):
            return None
    return _TREEBANK_BRACKET.sub(lambda name: _TREEBANK_BRACKETS[name[0]], phrase).strip()


def _table_rows(source: Source, skips: Skips) -> Iterator[tuple[int, Entry]]:
    for values, columns, line, problem in read_records(source, ENTRIES, skips):
        if columns is None:
            skips.add(problem or "blank", line)
            continue
        phrase = text_of(values[columns.first])
        score = None if columns.extra is None else _score(values[columns.extra], source, line)
        for paraphrase in second_texts(values, columns) or [""]:
            if phrase is None or paraphrase is None:
                skips.add("not_text", line)
            else:
                yield line, Entry(phrase.strip(), paraphrase.strip(), score)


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
