"""Whether a replacement, or a deletion, would break the grammar around it."""

from dge_jax.dictionary.build.inflection import head_of
from dge_jax.terms import frames
from dge_jax.terms.frames import bundled_frames
from dge_jax.terms.inflection import POS, parts_of_speech, tags_of
from dge_jax.terms.phrases import Key, phrase_key
from dge_jax.terms.prose import Tagged
from paracore.text.wordlists import ARTICLES, PREPOSITIONS

# A word is out of place if the old one is this many times as likely there, and it is rare there itself.
_ODDS = 5
_RARE = {"verb": 0.08, "noun": 0.03, "word": 0.03}
# The share of a noun's uses in the plural or after "a" that shows it to be countable.
_COUNTABLE = 0.08
# A verb that is this often passive has a participle that can stand before a noun.
_PASSIVE = 0.18
_ADVERBIAL = frozenset(["up", "out", "in", "on", "off", "down", "back", "away", "over"])
_CLITICS = frozenset(["'s", "'re", "'ve", "'d", "'ll", "'m"])
_STOPS = frozenset([".", ",", ":", "-LRB-", "-RRB-", ""])
_PAUSES = ("before ,", "before stop", "before CC", "takes nothing")
# Frames that stand in for an object, and their least share beside that of a plain one.
_LONGER = {"takes for": 0.4, "takes of": 0.4, "takes with": 0.4, "takes object do": 1.0}
_OBJECTS = ("takes object", "takes clause", "takes wh", "takes VBG", "takes two", "passive")


def _tag(tagged: Tagged, at: int) -> str:
    return tagged.tags[at] if 0 <= at < len(tagged.tags) else ""


def _is_out_of_place(old: str, new: str, found: list[str]) -> bool:
    counts, rare = bundled_frames(), _RARE[new.split()[0]]
    return any(
        counts.odds_against(old, new, frame) >= _ODDS and counts.share(new, frame) < rare for frame in found
    )


def _links(word: str) -> bool:
    """Whether the word is often a preposition or a conjunction."""
    return bundled_frames().share(f"word {word}", "IN", "CC", "TO") > 0.1


def _needs_more(old: str, new: str) -> bool:
    """Whether the new verb says with a longer frame what the old says with an object: "ask for", "let go"."""
    counts = bundled_frames()
    return any(
        counts.share(new, frame) > least * counts.share(new, "takes object")
        and counts.odds_against(new, old, frame) >= _ODDS
        for frame, least in _LONGER.items()
    )


def _verb_fits(tagged: Tagged, start: int, end: int, old: Key, new: Key) -> bool:
    found = frames.verb_frames(tagged.keys, tagged.tags, start, end)
    if len(new) > 1 and new[-1] == old[-1]:
        return True
    if len(new) > 1:
        if found[0].startswith("attributive") or (new[-1] in _ADVERBIAL and _tag(tagged, end) == "PRP"):
            return False
        if new[-1] in _ADVERBIAL and found[0] in ("takes nothing", "takes object", "passive"):
            return len(found) == 1
        if new[-1] in PREPOSITIONS and new[-1] not in _ADVERBIAL:
            return found[0].startswith(_OBJECTS) and len(found) == 1
    old_row, new_row = (" ".join(["verb", *side]) for side in (old, new))
    if found in (["takes object"], ["passive"]) and _needs_more(old_row, new_row):
        return False
    if found == ["attributive VBN"] and bundled_frames().share(new_row, "passive") > _PASSIVE:
        return True
    return not _is_out_of_place(old_row, new_row, found)


def _noun_fits(tagged: Tagged, start: int, end: int, old: Key, new: Key) -> bool:
    old_head, new_head = (f"noun {side[head_of(list(side), 'noun')]}" for side in (old, new))
    found = frames.noun_frames(tagged.keys, tagged.tags, start, end)
    # Labels and headings drop their articles, so a bare noun matters only if the old one is not counted.
    if bundled_frames().share(old_head if found == ["bare"] else new_head, "counted", "plural") > _COUNTABLE:
        return True
    return old_head == new_head or not _is_out_of_place(old_head, new_head, found)


