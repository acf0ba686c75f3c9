"""Which of a source's labelled rewrites the generator should prefer: sound ones, and of those the bolder."""

import collections
import random
from collections.abc import Iterable
from typing import NamedTuple

from recipes.verifier.data import Labelled, overlap

SIZE = 4
_WORTH = {"sound": 1.0, "awkward": 0.35, "faulty": 0.0}


class Amount(NamedTuple):
    """It is learned from best rewrites of self-BLEU under `below`. Overlap past `free` has a `price`."""

    below: float
    free: float
    price: float


_AMOUNTS = {"heavy": Amount(0.25, 0.05, 2.2), "medium": Amount(0.55, 0.2, 1.6), "light": Amount(2, 0.45, 1.0)}


class Rewrite(NamedTuple):
    text: str
    is_sound: bool
    reward: float


class Group(NamedTuple):
    """Up to `SIZE` rewrites of one source, and the amount of change that they answer."""

    source: str
    change: str
    rewrites: list[Rewrite]


def _reward(row: Labelled, change: str) -> float:
    """Soundness alone would teach copying."""
    _, free, price = _AMOUNTS[change]
    return _WORTH[row.label] - price * max(0.0, overlap(row.source, row.candidate) - free) ** 2


def _group(rows: list[Labelled], draw: random.Random) -> Group:
    """A fault beside its mended form shows the very words at fault, so those two come first."""
    order = sorted(draw.sample(rows, len(rows)), key=lambda row: not row.mended)
    with_mended = [each for row in order for each in (row, row.as_mended()) if each]
    chosen = list({row.candidate: row for row in with_mended}.values())[:SIZE]
    best = max(chosen, key=lambda row: _reward(row, "medium"))
    likeness = overlap(best.source, best.candidate)
    change = next(name for name, amount in _AMOUNTS.items() if likeness < amount.below)
    rewrites = [Rewrite(row.candidate, row.label == "sound", _reward(row, change)) for row in chosen]
    return Group(best.source, change, rewrites)


def groups_of(rows: Iterable[Labelled]) -> list[Group]:
    """One for each source that has a sound rewrite and another. Swaps are not the network's work."""
    by_source, draw = collections.defaultdict(list), random.Random(0)
    for row in rows:
        if row.way != "swap":
            by_source[row.source].append(row)
    groups = (_group(own, draw) for own in by_source.values())
    return [group for group in groups if group.rewrites[1:] and any(r.is_sound for r in group.rewrites)]
