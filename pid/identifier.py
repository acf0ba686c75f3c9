"""The public class."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from paracore.errors import UserError
from paracore.storage.files import PathLike
from paracore.storage.reloading import Origin, Reloadable, refuse_forked_jax
from paracore.text.tokens import normalize, words
from paracore.values import is_missing
from pid.entailment.settings import Tuning
from pid.evaluation import THRESHOLD, Evaluation, check_threshold, evaluate
from pid.explanation import Explanation
from pid.feature_model import FeatureModel
from pid.limits import checked_labels, checked_pairs, checked_sentence
from pid.mining import pairs as mining
from pid.mining.groups import Deduplicated, dedupe
from pid.mining.search import Space, sentence_space, word_space
from pid.models import Model, load_model
from pid.stored import ENTAILMENT, load_embeddings, open_model

_BATCH = 1024
# What the quick screen must give a pair. De-duplication judges far fewer, so it can afford the doubtful.
_LEAST_HOPE, _LEAST_HOPE_TO_MERGE = 0.1, 0.02


class Identifier(Reloadable):
    """Tells whether two English sentences mean the same. Get one from `load` or `train`.

    It is pickled as a call of `load`.
    """

    def __init__(self, model: Model) -> None:
        self._model = model

    @classmethod
    def load(cls, model: PathLike = "default", *, strict: bool = False) -> "Identifier":
        """`model` is "default", "fast", "verifier", or a folder that training wrote.

        With `strict`, each sentence must entail the other, so an added or dropped fact fails.
        """
        loaded, artifact = cls(load_model(model, strict)), open_model(model)
        loaded._origin = Origin.of(model, artifact.path, artifact.digest, strict=strict)
        return loaded

    @classmethod
    def train(
        cls,
        pairs: Iterable[Sequence[str]],
        labels: Iterable[bool | int],
        workdir: PathLike,
        *,
        preset: str = "fast",
        embeddings: PathLike | None = None,
        init: PathLike | None = None,
        seed: int = 0,
    ) -> "Identifier":
        """Trains a preset and stores it in `workdir`, as `pid train` does. `init` is a model to fine-tune."""
        from pid.training.cross_fitting import LabelledPair
        from pid.training.recipe import Resources, choose_preset, train_and_store

        checked = checked_pairs(pairs)
        truth = checked_labels(labels, len(checked))
        examples = [LabelledPair(a, b, label) for (a, b), label in zip(checked, truth, strict=True)]
        if init is None and preset.lower() != ENTAILMENT:
            train_and_store(examples, choose_preset(preset, seed=seed), Resources(embeddings), workdir)
        elif embeddings is not None:
            raise UserError(f"the preset {ENTAILMENT} has no use for embeddings")
        else:
            from pid.training.stacking import Pairs, tune_and_store

            named = Path(init).resolve() if isinstance(init, Path) else init
            tune_and_store(Pairs(examples), Tuning(str(named or ""), seed=seed), workdir)
        return cls.load(Path(workdir))

    def predict_proba(self, pairs: Iterable[Sequence[str]]) -> np.ndarray:
        """The probability that each pair is a paraphrase, the same for (a, b) and (b, a).

        It is 0 if a sentence is empty, None or NaN, and 1 if the two differ only in case and spacing.
        """
        if not isinstance(self._model, FeatureModel):
            refuse_forked_jax()
        checked = checked_pairs(pairs)
        probabilities = np.array([_by_rule(a, b) for a, b in checked], float)
        undecided = np.flatnonzero(np.isnan(probabilities))
        for start in range(0, len(undecided), _BATCH):
            rows = undecided[start : start + _BATCH]
            probabilities[rows] = self._model.probabilities([checked[row] for row in rows])
        return probabilities

    def predict(self, pairs: Iterable[Sequence[str]], threshold: float = THRESHOLD) -> np.ndarray:
        check_threshold(threshold)
        return self.predict_proba(pairs) >= threshold

    def evaluate(
        self, pairs: Iterable[Sequence[str]], labels: Iterable[bool | int], threshold: float = THRESHOLD
    ) -> Evaluation:
        check_threshold(threshold)
        checked = checked_pairs(pairs)
        truth = np.array(checked_labels(labels, len(checked)), bool)
        return evaluate(self.predict_proba(checked), truth, threshold)

    def explain(self, a: str, b: str) -> Explanation:
        """The units and their weights, and each feature's part in the decision."""
        [(a, b)] = checked_pairs([(a, b)])
        probability = float(self.predict_proba([(a, b)])[0])
        features = self._model.contributions(a, b) if np.isnan(_by_rule(a, b)) else []
        features.sort(key=lambda contribution: -abs(contribution.effect))
        units_a, units_b = (tuple(self._model.unit_weights(text)) for text in (a, b))
        return Explanation(a, b, probability, units_a, units_b, tuple(features))

    def mine(
        self,
        sentences: Sequence[str],
        against: Sequence[str] | None = None,
        *,
        neighbours: int | None = None,
        threshold: float = THRESHOLD,
    ) -> mining.Mined:
        """The paraphrases within `sentences`, or between them and `against`."""
        check_threshold(threshold)
        if isinstance(sentences, str) or isinstance(against, str):
            raise UserError("expected a list of sentences, not one string")
        first, second = _checked(sentences), None if against is None else _checked(against)
        score = functools.partial(self._screened, min(threshold, _LEAST_HOPE))
        return mining.mine(first, second, self._space, score, neighbours, threshold)

    def dedupe(self, sentences: Iterable[str | None], *, threshold: float = THRESHOLD) -> Deduplicated:
        """Each sentence's group, and whether it represents that group. None and NaN count as empty.

        Two groups merge if the mean probability of a paraphrase across them reaches `threshold`. A pair whose
        vectors lie far apart counts for less.
        """
        check_threshold(threshold)
        if isinstance(sentences, str):
            raise UserError("expected a list of sentences, not one string")
        texts = []
        for number, text in enumerate(sentences, 1):
            if not isinstance(text, str) and not is_missing(text):
                raise UserError(f"sentence {number}: expected text, not {type(text).__name__}")
            texts.append(text if isinstance(text, str) else "")
        score = functools.partial(self._screened, min(threshold, _LEAST_HOPE_TO_MERGE))
        return dedupe(texts, self._space, score, threshold)

    @functools.cached_property
    def _space(self) -> Space:
        """A model that needs no download searches with word vectors."""
        if isinstance(self._model, FeatureModel):
            return word_space(self._model.embeddings or load_embeddings())
        return sentence_space()

    def _screened(self, least: float, pairs: list[tuple[str, str]]) -> np.ndarray:
        """0 for a pair to which the model's quicker screen gives less than `least`."""
        if self._model.screen is None:
            return self.predict_proba(pairs)
        hopeful = np.flatnonzero(Identifier(self._model.screen).predict_proba(pairs) >= least)
        probabilities = np.zeros(len(pairs))
        probabilities[hopeful] = self.predict_proba([pairs[row] for row in hopeful])
        return probabilities


def _checked(sentences: Iterable[str]) -> list[str]:
    return [checked_sentence(text, f"sentence {number}") for number, text in enumerate(sentences, 1)]


def _by_rule(a: str, b: str) -> float:
    """NaN where the model must decide."""
    if not a.strip() or not b.strip():
        return 0.0
    same_letters = "".join(normalize(a).split()) == "".join(normalize(b).split())
    return 1.0 if same_letters and words(a) == words(b) else np.nan