def _phrase_fits(tagged: Tagged, start: int, end: int, old: Key, new: Key) -> bool:
    """Any other phrase is judged by its first and last words."""
    keys, tags, following = tagged.keys, tagged.tags, _tag(tagged, end)
    if new[-1] in _CLITICS:
        is_auxiliary = new[-1] != "'ve" or frames.complement(keys, tags, end) == "VBN"
        return is_auxiliary and following not in _STOPS and following != "CC"
    if "n't" in (old[-1], new[-1]) or old[-1] in _CLITICS:
        return True
    # A finite verb needs its subject, and "is" would open a question.
    loses_subject = tags[start] in ("PRP", "EX") and tags_of(new[0]) & frames.FINITE
    if loses_subject or (
        new[0] in frames.BE and old[0] not in frames.BE and _tag(tagged, start - 1) in (".", ":", "")
    ):
        return False
    if new[-1] == "to" != old[-1] and following == "VBG":
        return False
    if (
        following == "PRP"
        and old[-1] in PREPOSITIONS
        and tags[start] in ("DT", "PDT")
        and not _links(new[-1])
    ):
        return False  # "all of them"
    is_preposition = tags[start] == "IN" and tags[end - 1] == "IN" and old[-1] in PREPOSITIONS
    if is_preposition and new[-1] not in PREPOSITIONS - {"since"} and following not in ("CD", "$", *_STOPS):
        counts, row = bundled_frames(), f"word {new[-1]}"
        if counts.share(row, "takes object") < max(
            0.3 * bool(counts.count(row)), 2 * counts.share(row, "takes clause")
        ):
            return False
    if len(old) == 1 and tags[start] == "RB" and _links(new[0]) and not _links(old[0]):
        # An adverb can stand almost anywhere, but "so" opens its clause, and "at once" may also end it.
        opens, ends = _tag(tagged, start - 1) in {*_STOPS, "CC"}, following in _STOPS - {","}
        if not (following in ("CD", "$") or (opens and not ends) or (len(new) > 1 and following in _STOPS)):
            return False
    if new[-1] != old[-1]:
        found = frames.right_frames(keys, tags, end)
        if not _links(new[-1]) and (found[0] in _PAUSES or not _links(old[-1])):
            found = [frame for frame in found if frame not in _PAUSES and frame.startswith("takes")]
        if _is_out_of_place(f"word {old[-1]}", f"word {new[-1]}", found):
            return False
    if new[0] == old[0] or (len(old) > 1 and tags[start] in ("IN", "DT", "RB")) or tags[start] == "RB":
        return True
    return not _is_out_of_place(f"word {old[0]}", f"word {new[0]}", frames.left_frames(keys, tags, start))


def _can_go(tagged: Tagged, start: int, end: int) -> bool:
    """Only an adverb, an adjective before its noun, or a phrase that a preposition leads can be left out."""
    before, after, tags = _tag(tagged, start - 1), _tag(tagged, end), tagged.tags[start:end]
    is_alone = before in {*_STOPS, "CC"} - {","} and after in _STOPS - {","}
    if after == "CC" or is_alone or (before, after) == ("CC", ","):
        return False
    if set(tags) <= {"RB", "UH"}:
        return before != "RB" or (after not in _STOPS and tagged.keys[start - 1] in ("not", "n't"))
    if set(tags) == {"JJ"}:
        return after in frames.NOUNS and before not in ("RB", "RBR", "RBS", "CC", ",")
    is_whole = after not in frames.NOUNS and tagged.keys[end : end + 1] not in (["of"], ["to"], ["that"])
    is_aside = (
        before in _STOPS and after == "," and tags[0] not in frames.NOUNS and tags[-1] not in frames.FINITE
    )
    return is_aside or (tags[0] == "IN" and tags[-1] in frames.NOUNS and is_whole)


def fits(tagged: Tagged, start: int, end: int, old: str, new: str, pos: str) -> bool:
    """`old` and `new` are the entry's sides, as lemmas if `pos` is set."""
    if not new:
        return _can_go(tagged, start, end)
    old_key, new_key = phrase_key(old), phrase_key(new)
    is_determined = _tag(tagged, start - 1) in ("DT", "PRP$", "JJ", "POS")
    if is_determined and new_key[0] in ARTICLES and old_key[0] not in ARTICLES:
        return False
    # Sides with no part of speech in common: "the setup" is right where "setup the tool" is not.
    here, theirs = POS.get(tagged.tags[start]), set(parts_of_speech(new))
    if not pos and parts_of_speech(old) and {here, *theirs} == {"noun", "verb"} and here not in theirs:
        return False
    # The counts know nothing of signs, names and spellings.
    if not any(map(str.isalpha, old)) or new[1:] != new[1:].lower() or "".join(old_key) == "".join(new_key):
        return True
    if pos not in ("noun", "verb"):
        return _phrase_fits(tagged, start, end, old_key, new_key)
    return (_verb_fits if pos == "verb" else _noun_fits)(tagged, start, end, old_key, new_key)
