"""The frames that a word stands in, such as "passive" or "object to do", and how often each word does.

A replacement breaks the grammar if it is almost never seen in a frame that is usual for the word that it
replaces: "permit users to" is common, and "let users to" is not.
"""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from dge_jax.terms.tagger import FOLDER, unpack
from paracore.text.wordlists import PARTICLES

FINITE = frozenset(["VBZ", "VBP", "VBD", "MD"])
NOUNS = frozenset(["NN", "NNS", "NNP", "NNPS"])
QUOTES = frozenset(["``", "''"])
BE = frozenset(["be", "am", "is", "are", "was", "were", "been", "being", "'re", "'m"])
_HAVE = frozenset(["have", "has", "had", "having", "'ve", "'d"])
_MODIFIERS = frozenset(["JJ", "JJR", "JJS", "CD", "POS", "$", *QUOTES])
_DETERMINERS = frozenset(["DT", "PDT", "PRP$", "WP$"])
_CLASSES = {
    **dict.fromkeys(NOUNS, "noun"),
    **dict.fromkeys(FINITE, "finite"),
    **dict.fromkeys(["JJ", "JJR", "JJS"], "adjective"),
    **dict.fromkeys(["RB", "RBR", "RBS"], "adverb"),
    **dict.fromkeys(["WDT", "WP", "WP$", "WRB"], "wh"),
    **dict.fromkeys(["DT", "PDT", "PRP$"], "determiner"),
    **dict.fromkeys(["IN", "RP"], "preposition"),
    **{tag: tag for tag in ("VB", "VBG", "VBN", "TO", "CC", "CD", "PRP")},
}
_NAMED = {
    **{key: key for key in ("a", "the", "of", "to", ",", "more", "very")},
    **{"an": "a", "most": "more", "less": "more", "least": "more"},
    **dict.fromkeys(BE, "be"),
}
_LONGEST_PHRASE = 8
# Counts are stored as one byte, in steps of this ratio.
STEP = 1.1
# Columns beside the frames and tags. Uses as a name are no part of the total.
TOTAL, NAME = "total", "name"
# A word with fewer uses has no row.
FEWEST = 40


def _class(keys: Sequence[str], tags: Sequence[str], at: int) -> str:
    if not 0 <= at < len(keys):
        return "stop"
    return _NAMED.get(keys[at]) or _CLASSES.get(tags[at], "stop")


def _phrase_end(tags: Sequence[str], start: int) -> int:
    """Where the simple noun phrase at `start` ends; `start` if there is none."""
    if tags[start] in ("PRP", "EX"):
        return start + 1
    end = start
    for at in range(start, min(len(tags), start + _LONGEST_PHRASE)):
        tag = tags[at]
        if tag in NOUNS or tag == "CD" or (tag in _DETERMINERS and at == end < start + 2):
            if tag in _DETERMINERS and at > start and tags[start] not in _DETERMINERS:
                break
            end = at + 1
        elif tag not in _MODIFIERS and not (tag in ("VBN", "VBG", "RB") and tags[at - 1] in _DETERMINERS):
            break
    return end


def complement(keys: Sequence[str], tags: Sequence[str], start: int) -> str:
    """What follows a word, as a verb or a preposition would select it."""
    while start < len(tags) and (tags[start] == "RB" or tags[start] in QUOTES):
        start += 1
    if start == len(tags):
        return "nothing"
    key, tag = keys[start], tags[start]
    if tag == "TO":
        return "to do"
    if tag == "IN" and key in ("that", "whether"):
        return key
    if tag in ("IN", "RP"):
        return key if key in PARTICLES else "nothing"
    if (end := _phrase_end(tags, start)) == start:
        kind = _CLASSES.get(tag, "")
        return kind if kind in ("adjective", "wh", "finite", "VB", "VBG", "VBN") else "nothing"
    while end < len(tags) and (tags[end] == "RB" or tags[end] in QUOTES):
        end += 1
    following = tags[end] if end < len(tags) else ""
    if following in FINITE:
        return "clause"
    if following in ("DT", "PRP$") and tag == "PRP":
        return "two objects"
    return {"TO": "object to do", "VB": "object do"}.get(following, "object")


def verb_frames(keys: Sequence[str], tags: Sequence[str], start: int, end: int) -> list[str]:
    after, before = complement(keys, tags, end), start - 1
    while before >= 0 and tags[before] in ("RB", "PRP"):
        before -= 1
    tag, previous = tags[start], _class(keys, tags, before)
    if tag in ("VBN", "VBG") and previous in ("a", "the", "determiner", "adjective", "CD"):
        return [f"attributive {tag}"]
    if tag == "VBN" and not (before >= 0 and keys[before] in _HAVE):
        return ["passive", f"passive {after}"] if after in ("to do", "that", "adjective") else ["passive"]
    return [f"takes {after}"]


def noun_frames(keys: Sequence[str], tags: Sequence[str], start: int, end: int) -> list[str]:
    """Whether the noun is counted here."""
    if tags[end - 1] == "NNS":
        return ["plural"]
    if end < len(tags) and tags[end] in NOUNS:
        return []
    before = start - 1
    while before >= 0 and (tags[before] in ("JJ", "NN", "NNP", "VBN") or tags[before] in QUOTES):
        before -= 1
    if before >= 0 and keys[before] in ("a", "an", "each", "every", "another", "one"):
        return ["counted"]
    return ["bare"] if before >= 0 and (tags[before] == "IN" or tags[before][:2] == "VB") else []


def left_frames(keys: Sequence[str], tags: Sequence[str], start: int) -> list[str]:
    return [f"after {_class(keys, tags, start - 1)}"]


def right_frames(keys: Sequence[str], tags: Sequence[str], end: int) -> list[str]:
    return [f"before {_class(keys, tags, end)}", f"takes {complement(keys, tags, end)}"]


class Frames:
    """Counts from running text. A row is "verb LEMMA", "noun LEMMA", or "word WORD" for all of its uses."""

    def __init__(self, stored: Mapping[str, np.ndarray]) -> None:
        self._rows, self._columns = (
            {name: number for number, name in enumerate(unpack(stored[axis]))} for axis in ("rows", "columns")
        )
        self._levels = stored["levels"]

    def count(self, row: str, frame: str = TOTAL) -> float:
        if row not in self._rows or frame not in self._columns:
            return 0
        level = int(self._levels[self._rows[row], self._columns[frame]])
        return STEP ** (level - 1) if level else 0

    def share(self, row: str, *frames: str) -> float:
        return sum(self.count(row, frame) for frame in frames) / max(1, self.count(row))

    def odds_against(self, old: str, new: str, frame: str) -> float:
        """How many times rarer `new` is in the frame than `old` is; 0 if nothing is known of `new`."""
        usual = old if self.count(old) else old.split()[0]  # The row of all verbs, nouns or words.
        # The frame at hand is one more sighting of the old word.
        expected = self.count(new) * (self.count(usual, frame) + 1) / (self.count(usual) + 1)
        return expected / (self.count(new, frame) + 1)


@functools.cache
def bundled_frames() -> Frames:
    with np.load(FOLDER / "frames.npz") as stored:
        return Frames(stored)
