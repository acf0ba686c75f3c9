"""The form that corpus metrics share."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass

import numpy as np

from paracore.errors import UserError


@dataclass(frozen=True, eq=False)
class Statistics:
    """One row of counts per sentence. The score of any set of sentences follows from their sum.

    `formula` reads the last axis and keeps the others, so that many resamples are scored at once.
    """

    rows: np.ndarray
    formula: Callable[[np.ndarray], np.ndarray]
    signature: str = ""

    @property
    def score(self) -> float:
        return float(self.formula(self.rows.sum(axis=0)))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """Division that gives 0 where there was nothing to count."""
    return np.where(denominator > 0, numerator / np.where(denominator > 0, denominator, 1), 0.0)


def percentage(totals: np.ndarray) -> np.ndarray:
    """The formula of rows that hold (count, out of)."""
    return 100 * ratio(totals[..., 0], totals[..., 1])


def check_aligned(**columns: Sized) -> None:
    """Raises unless all columns have the same, positive length."""
    lengths = {len(column) for column in columns.values()}
    if len(lengths) > 1:
        counts = ", ".join(f"{len(column)} {name}" for name, column in columns.items())
        raise UserError(f"lengths differ: {counts}")
    if lengths == {0}:
        raise UserError("there is nothing to score")


def count_references(references: Sequence[Sequence[object]]) -> str:
    """The `nrefs` of a signature. Raises if a sentence has no list of references."""
    for number, group in enumerate(references, 1):
        if isinstance(group, str) or not group:
            raise UserError(f"sentence {number}: give its references as a list of one or more")
    counts = {len(group) for group in references}
    return str(counts.pop()) if len(counts) == 1 else "var"
