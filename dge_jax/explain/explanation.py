"""A result together with what the network attended to, and the pieces in which both are shown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dge_jax.results import Edit, Result

# Controls, the marks that reorder text, and lone surrogates, which no encoding can write.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|\r(?!\n)"
)


@dataclass(frozen=True, eq=False)
class AttentionMaps:
    """`delete` and `insert` are the attention on each entry at each `output` token of the top result."""

    result: Result
    entries: tuple[tuple[str, str], ...]
    output: tuple[str, ...]
    delete: np.ndarray
    insert: np.ndarray

    def __post_init__(self) -> None:
        shape = (len(self.entries), len(self.output))
        if all(shape) and not np.shape(self.delete) == np.shape(self.insert) == shape:
            raise ValueError(f"the attention maps must be [entries, output] = {shape}")

    def maps(self) -> list[tuple[str, list[str], np.ndarray]]:
        """The title, row labels and weights of each map, or nothing if there is nothing to attend to."""
        if not (self.entries and self.output):
            return []
        labels = [f"{phrase} → {paraphrase}" for phrase, paraphrase in self.entries]
        maps = {"Delete attention": self.delete, "Insert attention": self.insert}
        return [
            (title, labels, np.nan_to_num(np.asarray(weights, float)).clip(0, 1))
            for title, weights in maps.items()
        ]


def printable(text: str) -> str:
    """`text` with its control characters, other than tabs and line ends, written as escapes."""
    return _UNPRINTABLE.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def marked_pieces(source: str, edits: Sequence[Edit]) -> Iterator[tuple[Literal["kept", "old", "new"], str]]:
    """The source with each edit's new words after its old ones."""
    position = 0
    for edit in edits:
        yield "kept", source[position : edit.start]
        if edit.old:
            yield "old", edit.old
        if edit.new:
            yield "new", edit.new
        position = edit.end
    yield "kept", source[position:]
