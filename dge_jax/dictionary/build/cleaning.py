"""Telling a usable entry from one that would break a sentence or change its facts."""

import itertools
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from dge_jax.dictionary.build.inflection import lemmas
from dge_jax.dictionary.dictionary import key_of
from dge_jax.dictionary.scale import TOP_SCORE
from paracore.lexicon.phrase_table import PhraseTable
from paracore.readers import Entry
from paracore.text.wordlists import (
    ARTICLES,
    GRAMMATICAL_WORDS,
    NUMBER_WORDS,
    OUTRIGHT_NEGATIONS,
    PRONOUNS,
    word_set,
)

_LOG = logging.getLogger(__name__)
_PLAIN_WORDS = re.compile(r"[a-z]+(?:[ '-]{1,2}[a-z]+)*")
_NUMBERS = word_set("hundreds thousands millions billions dozens half twice").union(NUMBER_WORDS)
_OPPOSING_PREFIXES = ("un", "non", "dis", "in", "im", "il", "ir", "anti", "mis")


def fault(phrase: str, paraphrase: str) -> str | None:
    """Why a pair of keys is unusable, or None."""
    if not (_PLAIN_WORDS.fullmatch(phrase) and _PLAIN_WORDS.fullmatch(paraphrase)):
        return "digits or punctuation"
    old, new = phrase.split(" "), paraphrase.split(" ")
    changed = set(old) ^ set(new)
    if changed & _NUMBERS:
        return "changed number"
    if changed & PRONOUNS:
        return "changed person"
    if OUTRIGHT_NEGATIONS.isdisjoint(old) != OUTRIGHT_NEGATIONS.isdisjoint(new) or _opposed(changed):
        return "changed negation"
    if _letters(phrase) == _letters(paraphrase) or _same_lemmas(_content(old), _content(new)):
        return "mere inflection"
    if (old[0] in ARTICLES) != (new[0] in ARTICLES) and len(old) > 1 < len(new) and old[-1] == new[-1]:
        return "broken edge"
    if (old[-1] in ARTICLES) != (new[-1] in ARTICLES):
        return "broken edge"
    return None


def cleaned(entries: Iterable[Entry], dropped: Counter[str]) -> Iterator[Entry]:
    """The entries with no `fault`; the others are counted in `dropped`."""
    for entry in entries:
        reason = fault(key_of(entry.phrase), key_of(entry.paraphrase))
        if reason is None:
            yield entry
        else:
            dropped[reason] += 1


def best_per_phrase(entries: Iterable[Entry], limit: int, dropped: Counter[str]) -> Iterator[Entry]:
    """The best `limit` paraphrases of each phrase, in the order of a compiled dictionary."""
    table = PhraseTable.from_entries(entries, key=key_of, unscored=TOP_SCORE)
    for _, group in itertools.groupby(table, key=lambda entry: entry[0]):
        ranked = list(itertools.starmap(Entry, group))
        dropped["beyond the limit per phrase"] += len(ranked[limit:])
        yield from ranked[:limit]


def report_dropped(dropped: Counter[str]) -> None:
    for reason, count in (+dropped).most_common():
        _LOG.info("dropped %s: %s", f"{count:,}", reason)


def _letters(phrase: str) -> str:
    return re.sub(r"[ '-]", "", phrase)


def _content(words: list[str]) -> list[str]:
    return [word for word in words if word not in GRAMMATICAL_WORDS] or words


def _same_lemmas(old: list[str], new: list[str]) -> bool:
    return len(old) == len(new) and all(map(_same_lemma, old, new))


def _same_lemma(old: str, new: str) -> bool:
    # The suffixes cover words that the lexicon lacks.
    shorter, longer = sorted((old, new), key=len)
    return longer.removeprefix(shorter) in ("", "s", "es", "ed", "ing") or bool(lemmas(old) & lemmas(new))


def _opposed(words: set[str]) -> bool:
    return any(prefix + word in words for word in words if len(word) > 3 for prefix in _OPPOSING_PREFIXES)
