"""A dictionary: a phrase table, its inverted index, and the paper's retrieval."""

import functools
import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dge_jax.dictionary.index import Index, build_index
from dge_jax.dictionary.scale import TOP_SCORE
from paracore.errors import UserError
from paracore.lexicon.arrays import Arrays, save_arrays
from paracore.lexicon.phrase_table import KIND, VERSION, PhraseTable, open_compiled
from paracore.readers import Entry, ReadOptions, read_entries
from paracore.storage.artifacts import write_artifact
from paracore.storage.files import PathLike, restore_interrupted_swap
from paracore.text import tokens

_CANDIDATES_PER_RESULT = 10
_CACHED_PHRASES = 1 << 15


class Match(NamedTuple):
    """An entry whose phrase is `words[start:end]`."""

    start: int
    end: int
    entry: Entry


def key_of(text: str) -> str:
    """A phrase as dictionaries store it: its token keys, joined by one space."""
    # Most phrases are plain words already, and the tokeniser is most of the cost of compiling.
    if text.isascii() and text.replace(" ", "").isalpha():
        return " ".join(text.lower().split())
    return " ".join(tokens.words(text))


def entries_of(path: PathLike, options: ReadOptions | None = None, **selection: Any) -> Iterator[Entry]:
    """The entries of a compiled folder or a raw file. `selection` goes to `read_entries`."""
    return iter(Dictionary.load(path)) if Path(path).is_dir() else read_entries(path, options, **selection)


def _entries_of(table: PhraseTable, phrase: str) -> tuple[Entry, ...]:
    return tuple(Entry(phrase, *pair) for pair in table.paraphrases(phrase))


class Dictionary:
    """Immutable, and safe to share between threads. `digest` identifies the entries."""

    def __init__(self, arrays: Arrays, digest: str) -> None:
        self.digest = digest
        self._arrays = arrays
        self._table = PhraseTable(arrays)
        self._index = Index(arrays)
        self._entries_of = functools.lru_cache(_CACHED_PHRASES)(functools.partial(_entries_of, self._table))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._arrays, self.digest)

    @classmethod
    def load(cls, paths: PathLike | Iterable[PathLike], options: ReadOptions | None = None) -> "Dictionary":
        """One compiled folder is memory-mapped. Raw files, or several sources, are compiled in memory."""
        sources = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        for source in sources:
            if not Path(source).exists():
                restore_interrupted_swap(source)
        if len(sources) == 1 and Path(sources[0]).is_dir():
            artifact, arrays = open_compiled(sources[0])
            return cls(arrays, artifact.meta["entries_digest"])
        return cls.from_entries(itertools.chain.from_iterable(entries_of(path, options) for path in sources))

    @classmethod
    def from_entries(cls, entries: Iterable[tuple[str, str, float | None]]) -> "Dictionary":
        """A repeated pair keeps its best score; one whose sides have the same keys is left out."""
        table = PhraseTable.from_entries(entries, key=key_of, unscored=TOP_SCORE)
        digest = hashlib.sha256()
        for name in sorted(table.arrays):
            digest.update(table.arrays[name].data)
        return cls({**table.arrays, **build_index(table)}, digest.hexdigest())

    @classmethod
    def build(cls, entries: Iterable[tuple[str, str, float | None]], folder: PathLike) -> "Dictionary":
        """`from_entries` and `save`, but a folder that cannot be written is refused before any work."""
        meta: dict[str, Any] = {}
        with write_artifact(folder, KIND, VERSION, meta) as partial:
            dictionary = cls.from_entries(entries)
            if not len(dictionary):
                raise UserError(f"{folder}: not written, since no entry is left to compile")
            dictionary._write(partial, meta)
        return dictionary

    def save(self, folder: PathLike) -> None:
        meta: dict[str, Any] = {}
        with write_artifact(folder, KIND, VERSION, meta) as partial:
            self._write(partial, meta)

    def _write(self, folder: Path, meta: dict[str, Any]) -> None:
        save_arrays(folder, self._arrays)
        meta.update(entries=len(self), entries_digest=self.digest)

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[Entry]:
        return itertools.starmap(Entry, self._table)

    def search(self, words: Sequence[str], k: int = 100) -> list[tuple[Entry, float]]:
        """The top `k` entries by BM25, with that score. Ties go by phrase, then by the entry's own score."""
        terms = self._index.query(words)
        if not terms or k < 1:
            return []
        hits = self._index.search(terms, k)
        owners, numbers = hits.entries()
        return list(
            zip(self._entries(hits.phrases[owners], numbers), hits.scores[owners].tolist(), strict=True)
        )

    def retrieve(self, words: Sequence[str], m: int = 10) -> list[Entry]:
        """The best `m` by equation 1 of the top 10 x `m` by BM25. Ties keep the order of `search`.

        Equation 1 adds the entry's score to tf x idf of each word that its phrase shares with the sentence.
        """
        terms = self._index.query(words)
        if not terms or m < 1:
            return []
        hits = self._index.search(terms, _CANDIDATES_PER_RESULT * m)
        owners, numbers = hits.entries()
        ranking = self._index.overlaps(terms, hits.phrases)[owners] + self._arrays["entry_scores"][numbers]
        best = (-ranking).argsort(kind="stable")[:m]
        return self._entries(hits.phrases[owners[best]], numbers[best])

    def contained(self, words: Sequence[str], m: int = 10) -> list[Entry]:
        """At most `m` entries whose phrase stands in the sentence, best first and spread over it.

        Each round takes the best entries that do not overlap, so no word gets a second before all have one.
        """
        # A mined phrase can have hundreds of entries, and only its best `m` can be chosen.
        found = [
            Match(start, end, entry) for start, end, entries in self.places(words) for entry in entries[:m]
        ]
        waiting = sorted(found, key=lambda match: -(match.entry.score or 0))
        chosen: dict[Entry, None] = {}
        while waiting and len(chosen) < m:
            taken: set[int] = set()
            for match in waiting:
                if match.entry not in chosen and taken.isdisjoint(place := range(match.start, match.end)):
                    chosen[match.entry] = None
                    taken.update(place)
            waiting = [match for match in waiting if match.entry not in chosen]
        return list(chosen)[:m]

    def best(self, words: Sequence[str], m: int, retrieval: str) -> list[Entry]:
        """`retrieval` is bm25 or contained."""
        return self.contained(words, m) if retrieval == "contained" else self.retrieve(words, m)

    def matches(self, words: Sequence[str]) -> list[Match]:
        """Every entry whose phrase is a run of `words`: leftmost, then shortest, then best first."""
        return [Match(start, end, entry) for start, end, entries in self.places(words) for entry in entries]

    def places(self, words: Sequence[str]) -> Iterator[tuple[int, int, tuple[Entry, ...]]]:
        """Where each phrase starts and ends in `words`, with its entries, best first."""
        for start in range(len(words)):
            for end in range(start + 1, min(start + self._table.max_words, len(words)) + 1):
                if entries := self._entries_of(" ".join(words[start:end])):
                    yield start, end, entries

    def _entries(self, phrases: np.ndarray, numbers: np.ndarray) -> list[Entry]:
        strings, targets, scores = self._table.strings, self._table.targets, self._table.scores
        return [
            Entry(strings[phrase], strings[targets[number]], scores[number])
            for phrase, number in zip(phrases.tolist(), numbers.tolist(), strict=True)
        ]
