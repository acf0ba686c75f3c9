"""Chooses among a sentence's outputs by what each is expected to add to the corpus's iBLEU.

Near a given corpus, BLEU is linear in a sentence's counts (Tromble et al. 2008). The network's samples stand
in for the references, and a ridge regression learns what a match with each tag's samples is worth.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from paracore.metrics.bleu import ORDER, generation_statistics, split_words
from paracore.metrics.ngrams import ngrams
from paracore.metrics.statistics import Statistics

_ROUNDS, _FOLDS = 4, 5
Outputs = Sequence[tuple[str, float]]


class Candidates(NamedTuple):
    """One sentence's distinct outputs, each with a row of features."""

    texts: list[str]
    features: np.ndarray


def _grams(words: Sequence[str]) -> list[tuple[tuple[str, ...], int]]:
    """Repeats are numbered, so that an intersection is a clipped count."""
    counts = (item for n in range(1, ORDER + 1) for item in ngrams(tuple(words), n).items())
    return [(gram, time) for gram, times in counts for time in range(times)]


def expected_matches(texts: Sequence[str], groups: Sequence[Sequence[str]]) -> np.ndarray:
    """[texts, groups, orders]: the n-grams that a text shares with a member of the group, on average."""
    own = [_grams(words) for words in split_words(texts)]
    columns = {gram: n for n, gram in enumerate(dict.fromkeys(gram for grams in own for gram in grams))}

    def holds(rows: Sequence[Sequence[tuple[tuple[str, ...], int]]]) -> np.ndarray:
        table = np.zeros((len(rows), len(columns)))
        for row, grams in zip(table, rows, strict=True):
            row[[columns[gram] for gram in grams if gram in columns]] = 1
        return table

    shares = [holds([_grams(w) for w in split_words(group)]).sum(0) / max(len(group), 1) for group in groups]
    orders = np.eye(ORDER)[[len(gram) - 1 for gram, _ in columns]]
    return np.einsum("tc,gc,co->tgo", holds(own), np.array(shares), orders, optimize=True)


def candidates(source: str, lists: Mapping[str, Outputs]) -> Candidates:
    """`lists` holds each search's outputs with their scores."""
    best: dict[str, float] = {}
    for text, score in (output for outputs in lists.values() for output in outputs):
        best[text] = max(score, best.get(text, score))
    texts = list(best) or [source]
    groups = [[source], *([text for text, _ in outputs] for outputs in lists.values())]
    lengths = [len(words) for words in split_words(texts)]
    scores = [best.get(text, 0.0) for text in texts]
    features = np.column_stack([expected_matches(texts, groups).reshape(len(texts), -1), lengths, scores])
    return Candidates(texts, features - features.mean(axis=0))


class Reranker:
    """Learns from sentences that have references."""

    def __init__(
        self, found: Sequence[Candidates], sources: Sequence[str], references: Sequence[Sequence[str]]
    ) -> None:
        self._found = found
        self._counts: list[Statistics] = [
            generation_statistics(own.texts, [source] * len(own.texts), [group] * len(own.texts))["ibleu"]
            for own, source, group in zip(found, sources, references, strict=True)
        ]

    def choose(self, found: Sequence[Candidates]) -> list[str]:
        scorer = self._fitted(range(len(self._found)))
        return [own.texts[best] for own, best in zip(found, _choices(scorer, found), strict=True)]

    def out_of_fold(self) -> list[str]:
        """Its own sentences' outputs, each chosen by a scorer that never saw that sentence."""
        chosen = [""] * len(self._found)
        for fold in range(_FOLDS):
            scorer = self._fitted([n for n in range(len(chosen)) if n % _FOLDS != fold])
            held = self._found[fold::_FOLDS]
            chosen[fold::_FOLDS] = [own.texts[n] for own, n in zip(held, _choices(scorer, held), strict=True)]
        return chosen

    def _fitted(self, numbers: Sequence[int]) -> Pipeline:
        """A word's worth depends on the corpus's length, so each round measures from the choices so far."""
        found, rows = [self._found[n] for n in numbers], [self._counts[n].rows for n in numbers]
        features, formula = np.vstack([own.features for own in found]), self._counts[0].formula
        totals = [sum(own[0] for own in rows)]
        changes = np.vstack([own - own.mean(axis=0) for own in rows])
        for _ in range(_ROUNDS):
            gains = formula(np.mean(totals, axis=0) + changes)
            scorer = make_pipeline(StandardScaler(), RidgeCV(np.logspace(0, 4, 5))).fit(features, gains)
            totals.append(sum(own[n] for own, n in zip(rows, _choices(scorer, found), strict=True)))
        return scorer


def _choices(scorer: Pipeline, found: Sequence[Candidates]) -> list[int]:
    predicted = scorer.predict(np.vstack([own.features for own in found]))
    return [
        int(own.argmax()) for own in np.split(predicted, np.cumsum([len(own.texts) for own in found])[:-1])
    ]
