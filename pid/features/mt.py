"""The eight machine-translation metrics of Madnani et al. (2012), in both directions."""

import functools
from collections.abc import Sequence
from typing import Any

from paracore.errors import UserError, import_extra
from paracore.lexicon.phrase_table import PhraseTable
from paracore.lexicon.wordnet import WordNet
from paracore.metrics import pairwise
from paracore.text.tokens import words

_BLEU_ORDERS, _NIST_ORDERS = range(1, 5), range(1, 6)


class MtMetrics:
    """`table` serves METEOR's and TERp's paraphrase stage, and `parser` names a spaCy pipeline for SEPIA."""

    def __init__(self, wordnet: WordNet, table: PhraseTable | None = None, parser: str | None = None) -> None:
        self.wordnet = wordnet
        self.table = table
        self._parse = _spacy_heads(parser) if parser else None

    def features(self, a: str, b: str) -> dict[str, float]:
        first, second = words(a), words(b)
        features = {"badger": pairwise.badger(first, second)}
        for side, pair in (("a", (first, second)), ("b", (second, first))):
            scores = {
                **{f"bleu{order}": pairwise.bleu(*pair, order) for order in _BLEU_ORDERS},
                **{f"nist{order}": pairwise.nist(*pair, order) for order in _NIST_ORDERS},
                "ter": pairwise.ter(*pair),
                "terp": pairwise.terp(*pair, self.wordnet, self.table),
                "meteor": pairwise.meteor(*pair, self.wordnet, self.table),
                "maxsim": pairwise.maxsim(*pair, self.wordnet),
                "sepia": pairwise.sepia(*pair, self._parse),
            }
            features |= {f"{name}_{side}": score for name, score in scores.items()}
        return features


def _spacy_heads(name: str) -> Any:
    spacy = import_extra("spacy", "parser")
    try:
        pipeline = spacy.load(name)
    except OSError as error:
        raise UserError(f"no spaCy pipeline {name!r}; run python -m spacy download {name}") from error

    @functools.lru_cache(maxsize=2)
    def heads(tokens: tuple[str, ...]) -> list[int]:
        parsed = pipeline(spacy.tokens.Doc(pipeline.vocab, words=list(tokens)))
        return [-1 if token.head.i == token.i else token.head.i for token in parsed]

    def parse(tokens: Sequence[str]) -> list[int]:
        return heads(tuple(tokens))

    return parse
