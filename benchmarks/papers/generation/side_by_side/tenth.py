"""Quora's training pairs in two parts, so that a dictionary can know what a network never saw."""

from pathlib import Path

from dge_jax.dictionary.build.aligned import Alignments
from paracore.readers import read_pairs
from recipes.files import write_records

PAIRS, DICTIONARY = "tenth.jsonl", "other-nine-tenths"
_FOLDS = 10


def write_tenth(train: Path, folder: Path) -> None:
    """A tenth of the clusters as pairs, and the dictionary of the rest."""
    if (folder / DICTIONARY).exists():
        return
    pairs = [(pair.a, pair.b) for pair in read_pairs(train)]
    alignments = Alignments(pairs)
    kept = ({"source": a, "target": b} for a, b in pairs if alignments.fold_of(a, _FOLDS) == 0)
    write_records(folder / PAIRS, kept)
    alignments.dictionary(_FOLDS, without=0).save(folder / DICTIONARY)
