"""An identifier as a check: the verifier, or `fast` for a model that must need no download."""

import functools
from collections.abc import Sequence

from pid import Identifier
from pid.limits import problem_of
from pid.stored import bundled_folder

# Samples repeat, and so do a dictionary's swaps from one draw to the next.
REMEMBERED = 4096


class MeaningCheck:
    """The identifier's probability, or 0 if it is below `least`. The model is loaded when first needed."""

    name = "meaning"

    def __init__(self, model: str, least: float) -> None:
        self._model, self._least = model, least
        self._recent: dict[tuple[str, str], float] = {}

    @functools.cached_property
    def _identifier(self) -> Identifier:
        return Identifier.load(bundled_folder(self._model))

    def probabilities(self, sources: Sequence[str], candidates: Sequence[str]) -> list[float]:
        """0 for a pair that is too long for the identifier, which must not cost the others their scores."""
        pairs = [("", "") if problem_of(*pair) else pair for pair in zip(sources, candidates, strict=True)]
        known = self._recent
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in known]:
            known.update(zip(new, self._identifier.predict_proba(new).tolist(), strict=True))
        if len(known) > REMEMBERED:
            self._recent = {}
        return [known[pair] for pair in pairs]

    def __call__(self, sources: Sequence[str], candidates: Sequence[str]) -> list[float]:
        return [p * (p >= self._least) for p in self.probabilities(sources, candidates)]
