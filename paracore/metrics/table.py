"""The metrics of generation, by the key that each has in a report."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from paracore.lexicon.phrase_table import PhraseTable
from paracore.lexicon.wordnet import WordNet
from paracore.metrics.bleu import generation_statistics, split_words
from paracore.metrics.meteor import meteor_statistics
from paracore.metrics.statistics import Statistics
from paracore.metrics.ter import ter_statistics
from paracore.text.tokens import words


@dataclass(frozen=True)
class Texts:
    """One system's hypothesis for each source, and all else that a metric may read."""

    hypotheses: Sequence[str]
    sources: Sequence[str]
    references: Sequence[Sequence[str]]
    tokenize: str = "13a"
    wordnet: WordNet | None = None
    table: PhraseTable | None = None
    table_name: str = "none"

    @functools.cached_property
    def bleu_family(self) -> dict[str, Statistics]:
        return generation_statistics(self.hypotheses, self.sources, self.references, self.tokenize)


class Metric(NamedTuple):
    title: str
    statistics: Callable[[Texts], Statistics]


def meteor_words(text: str, tokenize: str) -> list[str]:
    """13a leaves "don't" whole, where the paraphrase tables have "do n't"."""
    return words(text) if tokenize == "13a" else text.lower().split()


def _ter(texts: Texts) -> Statistics:
    hypotheses, *references = (
        split_words(each, texts.tokenize) for each in (texts.hypotheses, *texts.references)
    )
    ter = ter_statistics(hypotheses, references)
    return dataclasses.replace(ter, signature=f"{ter.signature}|case:lc|tok:{texts.tokenize}")


def _meteor(texts: Texts) -> Statistics:
    hypotheses, *references = (
        [meteor_words(text, texts.tokenize) for text in each]
        for each in (texts.hypotheses, *texts.references)
    )
    meteor = meteor_statistics(hypotheses, references, texts.wordnet, texts.table)
    tokens = "dge" if texts.tokenize == "13a" else texts.tokenize
    return dataclasses.replace(
        meteor, signature=f"{meteor.signature}|case:lc|tok:{tokens}|table:{texts.table_name}"
    )


METRICS = {
    "bleu": Metric("BLEU", lambda texts: texts.bleu_family["bleu"]),
    "self_bleu": Metric("self-BLEU", lambda texts: texts.bleu_family["self_bleu"]),
    "ibleu": Metric("iBLEU", lambda texts: texts.bleu_family["ibleu"]),
    "copy_rate": Metric("copy rate", lambda texts: texts.bleu_family["copy_rate"]),
    "ter": Metric("TER", _ter),
    "meteor": Metric("METEOR", _meteor),
}
