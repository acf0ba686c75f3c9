"""The block moves that TER and TERp try, as tercom proposes them (Snover et al. 2006)."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

MAX_BLOCK = 10
MAX_DISTANCE = 50
# The search of one pair stops after this many trials; only very long or repetitive texts get there.
MAX_TRIALS = 5000

Item = TypeVar("Item")
# Start and end in the hypothesis, and start and end of the words it matches in the reference.
Block = tuple[int, int, int, int]


class EditPath(NamedTuple):
    """Bit i of an `errors` mask is set if word i has no exact match.

    `slots[r]` is the place in the hypothesis that follows the first r words of the reference.
    """

    hypothesis_errors: int
    reference_errors: int
    slots: list[int]


def propose(blocks: Iterable[Block], alignment: EditPath) -> list[tuple[int, int, int]]:
    """(start, end, slot) for blocks with an error on both sides: longest first, then from the left."""
    hypothesis_errors, reference_errors, slots = alignment
    moves = set()
    for start, end, r_start, r_end in blocks:
        if not (hypothesis_errors % (1 << end) >> start and reference_errors % (1 << r_end) >> r_start):
            continue
        facing = slots[r_start + 1] - 1
        if start <= facing < end or abs(facing - start) > MAX_DISTANCE:
            continue
        for slot in slots[r_start : r_end + 1]:
            if slot != start:
                moves.add((start - end, start, slot))
        if len(moves) > MAX_TRIALS:
            break
    return [(start, start - minus_size, slot) for minus_size, start, slot in sorted(moves)]


def shifted(items: list[Item], start: int, end: int, slot: int) -> list[Item]:
    """Moves `items[start:end]` to `slot`; a slot inside the block pushes it right by as much."""
    if slot < start:
        return items[:slot] + items[start:end] + items[slot:start] + items[end:]
    if slot <= end:
        slot += end - start
    return items[:start] + items[end:slot] + items[start:end] + items[slot:]
