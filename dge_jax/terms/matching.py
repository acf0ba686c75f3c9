"""Finding a glossary's phrases in one string, and deciding what to write for each."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dge_jax.dictionary.build.inflection import head_of
from dge_jax.terms import mending
from dge_jax.terms.capitals import carry_case, may_differ_in_case, name_chance
from dge_jax.terms.entries import Term
from dge_jax.terms.grammar import fits
from dge_jax.terms.inflection import ANY, POS, TAGS, Form, counterparts, forms_of, tags_of
from dge_jax.terms.mending import Replacement
from dge_jax.terms.phrases import Key, composed, phrase_key
from dge_jax.terms.prose import BREAK, Prose
from paracore.text.tokens import words

# Below this probability for the word's reading, a finding is not written.
_SURE = 0.7
# What joins a word to more of a name: "R&D", "C++", "C#", "ASP.NET".
_JOINED_AFTER = re.compile(r"\+\+|#|[&.@][^\W_]")
_JOINED_BEFORE = re.compile(r"[^\W_][&.@]")


class TermMatch(NamedTuple):
    """`pair` is the entry in the form found. Unless there is a `reason` not to, `edits` write `news[0]`."""

    start: int
    end: int
    term: Term
    pair: tuple[str, str]
    news: tuple[str, ...]
    reason: str = ""
    edits: tuple[Replacement, ...] = ()


class _Reading(NamedTuple):
    """Tokens `first` to `last` are the term's `spelling`, which one of `forms` replaces."""

    first: int
    last: int
    term: Term
    spelling: str
    forms: tuple[Form, ...]
    tag: str = ANY
    is_sure: bool = True


def _is_whole(prose: Prose, first: int, last: int) -> bool:
    """Whether the tokens are no mere part of a word, a name, code or an address."""
    plain, start, end = prose.plain, prose.starts[first], prose.ends[last - 1]
    if prose.is_inside_opaque(start) or prose.is_inside_opaque(end):
        return False
    before, after = plain[start - 1 : start], plain[end : end + 1]
    if last - first == 1 and not plain[start].isalnum() and end - start == 1:  # A sign may touch a number.
        is_in_word = before.isalpha() or after.isalpha() or (before.isalnum() and after.isalnum())
        return not is_in_word and plain[start] not in (before, after)
    # "Do" is no whole word in "don't", nor "bill" in "<b>bill</b>s".
    if prose.key(last)[:1].isalnum() and not any(map(str.isspace, prose.text[end : prose.starts[last]])):
        between = prose.text[end : prose.starts[last]]
        if not between or (
            prose.key(last).islower() and prose.word(last).isalpha() and "<sup" not in between
        ):
            return False
    if before.isalnum() and plain[start] not in "'’":
        return False
    return not (_JOINED_AFTER.match(plain, end) or (start > 1 and _JOINED_BEFORE.match(plain, start - 2)))


def _stands_around(prose: Prose, first: int, last: int, whole: Key, *parts: Key) -> bool:
    """Whether the tokens, taken for one of `parts`, are that part of `whole`."""
    return any(
        prose.keys[max(0, first - at) : first] == whole[:at]
        and prose.keys[last : last + len(whole) - at - len(part)] == whole[at + len(part) :]
        for part in parts
        for at in range(len(whole) - len(part) + 1)
        if whole[at : at + len(part)] == part
    )


