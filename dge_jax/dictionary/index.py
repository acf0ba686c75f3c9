"""An inverted index over the phrases of a table, ranked by Lucene's BM25.

Each entry is a document whose text is its phrase. Entries that share a phrase score alike, so the postings
hold each phrase once and count it as often as it has entries. Weights are stored in single precision and
summed in double, which is exact: no score or tie depends on the order of summing.
"""

import array
import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paracore.lexicon.arrays import Arrays, StringPool, boundaries, narrowed
from paracore.lexicon.phrase_table import PhraseTable

K1, B = 1.2, 0.75
# Up to this many postings are cheaper to merge than to prune.
_FEW_POSTINGS = 3000


class Hits(NamedTuple):
    """Phrases by falling score, then alphabetically. The first `counts` entries of each made the cut."""

    phrases: np.ndarray
    scores: np.ndarray
    first_entries: np.ndarray
    counts: np.ndarray

    def entries(self) -> tuple[np.ndarray, np.ndarray]:
        """For each entry in rank order, the place of its phrase in `phrases`, and its number in the table."""
        owners = np.arange(len(self.counts)).repeat(self.counts)
        shifts = self.first_entries - (self.counts.cumsum() - self.counts)
        return owners, shifts[owners] + np.arange(len(owners))


class QueryTerm(NamedTuple):
    """A word of a query: the phrases that hold it, and what it adds to each, at most `ceiling`."""

    idf: float
    first_posting: int
    phrases: np.ndarray
    weights: np.ndarray
    repeats: int
    ceiling: float


def build_index(table: PhraseTable) -> Arrays:
    sizes = np.diff(np.asarray(table.starts)).astype(np.int64)
    phrases = np.flatnonzero(sizes)
    vocabulary: dict[str, int] = {}
    tokens, lengths = array.array("I"), np.zeros(len(sizes), np.int64)
    for phrase in phrases.tolist():
        words = table.strings[phrase].split(" ")
        tokens.extend([vocabulary.setdefault(word, len(vocabulary)) for word in words])
        lengths[phrase] = len(words)
    codes = np.asarray(tokens, np.int64) * len(sizes) + np.repeat(phrases, lengths[phrases])
    codes, frequencies = np.unique(codes, return_counts=True)
    terms, postings = np.divmod(codes, len(sizes))
    documents = np.bincount(terms, sizes[postings], len(vocabulary))
    idf = np.log1p((len(table) - documents + 0.5) / (documents + 0.5))
    relative_length = lengths[postings] * len(table) / (lengths @ sizes)
    weights = (idf[terms] * frequencies / (frequencies + K1 * (1 - B + B * relative_length))).astype(
        np.float32
    )
    starts = boundaries(np.bincount(terms, minlength=len(vocabulary)))
    return {
        **StringPool.pack(list(vocabulary), "term"),
        "term_idf": idf.astype(np.float32),
        "term_ceilings": np.maximum.reduceat(weights, starts[:-1].astype(np.int64)),
        "posting_starts": starts,
        "posting_phrases": narrowed(postings),
        "posting_frequencies": narrowed(frequencies),
        "posting_weights": weights,
    }


