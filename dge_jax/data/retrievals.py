"""Each training sentence's tokens and entries, found once and kept beside the examples."""

import functools
import itertools
import json
from pathlib import Path

import numpy as np
from jaxtyping import Int
from tqdm import tqdm

from dge_jax.data.arrays import Batch, Entries, Inputs, fitting_pairs
from dge_jax.data.config import DataConfig
from dge_jax.data.examples import PhrasePair, Words
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.data.store import Store
from dge_jax.data.vocabulary import EOS, SLOTS
from dge_jax.data.workers import mapped

_PHRASES = "phrases.json"
_CHUNK = 2000
# Fewer sentences take less time than a process needs to start.
_SENTENCES_PER_WORKER = 5000


def write_retrievals(store: Store, preprocessor: Preprocessor, workers: int = 1) -> None:
    """Phrases are numbered from 1, and 0 is no phrase. `tokens` holds the sentences, then the phrases."""
    count, vocabulary = store.sentence_count, preprocessor.vocabulary
    chunks = [range(first, min(first + _CHUNK, count)) for first in range(0, count, _CHUNK)]
    phrases: dict[Words, int] = {(): 0}
    spelled: list[list[int]] = []
    retrieved = np.zeros((count, preprocessor.config.entries, 2), np.int32)
    work = functools.partial(_read, store, preprocessor)
    with mapped(work, chunks, max(1, min(workers, count // _SENTENCES_PER_WORKER))) as results:
        found = tqdm(itertools.chain.from_iterable(results), "retrieving", count, disable=None, delay=1)
        for number, (tokens, sides) in enumerate(found):
            spelled.append(tokens)
            retrieved[number].flat[: len(sides)] = [phrases.setdefault(side, len(phrases)) for side in sides]
    spelled += map(vocabulary.encode, phrases)
    np.save(store.folder / "tokens.npy", np.fromiter(itertools.chain.from_iterable(spelled), np.int32))
    np.save(store.folder / "token_offsets.npy", np.cumsum([0, *map(len, spelled)]))
    np.save(store.folder / "retrieved.npy", retrieved)
    (store.folder / _PHRASES).write_text(json.dumps(list(phrases)), encoding="utf-8")


def _read(store: Store, preprocessor: Preprocessor, numbers: range) -> list[tuple[list[int], list[Words]]]:
    """Each sentence's tokens, and the old and new sides of its entries in turn."""
    config, vocabulary, by_fold = preprocessor.config, preprocessor.vocabulary, store.by_fold(preprocessor)
    found = []
    for number in numbers:
        text, own = store.sentence(number), by_fold[store.fold(number)]
        keys = [token.key for token in own.tokens(text)] if config.steering else vocabulary.words(text)
        pairs = (
            list(own.retrieve(tuple(key for key in keys if key not in SLOTS)))
            if store.is_source[number]
            else []
        )
        # A steered example's marks take their room first, so what fits is known only at its step.
        pairs = pairs if config.steering else fitting_pairs(pairs, vocabulary, config)
        found.append(([*vocabulary.encode(keys), EOS], [side for pair in pairs for side in pair[:2]]))
    return found


class Retrievals:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tokens, self._offsets, self._retrieved = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("tokens", "token_offsets", "retrieved")
        )

    @classmethod
    def of(cls, store: Store) -> "Retrievals | None":
        return cls(store.folder) if (store.folder / _PHRASES).exists() else None

    @functools.cached_property
    def _phrases(self) -> list[Words]:
        return list(map(tuple, json.loads((self._folder / _PHRASES).read_bytes())))

    def __getitem__(self, sentence: int) -> tuple[PhrasePair, ...]:
        phrases = self._phrases
        return tuple(
            PhrasePair(phrases[old], phrases[new]) for old, new in self._retrieved[sentence].tolist() if old
        )

    def batch(self, pairs: Int[np.ndarray, "examples 2"], config: DataConfig, rows: int, width: int) -> Batch:
        """What `to_batch` makes of these sources and targets for a network without steering."""
        source, target = (self._packed(pairs[:, [side]], rows, width)[0] for side in range(2))
        source[len(pairs) :, 0] = EOS
        entries = None
        if config.entries:
            phrases = self._retrieved[pairs[:, 0]] + len(self._retrieved)
            old, new = (self._packed(phrases[..., side], rows, config.entry_tokens) for side in range(2))
            entries = Entries(*old, *new)
        return Batch(Inputs(source, entries, None), target)

    def _packed(self, texts: Int[np.ndarray, "examples texts"], rows: int, width: int) -> np.ndarray:
        """Each example's texts end to end, and the text that each token belongs to, counted from 1."""
        starts = self._offsets[texts]
        lengths = self._offsets[texts + 1] - starts
        owner = np.arange(texts.size).repeat(lengths.ravel())
        within = np.arange(len(owner)) - (lengths.cumsum() - lengths.ravel())[owner]
        row, text = np.divmod(owner, texts.shape[1])
        column = (lengths.cumsum(axis=1) - lengths).ravel()[owner] + within
        packed = np.zeros((2, rows, width), np.int32)
        packed[:, row, column] = self._tokens[starts.ravel()[owner] + within], text + 1
        return packed