class Matcher:
    """Whole words, leftmost and longest first, in one pass: a replacement is not replaced again.

    With `careful`, a word must be of the entry's part of speech and no name, and a fix must suit its place.
    """

    def __init__(self, terms: Iterable[Term], inflect: bool, careful: bool) -> None:
        self.terms, self._inflect, self._careful = list(terms), inflect, careful
        self._patterns = [term for term in self.terms if term.pattern]
        self._index: dict[Key, list[tuple[Term, str]]] = {}
        listed = [term for term in self.terms if not term.pattern]
        # A listed spelling comes before one that inflection makes.
        for term in listed:
            self._index.setdefault(phrase_key(term.phrase), []).append((term, term.phrase))
        for term in listed if inflect else ():
            for spelling in forms_of(term.phrase, term.pos).keys() - {term.phrase}:
                self._index.setdefault(phrase_key(spelling), []).append((term, spelling))
        self._longest: dict[str, int] = {}
        for key in self._index:
            self._longest[key[0]] = max(len(key), self._longest.get(key[0], 0))

    def may_match(self, text: str) -> bool:
        """A quick look before markup is parsed. Only an underscore or an escape can hide a word from it."""
        if self._patterns or "_" in text or "\\" in text:
            return True
        return not self._longest.keys().isdisjoint(
            words(text) if text.isascii() else map(composed, words(text))
        )

    def _by_phrase(self, prose: Prose) -> Iterator[_Reading]:
        keys, covered = prose.keys, 0
        for first in [at for at, key in enumerate(keys) if key in self._longest]:
            for last in range(min(first + self._longest[keys[first]], len(keys)), first, -1):
                entries = self._index.get(keys[first:last]) if first >= covered else None
                if (
                    entries
                    and _is_whole(prose, first, last)
                    and (reading := self._read(prose, first, last, entries))
                ):
                    covered = last
                    yield reading

    def _by_pattern(self, prose: Prose) -> Iterator[_Reading]:
        for term in self._patterns:
            for found in term.pattern.finditer(prose.plain) if term.pattern else ():
                # A pattern may take in the space or comma after its words.
                first, last = prose.tokens_in(
                    found.start(), found.start() + len(found.group().rstrip(", \t"))
                )
                if first >= last or BREAK in found.group() or not _is_whole(prose, first, last):
                    continue
                start, end = prose.starts[first], prose.ends[last - 1]
                if any(start <= span.start < end for span in prose.opaque):
                    continue
                # Or it may match a part of a word, whose rest stays.
                head, tail = prose.plain[start : found.start()], prose.plain[found.end() : end]
                news = (re.sub(r"\$(\d)", r"\\g<\1>", new.replace("\\", "\\\\")) for new in term.replacements)
                forms = tuple(Form(" ".join((head + found.expand(new) + tail).split())) for new in news)
                spelling = prose.plain[start:end] if term.match_case else prose.plain[start:end].lower()
                yield _Reading(first, last, term, spelling, forms)

    def _read(self, prose: Prose, first: int, last: int, entries: list[tuple[Term, str]]) -> _Reading | None:
        written = " ".join(prose.plain[prose.starts[first] : prose.ends[last - 1]].split()).replace("’", "'")
        ranks = (written, written[0].lower() + written[1:], written.lower())
        for term, spelling in sorted(entries, key=lambda entry: (*ranks, entry[1]).index(entry[1])):
            if written != spelling:
                is_opening = spelling == ranks[1] and prose.opens_sentence(first)
                if term.match_case and not is_opening:
                    continue
                if not may_differ_in_case(written, spelling, (*term.replacements, "")[0], prose.is_shouted):
                    continue
            if not (self._careful or term.pos):
                return _Reading(first, last, term, spelling, tuple(map(Form, term.replacements)))
            if reading := _by_tag(prose, first, last, term, spelling):
                return reading
        return None

    def _is_finding(self, prose: Prose, reading: _Reading) -> bool:
        first, last, term, spelling, forms, *_ = reading
        found, written = prose.keys[first:last], prose.plain[prose.starts[first] : prose.ends[last - 1]]
        for exception in term.exceptions:
            spellings = forms_of(exception, ()) if self._inflect else [exception]
            # An exception may also be one form of the phrase, which leaves the others.
            lemmas = [phrase_key(term.phrase)] if len(phrase_key(exception)) > len(found) else []
            if any(
                _stands_around(prose, first, last, phrase_key(whole), found, *lemmas) for whole in spellings
            ):
                return False
        for new in filter(None, (form.new for form in forms)):
            cased = carry_case(prose, first, last, spelling, new) if phrase_key(new) == found else None
            if cased and written.replace("’", "'") in (new, cased):
                return False
            # It may be part of its own replacement already, as "log" is in "log files".
            is_longer = len(phrase_key(new)) > len(found) and found[0] in phrase_key(new) + phrase_key(
                term.replacements[0]
            )
            for whole in (*forms_of(new, ()), *term.replacements) if is_longer else ():
                if _stands_around(prose, first, last, phrase_key(whole), found):
                    return False
        return True

    def _reason(self, prose: Prose, reading: _Reading) -> str:
        """Why the finding cannot be written; empty if it can."""
        first, last, term, spelling, forms, _, is_sure = reading
        start, end = prose.starts[first], prose.ends[last - 1]
        if len(set(forms)) > 1:
            return "choice"
        if term.advice or not forms:
            return "advice"
        if prose.text[start:end] != prose.plain[start:end]:
            return "markup"
        new, pos = forms[0]
        if new is None:
            return "grammar"
        if not is_sure:
            return "doubt"
        if not self._careful:
            return ""
        places, sides = prose.tagged.places, (term.phrase, term.replacements[0]) if pos else (spelling, new)
        sound = fits(prose.tagged, places[first], places[last - 1] + 1, *sides, pos)
        return "" if sound else "grammar"

    def _readings(self, prose: Prose) -> Iterator[_Reading]:
        covered = 0
        found = [*self._by_phrase(prose), *self._by_pattern(prose)]
        for reading in sorted(found, key=lambda reading: (reading.first, -reading.last)):
            first, last, term, spelling, forms, *_ = reading
            if first < covered:
                continue
            covered = last
            recases = all(form.new and form.new.lower() == spelling.lower() for form in forms)
            is_free = self._careful and not recases and not term.match_case
            as_name = name_chance(prose, first, last, spelling) if is_free else 0
            if as_name < 1 and self._is_finding(prose, reading):
                yield reading._replace(is_sure=False) if as_name else reading

    def find(self, prose: Prose) -> list[TermMatch]:
        """From right to left, since an article depends on what is written after it."""
        matches: list[TermMatch] = []
        readings = list(self._readings(prose))
        reasons = [self._reason(prose, reading) for reading in readings]
        ends = {reading.last for reading, reason in zip(readings, reasons, strict=True) if not reason}
        written: dict[int, str] = {}
        for (first, last, term, spelling, forms, tag, _), reason in zip(
            readings[::-1], reasons[::-1], strict=True
        ):
            plain = [
                new if form.new is None else form.new
                for form, new in zip(forms, term.replacements, strict=True)
            ]
            news = list(dict.fromkeys(carry_case(prose, first, last, spelling, new) for new in plain))
            start, end = prose.starts[first], prose.ends[last - 1]
            following = written.get(last, prose.plain[end : end + 60].lstrip(" ,"))
            edits: list[Replacement | None] = []
            if not reason and news[0]:
                news[0] = mending.with_last_article(news[0], following, prose)
                edits, written[first] = [mending.placed(prose, first, last, news[0], tag == "NNS")], plain[0]
            elif not reason and written.keys().isdisjoint((last, last + 1)):  # Or else in the next pass.
                if deletion := mending.deleted(prose, first, last):
                    edits, written[first] = [deletion], following
                else:
                    reason = "markup"
            if edits and first not in ends:
                edits.append(mending.article_before(prose, first, written[first]))
            pair = (spelling, plain[0] if plain else "")
            matches.append(TermMatch(start, end, term, pair, tuple(news), reason, tuple(filter(None, edits))))
        return matches[::-1]