class Index:
    def __init__(self, arrays: Arrays) -> None:
        self._vocabulary = StringPool(arrays, "term")
        self._idf = arrays["term_idf"].data
        self._ceilings = arrays["term_ceilings"].data
        self._starts = arrays["posting_starts"].data
        self._phrases = arrays["posting_phrases"]
        self._frequencies = arrays["posting_frequencies"]
        self._weights = arrays["posting_weights"]
        self._entry_starts = arrays["entry_starts"][:-1]
        self._entry_ends = arrays["entry_starts"][1:]

    def query(self, words: Sequence[str]) -> list[QueryTerm]:
        """The words that the index knows, rarest first. A repeated word counts each time, as in Lucene."""
        terms = []
        for word, repeats in Counter(words).items():
            number = self._vocabulary.find(word)
            if number is not None:
                span = slice(self._starts[number], self._starts[number + 1])
                phrases, weights = self._phrases[span], self._weights[span]
                ceiling = repeats * self._ceilings[number]
                terms.append(QueryTerm(self._idf[number], span.start, phrases, weights, repeats, ceiling))
        return sorted(terms, key=lambda term: len(term.phrases))

    def search(self, terms: list[QueryTerm], k: int) -> Hits:
        """The best `k` entries for one or more terms, exactly as exhaustive scoring would rank them.

        This is MaxScore (Turtle and Flood 1995). The rare words give a score that the k-th best entry must
        reach. The common words that together cannot reach it are never scanned, only probed.
        """
        sizes = itertools.accumulate(len(term.phrases) for term in terms)
        scanned = max(1, sum(size <= _FEW_POSTINGS for size in sizes))
        phrases, scores = _merge(terms[:scanned])
        if scanned < len(terms):
            best = self._best(phrases, scores, k)
            floor = best.scores[-1] if best.counts.sum() == k else 0.0
            # headroom[i] is the most that terms[i:] can add to a score.
            headroom = [*itertools.accumulate(term.ceiling for term in reversed(terms))][::-1]
            essential = sum(most >= floor for most in headroom)
            if essential > scanned:
                phrases, scores, scanned = *_merge(terms[:essential]), essential
            for term, most in zip(terms[scanned:], headroom[scanned:], strict=True):
                hopeful = scores >= floor - most
                phrases, scores = phrases[hopeful], scores[hopeful]
                scores += _probe(term, phrases)
        return self._best(phrases, scores, k)

    def overlaps(self, terms: list[QueryTerm], phrases: np.ndarray) -> np.ndarray:
        """The first term of equation 1: tf x idf, summed over the words a phrase shares with the query."""
        needles = phrases.astype(self._phrases.dtype)
        # Without its last posting, a search that runs off the end still lands within the term's own.
        places = np.array([term.phrases[:-1].searchsorted(needles) for term in terms])
        places += np.array([term.first_posting for term in terms])[:, None]
        frequencies = self._frequencies[places] * (self._phrases[places] == needles)
        return np.dot([term.idf for term in terms], frequencies)

    def _best(self, phrases: np.ndarray, scores: np.ndarray, k: int) -> Hits:
        if len(scores) > k:
            contenders = (scores >= np.partition(scores, -k)[-k]).nonzero()[0]
            phrases, scores = phrases[contenders], scores[contenders]
        order = (-scores).argsort(kind="stable")[:k]
        phrases = phrases[order].astype(np.int64)
        firsts = self._entry_starts[phrases].astype(np.int64)
        counts = self._entry_ends[phrases] - firsts
        totals = counts.cumsum()
        end = int(totals.searchsorted(k)) + 1
        if end <= len(counts):
            counts[end - 1] -= totals[end - 1] - k
        return Hits(phrases[:end], scores[order[:end]], firsts[:end], counts[:end])


def _repeated(weights: np.ndarray, repeats: int) -> np.ndarray:
    return weights if repeats == 1 else weights * np.float64(repeats)


def _merge(terms: list[QueryTerm]) -> tuple[np.ndarray, np.ndarray]:
    """Every phrase that holds one of the terms, in order, and its score from them."""
    phrases = np.concatenate([term.phrases for term in terms])
    weights = np.concatenate([_repeated(term.weights, term.repeats) for term in terms])
    order = phrases.argsort(kind="stable")
    phrases = phrases[order]
    first = np.empty(len(phrases), bool)
    first[0] = True
    np.not_equal(phrases[1:], phrases[:-1], out=first[1:])
    return phrases[first], np.bincount(first.cumsum(), weights[order])[1:]


def _probe(term: QueryTerm, phrases: np.ndarray) -> np.ndarray:
    """What `term` adds to each of `phrases`."""
    places = term.phrases.searchsorted(phrases)
    held = term.phrases.take(places, mode="clip") == phrases
    return _repeated(term.weights.take(places, mode="clip") * held, term.repeats)
