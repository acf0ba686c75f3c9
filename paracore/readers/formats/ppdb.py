"""The rules of a PPDB 1.0 or 2.0 pack (Ganitkevitch et al. 2013; Pavlick et al. 2015)."""

import re
from collections.abc import Collection, Iterator

from paracore.errors import UserError
from paracore.readers.columns import number
from paracore.readers.lines import BadLine, Source
from paracore.readers.records import Skips

PPDB_RELATIONS = "Equivalence ForwardEntailment ReverseEntailment OtherRelated Independent Exclusion".split()  # noqa: SIM905
_PPDB_SEPARATOR = "|||"
_RELATIONS = {relation.lower() for relation in PPDB_RELATIONS}
_PPDB_SCORE = re.compile(r"PPDB2\.0Score=(\S+)")
_NONTERMINAL = re.compile(r"\[[^\s\]]+,\d\]")
# Escaped bytes, as in `caf\xc3\xa9`. Once a tokeniser has split them, the word is lost.
_ESCAPED_BYTES = re.compile(r"(?:\\+x[0-9a-f]{2})+")
_BROKEN_ESCAPE = re.compile(r"\\ *x[0-9a-f]{2}")
_TREEBANK_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_TREEBANK_BRACKET = re.compile("|".join(_TREEBANK_BRACKETS))


def is_ppdb(source: Source) -> bool:
    return not source.options.separator and any(line.count(_PPDB_SEPARATOR) >= 3 for line in source.head)


def ppdb_rows(
    source: Source, relations: Collection[str], skips: Skips
) -> Iterator[tuple[int, str, str, float | None]]:
    """`[LHS] ||| phrase ||| paraphrase ||| features ||| alignment`, and in 2.0 `||| relation`."""
    if unknown := [relation for relation in relations if relation.lower() not in _RELATIONS]:
        raise UserError(f"PPDB has no relation {unknown[0]!r}; choose from {', '.join(PPDB_RELATIONS)}")
    wanted = {relation.lower() for relation in relations}
    for line_number, line in enumerate(source.lines(strict=False), 1):
        fields = line.split(_PPDB_SEPARATOR)
        if not 5 <= len(fields) <= 6:
            cause = "bad_rule" if line.strip() else "blank"
            skips.add(line.problem if isinstance(line, BadLine) else cause, line_number)
            continue
        relation = fields[5].strip().lower() if len(fields) == 6 else None
        if _NONTERMINAL.search(fields[1]) or _NONTERMINAL.search(fields[2]):
            skips.add("syntactic_rule", line_number)
        elif relation is not None and relation not in wanted:
            skips.add("other_relation" if relation in _RELATIONS else "bad_rule", line_number)
        elif (score := _PPDB_SCORE.search(fields[3])) and relation is None:
            skips.add("bad_rule", line_number)  # A 2.0 row that was cut before its relation.
        else:
            phrase, paraphrase = _ppdb_text(fields[1]), _ppdb_text(fields[2])
            if phrase is None or paraphrase is None:
                skips.add("escaped_bytes", line_number)
            else:
                yield line_number, phrase, paraphrase, number(score[1]) if score else None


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
