"""From token keys back to text that is cased and spaced like the sentence it came from."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from dge_jax.pipeline.spacing import CLITICS, needs_space, opening_quotes
from dge_jax.terms.articles import mend_article
from paracore.text.figures import is_spelled
from paracore.text.names import is_shouted
from paracore.text.protected import protected_spans
from paracore.text.sentences import sentence_spans
from paracore.text.tokens import Token, tokenize

_STAND_IN = re.compile(r"<\w+>")
# Marks with no spacing rule of their own, which keep the one they had.
_CLINGING = re.compile(r"[-–—*_~`#@&+=]+|</?[A-Za-z][^<>]*>")
_TREEBANK = {"``": '"', "''": '"', "`": "'", "-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]"}
_BEFORE_NOT = {"can": "ca", "will": "wo", "shall": "sha"}
_ALONE = {short: full for full, short in _BEFORE_NOT.items()}
# Occurrences of a word tried on each side of the expected one, which keeps a repetitive text linear.
_REACH = 16
_CURLY = {'"': "”“", "'": "’‘"}


@dataclass
class _Piece:
    """An output token: a copy of base token `origin`, or spaced like tokens `left` and `right`."""

    key: str
    text: str
    origin: int | None = None
    left: int | None = None
    right: int | None = None


def _capitalised(word: str) -> str:
    return word[0].upper() + word[1:] if word.islower() else word


class _Writer:
    """Writes pieces in the habits of one base sentence."""

    def __init__(
        self,
        base: str,
        tokens: Sequence[Token],
        cased: Mapping[str, str],
        is_common: Callable[[str], bool] | None,
    ) -> None:
        self.base, self.tokens, self.cased = base, tokens, cased
        self.shouted = is_shouted(base)
        # With no vocabulary, only other evidence makes a first word a name.
        spans = [s for s in protected_spans(base, is_common or (lambda key: True)) if not is_spelled(base, s)]
        covered = {position for start, end, _ in spans for position in range(start, end)}
        self.fixed = {
            i for i, token in enumerate(tokens) if token.start in covered or _STAND_IN.fullmatch(token.key)
        }
        starts = {start for start, _ in sentence_spans(base)}
        self.openers, waiting = [], False
        for i, token in enumerate(tokens):
            waiting = waiting or token.start in starts
            if waiting and (i in self.fixed or token.key[0].isalnum()):
                self.openers.append(i)
                waiting = False
        first = self.openers[0] if self.openers else None
        self.uses_capitals = first is None or first in self.fixed or not self.copy(first).text.islower()

    def copy(self, i: int) -> _Piece:
        key, start, end = self.tokens[i]
        return _Piece(key if key == "`" else _TREEBANK.get(key, key), self.base[start:end], i, i, i)

    def new(self, key: str) -> _Piece:
        key = _TREEBANK.get(key, key)
        text = "I" if key == "i" else self.cased.get(key, key)
        if "’" in self.base:
            text = text.replace("'", "’")
        return _Piece(key, text.upper() if self.shouted else text)

    @staticmethod
    def _follows(before: _Piece, piece: _Piece) -> bool:
        return before.origin is not None and before.origin + 1 == piece.origin

    def _mend_contractions(self, pieces: list[_Piece]) -> None:
        for piece, after in zip(pieces, [*pieces[1:], None], strict=True):
            successor = self.tokens[piece.origin + 1 : piece.origin + 2] if piece.origin is not None else []
            if after and after.key == "n't":
                form = _BEFORE_NOT.get(piece.key)
            else:
                form = _ALONE.get(piece.key) if [token.key for token in successor] == ["n't"] else None
            if form and not (after and self._follows(piece, after)):
                piece.text = form.upper() if self.shouted else piece.text[0] + form[1:]

    def _ends_sentence(self, pieces: list[_Piece], i: int) -> bool:
        piece = pieces[i]
        if piece.key not in (".", "?", "!"):
            return False
        if piece.origin is None:
            return piece.key != "." or (i > 0 and len(pieces[i - 1].key) > 1)
        later = (j for j in range(piece.origin + 1, len(self.tokens)) if self.tokens[j].key not in "\"'()")
        return next(later, None) in (None, *self.openers)

    def _mend_case(self, pieces: list[_Piece]) -> None:
        opens = stayed = True
        for i, piece in enumerate(pieces):
            stayed = stayed and (self._follows(pieces[i - 1], piece) if i else piece.origin == 0)
            if piece.origin not in self.fixed and not piece.key[0].isalnum():
                opens = opens or self._ends_sentence(pieces, i)
                continue
            if not stayed and piece.origin not in self.fixed and not self.shouted:
                if opens and self.uses_capitals:
                    piece.text = _capitalised(piece.text)
                elif not opens and piece.origin in self.openers and piece.key != "i":
                    usual = self.cased.get(piece.key, piece.key)
                    piece.text = piece.text if usual != usual.lower() else piece.text.lower()
            opens, stayed = False, True

    def _clings(self, piece: _Piece, to_the_left: bool) -> bool:
        if piece.origin is None or not _CLINGING.fullmatch(piece.text):
            return False
        _, start, end = self.tokens[piece.origin]
        return (
            bool(self.base[start - 1 : start].strip()) if to_the_left else self.base[end : end + 1].isalnum()
        )

    def _gap(self, pieces: list[_Piece], i: int, has_space: bool) -> str:
        before, piece = pieces[i - 1], pieces[i]
        if before.right is not None and before.right + 1 == piece.left:
            return self.base[self.tokens[before.right].end : self.tokens[before.right + 1].start]
        return " " if has_space and not self._clings(before, False) and not self._clings(piece, True) else ""

    def write(self, pieces: list[_Piece]) -> str:
        if not pieces:
            return ""
        self._mend_contractions(pieces)
        self._mend_case(pieces)
        keys = [piece.key for piece in pieces]
        opening = opening_quotes(keys)
        text = self.base[: self.tokens[0].start] if self.tokens else ""
        for i, piece in enumerate(pieces):
            in_run = (i > 0 and self._follows(pieces[i - 1], piece)) or any(
                self._follows(piece, after) for after in pieces[i + 1 : i + 2]
            )
            if piece.key in _CURLY and not in_run and len(keys) > 1 and _CURLY[piece.key][1] in self.base:
                piece.text = _CURLY[piece.key][i in opening]
            if i:
                text += self._gap(pieces, i, needs_space(keys, i, opening))
                if not self._follows(pieces[i - 1], piece) and pieces[i - 1].origin not in self.fixed:
                    text = mend_article(text, "".join(after.text + " " for after in pieces[i : i + 2]))
            text += piece.text
        return text + (self.base[self.tokens[-1].end :] if self.tokens else "")


def _origins(keys: list[str], output: list[str]) -> list[int | None]:
    """The base token that each output token copies: longest runs first, then unused ones, then near ones."""
    places = defaultdict(list)
    for i, key in enumerate(keys):
        places[key].append(i)
    origins: list[int | None] = []
    used: set[int] = set()
    expected = 0
    while (j := len(origins)) < len(output):
        runs = []
        nearest = bisect_left(places[output[j]], expected)
        for i in places[output[j]][max(0, nearest - _REACH) : nearest + _REACH]:
            length = 1
            while (
                i + length < len(keys) and j + length < len(output) and keys[i + length] == output[j + length]
            ):
                length += 1
            runs.append((-length, i in used, abs(i - expected), i))
        if not runs:
            origins.append(None)
            continue
        minus_length, _, _, start = min(runs)
        expected = start - minus_length
        origins += range(start, expected)
        used.update(range(start, expected))
    return origins


def _spellings(output: Sequence[str]) -> dict[str, str]:
    """How a cased network wrote each word, leaving aside the capital that opens a sentence."""
    return {
        word.lower(): word
        for before, word in zip([".", *output], output, strict=False)
        if before not in ".?!" or word[1:] != word[1:].lower()
    }


def restore_surface(
    base: str,
    tokens: Sequence[Token],
    output: Sequence[str],
    cased: Mapping[str, str],
    is_common: Callable[[str], bool] | None = None,
) -> str:
    """The text of `output`, a network's token keys for a rewrite of `base`, whose tokens are `tokens`.

    Runs that occur in `base` keep its bytes; a token with a stand-in key such as "<slot3>" is never
    altered. New words take their form from `output` if it has capitals, and else from `cased`. A word that
    leaves the front loses its capital, unless those, `is_common` or the rest of `base` show it to be a name.
    """
    keys = [key.lower() for key in output if key]
    if any(key != key.lower() for key in output):
        cased = _spellings(output)
    tokens = [token._replace(key=token.key.lower()) for token in tokens]
    writer = _Writer(base, tokens, cased, is_common)
    origins = _origins([token.key for token in tokens], keys)
    return writer.write(
        [writer.new(key) if i is None else writer.copy(i) for key, i in zip(keys, origins, strict=True)]
    )


def _is_word(key: str) -> bool:
    return key[0].isalnum() and key not in CLITICS


def substitute(base: str, replacements: Sequence[tuple[int, int, str]]) -> str:
    """`base` with each disjoint (start, end, new) carried out; `new` is token keys joined by spaces."""
    tokens: list[Token] = []
    swaps, position = [], 0

    def read(start: int, end: int) -> range:
        count = len(tokens)
        tokens.extend(
            Token(key, start + left, start + right) for key, left, right in tokenize(base[start:end])
        )
        return range(count, len(tokens))

    for start, end, new in [*sorted(replacements), (len(base), len(base), "")]:
        if not position <= start <= end <= len(base):
            raise ValueError(f"the span {start}:{end} overlaps another or lies outside the text")
        swaps.append((read(position, start), read(start, end), new.split()))
        position = end
    writer = _Writer(base, tokens, {}, None)
    pieces = []
    for kept, old, keys in swaps:
        written = [writer.new(key) for key in keys]
        if old and written:
            first, last = writer.copy(old[0]), writer.copy(old[-1])
            if _is_word(first.key) and _is_word(keys[0]):
                written[0].left = old[0]
            if last.key[-1].isalnum() and keys[-1][-1].isalnum():
                written[-1].right = old[-1]
            if first.text[0].isupper() and first.text[1:].islower() and first.key not in CLITICS:
                written[0].text = _capitalised(written[0].text)
        pieces += [*map(writer.copy, kept), *written]
    return writer.write(pieces)
