"""Runs a generator's network on examples, in batches of few shapes.

An example's padded width depends on that example alone, and a batch's number of rows on that width,
so its result is the same whatever else is decoded with it.
"""

import collections
import functools
import json
import math
import zlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import jax
import numpy as np

from dge_jax.data.arrays import Batch, Inputs, length_of, to_batch
from dge_jax.data.config import MAX_TOKENS
from dge_jax.data.examples import Example, Words
from dge_jax.data.vocabulary import BOS, EOS, PAD
from dge_jax.decoding.beam import IMPOSSIBLE, Hypotheses, Shape, beam_search, normalized
from dge_jax.decoding.guide import ConstraintGuide, RuleArrays, Rules, Spelled, rule_arrays
from dge_jax.decoding.sampling import sample
from dge_jax.model.dropout import Dropout
from dge_jax.model.generator import Generator
from dge_jax.model.network import Forced
from paracore.errors import UserError
from paracore.pretrained.precision import in_full_precision
from paracore.pure import Params
from paracore.settings import check_ranges, setting
from paracore.threads import in_threads
from paracore.training import parallel
from paracore.training.schedule import bucket

MAX_BEAM = 128
_WIDTHS = (24, 40, 64, MAX_TOKENS, 2 * MAX_TOKENS)
_MODELS_CHOICE, _TRUNK_SHORTLIST, _CASED_SHORTLIST = -1, 6000, 12_000
_TEMPERATURE, MIN_P = 0.9, 0.15


@dataclass(frozen=True)
class SearchOptions:
    beam: int = setting(10, "Hypotheses kept at each step; 1 is greedy.", 1, MAX_BEAM)
    length_penalty: float = setting(1.0, "Higher favours longer outputs; 0 ranks by probability.", 0, 4)
    shortlist: int = setting(
        _MODELS_CHOICE,
        "Score only this many frequent tokens and the sentence's own; 0 scores all, -1 suits the model.",
        _MODELS_CHOICE,
    )
    batch_size: int = setting(
        8, "Sentences searched together on each device; fewer if they are long.", 1, 4096
    )

    def __post_init__(self) -> None:
        check_ranges(self)
        if 0 < self.shortlist < 2 * MAX_BEAM:
            raise UserError(f"shortlist must be 0 or at least {2 * MAX_BEAM}, not {self.shortlist}")

    def suited_to(self, generator: Generator) -> "SearchOptions":
        """A pretrained trunk's vocabulary is mostly tokens that a paraphrase of English can only copy."""
        if self.shortlist != _MODELS_CHOICE:
            return self
        data = generator.preprocessor.config
        return replace(
            self, shortlist=_CASED_SHORTLIST if data.cased else _TRUNK_SHORTLIST if data.trunk else 0
        )


class Output(NamedTuple):
    words: Words
    score: float


class Reading(NamedTuple):
    """A known output's score, and the delete and insert weights as [target, entries] arrays."""

    score: float
    weights: tuple[np.ndarray, np.ndarray] | None


def output_limit(source_length: Any) -> Any:
    return source_length * 3 // 2 + 8


def _seeds(seed: int, requests: Sequence[tuple[Example, Rules | None]], rows: int) -> np.ndarray:
    own = [zlib.crc32(json.dumps([seed, request]).encode()) for request in requests]
    return np.array(own + [0] * (rows - len(own)), np.uint32)


