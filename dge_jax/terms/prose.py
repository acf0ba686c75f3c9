"""One string as a reader meets it: its words without the marks between them, and their tags."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from dge_jax.terms.phrases import composed
from dge_jax.terms.tagger import OPAQUE, bundled_tagger
from paracore.markup import Markup, Span, blank_out
from paracore.text.tokens import normalize, token_spans
from paracore.text.wordlists import STOP_WORDS

# Stands for a written line break, or the edge of one of ICU's branches. No phrase crosses it.
BREAK = "\x02"
_UNSEEN = re.compile(r"<!--|\{/\*|\[\^|&(?:nbsp|#160);|[*_~]")
_BREAKING = re.compile(r"\\[nrt]|<br", re.IGNORECASE)
_BEFORE_SENTENCE = frozenset([".", "?", "!", ":", "|", "-", "–", "—", "•", "…", BREAK])
_OPENERS = frozenset("\"'([")
_STRAIGHT_QUOTES = str.maketrans("’‘“”", "''\"\"")


@lru_cache(1 << 16)
def _key(word: str) -> str:
    return composed(normalize(word))


class Tagged(NamedTuple):
    """An opaque span counts as one word here. Token `i` of the prose is word `places[i]`."""

    keys: list[str]
    tags: list[str]
    probabilities: np.ndarray
    places: list[int]


class Prose:
    """`plain` is the text with its marks blanked out; `keys`, `starts` and `ends` describe its tokens."""

    def __init__(self, markup: Markup, is_heading: bool = False) -> None:
        self.text, self.is_heading = markup.text, is_heading
        self.closers = {pair.closer.start for pair in markup.pairs}
        self.opaque: list[Span] = []
        unseen = markup.marks
        breaks = [mark for mark in unseen if mark.kind in ("message", "branch")]
        for span in markup.opaque:
            if span.kind in ("escape", "markup") and _BREAKING.match(self.text, span.start):
                breaks.append(span)
                unseen.append(span)
            elif span.kind in ("comment", "markup") and _UNSEEN.match(self.text, span.start):
                unseen.append(span)
            else:
                self.opaque.append(span)
        heads = sorted(Span(start, start + 1, "") for start, _, _ in breaks)
        self.plain = blank_out(blank_out(self.text, sorted(unseen), " "), heads, BREAK)
        spans = token_spans(self.plain)
        self.starts, self.ends = [start for start, _ in spans], [end for _, end in spans]
        keys = [self.plain[start:end].lower() for start, end in spans]
        self.keys = tuple(keys if self.plain.isascii() else map(_key, keys))
        self._opaque_starts = [span.start for span in self.opaque]

    def word(self, at: int) -> str:
        return self.plain[self.starts[at] : self.ends[at]] if 0 <= at < len(self.keys) else ""

    def key(self, at: int) -> str:
        return self.keys[at] if 0 <= at < len(self.keys) else ""

    def tokens_in(self, start: int, end: int) -> tuple[int, int]:
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def is_inside_opaque(self, position: int) -> bool:
        before = bisect_left(self._opaque_starts, position) - 1
        return before >= 0 and position < self.opaque[before].end

    def opens_sentence(self, at: int) -> bool:
        before = at - 1
        while self.key(before) in _OPENERS or self.key(before) == ")":
            before -= 1
        if before < 0 or (self.keys[before] == "," and self.keys[at - 1] == '"'):
            return True
        # An emoji or another sign may stand first.
        return self.keys[before] in _BEFORE_SENTENCE or (before == 0 and not self.keys[0][0].isalnum())

    @cached_property
    def _words(self) -> list[str]:
        return re.findall(r"[^\W\d_][\w'’-]*", blank_out(self.plain, self.opaque, " "))

    @cached_property
    def is_shouted(self) -> bool:
        return len(self._words) > 1 and all(map(str.isupper, self._words))

    @cached_property
    def is_title(self) -> bool:
        """Whether every word that matters has a capital, which then says nothing of names."""
        capitals = [word for word in self._words if word not in STOP_WORDS]
        if len(capitals) < 2 or any(map(str.islower, capitals)):
            return False
        return self.is_heading or self.is_shouted or self.keys[-1] not in (".", "?", "!")

    @cached_property
    def tagged(self) -> Tagged:
        words, places, opaque = [], [], set(self._opaque_starts)
        plain = self.plain.translate(_STRAIGHT_QUOTES)
        for start, end, key in zip(self.starts, self.ends, self.keys, strict=True):
            if start in opaque:
                words.append(OPAQUE)
            elif not (opaque and self.is_inside_opaque(start)):
                words.append("." if key == BREAK else key if self.is_title else plain[start:end])
            places.append(len(words) - 1)
        tagger = bundled_tagger()
        probabilities = tagger.probabilities(words)
        tags = [tagger.tags[column] for column in probabilities.argmax(axis=1).tolist()]
        return Tagged([word.lower() for word in words], tags, probabilities, places)

    def chances(self, at: int) -> dict[str, float]:
        """The probability of each tag for a token."""
        row = self.tagged.probabilities[self.tagged.places[at]]
        return dict(zip(bundled_tagger().tags, row.tolist(), strict=True))