@functools.lru_cache(1 << 16)
def _forms_by_tag(term: Term, spelling: str) -> dict[str, tuple[Form, ...] | None]:
    """For each tag that the spelling can have, the form of each replacement; None if it is no finding."""
    tables = [counterparts(term.phrase, new, term.pos).get(spelling, {}) for new in term.replacements or [""]]
    return {
        tag: tuple(table.get(tag) or table.get(ANY) or Form(None) for table in tables)[
            : len(term.replacements)
        ]
        if any(tag in table or ANY in table for table in tables)
        else None
        for tag in sorted(
            {*(tag for table in tables for tag in table), *forms_of(term.phrase, ()).get(spelling, ())}
        )
    }


def _by_tag(prose: Prose, first: int, last: int, term: Term, spelling: str) -> _Reading | None:
    """The likeliest reading, among those tags that the word can have."""
    by_tag = _forms_by_tag(term, spelling)
    if ANY in by_tag:
        return _Reading(first, last, term, spelling, by_tag[ANY] or ())
    parts, pivot = {POS[tag] for tag, forms in by_tag.items() if forms is not None}, first
    if not parts:
        return None
    chances = prose.chances(first)
    if last - first > 1:
        is_verb = "verb" in parts and (
            "noun" not in parts or sum(map(chances.__getitem__, TAGS["verb"])) > 0.5
        )
        if not is_verb:
            pivot += head_of(list(prose.keys[first:last]), "noun")
            chances = prose.chances(pivot)
        by_tag = {tag: forms for tag, forms in by_tag.items() if (POS[tag] == "verb") == is_verb}
    chances["NN"] += chances["NNP"]
    chances["NNS"] += chances["NNPS"]
    tags = sorted(tags_of(prose.keys[pivot]) | by_tag.keys(), key=lambda tag: (-chances[tag], tag))
    # Tags that would write the same words do not compete.
    outcomes = {
        tag: None if (forms := by_tag.get(tag)) is None else tuple(f.new for f in forms) for tag in tags
    }
    mass: Counter[object] = Counter()
    for tag in tags:
        mass[outcomes[tag]] += chances[tag]  # type: ignore[assignment]
    [(best, chance)] = mass.most_common(1)
    if best is None:
        return None
    tag = next(tag for tag in tags if outcomes[tag] == best)
    return _Reading(first, last, term, spelling, by_tag[tag] or (), tag, chance >= _SURE * mass.total())
