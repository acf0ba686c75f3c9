"""One sentence, read for the network: its tokens, its entries, and its promises as search rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dge_jax.constraints.lexical import Requirements
from dge_jax.data.examples import Example, PhrasePair, Tag, Words
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.data.vocabulary import SLOTS
from dge_jax.decoding.guide import Rules
from dge_jax.options import Options, Search
from dge_jax.pipeline.surface import restore_surface
from paracore.text.figures import is_spelled
from paracore.text.tokens import Token
from paracore.text.wordlists import FUNCTION_WORDS

_TAGS = {"none": Tag.SUBSTITUTE, "light": Tag.LIGHT, "medium": Tag.MEDIUM, "heavy": Tag.HEAVY}


@dataclass(frozen=True)
class ParsedSource:
    """`tokens` and `example` are those of the requirements' base, the source after the glossary."""

    preprocessor: Preprocessor
    requirements: Requirements
    tokens: list[Token]
    example: Example
    copy_cost: float = 0.0
    word_cost: float = 0.0

    @classmethod
    def of(cls, requirements: Requirements, options: Options, preprocessor: Preprocessor) -> "ParsedSource":
        tokens = preprocessor.slotted(requirements.base, requirements.required)
        words = tuple(token.key for token in tokens)
        given = () if options.dictionary is None else preprocessor.retrieve(words, options.dictionary)
        phrase_pairs = tuple(dict.fromkeys((*given, *preprocessor.retrieve(words))))
        glosses = preprocessor.glosses(requirements.base, tokens)
        example = Example(words, phrase_pairs, _TAGS[options.change], glosses=glosses)
        return cls(preprocessor, requirements, tokens, example)

    @property
    def rules(self) -> Rules:
        """A cased network may give a number in words another case, so only the last check requires it."""
        cased, base = self.preprocessor.config.cased, self.requirements.base
        required = [
            tuple(token.key for token in self.tokens if span.start <= token.start < span.end)
            for span in self.requirements.required
            if not (cased and is_spelled(base, span))
        ]
        banned = self.requirements.banned
        forms = (
            [form(phrase) for phrase in banned for form in (str, str.lower, str.capitalize)]
            if cased
            else banned
        )
        avoided = dict.fromkeys(tuple(self.preprocessor.vocabulary.words(form)) for form in forms)
        free = (token.key for token in self.tokens if self.word_cost and not self.is_fixed(token))
        worn = tuple(word for word in free if word[0].isalpha() and word.lower() not in FUNCTION_WORDS)
        return Rules(tuple(required), tuple(avoided), self.copy_cost, worn, self.word_cost)

    def changed_by(self, search: Search) -> "ParsedSource":
        example = self.example._replace(tag=_TAGS[search.change])
        return replace(self, example=example, copy_cost=search.copy_cost, word_cost=search.word_cost)

    def is_fixed(self, token: Token) -> bool:
        return token.key in SLOTS or any(
            start < token.end and token.start < end for start, end, _ in self.requirements.required
        )

    def marking(self, marks: Sequence[PhrasePair], tag: Tag | None = None) -> Example:
        others = [
            phrase_pair
            for phrase_pair in self.example.phrase_pairs
            if phrase_pair._replace(marked=True) not in marks
        ]
        return self.example._replace(
            phrase_pairs=(*marks, *others), tag=self.example.tag if tag is None else tag
        )

    def text_of(self, words: Words) -> str:
        usage = self.preprocessor.usage
        return restore_surface(
            self.requirements.base, self.tokens, words, usage.cased, usage.common.__contains__
        )

    def words_of(self, text: str) -> Words:
        return self.preprocessor.rewrite_words(text, self.requirements.base, self.tokens)
