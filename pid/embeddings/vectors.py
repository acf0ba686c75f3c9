"""Vectors of units, with the phrases that turn a sentence into those units."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from paracore.errors import UserError
from paracore.storage.artifacts import open_artifact
from paracore.storage.files import PathLike
from paracore.text.tokens import normalize, words
from pid.embeddings.phrases import JOINER, Phrases

KIND = "set of embeddings"
VERSION = 1
_INT8_RANGE = 127


class Embeddings:
    """`names` are the units, commonest first. Row i of `codes`, times `scales[i]`, is a unit's vector.

    `phrase_source` is "none", "lexicon" or "statistical".
    """

    def __init__(
        self,
        names: Sequence[str],
        codes: np.ndarray,
        phrases: Phrases | None = None,
        phrase_source: str = "none",
        scales: np.ndarray | None = None,
    ) -> None:
        self.names = list(names)
        self.rows = dict(zip(self.names, range(len(self.names)), strict=True))
        self.codes = codes
        self.scales = np.ones(len(codes), np.float32) if scales is None else scales
        self.phrases = phrases or Phrases()
        self.phrase_source = phrase_source

    @property
    def width(self) -> int:
        return self.codes.shape[1]

    def units(self, text: str) -> list[str]:
        return self.phrases.reformat(words(text))

    def take(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        index = np.asarray(rows, np.intp)
        return self.codes[index].astype(np.float32) * self.scales[index, None]

    def directions(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        return unit_length(self.take(rows))

    def without_phrases(self) -> "Embeddings":
        joined = {JOINER.join(phrase) for phrase in self.phrases.continuity}
        rows = [row for row, name in enumerate(self.names) if name not in joined]
        return Embeddings([self.names[row] for row in rows], self.codes[rows], scales=self.scales[rows])

    def compressed(self, wanted: Collection[str], size: int, width: int) -> "Embeddings":
        """At most `size` units, `wanted` ones and then the commonest, as bytes on `width` principal axes."""
        by_need = sorted(range(len(self.names)), key=lambda row: self.names[row] not in wanted)
        rows = sorted(by_need[:size])
        vectors = self.directions(rows)
        vectors -= vectors.mean(axis=0)
        axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :width]
        vectors = unit_length(vectors @ axes)
        scales = np.maximum(np.abs(vectors).max(axis=1), 1e-9) / _INT8_RANGE
        names = [self.names[row] for row in rows]
        kept = set(names)
        phrases = {
            parts: flag for parts, flag in self.phrases.continuity.items() if JOINER.join(parts) in kept
        }
        codes = np.rint(vectors / scales[:, None]).astype(np.int8)
        return Embeddings(names, codes, Phrases(phrases), self.phrase_source, scales)

    def write(self, folder: Path) -> None:
        listing = {"units": self.names, "phrases": self.phrases.rows(), "phrase_source": self.phrase_source}
        (folder / "units.json").write_text(json.dumps(listing, separators=(",", ":")), encoding="utf-8")
        np.savez(folder / "vectors.npz", codes=self.codes, scales=self.scales)

    @classmethod
    def read(cls, folder: Path) -> "Embeddings":
        listing = json.loads((folder / "units.json").read_bytes())
        phrases = Phrases.from_rows(listing["phrases"])
        with np.load(folder / "vectors.npz") as arrays:
            return cls(listing["units"], arrays["codes"], phrases, listing["phrase_source"], arrays["scales"])

    @classmethod
    def load(cls, path: PathLike, limit: int | None = None) -> "Embeddings":
        """A folder from `pid embed`, or the first `limit` vectors of a word2vec, GloVe or fastText file."""
        if Path(path).is_dir():
            return cls.read(open_artifact(path, KIND, VERSION).path)
        from paracore.readers.vectors import read_vectors

        names, vectors = read_vectors(path, limit)
        rows: dict[str, int] = {}
        for row, name in enumerate(names):
            rows.setdefault(normalize(name), row)  # Of "Apple" and "apple", the commoner comes first.
        if not vectors.any():
            raise UserError(f"{path}: every vector is zero")
        splits = (name.split(JOINER) for name in rows)
        joined = {(parts[0], parts[1]): True for parts in splits if len(parts) == 2 and all(parts)}
        source = "statistical" if joined else "none"
        return cls(list(rows), vectors[list(rows.values())], Phrases(joined), source)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Each row at length one. A row of zeros stays so, and has cosine 0 with everything."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, 1e-12)
