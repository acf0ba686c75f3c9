"""Joining candidate entries from several sources, and keeping those that are safe in most sentences."""

import difflib
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dge_jax.dictionary.build.cleaning import fault
from dge_jax.dictionary.build.counts import CorpusCounts
from dge_jax.dictionary.build.inflection import every_form, inflected
from dge_jax.dictionary.dictionary import Dictionary, key_of
from dge_jax.dictionary.scale import confidence_of, score_of
from paracore.lexicon.wordnet import WordNet
from paracore.readers import Entry

# How far one source is trusted when it is sure, and what the word of another dictionary adds.
_SOURCE_TRUST = 0.6
_EVIDENCE_TRUST = 0.4
# `Usage.fit` of words that seldom stand in each other's place, and of true synonyms.
_POOR_FIT, _GOOD_FIT = 0.55, 0.9
# A paraphrase this many times rarer than its phrase starts to sound odd.
_RARER = 20
_RESPELLING_LIKENESS = 0.78
_BRITISH_ENDING = re.compile(r"(?<=[a-z]{3}[iy])s(?=(?:e[sd]?|ing|ations?)\b)|(?<=[a-z]{3}o)u(?=r)")

_Pair = tuple[str, str]


@dataclass(frozen=True)
class EntryFilter:
    """`evidence` raises the confidence of a candidate that it lists, but adds no entry of its own."""

    usage: CorpusCounts
    wordnet: WordNet | None = None
    evidence: Sequence[Dictionary] = ()
    min_count: int = 15
    min_score: float = 3.0

    def entries(
        self, sources: Iterable[Iterable[Entry]], labelled: Iterable[Entry], dropped: Counter[str]
    ) -> Iterator[Entry]:
        """The candidates of `sources` that pass, and the `labelled` pairs.

        A label replaces the computed score of a pair in all its forms, so a low one rejects it.
        """
        labels = [Entry(key_of(phrase), key_of(paraphrase), score) for phrase, paraphrase, score in labelled]
        settled = {pair for label in labels for pair in every_form(label.phrase, label.paraphrase)}
        for pair, confidence in _joined(sources).items():
            reason = "settled by a label" if pair in settled else self._objection(*pair)
            score = 0.0 if reason else score_of(self._weighed(*pair, confidence))
            if reason or score < self.min_score:
                dropped[reason or "low score"] += 1
            else:
                yield Entry(*pair, score)
        yield from self._accepted(labels, dropped)

    def _accepted(self, labels: list[Entry], dropped: Counter[str]) -> Iterator[Entry]:
        """A pair as labelled is taken on trust. Its other forms must occur in the text and fit their slot."""
        as_labelled = {label[:2] for label in labels}
        for label in labels:
            for old, new, score in inflected([label]):
                confidence = confidence_of(score)
                if (old, new) != label[:2]:
                    if (old, new) in as_labelled:
                        continue
                    confidence *= self._fit(old, new)
                if score_of(confidence) < self.min_score:
                    dropped["low score"] += 1
                else:
                    yield Entry(old, new, score_of(confidence))

    def _objection(self, phrase: str, paraphrase: str) -> str | None:
        old, new = set(phrase.split(" ")), set(paraphrase.split(" "))
        if not self.usage.count(phrase) or self.usage.count(paraphrase) < self.min_count:
            return "rare in the text"
        if any(map(self.usage.is_name, old ^ new)):
            return "changed name"
        if reason := fault(phrase, paraphrase):
            return reason
        if old < new or new < old:
            return "adds or drops words"
        if self._is_respelling(" ".join(sorted(old - new)), " ".join(sorted(new - old))):
            return "mere respelling"
        if self.wordnet and any(
            self.wordnet.antonyms(a) & self.wordnet.base_forms(b) for a in old for b in new
        ):
            return "antonym"
        return None

    def _is_respelling(self, old: str, new: str) -> bool:
        """Also true of a British spelling on the new side, which would not suit every text."""
        american = _BRITISH_ENDING.sub(lambda letter: "z" if letter[0] == "s" else "", new)
        if american != new and 10 * self.usage.count(american) > self.usage.count(new):
            return True
        return difflib.SequenceMatcher(None, old, new).ratio() > _RESPELLING_LIKENESS

    def _weighed(self, phrase: str, paraphrase: str, confidence: float) -> float:
        listed = (match.entry[:2] for other in self.evidence for match in other.matches(phrase.split(" ")))
        agreeing = sum(pair == (phrase, paraphrase) for pair in listed)
        doubt = (1 - confidence) * (1 - _EVIDENCE_TRUST) ** agreeing
        commonness = min(1.0, _RARER * self.usage.count(paraphrase) / self.usage.count(phrase)) ** 0.25
        return (1 - doubt) * self._fit(phrase, paraphrase) * commonness

    def _fit(self, phrase: str, paraphrase: str) -> float:
        fit = (self.usage.fit(phrase, paraphrase) - _POOR_FIT) / (_GOOD_FIT - _POOR_FIT)
        return math.sqrt(min(1.0, max(0.0, fit)))


def _joined(sources: Iterable[Iterable[Entry]]) -> dict[_Pair, float]:
    """The chance that at least one source is right about each pair, were they independent."""
    joined: dict[_Pair, float] = {}
    for source in sources:
        best: dict[_Pair, float] = {}
        for phrase, paraphrase, score in source:
            best[phrase, paraphrase] = max(best.get((phrase, paraphrase), 0.0), confidence_of(score))
        for pair, confidence in best.items():
            joined[pair] = 1 - (1 - joined.get(pair, 0.0)) * (1 - _SOURCE_TRUST * confidence)
    return joined
