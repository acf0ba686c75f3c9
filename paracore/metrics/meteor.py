"""Meteor 1.5 for English with its ranking parameters (Denkowski and Lavie 2014)."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from paracore.metrics.links import (
    EXACT,
    FUNCTION_WORDS,
    STAGES,
    Link,
    Stem,
    Words,
    check_length,
    find_links,
    phrase_links,
    snowball_stem,
)
from paracore.metrics.statistics import Statistics, check_aligned, count_references

if TYPE_CHECKING:
    from paracore.lexicon.phrase_table import PhraseTable
    from paracore.lexicon.wordnet import WordNet

ALPHA, BETA, GAMMA, DELTA = 0.85, 0.2, 0.6, 0.75
STAGE_WEIGHTS = (1.0, 0.6, 0.8, 0.6)
BEAM = 40

# Weighted matches and length of the hypothesis, the same of the reference, matched words, and chunks.
Counts = tuple[float, float, float, float, float, float]
# The links taken, last first.
Path = tuple[Link, "Path"] | None


def meteor(
    hypothesis: Words,
    reference: Words,
    wordnet: "WordNet | None" = None,
    table: "PhraseTable | None" = None,
    stem: Stem = snowball_stem,
) -> float:
    """From 0 to 1. The synonym stage runs if `wordnet` is given, and the paraphrase stage if `table` is."""
    return _score(*_count(hypothesis, reference, wordnet, table, stem))


def meteor_statistics(
    hypotheses: Sequence[Words],
    references: Sequence[Sequence[Words]],
    wordnet: "WordNet | None" = None,
    table: "PhraseTable | None" = None,
) -> Statistics:
    """Each sentence counts with its best reference; on a scale of 100. The signature names the stages."""
    check_aligned(hypotheses=hypotheses, references=references)
    signature = f"nrefs:{count_references(references)}|stages:{'+'.join(stages(wordnet, table))}"
    rows = [
        max(
            (_count(words, other, wordnet, table, snowball_stem) for other in group), key=lambda c: _score(*c)
        )
        for words, group in zip(hypotheses, references, strict=True)
    ]
    return Statistics(np.array(rows), _corpus_score, signature)


def stages(wordnet: "WordNet | None", table: "PhraseTable | None") -> list[str]:
    available = (True, True, wordnet is not None, table is not None)
    return [stage for stage, runs in zip(STAGES, available, strict=True) if runs]


def _score(
    h_matched: float, h_size: float, r_matched: float, r_size: float, words: float, chunks: float
) -> float:
    if not words:
        return 0.0
    mean = 1 / ((1 - ALPHA) * h_size / h_matched + ALPHA * r_size / r_matched)
    return mean * (1 - GAMMA * (chunks / words) ** BETA)


def _corpus_score(totals: np.ndarray) -> np.ndarray:
    return 100 * np.vectorize(_score, otypes=[float])(*np.moveaxis(totals, -1, 0))


def _count(
    hypothesis: Words, reference: Words, wordnet: "WordNet | None", table: "PhraseTable | None", stem: Stem
) -> Counts:
    check_length(hypothesis, reference)
    h_weights = [1 - DELTA if word in FUNCTION_WORDS else DELTA for word in hypothesis]
    r_weights = [1 - DELTA if word in FUNCTION_WORDS else DELTA for word in reference]
    h_size, r_size = sum(h_weights), sum(r_weights)
    if list(hypothesis) == list(reference):
        return h_size, h_size, r_size, r_size, len(reference), 0
    links = find_links(hypothesis, reference, wordnet, table, stem)
    if table is not None:
        links += [
            (h, h_end, r, r_end, stage, score)
            for r, r_end, h, h_end, stage, score in phrase_links(reference, hypothesis, table)
        ]
    h_matched = r_matched = 0.0
    words = chunks = 0
    last = None
    for h, h_end, r, r_end, stage, _ in _align(links, len(reference)):
        h_matched += STAGE_WEIGHTS[stage] * sum(h_weights[h:h_end])
        r_matched += STAGE_WEIGHTS[stage] * sum(r_weights[r:r_end])
        words += h_end - h + r_end - r
        chunks += last != (h, r)
        last = h_end, r_end
    whole = chunks == 1 and words == len(hypothesis) + len(reference)
    return h_matched, h_size, r_matched, r_size, words / 2, 0 if whole else chunks


def _align(links: list[Link], size: int) -> list[Link]:
    """A beam search along the reference for the most matches, then the fewest chunks.

    As in Meteor, a link without a rival is always taken, and inexact links count half their words,
    rounded down: a contested stem or synonym is taken only if it adds no chunk.
    """
    options, contested = _options(links, size)
    # A state is the contested words used and where the open chunk ends; paths that share one merge.
    beams: list[dict[tuple[int, int], tuple[tuple[int, int, int, int], Path]]] = [{} for _ in range(size + 1)]
    beams[0][0, -1] = ((0, 0, 0, 0), None)
    for r in range(size):
        states = list(beams[r].items())
        if len(states) > BEAM:
            states = sorted(states, key=lambda state: state[1][0])[:BEAM]
        for (used, chunk_end), ((lost, chunks, uncovered, distance), path) in states:
            certain = False
            for link, mask, worth, certain in options[r]:  # noqa: B007
                if used & mask:
                    continue
                h, h_end, _, r_end, _, _ = link
                rank = (
                    lost - worth,
                    chunks + (h != chunk_end),
                    uncovered - (h_end - h + r_end - r),
                    distance + abs(h - r),
                )
                key = ((used | mask) & contested[r_end], h_end)
                if key not in beams[r_end] or rank < beams[r_end][key][0]:
                    beams[r_end][key] = (rank, (link, path))
            if not certain:
                rank, key = (lost, chunks, uncovered, distance), (used & contested[r + 1], -1)
                if key not in beams[r + 1] or rank < beams[r + 1][key][0]:
                    beams[r + 1][key] = (rank, path)
    _, path = min(beams[size].values(), key=lambda state: state[0])
    taken = []
    while path is not None:
        link, path = path
        taken.append(link)
    return taken[::-1]


def _options(links: list[Link], size: int) -> tuple[list[list[tuple[Link, int, int, bool]]], list[int]]:
    """By place in the reference: its links, and the words of the hypothesis that links from there on want.

    With each link come its mask of the hypothesis, its worth, and whether it has no rival.
    """
    masks = [((1 << h_end) - (1 << h), (1 << r_end) - (1 << r)) for h, h_end, r, r_end, _, _ in links]
    h_once = h_twice = r_once = r_twice = 0
    for h_mask, r_mask in masks:
        h_twice |= h_once & h_mask
        r_twice |= r_once & r_mask
        h_once |= h_mask
        r_once |= r_mask
    options: list[list[tuple[Link, int, int, bool]]] = [[] for _ in range(size)]
    wanted = [0] * (size + 1)
    for link, (h_mask, r_mask) in zip(links, masks, strict=True):
        h, h_end, r, r_end, stage, _ = link
        worth = 2 if stage == EXACT else (h_end - h) // 2 + (r_end - r) // 2
        options[r].append((link, h_mask, worth, not (h_mask & h_twice or r_mask & r_twice)))
        wanted[r] |= h_mask
    for r in reversed(range(size)):
        wanted[r] |= wanted[r + 1]
    return options, wanted