class Searcher:
    def __init__(self, generator: Generator, options: SearchOptions, widths: Sequence[int] = _WIDTHS) -> None:
        self._widths = widths
        self._generator, self._pure = generator, generator.merged_pure
        self._options = options.suited_to(generator)
        self._vocabulary, self._data = generator.preprocessor.vocabulary, generator.preprocessor.config
        self._search = functools.cache(
            lambda *settings: self._compiled(functools.partial(self._beams, *settings))
        )
        self.use(generator.params)

    @property
    def rows(self) -> int:
        """Asked late, so that a process which has only loaded a model can still fork."""
        return self._options.batch_size * jax.local_device_count()

    @functools.cached_property
    def _force(self) -> Callable[[Any, Any], Any]:
        return self._compiled(self._forced)

    def _compiled(self, function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        return parallel.over_local_rows(in_full_precision(function, self._generator.config.dtype))

    def use(self, params: Params) -> None:
        """Swaps the weights and keeps what has been compiled."""
        self._trained = params
        self.__dict__.pop("_params", None)

    @functools.cached_property
    def _params(self) -> Params:
        """Made late, so that a job which runs no network downloads none."""
        return parallel.on_local_devices(self._generator.frozen(self._trained))

    def search(
        self,
        examples: Sequence[Example],
        n_best: int,
        rules: Sequence[Rules] | None = None,
        beam: int | None = None,
        seed: int | None = None,
        min_p: float = MIN_P,
    ) -> list[list[Output]]:
        """Each example's best outputs, at most the beam's size; under `rules` there may be none.

        With a `seed` they are samples, which depend on it and on their own example alone.
        """
        beam = beam or self._options.beam
        spelled = [
            Spelled.of(e.source, r, self._vocabulary) for e, r in zip(examples, rules or (), strict=False)
        ]
        found: list[list[Output]] = [[] for _ in examples]
        # A product's cost for each hypothesis falls with their number, so a narrower beam gets more rows.
        size = self._options.batch_size * max(1, self._options.beam // beam)
        batches = list(self._batches(examples, size, lambda n: spelled[n].room if spelled else None))
        if not batches:
            return found
        search = functools.partial(self._search(beam, min(n_best, beam), min_p), self._params)

        def run(numbers: list[int], batch: Batch) -> None:
            rows = len(batch.target)
            arrays = rule_arrays([spelled[n] for n in numbers], self._vocabulary, rows) if spelled else None
            # A limit of 1 ends a padding row at once.
            limits = output_limit((batch.inputs.source != PAD).sum(axis=1, dtype=np.int32))
            limits[len(numbers) :] = 1
            requests = [(examples[n], rules[n] if rules else None) for n in numbers]
            seeds = None if seed is None else _seeds(seed, requests, rows)
            tokens, scores = (
                part.tolist() for part in jax.device_get(search((batch.inputs, limits, arrays, seeds)))
            )
            for number, outputs, row_scores in zip(numbers, tokens, scores, strict=False):
                found[number] = [
                    Output(tuple(self._vocabulary.decode(output)), score)
                    for output, score in zip(outputs, row_scores, strict=True)
                    if score > IMPOSSIBLE / 2
                ]

        in_threads(run, reversed(batches))  # The widest go first.
        return found

    def read(self, examples: Sequence[Example]) -> list[Reading]:
        """Scores each example's target as the search would have."""
        readings = {}
        for numbers, batch in self._batches(examples, self._options.batch_size, lambda _: None):
            log_probs, weights = jax.device_get(self._force(self._params, batch))
            for row, number in enumerate(numbers):
                length = int((batch.target[row] != PAD).sum())
                total = min(float(log_probs[row].sum()), 0.0)  # Rounding can lift a certainty above 0.
                score = normalized(total, length, self._options.length_penalty)
                readings[number] = Reading(
                    score, weights and (weights[0][row, :length], weights[1][row, :length])
                )
        return [readings[number] for number in range(len(examples))]

    def _batches(
        self, examples: Sequence[Example], size: int, kind: Callable[[int], Hashable]
    ) -> Iterator[tuple[list[int], Batch]]:
        lengths = [
            max(length_of(words, self._vocabulary) for words in (e.source, e.target)) for e in examples
        ]
        groups = collections.defaultdict(list)
        # Sentences of one length end at about the same step.
        for number in sorted(range(len(examples)), key=lengths.__getitem__):
            groups[bucket(lengths[number], self._widths), kind(number)].append(number)
        for (width, _), group in groups.items():
            # Long sentences are few and costly, so rows of padding beside them would be the bulk of the work.
            rows = math.ceil(size * self._widths[0] / width) * jax.local_device_count()
            for first in range(0, len(group), rows):
                numbers = group[first : first + rows]
                chosen = [examples[number] for number in numbers]
                yield numbers, to_batch(chosen, self._vocabulary, self._data, rows, (width, width))

    def _forced(self, params: Params, batch: Batch) -> Forced:
        return self._pure.bind(params)(batch)

    def _beams(
        self,
        beam: int,
        n_best: int,
        min_p: float,
        params: Params,
        batch: tuple[Inputs, Any, RuleArrays | None, Any],
    ) -> Hypotheses:
        (inputs, limits, rules, seeds), options = batch, self._options
        network = self._pure.bind(params)
        memory, output = network.read(inputs, Dropout()), network.output_layer(inputs, options.shortlist)
        steps = output_limit(inputs.source.shape[1])
        drawing = functools.partial(sample, seeds=seeds, temperature=_TEMPERATURE, min_p=min_p)
        return (beam_search if seeds is None else drawing)(
            functools.partial(network.step, memory, output),
            network.first_cache(memory, beam, steps),
            limits,
            Shape(beam, n_best, steps, options.length_penalty, BOS, EOS),
            output.column_tokens(),
            ConstraintGuide(rules, jax.numpy.asarray(inputs.source), self._vocabulary) if rules else None,
        )
