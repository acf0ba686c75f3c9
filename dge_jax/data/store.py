"""The training examples on disk, memory-mapped so that a host reads only the rows that it trains on."""

import functools
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dge_jax.data.arrays import length_of
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.dictionary import Dictionary
from dge_jax.dictionary.build.aligned import Alignments
from paracore.errors import UserError

_NO_TARGET = -1
_FOLDS = "folds.npy"
# Room for the longer phrases that a substitution example puts in its source.
_SUBSTITUTION_ROOM = 2
_log = logging.getLogger(__name__)


def write_store(
    folder: Path,
    pairs: Sequence[tuple[str, str]],
    running: Sequence[str],
    preprocessor: Preprocessor,
    alignments: Alignments | None = None,
) -> None:
    """With `alignments`, also each sentence's fold, and for each fold the dictionary mined without it."""
    config, vocabulary = preprocessor.config, preprocessor.vocabulary
    numbers: dict[str, int] = {}

    def number(text: str) -> int:
        return numbers.setdefault(text, len(numbers))

    rows = np.array(
        [*((number(a), number(b)) for a, b in pairs), *((number(a), _NO_TARGET) for a in running)]
    )
    sentence_lengths = np.array([length_of(vocabulary.words(text), vocabulary) for text in numbers])
    paired = rows[:, 1] != _NO_TARGET
    first, second = sentence_lengths[rows.T]
    lengths = np.where(paired, np.maximum(first, second), first + _SUBSTITUTION_ROOM)
    fits = lengths <= config.max_length
    if not fits.all():
        _log.warning(
            "skipped %d of %d examples longer than --max-length=%d tokens",
            (~fits).sum(),
            len(fits),
            config.max_length,
        )
    if not (fits & paired).any():
        raise UserError(f"no training pair is at most --max-length={config.max_length} tokens long")
    table = np.column_stack([rows, lengths])[fits]
    if config.both_directions:
        table = np.concatenate([table, table[paired[fits]][:, [1, 0, 2]]])
    if config.targets_per_source:
        table = _capped(table, config.targets_per_source)
    encoded = [text.encode(errors="replace") for text in numbers]
    folder.mkdir()
    np.save(folder / "text.npy", np.frombuffer(b"".join(encoded), np.uint8))
    np.save(folder / "offsets.npy", np.cumsum([0, *map(len, encoded)]))
    np.save(folder / "rows.npy", table[:, :2].astype(np.int32))
    np.save(folder / "lengths.npy", table[:, 2].astype(np.int16))
    if alignments:
        folds = [alignments.fold_of(text, config.mine_folds) for text in numbers]
        np.save(folder / _FOLDS, np.array(folds, np.int8))
        for fold in range(config.mine_folds):
            alignments.dictionary(config.mine_folds, fold).save(folder / f"without-{fold}")


def _capped(table: np.ndarray, most: int) -> np.ndarray:
    """A fixed random choice of at most `most` rows for each source."""
    table = table[np.random.default_rng(0).permutation(len(table))]
    table = table[np.argsort(table[:, 0], kind="stable")]
    kept = np.arange(len(table)) - np.searchsorted(table[:, 0], table[:, 0]) < most
    _log.info("--targets-per-source=%d keeps %d of %d examples", most, kept.sum(), len(kept))
    return table[kept]


class Store:
    """`rows` holds the numbers of each example's source and target sentence."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._text, self._offsets, self.rows, self.lengths = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("text", "offsets", "rows", "lengths")
        )
        self.sentence_count = len(self._offsets) - 1
        self._folds = np.load(folder / _FOLDS) if (folder / _FOLDS).exists() else None
        count = len(list(folder.glob("without-*")))
        self.dictionaries = [Dictionary.load(folder / f"without-{fold}") for fold in range(count)]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.folder,)

    @functools.cached_property
    def is_source(self) -> np.ndarray:
        return np.bincount(self.rows[:, 0], minlength=self.sentence_count) > 0

    def by_fold(self, preprocessor: Preprocessor) -> list[Preprocessor]:
        """The preprocessor of each fold, with the dictionary mined without it."""
        return [replace(preprocessor, dictionary=own) for own in self.dictionaries] or [preprocessor]

    def fold(self, sentence: int) -> int:
        return 0 if self._folds is None else int(self._folds[sentence])

    def __getitem__(self, row: int) -> tuple[str, str | None]:
        source, target = self.rows[row].tolist()
        return self.sentence(source), None if target == _NO_TARGET else self.sentence(target)

    def sentence(self, number: int) -> str:
        return self._text[self._offsets[number] : self._offsets[number + 1]].tobytes().decode()
