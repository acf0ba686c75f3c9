"""Text to arrays and back, for reinforcement. Each worker process holds one `Prompts`."""

import functools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from dge_jax.constraints.lexical import Constraints
from dge_jax.constraints.promises import broken_promise
from dge_jax.data.arrays import Batch, length_of, to_batch
from dge_jax.data.examples import Example
from dge_jax.data.sampling import sampler_for
from dge_jax.data.vocabulary import EOS
from dge_jax.model.generator import load_generator
from dge_jax.options import Options
from dge_jax.pipeline.source import ParsedSource
from paracore.metrics.ngrams import bleu
from paracore.text.tokens import words
from recipes.default.rewards import AMOUNTS, Sample
from recipes.files import read_records

# Of sources and of rewrites. One shape is one compilation.
WIDTHS = (64, 72)
_NO_DEMANDS = Constraints()
Prompt = tuple[str, str]


class Prompts:
    def __init__(self, model: Path, sources: Path, pairs: Path) -> None:
        self._preprocessor = load_generator(model).preprocessor
        self._sources, self._pairs = sources.read_text(encoding="utf-8").splitlines(), read_records(pairs)
        self._sampler = sampler_for(self._preprocessor)

    def drawn(self, seed: str, count: int) -> tuple[list[Prompt], Batch]:
        """Sources, each with an amount of change."""
        draw, prompts, examples = random.Random(seed), [], []
        while len(prompts) < count:
            change = draw.choices(list(AMOUNTS), [amount.share for amount in AMOUNTS.values()])[0]
            prompt = draw.choice(self._sources), change
            if self._fits(example := self._parsed(*prompt).example):
                prompts.append(prompt)
                examples.append(example)
        return prompts, self._batch(examples)

    def written(self, seed: str, count: int) -> Batch:
        """Examples as supervised training makes them, so that marks and substitutions are not forgotten."""
        draw, examples = random.Random(seed), []
        while len(examples) < count:
            pair = draw.choice(self._pairs)
            if self._fits(example := self._sampler(pair["source"], pair["target"], WIDTHS[0], draw)):
                examples.append(example)
        return self._batch(examples)

    def read(self, prompts: Sequence[Prompt], tokens: np.ndarray) -> list[list[Sample]]:
        groups = []
        for prompt, rows in zip(prompts, tokens.tolist(), strict=True):
            sample = functools.cache(functools.partial(self._sample, prompt, self._parsed(*prompt)))
            groups.append([sample(tuple(row)) for row in rows])
        return groups

    def _sample(self, prompt: Prompt, parsed: ParsedSource, tokens: tuple[int, ...]) -> Sample:
        text = parsed.text_of(tuple(self._preprocessor.vocabulary.decode(tokens)))
        is_kept = EOS in tokens and broken_promise(parsed.requirements, text, _NO_DEMANDS) is None
        return Sample(*prompt, text, bleu(words(text), words(prompt[0])), is_kept)

    def _parsed(self, source: str, change: str) -> ParsedSource:
        requirements = _NO_DEMANDS.requirements(source, self._preprocessor.usage.common.__contains__)
        return ParsedSource.of(requirements, Options.of(change=change), self._preprocessor)

    def _fits(self, example: Example) -> bool:
        sides = zip((example.source, example.target), WIDTHS, strict=True)
        return all(length_of(side, self._preprocessor.vocabulary) <= width for side, width in sides)

    def _batch(self, examples: Sequence[Example]) -> Batch:
        preprocessor = self._preprocessor
        return to_batch(examples, preprocessor.vocabulary, preprocessor.config, len(examples), WIDTHS)


_prompts = functools.cache(Prompts)


def in_worker(paths: tuple[Path, Path, Path], method: str, *arguments: Any) -> Any:
    return getattr(_prompts(*paths), method)(*arguments)
