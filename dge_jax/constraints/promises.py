"""The last word on a candidate: every promise, checked on the finished string."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from dge_jax.constraints.lexical import Constraints, Requirements
from paracore.markup import blank_out, parse
from paracore.text.figures import figure_spans, is_spelled
from paracore.text.form import count_negations, has_loop, same_mood
from paracore.text.names import name_spans
from paracore.text.protected import symbol_spans
from paracore.text.tokens import Token, tokenize, words

_STAND_IN = re.compile(r"<(?:unk|pad|/?s|bos|eos|slot\d+)>|[⁇\ufffd]", re.IGNORECASE)
_SENTENCE_START = re.compile(r"(?:\A|[.?!:] )\W{0,2}\Z")


class _Parts(NamedTuple):
    """A text taken apart. `prose` is the text with its code, addresses and placeholders blanked out."""

    tokens: list[Token]
    prose: str
    keys: list[str]
    literals: list[str]
    figures: set[str]
    spelled: list[int]
    symbols: set[str]


@functools.lru_cache(maxsize=8)  # One base meets many candidates.
def _read(text: str) -> _Parts:
    markup = parse(text)
    literals, prose = markup.literals, markup.masked("0")
    figures = figure_spans(blank_out(text, literals))
    symbols = symbol_spans(text)
    return _Parts(
        tokens=tokenize(text),
        prose=prose,
        keys=words(prose),
        literals=[text[start:end] for start, end, _ in literals],
        figures={text[start:end].lower() for start, end, _ in figures},
        spelled=[span.start for span in figures if is_spelled(text, span)],
        symbols={character for start, end, _ in symbols for character in text[start:end]} - {" "},
    )


def copy_key(text: str) -> str:
    """Equal for texts that differ only in case, punctuation or spacing."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(character for character in folded if unicodedata.category(character)[0] not in "PZC")


def _count_whole(text: str, strings: Iterable[str]) -> Counter[str]:
    """Occurrences as whole tokens. Longer strings claim theirs first, so "5" is not counted in "5 days"."""
    tokens = _read(text).tokens
    starts, ends = {token.start for token in tokens}, {token.end for token in tokens}
    claimed = bytearray(len(text))
    counts: Counter[str] = Counter()
    for string in sorted(strings, key=len, reverse=True):
        start = text.find(string)
        while start >= 0:
            end = start + len(string)
            if start in starts and end in ends and not any(claimed[start:end]):
                claimed[start:end] = b"\1" * len(string)
                counts[string] += 1
            start = text.find(string, start + 1)
    return counts


def _without_opening_capitals(text: str) -> str:
    """Each figure in words that opens a sentence, as it would stand inside one."""
    for start in _read(text).spelled:
        if _SENTENCE_START.search(text, max(0, start - 4), start):
            text = text[:start] + text[start].lower() + text[start + 1 :]
    return text


def _check_required(requirements: Requirements, text: str) -> str | None:
    base, text = map(_without_opening_capitals, (requirements.base, text))
    required = Counter(base[start:end] for start, end, _ in requirements.required)
    in_base, in_text = _count_whole(base, required), _count_whole(text, required)
    if (required & in_base) - in_text:
        return "lost"
    return "repeated" if in_text - in_base else None


def _has_new_name(base: _Parts, text: _Parts, is_common: Callable[[str], bool] | None) -> bool:
    # With no vocabulary, the capital of a new first word is taken to be the sentence's.
    is_common = is_common or (lambda key: True)
    known = set(base.keys)
    for start, end, _ in name_spans(text.prose, is_common):
        for token in tokenize(name := text.prose[start:end]):
            word = name[token.start : token.end]
            if token.key in known or word == word.lower():
                continue
            opens = token.start == 0 and _SENTENCE_START.search(text.prose, max(0, start - 4), start)
            if not (opens and word.istitle() and is_common(token.key)):
                return True
    return False


def _check_inventions(requirements: Requirements, base: _Parts, text: _Parts) -> str | None:
    if set(text.literals) - set(base.literals) or text.symbols - base.symbols:
        return "new_literal"
    known = {token.key for token in base.tokens}
    new_digits = any(token.key not in known and re.search(r"\d", token.key) for token in text.tokens)
    # What the user's --avoid took out of "30 days" leaves a bare "30", which is not new.
    if new_digits or text.figures - base.figures - known:
        return "new_number"
    return "new_name" if _has_new_name(base, text, requirements.is_common) else None


def _check_constraints(requirements: Requirements, text: str, constraints: Constraints) -> str | None:
    if constraints.avoided_in(text):
        return "avoided"
    # The base holds a glossary phrase only where a replacement wrote it.
    found = Counter(match.pair for match in constraints.glossary.matches(text))
    if found and found - Counter(match.pair for match in constraints.glossary.matches(requirements.base)):
        return "glossary"
    return None


def _check_form(base: _Parts, text: _Parts) -> str | None:
    if has_loop([token.key for token in base.tokens], [token.key for token in text.tokens]):
        return "loop"
    if not same_mood(base.keys, text.keys):
        return "mood"
    return "negation" if count_negations(base.keys) != count_negations(text.keys) else None


def _check_structure(base: str, text: str, constraints: Constraints) -> str | None:
    avoided = set(constraints.avoided_in(base))
    gone = [span for span in parse(base).opaque if base[span.start : span.end] in avoided]
    if parse(blank_out(base, gone, " ")).shape() != parse(text).shape():
        return "structure"
    return "ending" if _ending(base) != _ending(text) else None


def _ending(text: str) -> str:
    masked = parse(text).masked(marks="\0").rstrip()
    return masked[len(masked.rstrip(".?!…:;,")) :]


def with_ending(base: str, text: str) -> str:
    """`text` closed by the punctuation of `base`, or by none, unless that would hide a change of mood."""
    old, new = _ending(base), _ending(text)
    if (
        old == new
        or (old and ("?" in old) != ("?" in new))
        or not same_mood(_read(base).keys, _read(text).keys)
    ):
        return text
    end = len(text.rstrip())
    return text[: end - len(new)].rstrip() + old + text[end:]


def broken_promise(requirements: Requirements, text: str, constraints: Constraints) -> str | None:
    """None if `text` keeps every promise; else the code of the first that it breaks, in this order:

    contradiction, empty, unknown, lost, repeated, new_literal, new_number, new_name, avoided, glossary, loop,
    mood, negation, structure, ending, copy. A copy, of the source or the base, has thus kept every other one.
    """
    if requirements.contradictory:
        return "contradiction"
    if not (key := copy_key(text)):
        return "empty"
    if Counter(_STAND_IN.findall(text)) - Counter(_STAND_IN.findall(requirements.base)):
        return "unknown"
    base, candidate = _read(requirements.base), _read(text)
    return (
        _check_required(requirements, text)
        or _check_inventions(requirements, base, candidate)
        or _check_constraints(requirements, text, constraints)
        or _check_form(base, candidate)
        or _check_structure(requirements.base, text, constraints)
        or ("copy" if key in (copy_key(requirements.source), copy_key(requirements.base)) else None)
    )
