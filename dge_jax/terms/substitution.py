"""A glossary as a demand on paraphrases: applied to a sentence once, before the network reads it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from dge_jax.terms.entries import Term, merged, terms_of, warn_of
from dge_jax.terms.matching import Matcher, TermMatch
from dge_jax.terms.mending import rewritten
from dge_jax.terms.prose import Prose
from paracore.errors import UserError
from paracore.markup import Span, parse


class Glossed(NamedTuple):
    """A text after the glossary, with the place of each replacement in it and the pair that put it there."""

    text: str
    spans: tuple[Span, ...]
    pairs: tuple[tuple[str, str], ...]


def _is_pair(term: Term) -> bool:
    return len(term.replacements) == 1 and bool(term.replacements[0]) and not term.advice


class Substitution:
    """Every pair applies as it is listed; or, with `inflect`, wherever `dge terms` would write it."""

    def __init__(self, given: Mapping[str, Any] | Iterable[Any], inflect: bool = False) -> None:
        listed = list(terms_of(given, may_delete=inflect))
        seen: dict[object, Term] = {}
        for term in filter(_is_pair, () if inflect else listed):
            first = seen.setdefault((term.phrase, term.pos, term.match_case), term)
            if first.replacements != term.replacements:
                both = f"{first.replacements[0]!r} and {term.replacements[0]!r}"
                raise UserError(f"the glossary turns {term.phrase!r} into both {both}")
        terms = merged(listed)
        usable = [_is_pair(term) or (inflect and term.replacements == ("",)) for term in terms]
        unused = [term.phrase for term, is_usable in zip(terms, usable, strict=True) if not is_usable]
        warn_of("the glossary", "left out, for want of exactly one replacement", unused)
        self.terms = [term for term, is_usable in zip(terms, usable, strict=True) if is_usable]
        self.inflect = inflect
        self._matcher = Matcher(self.terms, inflect, careful=inflect)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return ((term.phrase, term.replacements[0]) for term in self.terms)

    @property
    def description(self) -> list[Any]:
        """Equal for glossaries that give equal results. A plain entry is its pair."""
        entries: list[Any] = [
            (term.phrase, *term.replacements, *(term[2:5] if any(term[2:5]) else ())) for term in self.terms
        ]
        return entries + ["inflect"] * self.inflect

    def matches(self, text: str) -> list[TermMatch]:
        return (
            [match for match in self._matcher.find(Prose(parse(text))) if match.edits] if self.terms else []
        )

    def apply(self, text: str) -> Glossed:
        matches = self.matches(text)
        spans, shift = [], 0
        for match in matches:
            for edit in sorted(match.edits):
                start, end, new = edit
                if edit is match.edits[0] and match.news[0]:
                    left = start + shift + len(new) - len(new.lstrip())
                    spans.append(Span(left, left + len(match.news[0]), "glossary"))
                shift += len(new) - (end - start)
        edits = [edit for match in matches for edit in match.edits]
        return Glossed(rewritten(text, edits), tuple(spans), tuple(match.pair for match in matches))
