"""A glossary's entries, checked once."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from paracore.errors import UserError

MAX_TERMS = 1_000_000
MAX_PHRASE_CHARACTERS = 300
PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb")
_NAMED = 10
_log = logging.getLogger(__name__)


class Term(NamedTuple):
    """`phrase` should become one of `replacements`; an empty one deletes it.

    With a `pattern`, the phrase is only that pattern's name. If `advice`, a finding is never written.
    """

    phrase: str
    replacements: tuple[str, ...]
    pos: tuple[str, ...] = ()
    match_case: bool = False
    exceptions: tuple[str, ...] = ()
    note: str = ""
    advice: bool = False
    pattern: re.Pattern[str] | None = None


def checked_phrase(phrase: object, role: str, may_be_empty: bool = False) -> str:
    if not isinstance(phrase, str):
        raise UserError(f"{role} must be text, not {type(phrase).__name__}")
    if len(phrase) > MAX_PHRASE_CHARACTERS:
        raise UserError(f"{role} has over {MAX_PHRASE_CHARACTERS} characters: {phrase[:40]!r}...")
    if not phrase.strip() and not may_be_empty:
        raise UserError(f"{role} is empty")
    return phrase.strip()


def terms_of(given: Mapping[str, Any] | Iterable[Any], may_delete: bool = True) -> Iterator[Term]:
    """From terms, or from pairs of a phrase and its replacement or list of alternatives."""
    for count, item in enumerate(given.items() if isinstance(given, Mapping) else given, 1):
        if count > MAX_TERMS:
            raise UserError(f"a glossary holds at most {MAX_TERMS:,} pairs")
        if isinstance(item, str) or not isinstance(item, Sequence) or len(item) < 2:
            raise UserError(f"glossary item {count} is not a (phrase, replacement) pair")
        is_term = isinstance(item, Term)
        is_pattern = isinstance(item, Term) and item.pattern
        phrase = item[0] if is_pattern else checked_phrase(item[0], f"the phrase of glossary pair {count}")
        role = f"the glossary's replacement for {phrase!r}"
        given_news = item[1] if isinstance(item[1], list | tuple) else [item[1]]
        news = tuple(checked_phrase(new, role, may_delete or is_term) for new in given_news)
        yield Term(phrase, news, *(item[2:] if is_term else ()))


def merged(terms: Iterable[Term]) -> list[Term]:
    """Rows that give one phrase several replacements are one entry with alternatives."""
    alike: dict[object, Term] = {}
    for term in terms:
        first = alike.setdefault(key := (term.phrase, term.pos, term.match_case, term.pattern), term)
        if first is not term:
            alike[key] = first._replace(
                replacements=tuple(dict.fromkeys(first.replacements + term.replacements)),
                exceptions=first.exceptions + term.exceptions,
                note=first.note or term.note,
                advice=first.advice or term.advice,
            )
    return list(alike.values())


def without_cycles(terms: Sequence[Term]) -> list[Term]:
    """Entries that undo each other become advice, since a second run would change the text back."""
    following = {
        term.phrase.lower(): term.replacements[0].lower()
        for term in terms
        if len(term.replacements) == 1
        and not term.advice
        and term.phrase.lower() != term.replacements[0].lower()
    }
    cyclic: set[str] = set()
    for start in list(following):
        path, phrase = [], start
        while phrase in following:
            path.append(phrase)
            phrase = following.pop(phrase)
        cyclic.update(path[path.index(phrase) :] if phrase in path else ())
    # "practise" as a noun and "practice" as a verb do not meet.
    cyclic -= {term.phrase.lower() for term in terms if term.pos or term.match_case}
    warn_of("the glossary", "undo each other, and are only reported", sorted(cyclic))
    return [term._replace(advice=True) if term.phrase.lower() in cyclic else term for term in terms]


def warn_of(place: str, what: str, names: Sequence[str], most: int | None = _NAMED) -> None:
    if names:
        shown = "; ".join(names[:most]) + ("; ..." if len(names[:most]) < len(names) else "")
        _log.warning("%s: %s rule%s %s: %s", place, f"{len(names):,}", "s" * (len(names) > 1), what, shown)
