"""Filtering a table of paraphrase probabilities, such as Meteor's, and putting it on PPDB's scale.

Such tables come from pivoting through translations, whose misalignments rarely hold in both directions.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from paracore.errors import UserError
from paracore.lexicon.phrase_table import PhraseTable
from paracore.readers import Entry


def rating(probability: np.ndarray) -> np.ndarray:
    """A score from 1 to 5: probability 1 gives 5, and each tenfold fall costs 1.25."""
    return np.clip(5 + 1.25 * np.log10(probability), 1, 5).round(2)


def mutual_entries(
    entries: Iterable[Entry], min_probability: float, dropped: Counter[str]
) -> Iterator[Entry]:
    """Pairs listed both ways, if the geometric mean of the two probabilities reaches `min_probability`."""
    table = PhraseTable.from_entries(entries)
    if len(table) and not 0 <= np.median(np.asarray(table.scores)) <= 1:
        raise UserError("--pivoted: the scores are not probabilities; give this file as a plain SOURCE")
    size = len(table.strings)
    sources = np.repeat(np.arange(size), np.diff(np.asarray(table.starts)).astype(np.int64))
    targets = np.asarray(table.targets).astype(np.int64)
    # Meteor's table has a few "probabilities" above 1.
    probabilities = np.clip(np.asarray(table.scores), 0, 1)
    _, forward, backward = np.intersect1d(
        sources * size + targets, targets * size + sources, assume_unique=True, return_indices=True
    )
    means = np.sqrt(probabilities[forward] * probabilities[backward])
    likely = (means >= min_probability) & (means > 0)
    dropped["listed one way only"] += len(table) - len(forward)
    dropped["improbable"] += int((~likely).sum())
    kept = forward[likely]
    columns = (column.tolist() for column in (sources[kept], targets[kept], rating(means[likely])))
    for source, target, score in zip(*columns, strict=True):
        yield Entry(table.strings[source], table.strings[target], score)
