"""Judging whether changed words suit their context, with trigrams of words and of word clusters."""

import array
import difflib
import itertools
import math
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from dge_jax.checks.fluency.hashed_table import BYTES_PER_ENTRY, MAX_VALUE, HashedTable
from dge_jax.checks.fluency.ngram_estimation import BOUNDARY
from dge_jax.checks.fluency.trigrams import Trigrams, mix, trigram_entries
from dge_jax.checks.fluency.word_clusters import cluster_words
from paracore.errors import ArtifactError, UserError
from paracore.storage.files import PathLike, atomic_file
from paracore.text.tokens import words as split_words

FORMAT_VERSION = 1
MAX_BYTES = 5_500_000
_MIN_BYTES = 10_000
_FILE_OVERHEAD = 1_500
_MAX_WORDS = 80_000

_END, _UNKNOWN = "</s>", "<unk>"
_STOPS = (".", "?", "!")
# Hash seeds of the table's three parts.
_WORD_MODEL, _CLUSTER_MODEL, _MEMBERSHIP = 1, 2, 0xA4093822299F31D0
# Clusters see grammar where word n-grams are too sparse. Their part of the file and of `change`:
_CLUSTER_SPACE, _CLUSTER_WEIGHT = 0.12, 0.4
# How much of a word's own rarity `change` forgives. With none, the commoner word would nearly always win.
_RARITY_ALLOWANCE = 0.5
# A sensible least `change`; benchmarks/quality/fluency.py shows what it lets through.
CHANGE_THRESHOLD = -1.25
_NUMBER = re.compile(r"\d[\d.,:]*")


def _word_hash(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "replace"))


def _pooled(word: str) -> str:
    return "0" if _NUMBER.fullmatch(word) else word


def _read_ids(lines: Iterable[str]) -> tuple[np.ndarray, list[str]]:
    numbering: defaultdict[str, int] = defaultdict(itertools.count(1).__next__, {_END: BOUNDARY})
    ids = array.array("i", [BOUNDARY])
    for line in lines:
        # The One Billion Word benchmark writes "don 't".
        ids.extend(map(numbering.__getitem__, split_words(line.replace("n 't", "n't"))))
        ids.append(BOUNDARY)
    return np.frombuffer(ids, np.int32), list(numbering)


def _cut_vocabulary(ids: np.ndarray, types: list[str], size: int) -> tuple[np.ndarray, list[str], int]:
    """The text over its commonest words, with a boundary after each stop; those words; how many others."""
    pooled = [_pooled(word) for word in types]
    counts: defaultdict[str, int] = defaultdict(int)
    for word, count in zip(pooled[1:], np.bincount(ids)[1:].tolist(), strict=True):
        counts[word] += count
    common = sorted((word for word in counts if counts[word] > 1), key=lambda word: -counts[word])[:size]
    vocabulary = [_END, _UNKNOWN, *common]
    numbering = {word: i for i, word in enumerate(vocabulary)}
    ids = np.array([numbering.get(word, 1) for word in pooled], np.int32)[ids]
    ids = np.insert(
        ids, 1 + np.flatnonzero(np.isin(ids, [numbering.get(stop, -1) for stop in _STOPS])), BOUNDARY
    )
    ids = ids[np.concatenate([[True], (ids[1:] != BOUNDARY) | (ids[:-1] != BOUNDARY)])]
    return ids, vocabulary, max(1, len(counts) - len(common))


def _build_table(ids: np.ndarray, vocabulary: list[str], max_entries: int) -> HashedTable:
    hashes = np.array([_word_hash(word) for word in vocabulary], np.uint64)
    clusters = cluster_words(ids, len(vocabulary), MAX_VALUE)
    # A cluster's symbol is its number; a word that stands alone keeps its hash.
    alone = clusters == MAX_VALUE
    symbols = np.concatenate([hashes[alone], np.arange(MAX_VALUE, dtype=np.uint64)])
    cluster_ids = np.where(alone, np.arange(len(vocabulary)), alone.sum() + clusters).astype(np.int32)
    parts = [(mix(_MEMBERSHIP, hashes), clusters)]
    parts += trigram_entries(cluster_ids[ids], symbols, _CLUSTER_MODEL, int(max_entries * _CLUSTER_SPACE))
    unigrams, *longer = trigram_entries(
        ids, hashes, _WORD_MODEL, max_entries - sum(len(keys) for keys, _ in parts)
    )
    keys, values = zip(unigrams, *parts, *longer, strict=True)
    return HashedTable.build(np.concatenate(keys), np.concatenate(values))


def _stretches(old: list[int], new: list[int]) -> list[list[int]]:
    """[old start, old end, new start, new end] of each change, with the two words that follow it."""
    stretches: list[list[int]] = []
    # Both begin and end with a boundary, which takes no part in the comparison.
    matcher = difflib.SequenceMatcher(None, old[1:-1], new[1:-1], autojunk=False)
    for tag, *places in matcher.get_opcodes():
        if tag != "equal":
            i, i_end, j, j_end = (place + 1 for place in places)
            if stretches and i < stretches[-1][1]:
                i, _, j, _ = stretches.pop()
            stretches.append([i, min(i_end + 2, len(old)), j, min(j_end + 2, len(new))])
    return stretches


