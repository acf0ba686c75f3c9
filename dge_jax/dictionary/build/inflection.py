"""Carrying a pair of lemmas over to matching forms: buy -> purchase gives bought -> purchased."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator

from paracore.readers import Entry
from paracore.text.tokens import words as token_keys
from paracore.text.wordlists import AUXILIARIES, GRAMMATICAL_WORDS, PARTICLES

# The Penn Treebank tags of each part of speech, the lemma's first.
TAGS = {
    "noun": ("NN", "NNS"),
    "verb": ("VB", "VBZ", "VBD", "VBN", "VBG"),
    "adj": ("JJ", "JJR", "JJS"),
    "adv": ("RB",),
}
_CACHED_WORDS = 1 << 17


def inflected(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Each entry, then its other forms in every part of speech that both sides can be.

    A form whose counterpart depends on the sentence is left out: "selected" may be "chose" or "chosen".
    """
    for entry in entries:
        yield entry
        phrase, paraphrase = (" ".join(token_keys(side)) for side in entry[:2])
        for old, new in matching_forms(phrase, paraphrase, _shared_parts_of_speech(phrase, paraphrase)):
            if old != phrase:
                yield Entry(old, new, entry.score)


def matching_forms(phrase: str, paraphrase: str, parts_of_speech: Iterable[str]) -> list[tuple[str, str]]:
    """Each form of `phrase` that has exactly one counterpart among the forms of `paraphrase`."""
    counterparts: dict[str, set[str]] = {}
    for pos in parts_of_speech:
        old_forms, new_forms = forms(phrase, pos), forms(paraphrase, pos)
        for tag, spellings in old_forms.items():
            for old in spellings if tag in new_forms else ():
                counterparts.setdefault(old, set()).add(new_forms[tag][0])
    return [(old, *new) for old, new in counterparts.items() if len(new) == 1]  # type: ignore[misc]


def every_form(phrase: str, paraphrase: str) -> set[tuple[str, str]]:
    """A pair in all forms and spellings that it could have, whatever its part of speech."""
    tables = [(forms(phrase, pos), forms(paraphrase, pos)) for pos in TAGS]
    return {
        pair for old, new in tables for tag in old for pair in itertools.product(old[tag], new.get(tag, ()))
    }


def forms(phrase: str, pos: str) -> dict[str, tuple[str, ...]]:
    """The spellings of a lemma under each tag of `pos`, the usual one first. Only its head changes."""
    words = phrase.split(" ")
    head = head_of(words, pos)
    lemma_tag, *other_tags = TAGS[pos]
    found: dict[str, tuple[str, ...]] = {lemma_tag: (phrase,)}
    table = word_forms(words[head]) if lemmas(words[head]) else regular_forms(words[head])
    for tag in other_tags if pos != "adj" or len(words) == 1 else ():
        spellings = table.get(tag, ())
        if tag == "NNS":  # The lexicon lists the singular too for a noun that can be uncountable.
            spellings = tuple(spelling for spelling in spellings if spelling != words[head])
        if spellings:
            found[tag] = tuple(" ".join([*words[:head], form, *words[head + 1 :]]) for form in spellings)
    return found


@functools.lru_cache(_CACHED_WORDS)
def lemmas(word: str) -> frozenset[str]:
    """The lemmas of which `word` is a form; none if the lexicon lacks it."""
    import lemminflect

    return frozenset(lemma for group in lemminflect.getAllLemmas(word).values() for lemma in group)


@functools.lru_cache(_CACHED_WORDS)
def word_forms(word: str) -> dict[str, tuple[str, ...]]:
    import lemminflect

    if word in AUXILIARIES - {"do", "have"}:
        return {}
    table = dict(lemminflect.getAllInflections(word))
    if "VBD" in table:
        table.setdefault("VBN", table["VBD"])
    return table


def regular_forms(word: str) -> dict[str, tuple[str, ...]]:
    """The forms of a word too new or rare for the lexicon, unless it looks inflected already."""
    if word in GRAMMATICAL_WORDS or not re.fullmatch(r"[a-z-]{3,}(?<!ed)(?<!ing)(?<![^s]s)", word):
        return {}
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", word)
    with_s = stem + ("es" if re.search(r"(?:[sxz]|[cs]h)$", word) else "s")
    past = stem.removesuffix("e") + "ed"
    with_ing = re.sub(r"(?<=[^e])e$", "", word) + "ing"
    return {"NNS": (with_s,), "VBZ": (with_s,), "VBD": (past,), "VBN": (past,), "VBG": (with_ing,)}


def head_of(words: list[str], pos: str) -> int:
    if pos == "verb":
        return 0
    # "piece of advice" has its head before the preposition.
    return next((at - 1 for at in range(1, len(words) - 1) if words[at] in PARTICLES), len(words) - 1)


def _can_be(phrase: str, pos: str) -> bool | None:
    """None if the lexicon lacks the phrase's head."""
    words = phrase.split(" ")
    head = words[head_of(words, pos)]
    if pos != "verb" and ({head, words[0]} & GRAMMATICAL_WORDS or words[-1] in PARTICLES):
        return False
    if not lemmas(head):
        return None if regular_forms(head) else False
    return TAGS[pos][0] in word_forms(head)


def _shared_parts_of_speech(phrase: str, paraphrase: str) -> list[str]:
    readings = {pos: {_can_be(phrase, pos), _can_be(paraphrase, pos)} for pos in ("noun", "verb", "adj")}
    shared = [pos for pos, known in readings.items() if False not in known]
    # An unknown word is most likely a noun, and "credit card" is one although "credit" can be a verb.
    if "noun" in shared and (None in readings["noun"] | readings["verb"] or " " in phrase + paraphrase):
        return ["noun"]
    return shared
