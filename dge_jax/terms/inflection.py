"""The forms of an entry: under each tag, what its phrase looks like and what replaces it."""

import functools
import re
from itertools import takewhile
from typing import NamedTuple

from dge_jax.dictionary.build.inflection import head_of, regular_forms, word_forms
from dge_jax.terms.frames import FEWEST, bundled_frames
from dge_jax.terms.tagger import bundled_tagger
from paracore.text.wordlists import AUXILIARIES, GRAMMATICAL_WORDS, PARTICLES, PREPOSITIONS, STOP_WORDS

TAGS = {
    "noun": ("NN", "NNS"),
    "verb": ("VB", "VBP", "VBZ", "VBD", "VBN", "VBG"),
    "adjective": ("JJ", "JJR", "JJS"),
    "adverb": ("RB", "RBR", "RBS"),
}
POS = {tag: pos for pos, tags in TAGS.items() for tag in tags}
# In place of a tag: the pair holds whatever the word is.
ANY = ""
_CLOSED = (GRAMMATICAL_WORDS | PREPOSITIONS | AUXILIARIES) - {"be", "do", "have", "back", "forward"}
_FINITE = {"VBZ": "is has does", "VBP": "am are", "VBD": "was were had did", "VBN": "been had"}
_DEGREES = {"JJR": "more", "RBR": "more", "JJS": "most", "RBS": "most"}
# The share of a word's uses that adds a tag which the lexicon lacks, as it lacks the noun "log".
_ATTESTED = 0.1
_SELDOM = 0.06
_ENDINGS = {"VBD": "ed", "VBN": "ed", "VBG": "ing"}
_PREFIXED = re.compile(r"(.+-|re|un|pre|over|under|auto|sub|mis)(.{3,})")
_DOUBLES = re.compile(r"[^aeiou]+[aeiou][bdgmnpt]")
_cached = functools.lru_cache(1 << 17)


class Form(NamedTuple):
    """A replacement under one tag; None if it has no such form. `pos` is set if it was inflected."""

    new: str | None
    pos: str = ""


@_cached
def tags_of(word: str) -> frozenset[str]:
    """The tags of the open classes that a lower-case word can have; none if it is unknown or closed."""
    if word in _CLOSED:
        return frozenset(tag for tag, words in _FINITE.items() if word in words.split())
    row, frames = f"word {word}", bundled_frames()
    attested = [tag for tag in POS if frames.share(row, tag) > _ATTESTED] if frames.count(row) else []
    return frozenset([*bundled_tagger().lexicon.get(word, "").split(), *attested])


def is_ordinary(word: str) -> bool:
    return word in bundled_tagger().lexicon or word in STOP_WORDS


def _is_unknown(word: str) -> bool:
    return not is_ordinary(word) and bool(
        re.fullmatch(r"[^\W_][\w-]*[^\W\d_](?<!ed)(?<!ing)(?<![^s]s)", word)
    )


def _can_be(word: str, pos: str) -> bool:
    if _is_unknown(word):
        return pos in ("noun", "verb") or TAGS[pos][0] in tags_of(word)
    tags = bundled_tagger().lexicon.get(word, "").split()
    if pos == "noun" and "VB" in tags and not bundled_frames().count(f"verb {word}"):
        return True  # The lexicon has "advert" as a verb alone, and the word is too rare to tell.
    # The tagger takes many a plural or participle for a lemma.
    is_inflected = bool(tags) and not any(TAGS[own][0] in tags for own in TAGS)
    return TAGS[pos][0] in tags_of(word) and not is_inflected


@_cached
def parts_of_speech(phrase: str) -> tuple[str, ...]:
    """Those in which the phrase is a lemma."""
    words = phrase.lower().split()
    if len(words) == 1:
        is_name = phrase[1:] != phrase[1:].lower()
        return tuple(pos for pos in (["noun"] if is_name else TAGS) if _can_be(words[0], pos))
    if not words or words[0] in _CLOSED:
        return ()
    is_phrasal = words[1] in _CLOSED - {"of"} or words[-1] in PARTICLES
    is_verb = _can_be(words[0], "verb") and (is_phrasal or is_ordinary(words[0])) and words[1] != "of"
    is_noun = words[-1] not in _CLOSED and _can_be(words[head_of(words, "noun")], "noun")
    return ("noun",) * is_noun + ("verb",) * is_verb


def _guessed_forms(word: str) -> dict[str, tuple[str, ...]]:
    """As "re-run" follows "run", and "grep" doubles its last letter."""
    table = regular_forms(word)
    if table and _DOUBLES.fullmatch(word):
        table |= {tag: (word + word[-1] + ending,) for tag, ending in _ENDINGS.items()}
    if derived := _PREFIXED.fullmatch(word):
        table |= {tag: (derived[1] + forms[0],) for tag, forms in word_forms(derived[2]).items()}
    return table