class Fluency:
    """Words are token keys. All numbers are one word, and all unknown words another."""

    def __init__(self, table: HashedTable, unknown_words: int) -> None:
        self._table, self._unknown_words = table, unknown_words
        self._end, self._unknown = _word_hash(_END), _word_hash(_UNKNOWN)
        self._words = Trigrams(table, _WORD_MODEL, self._end)
        self._clusters = Trigrams(table, _CLUSTER_MODEL, self._end)

    @classmethod
    def fit(cls, lines: Iterable[str], max_bytes: int = MAX_BYTES) -> "Fluency":
        """Learns from sentences or paragraphs, keeping the n-grams that matter most."""
        if max_bytes < _MIN_BYTES:
            raise UserError(f"a fluency model needs at least {_MIN_BYTES:,} bytes")
        ids, types = _read_ids(lines)
        if len(types) == 1:
            raise UserError("the text for the fluency model has no words")
        max_entries = int((max_bytes - _FILE_OVERHEAD) / BYTES_PER_ENTRY)
        ids, vocabulary, unknown_words = _cut_vocabulary(ids, types, min(_MAX_WORDS, max_entries // 8))
        return cls(_build_table(ids, vocabulary, max_entries), unknown_words)

    def save(self, file: PathLike) -> None:
        with atomic_file(file) as stream:
            header = np.array([FORMAT_VERSION, self._unknown_words])
            np.savez(stream, header=header, entries=self._table.entries, sizes=self._table.sizes)

    @classmethod
    def load(cls, file: PathLike) -> "Fluency":
        try:
            with zipfile.ZipFile(file) as archive:
                header, entries, sizes = (
                    np.lib.format.read_array(archive.open(f"{name}.npy"))
                    for name in ("header", "entries", "sizes")
                )
            if header[0] <= FORMAT_VERSION:
                return cls(HashedTable(entries, sizes), int(header[1]))
        except (
            OSError,
            EOFError,
            ValueError,
            TypeError,
            LookupError,
            RuntimeError,
            zipfile.BadZipFile,
        ) as error:
            raise ArtifactError(f"{file}: the fluency model is missing or damaged ({error})") from error
        raise ArtifactError(f"{file}: the fluency model has a newer format; upgrade dge-jax")

    def _encode(self, words: Sequence[str]) -> list[int]:
        hashes = [self._end]
        for word in words:
            word_hash = _word_hash(_pooled(word))
            hashes.append(word_hash if self._words.knows(word_hash) else self._unknown)
            if word in _STOPS:
                hashes.append(self._end)
        return hashes if words and hashes[-1] == self._end else [*hashes, self._end]

    def _cluster(self, word_hash: int) -> int:
        cluster = self._table.get(mix(_MEMBERSHIP, word_hash))
        return word_hash if cluster is None or cluster == MAX_VALUE else cluster

    def _word_scores(self, hashes: list[int], i: int) -> tuple[float, float]:
        in_context, alone = self._words.log_probabilities(hashes, i)
        sharing = math.log(self._unknown_words) if hashes[i] == self._unknown else 0.0
        return in_context - sharing, alone - sharing

    def _mean_fit(self, hashes: list[int], start: int, end: int) -> float:
        context = max(0, start - 2)
        clusters = [self._cluster(word_hash) for word_hash in hashes[context:end]]
        total = 0.0
        for i in range(start, end):
            word, word_alone = self._word_scores(hashes, i)
            cluster, cluster_alone = self._clusters.log_probabilities(clusters, i - context)
            total += (1 - _CLUSTER_WEIGHT) * (word - _RARITY_ALLOWANCE * word_alone)
            total += _CLUSTER_WEIGHT * (cluster - _RARITY_ALLOWANCE * cluster_alone)
        return total / (end - start)

    def rarity(self, word: str) -> float:
        """Minus the word's log-probability with no context, in nats."""
        return -self._word_scores(self._encode([word]), 1)[1]

    def log_probability(self, words: Sequence[str]) -> float:
        """The word model's log-probability of the whole sentence, its end included, in nats."""
        hashes = self._encode(words)
        return sum(self._word_scores(hashes, i)[0] for i in range(1, len(hashes)))

    def change(self, base_words: Sequence[str], new_words: Sequence[str]) -> float:
        """Nats per word that the worst changed stretch gains (or, if negative, loses) on what it replaces."""
        old, new = self._encode(base_words), self._encode(new_words)
        gains = (
            self._mean_fit(new, j, j_end) - self._mean_fit(old, i, i_end)
            for i, i_end, j, j_end in _stretches(old, new)
        )
        return min(gains, default=0.0)
