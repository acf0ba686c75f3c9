"""Translation edit rate (Snover et al. 2006), on Myers' bit-parallel edit distance."""

from collections.abc import Iterator, Sequence

import numpy as np

from paracore.metrics.links import Words, check_length
from paracore.metrics.shifts import MAX_BLOCK, MAX_TRIALS, Block, EditPath, propose, shifted
from paracore.metrics.statistics import Statistics, check_aligned, count_references, ratio

# One column of the distance table, a bit for each word of the reference: where the value rises and
# falls going down, where it equals its diagonal neighbour, and where it exceeds its left neighbour.
Column = tuple[int, int, int, int]


def ter(hypothesis: Words, reference: Words) -> float:
    """Edits for each word of the reference: 0 for a copy, and above 1 for a long, wrong hypothesis."""
    edits = count_edits(hypothesis, reference)
    return edits / len(reference) if reference else float(edits > 0)


def ter_statistics(hypotheses: Sequence[Words], references: Sequence[Sequence[Words]]) -> Statistics:
    """The fewest edits to any reference, over the references' mean length, on a scale of 100."""
    check_aligned(hypotheses=hypotheses, references=references)
    signature = f"nrefs:{count_references(references)}"
    rows = [
        (min(count_edits(hypothesis, reference) for reference in group), sum(map(len, group)) / len(group))
        for hypothesis, group in zip(hypotheses, references, strict=True)
    ]
    return Statistics(np.array(rows), _rate, signature)


def count_edits(hypothesis: Words, reference: Words) -> int:
    """Insertions, deletions, substitutions and shifts. The best shift is taken until none helps."""
    check_length(hypothesis, reference)
    size = len(reference)
    places: dict[str, int] = {}
    for position, word in enumerate(reference):
        places[word] = places.get(word, 0) | 1 << position
    # From here on a word is the mask of the places where the reference has it.
    masks = [places.get(word, 0) for word in hypothesis]
    shared = sum(min(masks.count(mask), mask.bit_count()) for mask in places.values())
    floor = max(len(masks), size) - shared  # No order of the words gets below it.
    shifts = trials = 0
    while True:
        columns = _columns(masks, size)
        distance = len(masks) + columns[-1][0].bit_count() - columns[-1][1].bit_count()
        if distance == floor or trials >= MAX_TRIALS:
            return shifts + distance
        alignment = _align(masks, columns, size)
        best, lowest = None, distance
        for start, end, slot in propose(_blocks(masks, alignment), alignment):
            # Moving n words mends at most 2n errors, and the blocks to come are no longer.
            if lowest == floor or distance - lowest >= 2 * (end - start):
                break
            trials += 1
            moved, unchanged = shifted(masks, start, end, slot), min(start, slot)
            result = unchanged + _distance_from(columns[unchanged], moved[unchanged:], size)
            if result < lowest:
                best, lowest = moved, result
        if best is None:
            return shifts + distance
        masks, shifts = best, shifts + 1


def _columns(masks: list[int], size: int) -> list[Column]:
    rises = ones = (1 << size) - 1
    falls = 0
    columns = [(rises, falls, 0, 0)]
    for mask in masks:
        level = ((mask & rises) + rises) ^ rises | mask | falls
        grows = falls | ones & ~(level | rises)
        carried = grows << 1 | 1
        rises, falls = ((level & rises) << 1 | ~(level | carried)) & ones, carried & level & ones
        columns.append((rises, falls, level, grows))
    return columns


def _distance_from(column: Column, masks: list[int], size: int) -> int:
    """The recurrence of `_columns` without its records: the innermost loop of the search."""
    ones = (1 << size) - 1
    rises, falls = column[:2]
    for mask in masks:
        level = ((mask & rises) + rises) ^ rises | mask | falls
        carried = (falls | ~(level | rises)) << 1 | 1
        falls = carried & level
        rises = ((level & rises) << 1 | ~(level | carried)) & ones
    return len(masks) + rises.bit_count() - (falls & ones).bit_count()


def _align(masks: list[int], columns: list[Column], size: int) -> EditPath:
    """Walks the table back. Ties go to the diagonal, then to dropping a word of the hypothesis."""
    h, r = len(masks), size
    hypothesis_errors = reference_errors = -1
    slots = [0] * (size + 1)
    while h and r:
        bit = 1 << r - 1
        _, _, level, grows = columns[h]
        slots[r] = h
        if masks[h - 1] & bit:
            hypothesis_errors ^= 1 << h - 1
            reference_errors ^= bit
            h, r = h - 1, r - 1
        elif not level & bit:
            h, r = h - 1, r - 1
        elif grows & bit:
            h -= 1
        else:
            r -= 1
    return EditPath(hypothesis_errors, reference_errors, slots)


def _blocks(masks: list[int], alignment: EditPath) -> Iterator[Block]:
    """The runs of words that the reference has too, less those that are right already."""
    for start, run in enumerate(masks):
        end = start + 1
        while run:  # A bit for each place in the reference where the run ends.
            ends = run if alignment.hypothesis_errors % (1 << end) >> start else 0
            while ends:
                r_end = ends.bit_length()
                ends ^= 1 << r_end - 1
                yield start, end, r_end - (end - start), r_end
            if end == len(masks) or end - start == MAX_BLOCK:
                break
            run = run << 1 & masks[end]
            end += 1


def _rate(totals: np.ndarray) -> np.ndarray:
    edits, length = totals[..., 0], totals[..., 1]
    return 100 * np.where(length > 0, ratio(edits, length), edits > 0)
