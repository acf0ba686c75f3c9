"""TERp with the TERp-A costs (Snover et al. 2009): TER that forgives stems, synonyms and paraphrases.

Only linked words can change the cost of an alignment, so the edit distance is the best chain of links,
counted as a saving over dropping every word of the hypothesis and adding every word of the reference.
"""

import math
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from paracore.metrics.links import (
    EXACT,
    FUNCTION_WORDS,
    Stem,
    Words,
    check_length,
    find_links,
    phrase_links,
    porter_stem,
)
from paracore.metrics.shifts import MAX_BLOCK, MAX_TRIALS, Block, EditPath, propose, shifted

if TYPE_CHECKING:
    from paracore.lexicon.phrase_table import PhraseTable
    from paracore.lexicon.wordnet import WordNet

EXTRA_COST = 0.2588527567630183
MISSING_COST = 1.4269364675533365
SUBSTITUTION_COST = 1.5565478292505814
SHIFT_COST = 0.5620538767397316
PHRASE_WEIGHTS = (-0.2306579294476191, -0.1469465037633749, -0.07843705907022736, 0.17708577297831574)

_MATCH_SAVING = EXTRA_COST + MISSING_COST
_SUBSTITUTION_SAVING = _MATCH_SAVING - SUBSTITUTION_COST
_ROUNDING = 1e-9
# Alignments cost more here than in TER, so the search of one pair also stops after this many links.
_MAX_CHAINED = 100_000

# A link as its first word of the hypothesis holds it: that side's length, start and end in the
# reference, the saving, and whether the match is exact.
Step = tuple[int, int, int, float, bool]
# A chain: its saving, the link's start and end on both sides, whether it is exact, and the chain before.
Chain = tuple[float, int, int, int, int, bool, "Chain | None"]


def terp(
    hypothesis: Words,
    reference: Words,
    wordnet: "WordNet | None" = None,
    table: "PhraseTable | None" = None,
    stem: Stem = porter_stem,
    stop_words: Collection[str] = FUNCTION_WORDS,
) -> float:
    """Edit cost for each word of the reference, from 0 to 1. A block of stop words alone is never moved."""
    check_length(hypothesis, reference)
    if not reference:
        return float(bool(hypothesis))
    search = _Search(hypothesis, reference, wordnet, table, stem, stop_words)
    return min(1.0, max(0.0, round(search.cost() / len(reference), 12)))


def phrase_cost(probability: float, edits: float) -> float:
    """`edits` is the cost of the same change made word by word. A score above 1 counts as certain."""
    if probability <= 0:
        return math.inf
    base, by_log, by_probability, by_edit = PHRASE_WEIGHTS
    probability = min(probability, 1.0)
    return max(
        0.0, base + edits * (by_log * math.log10(probability) + by_probability * probability + by_edit)
    )


