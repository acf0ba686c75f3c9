"""Candidate texts: from the network's search, its edits taken singly, and the lattice of entries."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dge_jax.constraints.promises import with_ending
from dge_jax.data.examples import Example, Tag, find, lower
from dge_jax.data.usage import form_of
from dge_jax.decoding.searcher import MIN_P, Searcher
from dge_jax.pipeline.edits import apply_edits, find_edits
from dge_jax.pipeline.lattice import LatticePath, text_after
from dge_jax.pipeline.source import ParsedSource
from paracore.text.tokens import words

_GROWTH = range(-1, 4)


class Candidate(NamedTuple):
    """`example` is what the network was asked, with this output as its target.

    `path` is the swaps that were marked. A searched candidate comes with its score; one from the lattice
    can invent nothing, and is scored only if it is chosen.
    """

    text: str
    example: Example
    path: LatticePath = ()
    score: float | None = None

    @property
    def obeyed(self) -> LatticePath:
        """The swaps whose new words it holds."""
        keys = tuple(words(self.text)) if self.path else ()
        return tuple(swap for swap in self.path if find(keys, lower(swap.phrase_pair.new)) is not None)


def from_lattice(parsed: ParsedSource, paths: Sequence[LatticePath]) -> list[Candidate]:
    """The empty path gives the base: the source after the glossary."""
    candidates = []
    for path in paths:
        text = text_after(parsed, path) if path else parsed.requirements.base
        example = parsed.marking([swap.phrase_pair for swap in path], Tag.SUBSTITUTE)
        candidates.append(Candidate(text, example._replace(target=parsed.words_of(text)), path))
    return candidates


def from_edits(parsed: ParsedSource, rewrites: Sequence[tuple[str, float]], count: int) -> list[Candidate]:
    """The base with one edit of the weighted `rewrites` each: a good new word often sits in a bad rewrite.

    Only an edit that brings a new word counts, and one of about the length of what it replaces.
    """
    base, votes = parsed.requirements.base, defaultdict[str, float](float)
    known = set(words(base))
    for text, weight in rewrites:
        for edit in find_edits(base, text):
            old, new = words(edit.old), words(edit.new)
            if old and len(new) - len(old) in _GROWTH and any(w.isalpha() and w not in known for w in new):
                votes[apply_edits(base, [edit])] += weight
    tried, example = {text for text, _ in rewrites}, parsed.marking((), Tag.LIGHT)
    texts = sorted((text for text in votes if text not in tried), key=lambda text: -votes[text])[:count]
    return [Candidate(text, example._replace(target=parsed.words_of(text))) for text in texts]


def from_search(
    searcher: Searcher,
    sources: Sequence[ParsedSource],
    marks: Sequence[Sequence[LatticePath]],
    n_best: int,
    guarded: bool,
    beam: int | None = None,
    seed: int | None = None,
    min_p: float = MIN_P,
) -> list[list[Candidate]]:
    """One search for each path in `marks` of each source."""
    requests = [(number, path) for number, paths in enumerate(marks) for path in paths]
    examples = [sources[number].marking([swap.phrase_pair for swap in path]) for number, path in requests]
    rules = [sources[number].rules for number, _ in requests] if guarded else None
    found = searcher.search(examples, n_best, rules, beam, seed, min_p)
    candidates: list[list[Candidate]] = [[] for _ in sources]
    for (number, path), example, outputs in zip(requests, examples, found, strict=True):
        for target, score in outputs:
            text = sources[number].text_of(target)
            text = with_ending(sources[number].requirements.base, text) if guarded else text
            candidates[number].append(Candidate(text, example._replace(target=target), path, score))
    return candidates


def paths_to_search(parsed: ParsedSource, paths: Sequence[LatticePath]) -> list[LatticePath]:
    """A free rewrite, and one with what the user demands marked."""
    if not parsed.preprocessor.config.steering:
        return [()]
    if form_of(parsed.requirements.base) not in parsed.preprocessor.usage.forms:
        return []  # A network that has only rewritten questions turns every statement into one.
    demanded = tuple(swap for path in paths[:1] for swap in path if swap.demanded)
    return [(), demanded] if demanded else [()]