def _word_table(word: str, pos: str) -> dict[str, tuple[str, ...]]:
    known = word_forms(word)
    table = known if TAGS[pos][0] in known or word in AUXILIARIES else _guessed_forms(word)
    table = {tag: table[tag] for tag in TAGS[pos] if tag in table}
    if pos == "noun" and word == "person":
        table["NNS"] = ("people", "persons")
    elif len(table.get("NNS", ())) > 1 and table["NNS"][0] != word:
        # The lexicon lists the singular too for a noun that can be uncountable.
        table["NNS"] = tuple(form for form in table["NNS"] if form != word)
    return table | dict.fromkeys(TAGS[pos][: 2 if pos == "verb" and word != "be" else 1], (word,))


@_cached
def paradigm(phrase: str, pos: str) -> dict[str, tuple[str, ...]]:
    """The spellings of a lemma under each tag, the usual one first. Only its head changes."""
    words = phrase.split()
    at = head_of(phrase.lower().split(), pos)
    head = words[at]
    table = _word_table(head.lower(), pos)
    if pos == "noun" and head[-1].isupper() and len(head) > 1:
        table = {"NN": (head.lower(),), "NNS": (head.lower() + "s",)}

    def spelled(form: str) -> str:
        shared = sum(takewhile(bool, map(str.__eq__, form, head.lower())))
        return " ".join([*words[:at], head[:shared] + form[shared:], *words[at + 1 :]])

    return {tag: tuple(map(spelled, forms)) for tag, forms in table.items()}


def forms_of(phrase: str, given: tuple[str, ...]) -> dict[str, set[str]]:
    """Each spelling of the phrase with its tags, in the `given` parts of speech or else in all of its own."""
    found: dict[str, set[str]] = {phrase: set()}
    for pos in _lemma_parts(phrase, given):
        for tag, spellings in paradigm(phrase, pos).items():
            for spelling in spellings:
                found.setdefault(spelling, set()).add(tag)
    return found


def _lemma_parts(phrase: str, given: tuple[str, ...]) -> tuple[str, ...]:
    """The user's word on a part of speech outranks the lexicon's, unless the phrase is inflected already."""
    own = parts_of_speech(phrase)
    return tuple(pos for pos in given if pos in own or not _literal_tags(phrase, pos)) if given else own


def _literal_tags(phrase: str, pos: str) -> set[str]:
    """The tags of one part of speech that the phrase has as it stands."""
    words = phrase.lower().split()
    if not words or (len(words) > 1 and pos != "verb" and (pos != "noun" or {words[0], words[-1]} & _CLOSED)):
        return set()
    return set(TAGS[pos]) & tags_of(words[head_of(words, pos)].replace("’", "'").removesuffix("n't"))


def _is_alike(old: str, new: str) -> bool:
    return old[:3].lower() == new[:3].lower() or old[-4:].lower() == new[-4:].lower()


def _is_seldom(word: str, pos: str) -> bool:
    """Whether running text hardly bears the lexicon out, as with the verb "volume"."""
    counts = bundled_frames()
    uses = {kind: counts.count(f"{kind} {word}") or FEWEST for kind in ("noun", "verb")}
    others = counts.count(f"word {word}", "JJ") + counts.count(f"word {word}", "RB")
    return pos in uses and uses[pos] < _SELDOM * (sum(uses.values()) + others)


def counterparts(old: str, new: str, given: tuple[str, ...]) -> dict[str, dict[str, Form]]:
    """For each spelling of `old`, what replaces it under each tag. Under any other tag it is no finding."""
    theirs = _lemma_parts(new, given) if new else ()
    if not given and _is_unknown(new.lower()):
        # A new word is most likely a noun, unless it is made like the old one: "blacklist", "denylist".
        own = parts_of_speech(old)
        theirs = own if "noun" not in own or _is_alike(old, new) else tuple({*theirs} - {"verb"})
    shared = lemmas = [pos for pos in _lemma_parts(old, given) if pos in theirs]
    if not given and not _is_alike(old, new):
        shared = [pos for pos in shared if not _is_seldom(new.lower(), pos)] or shared
    table: dict[str, dict[str, Form]] = {}
    for pos in shared:
        written = paradigm(new, pos)
        for tag, spellings in paradigm(old, pos).items():
            degree = f"{_DEGREES[tag]} {new}" if tag in _DEGREES else None
            for spelling in spellings:
                # Two spellings of a word may share a form: "enroll" and "enrol" have "enrolled".
                is_shared = spelling in written.get(tag, ()) or (tag in _ENDINGS and old == new + new[-1])
                form = spelling if is_shared else written[tag][0] if tag in written else degree
                table.setdefault(spelling, {})[tag] = Form(form, pos)
    # Both sides may be inflected already: "contains", "has".
    for pos in (pos for pos in given or TAGS if pos not in lemmas):
        own_tags, their_tags = _literal_tags(old, pos), _literal_tags(new, pos)
        if own_tags & their_tags or (given and old not in table):
            for tag in own_tags or TAGS[pos]:
                fits = tag in their_tags or not own_tags & their_tags
                table.setdefault(old, {}).setdefault(tag, Form(new if fits else None))
    table.setdefault(old, {ANY: Form(new)})
    return table
