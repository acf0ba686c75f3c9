"""Which columns hold what: by `--columns`, by the header's names, or else by their content."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from paracore.errors import UserError
from paracore.readers.options import NONE

_TRUE = "1 yes y true t paraphrase duplicate equivalent entailment"
_FALSE = "0 no n false f different_meaning not_duplicate not_equivalent not_entailment neutral contradiction"
_LABELS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
MISSING = ("", "-", "na", "n/a", "nan", "null", "none")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_PROSE = re.compile(r"(\S+ ){3}|\S+ .*[.?!]$")
Content = dict[str, list[str]]


class Columns(NamedTuple):
    """`first` is the sentence, a or the phrase; `extra` is the label or the score."""

    first: str
    second: tuple[str, ...] = ()
    extra: str | None = None

    def rest(self, values: dict) -> dict:
        used = (self.first, self.extra, *self.second)
        return {name: value for name, value in values.items() if name not in used}


class Schema(NamedTuple):
    """One kind of file. `families` holds the names of its text columns as (first, second), best first."""

    what: str
    usage: str
    width: int
    families: tuple[tuple[str, str], ...]
    extra: str = ""
    needs_extra: bool = True


def _with_nouns(names: str) -> str:
    nouns = ("", "term", "terms", "word", "words", "phrase", "wording", "spelling", "this")
    return " ".join(name + noun for name in names.split() for noun in nouns)


_STEMS = ("sentence", "question", "text", "string", "sent", "s", "q")
_NUMBERED = (*((s + a, s + b) for s in _STEMS for a, b in ("12", "ab")), ("a", "b"), ("1string", "2string"))
_TARGETS = "references refs target targets trg tgt reference ref paraphrase paraphrases output"
_OLD = "source src original from old find avoid deprecated forbidden banned obsolete incorrect wrong bad"
_OLD = _with_nouns(f"phrase term word {_OLD} legacy insteadof donotuse dontuse dontsay")
_NEW = "paraphrase replacement replace replacewith synonym preferred target tgt trg to new useinstead use"
_NEW = _with_nouns(f"{_NEW} approved recommended suggestion correct right good say")
# Names that no glossary would hold as an entry, as it might `old` or `use`.
HEADINGS = {name for name in f"{_OLD} {_NEW}".split() if re.search(r".(terms?|words?|ing)$", name)}
HEADINGS |= {"paraphrase", "replacement", "replacewith", "preferred", "deprecated", "useinstead", "donotuse"}
_SOURCES = ("source src text sentence input original question", _TARGETS)
_PAIRS = (*_NUMBERED, ("first", "second"), ("premise", "hypothesis"), _SOURCES)
_LABEL = "label isduplicate isparaphrase quality duplicate paraphrase gold goldlabel labels class"
_TEXTS = "input original question query utterance caption sentences sourcetext"
_SENTENCES = ("source src text sentence", _TEXTS, " ".join(first for first, _ in _NUMBERED))
_ENTRIES = (("phrase", "paraphrase paraphrases"), (_OLD, _NEW), ("replace", "with by"), ("a", "b"))
PAIRS = Schema("pairs", "A,B[,LABEL]", 2, _PAIRS, _LABEL)
SENTENCES = Schema("sentences", "TEXT", 1, tuple((names, "") for names in _SENTENCES))
ENTRIES = Schema("entries", "PHRASE,PARAPHRASE[,SCORE]", 2, _ENTRIES, "score weight probability prob")


def plain(name: str) -> str:
    """`Question 1`, `question_1` and `question1` are one name."""
    return re.sub(r"[\W_]+", "", name.lower()) if len(name) <= 80 else name


def number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def label(cell: str) -> bool | None:
    return _LABELS.get(cell.lower(), {0.0: False, 1.0: True, None: None}.get(number(cell)))


def called(names: Sequence[str], aliases: str) -> list[str]:
    rank = {name: f" {aliases} ".find(f" {plain(name) or '?'} ") for name in names}
    return sorted((name for name in rank if rank[name] >= 0), key=rank.__getitem__)


def _with_extra(names: Sequence[str], schema: Schema, first: str, second: tuple[str, ...]) -> Columns:
    extras = (name for name in called(names, schema.extra) if name not in (first, *second))
    return Columns(first, second, next(extras, None))


def _by_name(names: Sequence[str], schema: Schema) -> list[Columns]:
    for first_names, second_names in schema.families:
        firsts, seconds = called(names, first_names), called(names, second_names)
        # `paraphrase` beside `target` is a label; `references` beside `target` includes it.
        groups: list[tuple[str, ...]] = [(name,) for name in seconds if plain(name) == plain(seconds[0])]
        numbered = tuple(n for n in names if re.fullmatch(r"(ref|reference|target|paraphrase)\d+", plain(n)))
        if schema.width == 1 or (second_names == _TARGETS and numbered and not seconds):
            groups = [numbered if second_names else ()]
        if firsts and groups:
            return [_with_extra(names, schema, a, b) for a in firsts for b in groups]
    return []


def _chosen(names: Sequence[str], schema: Schema, wanted: Sequence[str]) -> list[Columns]:
    if not schema.width <= len(wanted) <= 2 * schema.width - 1:
        raise UserError(f"--columns: for {schema.what} give {schema.usage}, not {','.join(wanted)}")

    def find(word: str) -> str:
        at = names[int(word) - 1 :] if word.isdecimal() and int(word) else []
        return word if word in names else [*called(names, plain(word)), *at, ""][0]

    words = [] if schema.width == 1 else [wanted[1]] if wanted[1] in names else wanted[1].split("+")
    columns = _with_extra(names, schema, find(wanted[0]), tuple(map(find, words)))
    if len(wanted) == 3:
        columns = columns._replace(extra=None if wanted[2] == NONE else find(wanted[2]))
    return [] if "" in (columns.first, *columns.second, columns.extra) else [columns]


def readings(names: Sequence[str], schema: Schema, wanted: Sequence[str], content: Content) -> list[Columns]:
    """Every reading that `wanted` or the names allow. More than one is ambiguous."""
    if wanted:
        return _chosen(names, schema, wanted)
    found, sources = _by_name(names, schema), called(names, "source src")
    if not sources or not any(columns.first in sources for columns in found):
        return found
    # `source` as often says where a text came from.
    prose = [name for name, cells in content.items() if 2 * sum(map(is_prose, cells)) >= max(len(cells), 1)]
    rivals = _by_name([name for name in names if name not in sources], schema)
    likely = [columns for columns in rivals if columns.first in (*prose, *called(names, "text sentence"))]
    if sources[0] in prose:
        return list(dict.fromkeys(found + likely))
    if schema.width == 1 and not rivals and set(prose) - {*called(prose, _TARGETS)}:
        return []
    return likely or list(dict.fromkeys(found + rivals))


def is_prose(cell: str) -> bool:
    return bool(_PROSE.match(" ".join(cell[:1000].split())))


def content_kind(cells: Sequence[str]) -> str:
    """What most of a column holds: `empty`, `label`, `number`, `word` or `sentence`."""
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    for kind, parse in (("label", label), ("number", number)):
        if sum(parse(cell) is not None for cell in filled) > 0.8 * len(filled):
            return kind
    return (
        "sentence" if 2 * sum(" " in cell for cell in filled) > len(filled) else "word" if filled else "empty"
    )


def by_content(content: Content, schema: Schema, header: bool) -> list[Columns]:
    """The only reading that the cells allow, if there is one, for a table whose header says nothing."""
    kinds = {name: content_kind(cells) for name, cells in content.items()}
    entries = schema.what == ENTRIES.what
    # Under a header that does not name them, short values are more likely codes than text.
    for allowed in ("sentence", "sentence word", "sentence word number label")[entries:]:
        texts = [name for name, kind in kinds.items() if kind in allowed]
        if len(texts) >= schema.width or header or ("word" in allowed and len(kinds) > schema.width):
            break
    wanted = ("label", "number")[: 1 + entries] if schema.extra else ()
    extras = [name for name, kind in kinds.items() if kind in wanted and name not in texts]
    if len(texts) != schema.width or (len(extras) > 1 and schema.needs_extra):
        return []
    return [Columns(texts[0], tuple(texts[1:]), extras[0] if len(extras) == 1 else None)]


def unclear(place: str, names: Sequence[str], schema: Schema, wanted: Sequence[str]) -> UserError:
    cause = (
        f"no columns {','.join(wanted)}" if wanted else f"cannot tell which columns hold the {schema.what}"
    )
    shown = ", ".join(name[:30] for name in names[:12])
    return UserError(f"{place}: {cause}; choose from {shown} with --columns={schema.usage}")
