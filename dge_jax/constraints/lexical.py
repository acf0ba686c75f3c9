"""What a user demands of every paraphrase, and what that means for one sentence."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from dge_jax.terms.entries import checked_phrase
from dge_jax.terms.phrases import Found, PhraseSet, phrase_key
from dge_jax.terms.substitution import Substitution
from paracore.errors import UserError
from paracore.markup import Span, blank_out, parse
from paracore.text.protected import merge_spans, protected_spans

MAX_PHRASES = 10_000

_LETTERS = re.compile(r"[^\W\d_]+")
_UNBLANKED = re.compile(r"[^\s\x00](?:[^\x00]*[^\s\x00])?")


@dataclass(frozen=True)
class Requirements:
    """The task for one sentence.

    `base` is the source after the glossary, whose pairs in use are `applied`. The `required` spans of
    `base` must come through byte for byte and the `banned` phrases must not appear. If `contradictory`, the
    glossary has replaced part of a phrase to keep, and no text can meet both demands.
    """

    source: str
    base: str
    required: tuple[Span, ...]
    applied: tuple[tuple[str, str], ...]
    banned: tuple[str, ...]
    contradictory: bool = False
    is_common: Callable[[str], bool] | None = field(default=None, compare=False, repr=False)


def _phrases(given: Iterable[str], flag: str) -> tuple[str, ...]:
    phrases = [given] if isinstance(given, str) else list(islice(given, MAX_PHRASES + 1))
    if len(phrases) > MAX_PHRASES:
        raise UserError(f"{flag} takes at most {MAX_PHRASES:,} phrases")
    return tuple(dict.fromkeys(checked_phrase(phrase, f"a phrase of {flag}") for phrase in phrases))


def _without(text: str, spans: list[Span], holes: list[Found]) -> list[Span]:
    """What is left of the spans outside the holes."""
    if not holes:
        return spans
    masked = blank_out(text, merge_spans(text, [Span(start, end, "") for start, end, _ in holes]))
    return [
        Span(*rest.span(), kind)
        for start, end, kind in spans
        for rest in _UNBLANKED.finditer(masked, start, end)
    ]


def _markup_spans(text: str) -> list[Span]:
    """Each pair of marks inside a sentence with its words, and each opaque span, with any word glued on.

    So "file(s)" and "{n}th" move as one. A pair around all of the text holds what is to be rewritten.
    """
    markup = parse(text)
    words = [word.start() for word in _LETTERS.finditer(markup.masked())]
    spans, literals = list(markup.opaque), markup.literals
    for start, end, kind in (pair.whole for pair in markup.pairs):
        if not words or words[0] < start or words[-1] >= end:
            # The network reads an aside, since it is no noun phrase for which a slot could stand.
            is_plain = kind == "bracket" and bisect_left(literals, (start,)) == bisect_left(literals, (end,))
            spans.append(Span(start, end, "keep" if is_plain else "markup"))
    return [
        Span(start - text[start - 1 : start].isalnum(), end + text[end : end + 1].isalnum(), kind)
        for start, end, kind in spans
    ]


class Constraints:
    """Phrases to keep, phrases to avoid and a glossary, checked against each other once.

    Phrases match whole words in any case, but never a mere part of code, a placeholder or an address.
    """

    def __init__(
        self,
        keep: Iterable[str] = (),
        avoid: Iterable[str] = (),
        glossary: Mapping[str, str] | Iterable[Sequence[object]] | None = None,
        inflect: bool = False,
    ) -> None:
        self.keep = _phrases(keep, "--keep")
        self.avoid = _phrases(avoid, "--avoid")
        self.glossary = Substitution(glossary or (), inflect)
        self._kept = PhraseSet(map(phrase_key, self.keep), in_compounds=True)
        self._avoided = PhraseSet(map(phrase_key, self.avoid), in_compounds=True)
        self._refuse_contradictions()

    def _refuse_contradictions(self) -> None:
        for phrase in self.keep:
            if avoided := self.avoided_in(phrase):
                raise UserError(f"--keep {phrase!r} contradicts --avoid {avoided[0]!r}")
            glossed = self.glossary.apply(phrase)
            if self._loses_kept(phrase, glossed.text):
                old, new = glossed.pairs[0]
                raise UserError(
                    f"--keep {phrase!r} contradicts the glossary, which turns {old!r} into {new!r}"
                )
        for old, new in self.glossary if self.avoid else ():
            if avoided := self.avoided_in(new):
                raise UserError(
                    f"--avoid {avoided[0]!r} contradicts the glossary, which turns {old!r} into {new!r}"
                )

    def _loses_kept(self, before: str, after: str) -> bool:
        had, has = (Counter(found.key for found in self._kept.find(text)) for text in (before, after))
        return bool(had - has)

    def avoided_in(self, text: str) -> list[str]:
        """The stretches of `text` that are phrases to avoid."""
        return [text[start:end] for start, end, _ in self._avoided.find(text)]

    def requirements(self, source: str, is_common: Callable[[str], bool] | None = None) -> Requirements:
        """`is_common` tells an ordinary first word from a name, as in `protected_spans`."""
        base, replacements, pairs = self.glossary.apply(source)
        kept = [Span(start, end, "keep") for start, end, _ in self._kept.find(base)]
        protected = merge_spans(base, [*_markup_spans(base), *protected_spans(base, is_common)])
        defaults = _without(base, protected, self._avoided.find(base))
        applied = tuple(dict.fromkeys(pairs))
        replaced = PhraseSet(phrase_key(phrase) for phrase, _ in applied)
        still_there = {found.key for found in replaced.find(base)}
        gone = [phrase for phrase, _ in applied if phrase_key(phrase) not in still_there]
        return Requirements(
            source=source,
            base=base,
            required=tuple(merge_spans(base, [*replacements, *kept, *defaults])),
            applied=applied,
            banned=tuple(dict.fromkeys([*self.avoid, *gone])),
            contradictory=bool(applied) and self._loses_kept(source, base),
            is_common=is_common,
        )
