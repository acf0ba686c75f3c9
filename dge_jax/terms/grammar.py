"""Whether a replacement, or a deletion, would break the grammar around it."""

from dge_jax.dictionary.build.inflection import head_of
from dge_jax.terms import frames
from dge_jax.terms.frames import bundled_frames
from dge_jax.terms.phrases import Key
from dge_jax.terms.prose import Tagged
from paracore.text.wordlists import ARTICLES, PREPOSITIONS

# A word is out of place if the old one is this many times as likely there, and it is rare there itself.
_ODDS = 5
_RARE = {"verb": 0.08, "noun": 0.03, "word": 0.03}
_ADVERBIAL = frozenset(["up", "out", "in", "on", "off", "down", "back", "away", "over"])
_CLITICS = frozenset(["'s", "'re", "'ve", "'d", "'ll", "'m"])
_STOPS = frozenset([".", ",", ":", "-LRB-", "-RRB-", ""])
_PAUSES = ("before ,", "before stop", "before CC", "takes nothing")
_OBJECTS = ("takes object", "takes clause", "takes wh", "takes VBG", "takes two", "passive")


def _tag(tagged: Tagged, at: int) -> str:
    return tagged.tags[at] if 0 <= at < len(tagged.tags) else ""


def _is_out_of_place(old: str, new: str, found: list[str]) -> bool:
    counts, rare = bundled_frames(), _RARE[new.split()[0]]
    return any(
        counts.odds_against(old, new, frame) >= _ODDS and counts.share(new, frame) < rare for frame in found
    )


def _is_seldom(pos: str, old: str, new: str) -> bool:
    """Whether the new word is seldom this part of speech, as "buy" is a noun, though the old one is not."""
    counts = bundled_frames()

    def share(word: str) -> float:
        uses = {kind: counts.count(f"{kind} {word}") or frames.FEWEST for kind in ("noun", "verb")}
        return uses[pos] / sum(uses.values())

    return share(new) < min(_RARE["verb"], share(old) / _ODDS)


def _links(word: str) -> bool:
    """Whether the word is often a preposition or a conjunction."""
    return bundled_frames().share(f"word {word}", "IN", "CC", "TO") > 0.1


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
    return not _is_out_of_place("verb " + " ".join(old), "verb " + " ".join(new), found)


def _noun_fits(tagged: Tagged, start: int, end: int, old: Key, new: Key) -> bool:
    old_head, new_head = (f"noun {side[head_of(list(side), 'noun')]}" for side in (old, new))
    found = frames.noun_frames(tagged.keys, tagged.tags, start, end)
    # Labels and headings drop their articles, so a bare noun matters only if the old one is not counted.
    if found == ["bare"] and bundled_frames().share(old_head, "counted", "plural") > _RARE["verb"]:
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
    if new[-1] == "to" != old[-1] and following == "VBG":
        return False
    is_inside_clause = _tag(tagged, start - 1) not in {*_STOPS, "CC"} and following not in {
        *_STOPS,
        "CD",
        "$",
    }
    if len(old) == 1 and tags[start] == "RB" and is_inside_clause and _links(new[0]) and not _links(old[0]):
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
    if (
        after == "CC"
        or (before == "CC" and after in _STOPS)
        or (before in _STOPS and after in _STOPS - {","})
    ):
        return False
    if set(tags) <= {"RB", "UH"}:
        return before != "RB" or (after not in _STOPS and tagged.keys[start - 1] in ("not", "n't"))
    if set(tags) == {"JJ"}:
        return after in frames.NOUNS and before not in ("RB", "RBR", "RBS", "CC", ",")
    is_whole = after not in frames.NOUNS and tagged.keys[end : end + 1] not in (["of"], ["to"], ["that"])
    is_aside = before in _STOPS and after == "," and tags[0] not in frames.NOUNS
    return is_aside or (tags[0] == "IN" and tags[-1] in frames.NOUNS and is_whole)


def fits(tagged: Tagged, start: int, end: int, old: Key, new: Key, pos: str, is_given: bool) -> bool:
    """`old` and `new` are the entry's sides, as lemmas if `pos` is set. `is_given`: the user chose `pos`."""
    if not new:
        return _can_go(tagged, start, end)
    if (
        new[0] in ARTICLES
        and old[0] not in ARTICLES
        and _tag(tagged, start - 1) in ("DT", "PRP$", "JJ", "POS")
    ):
        return False
    if pos not in ("noun", "verb"):
        return _phrase_fits(tagged, start, end, old, new)
    if not is_given and len(old) == len(new) == 1 and _is_seldom(pos, old[0], new[0]):
        return False
    return (_verb_fits if pos == "verb" else _noun_fits)(tagged, start, end, old, new)
