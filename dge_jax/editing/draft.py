"""One sentence, read for the network: its tokens, its entries, and its promises as search rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dge_jax.data.examples import Example, Hint, Tag, Words
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.data.vocabulary import SLOTS
from dge_jax.decoding.constraints import Rules
from dge_jax.editing.demands import Brief
from dge_jax.editing.instructions import Instructions
from dge_jax.editing.surface import restore_surface
from paracore.text.tokens import Token

_TAGS = {"none": Tag.SUBSTITUTE, "light": Tag.LIGHT, "medium": Tag.MEDIUM, "heavy": Tag.HEAVY}
_LIGHTER = {Tag.HEAVY: (Tag.MEDIUM, Tag.LIGHT), Tag.MEDIUM: (Tag.LIGHT,)}


@dataclass(frozen=True)
class Draft:
    """`tokens` and `example` are those of the brief's base, the source after the glossary."""

    preprocessor: Preprocessor
    brief: Brief
    tokens: list[Token]
    example: Example

    @classmethod
    def of(cls, brief: Brief, instructions: Instructions, preprocessor: Preprocessor) -> "Draft":
        tokens = preprocessor.slotted(brief.base, brief.required)
        words = tuple(token.key for token in tokens)
        given = (
            () if instructions.dictionary is None else preprocessor.retrieve(words, instructions.dictionary)
        )
        hints = tuple(dict.fromkeys((*given, *preprocessor.retrieve(words))))
        return cls(preprocessor, brief, tokens, Example(words, hints, _TAGS[instructions.change]))

    @property
    def rules(self) -> Rules:
        required = [
            tuple(token.key for token in self.tokens if start <= token.start < end)
            for start, end, _ in self.brief.required
        ]
        avoided = [tuple(self.preprocessor.vocabulary.words(phrase)) for phrase in self.brief.banned]
        return Rules(tuple(required), tuple(avoided))

    def lighter(self) -> list["Draft"]:
        return [replace(self, example=self.example._replace(tag=tag)) for tag in _LIGHTER[self.example.tag]]

    def is_fixed(self, token: Token) -> bool:
        return token.key in SLOTS or any(
            start < token.end and token.start < end for start, end, _ in self.brief.required
        )

    def marking(self, marks: Sequence[Hint], tag: Tag | None = None) -> Example:
        others = [hint for hint in self.example.hints if hint._replace(marked=True) not in marks]
        return Example(self.example.source, (*marks, *others), self.example.tag if tag is None else tag)

    def text_of(self, words: Words) -> str:
        usage = self.preprocessor.usage
        return restore_surface(self.brief.base, self.tokens, words, usage.cased, usage.common.__contains__)

    def words_of(self, text: str) -> Words:
        return self.preprocessor.rewrite_words(text, self.brief.base, self.tokens)
