"""Words to token ids and back: whole words as in the paper, or sentencepiece."""

import abc
import collections
import functools
import io
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece

from paracore.errors import UserError
from paracore.text import tokens as text_tokens
from paracore.text.tokens import Token

PAD, UNK, BOS, EOS = range(4)
# Stand-ins for text that a network should carry through without reading it.
SLOTS = tuple(f"<slot{number}>" for number in range(16))
SPECIALS = ("<pad>", "<unk>", "<s>", "</s>", *SLOTS)
FIRST_SLOT = SPECIALS.index(SLOTS[0])
_SLOT_IDS = {slot: number for number, slot in enumerate(SLOTS, FIRST_SLOT)}
WORD_START = "▁"
_PAPER_MIN_COUNT = 11
_PIECE_SENTENCES = 300_000
_CACHED_WORDS, _CACHED_SENTENCES = 1 << 17, 1 << 18


class Vocabulary(abc.ABC):
    """Ids follow the special tokens in order of frequency, which the output shortlist relies on."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self.pieces = tuple(pieces)
        self.starts_word = np.array([p.startswith(WORD_START) or p in SPECIALS for p in self.pieces])
        # Digits and slots, which a paraphrase may take from its source but never invent.
        self.is_figure = np.array([any(map(str.isdigit, piece)) for piece in self.pieces])
        self.encode_word = functools.lru_cache(_CACHED_WORDS)(self._encode_word)

    def __getstate__(self) -> dict[str, Any]:
        """For a worker process, which keeps a cache of its own."""
        return {name: value for name, value in vars(self).items() if name != "encode_word"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.encode_word = functools.lru_cache(_CACHED_WORDS)(self._encode_word)

    def __len__(self) -> int:
        return len(self.pieces)

    @abc.abstractmethod
    def tokenize(self, text: str) -> list[Token]: ...

    @abc.abstractmethod
    def save(self, folder: Path) -> None: ...

    @abc.abstractmethod
    def _spell(self, word: str) -> Sequence[int]: ...

    def words(self, text: str) -> list[str]:
        return [token.key for token in self.tokenize(text)]

    def encode(self, words: Iterable[str]) -> list[int]:
        return [token for word in words for token in self.encode_word(word)]

    def decode(self, ids: Iterable[int]) -> list[str]:
        """The words that `ids` spell, up to the first end of sentence."""
        parts = []
        for token in ids:
            if token == EOS:
                break
            piece = self.pieces[token]
            parts.append(f" {piece} " if token < len(SPECIALS) else piece)
        return "".join(parts).replace(WORD_START, " ").split()

    def _encode_word(self, word: str) -> tuple[int, ...]:
        if word in _SLOT_IDS:
            return (_SLOT_IDS[word],)
        return (UNK,) if WORD_START in word else tuple(self._spell(word)) or (UNK,)


class WordVocabulary(Vocabulary):
    FILE = "words.json"

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__([*SPECIALS, *(WORD_START + word for word in words)])
        self._ids = {word: number for number, word in enumerate(words, len(SPECIALS))}

    @classmethod
    def fit(cls, sentences: Iterable[str], size: int) -> "WordVocabulary":
        counts = collections.Counter(word for text in sentences for word in _nltk_words(text))
        common = counts.most_common(size - len(SPECIALS))
        return cls([word for word, count in common if count >= _PAPER_MIN_COUNT])

    @classmethod
    def load(cls, folder: Path) -> "WordVocabulary":
        return cls(json.loads((folder / cls.FILE).read_bytes()))

    @staticmethod
    def tokenize(text: str) -> list[Token]:
        from nltk.tokenize import NLTKWordTokenizer  # Slow to import, and only the paper's preset needs it.

        try:
            spans = list(NLTKWordTokenizer().span_tokenize(text))
        except (ValueError, IndexError):  # NLTK cannot place its rewritten quotes in some texts.
            return text_tokens.tokenize(text)
        return [Token(text_tokens.normalize(text[start:end]), start, end) for start, end in spans]

    def words(self, text: str) -> list[str]:
        return list(_nltk_words(text))

    def save(self, folder: Path) -> None:
        (folder / self.FILE).write_text(json.dumps(list(self._ids)), encoding="utf-8")

    def _spell(self, word: str) -> Sequence[int]:
        return [self._ids.get(word, UNK)]


@functools.lru_cache(_CACHED_SENTENCES)
def _nltk_words(text: str) -> tuple[str, ...]:
    """Set-up reads each sentence several times, and NLTK is most of its cost."""
    return tuple(sys.intern(token.key) for token in WordVocabulary.tokenize(text))


class PieceVocabulary(Vocabulary):
    FILE = "pieces.model"

    def __init__(self, model: bytes) -> None:
        self._model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        super().__init__(self._processor.id_to_piece(list(range(self._processor.get_piece_size()))))

    @classmethod
    def fit(cls, sentences: Iterable[str], size: int) -> "PieceVocabulary":
        distinct = list(dict.fromkeys(sentences))
        sample = distinct[:: len(distinct) // _PIECE_SENTENCES + 1]
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=(" ".join(text_tokens.words(text)) for text in sample),
                model_writer=model,
                vocab_size=size,
                hard_vocab_limit=False,
                character_coverage=0.9999,
                normalization_rule_name="identity",
                split_by_unicode_script=False,
                pad_id=PAD,
                unk_id=UNK,
                bos_id=BOS,
                eos_id=EOS,
                control_symbols=list(SLOTS),
                num_threads=2,
                minloglevel=2,
            )
        except RuntimeError as error:
            raise UserError(f"cannot learn {size} pieces from the training text: {error}") from error
        return cls(model.getvalue())

    @classmethod
    def load(cls, folder: Path) -> "PieceVocabulary":
        return cls((folder / cls.FILE).read_bytes())

    def tokenize(self, text: str) -> list[Token]:
        return text_tokens.tokenize(text)

    def words(self, text: str) -> list[str]:
        return text_tokens.words(text)

    def save(self, folder: Path) -> None:
        (folder / self.FILE).write_bytes(self._model)

    def _spell(self, word: str) -> Sequence[int]:
        return self._processor.encode(word)
