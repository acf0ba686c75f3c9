"""T5's own pieces behind the project's words."""

import collections
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import sentencepiece

from dge_jax.data.vocabulary import SLOTS, SPECIALS, UNK, WORD_START, Vocabulary
from paracore.pretrained.hub import Trunk
from paracore.text import tokens as text_tokens
from paracore.text.names import is_shouted
from paracore.text.tokens import Token

_TOKENIZER, _ORDER = "spiece.model", "order.npy"
_SENTINELS = 100
_ATTACHED = frozenset([*".,;:!?)]%/", "'s", "'re", "'ve", "'ll", "'d", "'m"])
# Nats by which a capitalised spelling must be likelier than the plain one.
_CAPITAL_MARGIN = 1.0


class TrunkVocabulary(Vocabulary):
    """Token i is the trunk's token `rows[i]`.

    Unless it is `cased`, words are in lower case, and each is spelled in the case that the trunk knows best.
    """

    def __init__(self, trunk: Trunk, cased: bool, order: np.ndarray | None = None) -> None:
        """`order` lists the trunk's ordinary pieces, the most frequent first."""
        self.trunk, self._cased = trunk, cased
        self._processor = own = sentencepiece.SentencePieceProcessor(str(trunk.file(_TOKENIZER)))
        # T5 starts its output with padding.
        specials = [own.pad_id(), own.unk_id(), own.pad_id(), own.eos_id()]
        sentinels = len(own) + _SENTINELS - 1 - np.arange(len(SLOTS))
        self._order = np.setdiff1d(np.arange(len(own)), specials) if order is None else order
        self.rows = np.concatenate([specials, sentinels, self._order])
        self._ids = {row: token for token, row in enumerate(self._order.tolist(), len(SPECIALS))}
        super().__init__([*SPECIALS, *own.id_to_piece(self._order.tolist())])
        self.starts_word |= [not piece[0].isalnum() and piece[0] != "-" for piece in self.pieces]

    @classmethod
    def fit(cls, name: str, cased: bool, sentences: Iterable[str]) -> "TrunkVocabulary":
        plain = cls(Trunk.record(name, _TOKENIZER), cased)
        counts = collections.Counter(token for text in sentences for token in plain.encode(plain.words(text)))
        tokens = sorted(range(len(SPECIALS), len(plain)), key=lambda token: -counts[token])
        return cls(plain.trunk, cased, plain.rows[tokens])

    @classmethod
    def load(cls, folder: Path, cased: bool) -> "TrunkVocabulary":
        return cls(Trunk.read(folder), cased, np.load(folder / _ORDER))

    def save(self, folder: Path) -> None:
        self.trunk.write(folder)
        np.save(folder / _ORDER, self._order.astype(np.int32))

    def tokenize(self, text: str) -> list[Token]:
        """As elsewhere, but "don't" stays one word, since T5 has never seen it split."""
        tokens: list[Token] = []
        for token in text_tokens.tokenize(text, cased=self._cased and not is_shouted(text)):
            if token.key == "n't" and tokens and tokens[-1].end == token.start:
                before = tokens.pop()
                token = Token(before.key + token.key, before.start, token.end)
            tokens.append(token)
        return tokens

    def decode(self, ids: Iterable[int]) -> list[str]:
        runs = super().decode(ids)
        return [word for run in runs for word in ([run] if run in SPECIALS else self.words(run))]

    def _spell(self, word: str) -> Sequence[int]:
        own = self._processor
        if word in _ATTACHED:
            rows = own.piece_to_id([part for part in (word[0], word[1:]) if part])
        else:
            forms = [word] if self._cased else [word, word.capitalize(), word.upper()]
            spellings = [own.encode(form) for form in forms]
            rows = max(spellings, key=lambda rows: self._likelihood(rows, word))
        return [self._ids[row] for row in rows] if self._likelihood(rows, word) > -np.inf else [UNK]

    def _likelihood(self, rows: list[int], word: str) -> float:
        """Minus infinity unless `rows` spell the word: T5's tokeniser drops and rewrites characters."""
        text = "".join(self._processor.id_to_piece(rows)).removeprefix(WORD_START)
        if text.lower() != word.lower() or any(row not in self._ids for row in rows):
            return -np.inf
        return float(sum(self._processor.get_score(rows))) - _CAPITAL_MARGIN * (text != word)
