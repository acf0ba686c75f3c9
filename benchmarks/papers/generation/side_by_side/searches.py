"""A network's n-best lists, by tag and by marked entry, so that choosing among them needs no weights."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from benchmarks.papers.generation.outputs import parse_all
from dge_jax.data.arrays import length_of
from dge_jax.data.examples import Example, PhrasePair, Tag, lower, placed
from dge_jax.decoding.searcher import Output, Searcher, SearchOptions
from dge_jax.model.generator import Generator
from dge_jax.pipeline.source import ParsedSource
from paracore.pure import Params

_USUAL_WIDTH = 32
# Samples stand in for the references, so they must be about as varied.
_MIN_P = 0.02


def best_marks(parsed: ParsedSource) -> list[tuple[PhrasePair, float | None]]:
    """The retrieved entries with their scores, as training marks them: without their words of context."""
    words, preprocessor = parsed.example.source, parsed.preprocessor
    assert preprocessor.dictionary is not None
    marks: dict[PhrasePair, float | None] = {}
    for entry in preprocessor.dictionary.contained(lower(words), preprocessor.config.entries):
        old, new, start, _ = placed(
            PhrasePair(tuple(entry.phrase.split()), tuple(entry.paraphrase.split())), words
        )
        assert start is not None
        while min(len(old), len(new)) > 1 and old[0] == new[0]:
            old, new, start = old[1:], new[1:], start + 1
        while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
            old, new = old[:-1], new[:-1]
        marks.setdefault(PhrasePair(old, new, start, marked=True), entry.score)
    return list(marks.items())


class Searches:
    def __init__(self, generator: Generator, texts: Mapping[str, Sequence[str]], rows: int) -> None:
        """`texts` holds each split's sources."""
        self._generator, data = generator, generator.preprocessor.config
        self._sources = {split: parse_all(generator, own) for split, own in texts.items()}
        self._marks = {
            split: list(map(best_marks, own)) if data.steering else [] for split, own in self._sources.items()
        }
        examples = [parsed.example for own in self._sources.values() for parsed in own]
        self._extremes = [extreme(examples, key=self._length) for extreme in (min, max)]
        widths = (_USUAL_WIDTH, max(self._length(self._extremes[1]), _USUAL_WIDTH))
        options = SearchOptions(5 if data.steering else 10, batch_size=rows)
        self._searcher = Searcher(generator, options, widths)
        self._n_best, self._marked = (5, 2 if data.trunk else 4) if data.steering else (1, 0)

    def _length(self, example: Example) -> int:
        return length_of(example.source, self._generator.preprocessor.vocabulary)

    def compile(self) -> None:
        shapes = self._generator.pure.shapes
        self._searcher.use({name: np.zeros(leaf.shape, leaf.dtype) for name, leaf in shapes.items()})
        self._searcher.search(self._extremes, self._n_best)

    def records(self, params: Params, samples: int = 0) -> Iterator[dict[str, Any]]:
        """One for each search of each split, the most needed first. An output is its text and its score."""
        self._searcher.use(params)
        tags = (Tag.MEDIUM, Tag.LIGHT, Tag.HEAVY) if self._marked else (Tag.MEDIUM,)
        for tag, split in itertools.product(tags, self._sources):
            yield self._tagged(split, tag)
        for rank, split in itertools.product(range(self._marked), self._sources):
            if any(rank < len(own) for own in self._marks[split]):
                yield self._with_mark(split, rank)
        for tag, split in itertools.product(tags if samples else (), self._sources):
            yield self._sampled(split, tag, samples)

    def _tagged(self, split: str, tag: Tag) -> dict[str, Any]:
        found = self._searcher.search([own.marking((), tag) for own in self._sources[split]], self._n_best)
        return self._record(split, tag.name.lower(), dict(enumerate(found)))

    def _with_mark(self, split: str, rank: int) -> dict[str, Any]:
        marks = [own[rank] if rank < len(own) else None for own in self._marks[split]]
        asked = {n: self._sources[split][n].marking([mark[0]]) for n, mark in enumerate(marks) if mark}
        found = (own[:2] for own in self._searcher.search(list(asked.values()), self._n_best))
        return self._record(split, f"mark {rank + 1}", dict(zip(asked, found, strict=True))) | {
            "marks": marks
        }

    def _sampled(self, split: str, tag: Tag, count: int) -> dict[str, Any]:
        examples = [own.marking((), tag) for own in self._sources[split]]
        found = self._searcher.search(examples, count, beam=count, seed=0, min_p=_MIN_P)
        return self._record(split, f"{tag.name.lower()} samples", dict(enumerate(found)))

    def _record(self, split: str, search: str, found: Mapping[int, list[Output]]) -> dict[str, Any]:
        outputs = [
            [(parsed.text_of(words), round(score, 4)) for words, score in found.get(number, [])]
            for number, parsed in enumerate(self._sources[split])
        ]
        return {"split": split, "search": search, "outputs": outputs}
