"""Which columns hold what: by `--columns`, by the header's names, or else by their content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from paracore.errors import UserError
from paracore.readers.options import NONE

_LABELS = {
    **dict.fromkeys(("1", "yes", "y", "true", "t", "paraphrase", "duplicate"), True),
    **dict.fromkeys(("0", "no", "n", "false", "f"), False),
}
MISSING = ("", "-", "na", "n/a", "nan", "null", "none")
_LONGEST_NAME = 80
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_NUMBERED_REFERENCE = re.compile(r"(ref|reference|target|paraphrase)\d+")


class Columns(NamedTuple):
    """`first` is the sentence, a or the phrase; `extra` is the label or the score."""

    first: str
    second: tuple[str, ...] = ()
    extra: str | None = None

    def rest(self, values: dict[str, Any]) -> dict[str, Any]:
        used = (self.first, self.extra, *self.second)
        return {name: value for name, value in values.items() if name not in used}


@dataclass(frozen=True)
class Schema:
    """The columns that one kind of file has.

    `families` lists the names of the text columns as (first, second), best first. `second`
    is empty in a file of sentences.
    """

    what: str
    usage: str
    families: tuple[tuple[str, str], ...]
    extra: str = ""

    @property
    def width(self) -> int:
        return 2 if self.families[0][1] else 1


_NUMBERED = tuple(
    (f"{stem}{one}", f"{stem}{two}")
    for stem in ("sentence", "question", "text", "string", "sent", "s", "q", "")
    for one, two in ("12", "ab")
    if stem or one == "a"
)
_SOURCES = "source src text sentence input original question"
_TARGETS = "references refs target targets trg tgt reference ref paraphrase paraphrases output"
PAIRS = Schema(
    "pairs",
    "A,B[,LABEL]",
    (
        *_NUMBERED,
        ("1string", "2string"),
        ("first", "second"),
        ("premise", "hypothesis"),
        (_SOURCES, _TARGETS),
    ),
    "label isduplicate isparaphrase quality duplicate paraphrase gold goldlabel labels class",
)
SENTENCES = Schema(
    "sentences",
    "TEXT",
    (
        ("source src text sentence", ""),
        ("input original question query utterance caption sentences sourcetext", ""),
        (" ".join(first for first, _ in _NUMBERED) + " 1string", ""),
    ),
)
ENTRIES = Schema(
    "entries",
    "PHRASE,PARAPHRASE[,SCORE]",
    (
        ("phrase", "paraphrase paraphrases"),
        (
            "phrase term word source src original from old find avoid",
            "paraphrase replacement replace replacewith synonym preferred target tgt trg to new use",
        ),
        ("a", "b"),
    ),
    "score weight probability prob",
)


def plain(name: str) -> str:
    """`Question 1`, `question_1` and `question1` are one name."""
    return re.sub(r"[\W_]+", "", name.lower()) if len(name) <= _LONGEST_NAME else name


def number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def label(cell: str) -> bool | None:
    word = cell.lower()
    return _LABELS[word] if word in _LABELS else {0.0: False, 1.0: True, None: None}.get(number(cell))


def _called(names: Sequence[str], aliases: str) -> list[str]:
    return [name for alias in aliases.split() for name in names if plain(name) == alias]


def _extra(names: Sequence[str], schema: Schema, used: Sequence[str]) -> str | None:
    return next((name for name in _called(names, schema.extra) if name not in used), None)


def candidates(names: Sequence[str], schema: Schema) -> list[Columns]:
    """Every reading of `names` in the best family that has one. More than one is ambiguous."""
    for first_names, second_names in schema.families:
        firsts = _called(names, first_names)
        if firsts and schema.width == 1:
            return [Columns(first) for first in firsts]
        seconds = _called(names, second_names)
        # `paraphrase` beside `target` is a label; `references` beside `target` includes it.
        seconds = [name for name in seconds if plain(name) == plain(seconds[0])]
        groups: list[tuple[str, ...]] = [(name,) for name in seconds]
        if second_names == _TARGETS and not seconds:
            numbered = tuple(name for name in names if _NUMBERED_REFERENCE.fullmatch(plain(name)))
            groups = [numbered] if numbered else []
        if firsts and groups:
            return [Columns(a, b, _extra(names, schema, (a, *b))) for a in firsts for b in groups]
    return []


def chosen(names: Sequence[str], schema: Schema, wanted: Sequence[str]) -> Columns | None:
    """The columns that `--columns` names, or None if one is absent."""
    if not schema.width <= len(wanted) <= 2 * schema.width - 1:
        raise UserError(f"--columns: for {schema.what} give {schema.usage}, not {','.join(wanted)}")

    def find(word: str) -> list[str]:
        alike = [name for name in names if name == word] or _called(names, plain(word))
        if not alike and word.isdecimal() and 1 <= int(word) <= len(names):
            return [names[int(word) - 1]]
        return alike[:1]

    first = find(wanted[0])
    words = [] if schema.width == 1 else [wanted[1]] if wanted[1] in names else wanted[1].split("+")
    second = tuple(name for word in words for name in find(word))
    if not first or len(second) < len(words):
        return None
    if len(wanted) < 3:
        return Columns(first[0], second, _extra(names, schema, (*first, *second)))
    if wanted[2] == NONE:
        return Columns(first[0], second)
    extra = find(wanted[2])
    return Columns(first[0], second, extra[0]) if extra else None


def content_kind(cells: Sequence[str]) -> str:
    """What most of a column holds: `empty`, `label`, `number`, `word` or `sentence`."""
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    if not filled:
        return "empty"
    if sum(label(cell) is not None for cell in filled) > 0.8 * len(filled):
        return "label"
    if sum(number(cell) is not None for cell in filled) > 0.8 * len(filled):
        return "number"
    return "sentence" if sum(" " in cell for cell in filled) > len(filled) / 2 else "word"


def by_content(content: dict[str, list[str]], schema: Schema, header: bool) -> Columns | None:
    """The only reading that the cells allow, for a table whose header says nothing."""
    kinds = {name: content_kind(cells) for name, cells in content.items()}

    def of(*wanted: str) -> list[str]:
        return [name for name, kind in kinds.items() if kind in wanted]

    texts = of("sentence", "word") if schema is ENTRIES else of("sentence")
    # Under a header that does not name them, short values are more likely codes than text.
    for wider in () if header else (of("sentence", "word"), of("sentence", "word", "number", "label")):
        texts = wider if len(texts) < schema.width else texts
    if len(texts) != schema.width:
        return None
    if schema.width == 1:
        return Columns(texts[0])
    extras = [
        name for name in (of("number", "label") if schema is ENTRIES else of("label")) if name not in texts
    ]
    return Columns(texts[0], (texts[1],), extras[0] if extras else None) if len(extras) < 2 else None