class _Search:
    """An order lists the hypothesis's positions as the shifts so far have left them."""

    def __init__(
        self,
        hypothesis: Words,
        reference: Words,
        wordnet: "WordNet | None",
        table: "PhraseTable | None",
        stem: Stem,
        stop_words: Collection[str],
    ) -> None:
        self.hypothesis, self.reference, self.size = hypothesis, reference, len(reference)
        self.stop_words = stop_words
        self.masks = [0] * len(hypothesis)
        self.steps: list[list[Step]] = [[] for _ in hypothesis]
        self.phrases: list[list[Step]] = [[] for _ in hypothesis]
        self.work = 0
        for h, _, r, r_end, stage, _ in find_links(hypothesis, reference, wordnet, None, stem):
            if not self.masks[h] >> r & 1:
                self.masks[h] |= 1 << r
                self.steps[h].append((1, r, r_end, _MATCH_SAVING, stage == EXACT))
        for h, h_end, r, r_end, _, score in phrase_links(hypothesis, reference, table) if table else ():
            edits = _Search(hypothesis[h:h_end], reference[r:r_end], wordnet, None, stem, stop_words).cost()
            cost = phrase_cost(score, edits)
            if cost < edits - _ROUNDING:
                saving = (h_end - h) * EXTRA_COST + (r_end - r) * MISSING_COST - cost
                self.phrases[h].append((h_end - h, r, r_end, saving, False))

    def cost(self) -> float:
        order = list(range(len(self.masks)))
        chain = self._best_chain(order)
        shifts = 0
        while better := self._best_shift(order, chain):
            order, chain = better
            shifts += 1
        return len(order) * EXTRA_COST + self.size * MISSING_COST - chain[0] + shifts * SHIFT_COST

    def _best_shift(self, order: list[int], chain: Chain) -> tuple[list[int], Chain] | None:
        alignment = self._align(chain)
        best, needed = None, chain[0] + SHIFT_COST
        bounded = not any(self.phrases)
        for move in propose(self._blocks(order, alignment), alignment)[:MAX_TRIALS]:
            if self.work > _MAX_CHAINED:
                break
            moved = shifted(order, *move)
            if bounded and self._highest_saving(moved) < needed + _ROUNDING:
                continue
            result = self._best_chain(moved)
            if result[0] > needed + _ROUNDING:
                best, needed = (moved, result), result[0]
        return best

    def _highest_saving(self, order: list[int]) -> float:
        """A bound from the longest common subsequence, which bit masks give cheaply."""
        self.work += 1 + len(order) // 16
        unmatched = ones = (1 << self.size) - 1
        for mask in map(self.masks.__getitem__, order):
            if found := unmatched & mask:
                unmatched = ((unmatched + found) | (unmatched - found)) & ones
        matches = self.size - unmatched.bit_count()
        return matches * _MATCH_SAVING + (min(len(order), self.size) - matches) * _SUBSTITUTION_SAVING

    def _steps(self, order: list[int]) -> list[list[Step]]:
        """The links that start at each place; a phrase counts while its words are still in a row."""
        steps = [self.steps[position] for position in order]
        for h, position in enumerate(order):
            if phrases := self.phrases[position]:
                whole = [p for p in phrases if order[h : h + p[0]] == list(range(position, position + p[0]))]
                steps[h] = steps[h] + whole
        return steps

    def _best_chain(self, order: list[int]) -> Chain:
        """Words between two links are substituted in pairs, and the rest dropped or added."""
        chains: list[Chain] = [(0.0, 0, 0, 0, 0, False, None)]
        # highest[i] bounds what any of chains[: i + 1] offers a later link, so the scan can stop early.
        highest = [0.0]
        for h, steps in enumerate([*self._steps(order), [(0, self.size, self.size, 0.0, False)]]):
            known = len(chains)
            for length, r, r_end, saving, exact in steps:
                best, before = -1.0, None
                reach = h * _SUBSTITUTION_SAVING - _ROUNDING
                for index in range(known - 1, -1, -1):
                    if highest[index] + reach <= best:
                        break
                    chain = chains[index]
                    h_gap, r_gap = h - chain[2], r - chain[4]
                    if r_gap >= 0 and h_gap >= 0:
                        total = chain[0] + _SUBSTITUTION_SAVING * (h_gap if h_gap < r_gap else r_gap)
                        if total > best + _ROUNDING:
                            best, before = total, chain
                self.work += 1 + (known - index) // 16
                chains.append((best + saving, h, h + length, r, r_end, exact, before))
                offer = best + saving - (h + length) * _SUBSTITUTION_SAVING
                highest.append(offer if offer > highest[-1] else highest[-1])
        return chains[-1]

    def _align(self, chain: Chain) -> EditPath:
        hypothesis_errors = reference_errors = -1
        slots = [0] * (self.size + 1)
        while (before := chain[6]) is not None:
            _, h, _, r, r_end, exact, _ = chain
            if exact:
                hypothesis_errors ^= 1 << h
                reference_errors ^= 1 << r
            slots[r + 1 : r_end + 1] = [h + 1] * (r_end - r)
            for gap in range(r - before[4]):  # Substitutions stand next to the later link.
                slots[r - gap] = max(h - gap, before[2])
            chain = before
        return EditPath(hypothesis_errors, reference_errors, slots)

    def _blocks(self, order: list[int], alignment: EditPath) -> Iterator[Block]:
        """Runs of links with a word outside the stop list on both sides."""
        steps = [*self._steps(order), []]
        stops = self.stop_words
        h_content = sum(1 << h for h, position in enumerate(order) if self.hypothesis[position] not in stops)
        r_content = sum(1 << r for r, word in enumerate(self.reference) if word not in stops)
        for start, first in enumerate(steps):
            if (
                not first
                or not alignment.hypothesis_errors % (1 << min(start + MAX_BLOCK, len(order))) >> start
            ):
                continue
            runs = {(start + length, r, r_end) for length, r, r_end, _, _ in first}
            while runs:
                for end, r, r_end in runs:
                    if h_content % (1 << end) >> start and r_content % (1 << r_end) >> r:
                        yield start, end, r, r_end
                runs = {
                    (end + step[0], r, step[2])
                    for end, r, r_end in runs
                    for step in steps[end]
                    if step[1] == r_end and end + step[0] - start <= MAX_BLOCK
                }
