"""A part-of-speech tagger: four residual convolutions over a word's spelling and its entry in a lexicon."""

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parents[1] / "bundled" / "grammar"
DILATIONS = (1, 1, 2, 1)
MARGIN = max(DILATIONS)
# Stands for code, a placeholder or an address.
OPAQUE = "\x00"
_RUN = re.compile(r"(.)\1+")


def features(word: str, lexicon: Mapping[str, str]) -> tuple[str, ...]:
    """`lexicon` gives the tags that a lower-case word can have, joined by spaces."""
    key = word.lower()
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    return (
        f"word {key}",
        f"end2 {key[-2:]}",
        f"end3 {key[-3:]}",
        "shape " + _RUN.sub(r"\1\1", shape)[:6],
        "tags " + lexicon.get(key.rpartition("-")[2], ""),
    )


def unpack(array: np.ndarray) -> list[str]:
    """Lines of text that were stored as bytes."""
    return array.tobytes().decode().split("\n")


class Tagger:
    """Penn Treebank tags. Row 0 of the embedding stands for a feature that training did not meet."""

    def __init__(self, stored: Mapping[str, np.ndarray]) -> None:
        self.tags = unpack(stored["tags"])
        classes = unpack(stored["classes"])
        numbers = stored["word_classes"].tolist()
        self.lexicon = dict(zip(unpack(stored["words"]), map(classes.__getitem__, numbers), strict=True))
        self._rows = {name: row for row, name in enumerate(unpack(stored["features"]))}
        self._embedding = stored["embedding"] * stored["scale"]
        self._kernels, self._biases, self._output = (
            stored[name].astype(np.float32) for name in ("kernels", "biases", "output")
        )
        self._vector = functools.lru_cache(1 << 16)(self._embed)

    def _embed(self, word: str) -> np.ndarray:
        return self._embedding[[self._rows.get(name, 0) for name in features(word, self.lexicon)]].sum(axis=0)

    def probabilities(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word of a paragraph, and a column for each of `tags`."""
        padded = np.zeros((len(words) + 2 * MARGIN, self._embedding.shape[1]), np.float32)
        state = padded[MARGIN:-MARGIN]
        state[:] = list(map(self._vector, words))
        for kernel, bias, step in zip(self._kernels, self._biases, DILATIONS, strict=True):
            before, after = (padded[MARGIN + shift :][: len(words)] for shift in (-step, step))
            state += np.maximum(np.concatenate([before, state, after], axis=1) @ kernel + bias, 0)
        logits = state @ self._output
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def tag(self, words: Sequence[str]) -> list[str]:
        return [self.tags[column] for column in self.probabilities(words).argmax(axis=1).tolist()]


@functools.cache
def bundled_tagger() -> Tagger:
    with np.load(FOLDER / "tagger.npz") as stored:
        return Tagger(stored)
