"""Runs the cross-encoder on pairs, in both directions."""

import functools
import math
import re
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
import tokenizers

from paracore.errors import UserError
from paracore.pretrained.adapters import merged
from paracore.pretrained.hub import Trunk
from paracore.pretrained.precision import narrowed, product_dtype
from paracore.pure import Params, PureModule
from paracore.threads import in_threads
from pid.entailment.checkpoint import DebertaSizes, frozen_weights
from pid.entailment.deberta import Deberta, Tokens, Verdicts
from pid.entailment.layerwise import Layerwise, MergedWeights
from pid.features.featurizer import TextPair, ordered

TOKENIZER = "tokenizer.json"
WIDTHS = (20, 26, 32, 40, 48, 56, 64, 76, 96, 128, 192, 256, 384, 512, 768, 1024)
MAX_PIECES = WIDTHS[-1]
# There a compilation costs more than padding does, and a call more than its rows.
_ACCELERATOR_WIDTHS, _ACCELERATOR_PIECES = (48, 80, 144, 256, MAX_PIECES), 8192
# XLA's bfloat16 products on a CPU are so slow up to 64 rows that a second short pair adds only a fifth.
_FEWEST_PIECES = 33
_MARKER = re.compile(r"\[(?=[A-Z]{3,4}\])")


class CrossEncoder:
    """A pair's padded shape depends on that pair alone, so its result does not depend on the others."""

    def __init__(self, trunk: Trunk, dtype: str = "float32") -> None:
        self.trunk, self.sizes, self._dtype = trunk, DebertaSizes.of(trunk), dtype
        self._tokenizer = tokenizers.Tokenizer.from_file(str(trunk.file(TOKENIZER))).compile()
        first, separator = map(self._tokenizer.token_to_id, ("[CLS]", "[SEP]"))
        if first is None or separator is None:
            raise UserError(f"{trunk.name}: its {TOKENIZER} lacks [CLS] or [SEP]")
        self._first, self._separator = first, separator
        vectors, self.frozen = frozen_weights(trunk, self.sizes)
        self._run = Layerwise(self.sizes)
        self._on_cpu = jax.default_backend() == "cpu"
        self.widths: Sequence[int] = WIDTHS if self._on_cpu else _ACCELERATOR_WIDTHS
        self._fewest = _FEWEST_PIECES if product_dtype(dtype) == "bfloat16" else 1
        self._table: Any = vectors if self._on_cpu else jax.device_put(vectors)

    def pure(self, rank: int) -> PureModule[Deberta]:
        return PureModule(functools.partial(Deberta, self.sizes, rank))

    def weights(self, trained: Params | None = None) -> MergedWeights:
        """What `read` takes: the trunk with these adapters merged into it, or as it was published."""
        untrained = {"head": np.zeros(self.sizes.width + 1, "f")}
        return self._run.placed(self.narrowed(merged(self.frozen, trained or untrained, self._dtype)))

    def narrowed(self, weights: Params) -> Params:
        return narrowed(weights, [name for name in self.frozen if name.endswith(".kernel")], self._dtype)

    def both_ways(self, a: str, b: str) -> tuple[list[int], list[int]]:
        first, second = ([*self._pieces(text), self._separator] for text in (a, b))
        return [self._first, *first, *second], [self._first, *second, *first]

    def _pieces(self, text: str) -> list[int]:
        # The tokeniser takes no lone surrogate, and a "[SEP]" in a user's text must stay text.
        plain = _MARKER.sub("[ ", text.encode(errors="replace").decode())
        return list(self._tokenizer.encode(plain, add_special_tokens=False).ids)

    def tokens(self, rows: Sequence[Sequence[int]], count: int, width: int) -> Tokens:
        ids, mask = np.zeros((count, width), np.int32), np.zeros((count, width), bool)
        for number, row in enumerate(rows):
            ids[number, : len(row)], mask[number, : len(row)] = row, True
        return Tokens(self._table[ids], mask)

    def read(self, weights: MergedWeights, pairs: Sequence[TextPair]) -> Verdicts:
        """Arrays of [pairs, 2], the shorter sentence first and then second. NaN past `MAX_PIECES`."""
        rows = [self.both_ways(*ordered(*pair)) for pair in pairs]
        buckets, calls = np.searchsorted(self.widths, [len(row) for row, _ in rows]), []
        for bucket, width in enumerate(self.widths):
            group = np.flatnonzero(buckets == bucket)
            size = math.ceil(self._fewest / width) if self._on_cpu else _ACCELERATOR_PIECES // width
            calls += [(group[start : start + size], size, width) for start in range(0, len(group), size)]

        def run(numbers: np.ndarray, size: int, width: int) -> tuple[np.ndarray, Verdicts]:
            tokens = self.tokens([row for n in numbers for row in rows[n]], 2 * size, width)
            return numbers, jax.device_get(self._run(weights, tokens))

        found: list[Any] = [np.full((len(rows), 2, *rest), np.nan) for rest in ((self.sizes.labels,), (), ())]
        for numbers, verdicts in in_threads(run, calls):
            for whole, part in zip(found, verdicts, strict=True):
                whole[numbers] = part.reshape(-1, *whole.shape[1:])[: len(numbers)]
        return Verdicts(*found)
