"""Everything that turns a sentence into an example, the same in training and at inference."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dge_jax.data.config import DataConfig
from dge_jax.data.examples import Example, PhrasePair, Words, find, lower, placed
from dge_jax.data.trunk_vocabulary import TrunkVocabulary
from dge_jax.data.usage import Usage
from dge_jax.data.vocabulary import SLOTS, UNK, PieceVocabulary, Vocabulary, WordVocabulary
from dge_jax.dictionary import Dictionary
from paracore.text.protected import Span, protected_spans
from paracore.text.tokens import Token

_DICTIONARY = "dictionary"
# These are words, and a network needs to read them to build the sentence around them.
_WORDS = ("name", "keep", "glossary")
_WORDS_AND_FIGURES = (*_WORDS, "number", "amount", "date", "time", "version")


def fit_vocabulary(config: DataConfig, sentences: Iterable[str]) -> Vocabulary:
    if config.trunk:
        return TrunkVocabulary.fit(config.trunk, config.cased, sentences)
    kind = WordVocabulary if config.tokens == "words" else PieceVocabulary
    return kind.fit(sentences, config.vocabulary_size)


def _load_vocabulary(config: DataConfig, folder: Path) -> Vocabulary:
    if config.trunk:
        return TrunkVocabulary.load(folder, config.cased)
    return WordVocabulary.load(folder) if config.tokens == "words" else PieceVocabulary.load(folder)


@dataclass(frozen=True)
class Preprocessor:
    config: DataConfig
    vocabulary: Vocabulary
    usage: Usage
    dictionary: Dictionary | None

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        self.usage.save(folder)
        if self.dictionary is not None:
            self.dictionary.save(folder / _DICTIONARY)

    @classmethod
    def load(cls, config: DataConfig, folder: Path) -> "Preprocessor":
        dictionary = Dictionary.load(folder / _DICTIONARY) if config.entries else None
        return cls(config, _load_vocabulary(config, folder), Usage.load(folder), dictionary)

    def tokens(self, text: str) -> list[Token]:
        return self.slotted(text, protected_spans(text) if self.config.steering else ())

    def example(self, source: str, target: str = "") -> Example:
        tokens = self.tokens(source)
        words = tuple(token.key for token in tokens)
        rewrite = self.rewrite_words(target, source, tokens)
        return Example(words, self.retrieve(words), target=rewrite, glosses=self.glosses(source, tokens))

    def glosses(self, text: str, tokens: Sequence[Token]) -> tuple[tuple[str, Words], ...]:
        slots = [token for token in tokens if token.key in SLOTS and self.config.glosses]
        return tuple((slot, tuple(self.vocabulary.words(text[start:end]))) for slot, start, end in slots)

    def rewrite_words(self, rewrite: str, source: str, tokens: Sequence[Token]) -> Words:
        """The words of a rewrite of `source`, with the slots of its `tokens` where their text recurs."""
        words = tuple(self.vocabulary.words(rewrite))
        slots = [
            (key, tuple(self.vocabulary.words(source[start:end])))
            for key, start, end in tokens
            if key in SLOTS
        ]
        for slot, phrase in sorted(slots, key=lambda item: -len(item[1])):
            if (at := find(words, phrase)) is not None:
                words = (*words[:at], slot, *words[at + len(phrase) :])
        return words

    def retrieve(self, words: Words, dictionary: Dictionary | None = None) -> tuple[PhrasePair, ...]:
        """The best M entries, from the model's own dictionary unless another is given."""
        dictionary = self.dictionary if dictionary is None else dictionary
        if dictionary is None or not self.config.entries:
            return ()
        entries = dictionary.best(lower(words), self.config.entries, self.config.retrieval)
        return tuple(
            placed(PhrasePair(tuple(entry.phrase.split()), tuple(entry.paraphrase.split())), words)
            for entry in entries
        )

    def slotted(self, text: str, protected: Iterable[Span], slots: Sequence[str] = SLOTS) -> list[Token]:
        """Tokens, with one slot for each span that is no words or that the vocabulary cannot spell."""
        tokens = self.vocabulary.tokenize(text)
        if not self.config.steering:
            return tokens
        readable = _WORDS_AND_FIGURES if self.config.glosses else _WORDS
        opaque = [span for span in protected if span.kind not in readable]
        free = iter(slots)
        result: list[Token] = []
        for token in tokens:
            if result and token.start < result[-1].end:
                continue
            end = next((span.end for span in opaque if span.start == token.start), None)
            if end is None and UNK in self.vocabulary.encode_word(token.key):
                end = token.end
            slot = None if end is None else next(free, None)
            result.append(Token(slot, token.start, end) if slot and end else token)
        return result
