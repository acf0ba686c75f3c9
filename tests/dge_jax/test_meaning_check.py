import random

import pytest

from dge_jax.checks import meaning
from pid import Identifier

SENTENCES = ["How do I log in?", "How can I log in?", "Where is my order?", "Is my order late?"]


@pytest.mark.parametrize("remembered", [0, 5, 100])
def test_remembered_verdicts_are_the_identifiers_own_and_are_asked_for_once(monkeypatch, remembered):
    identifier, rng, asked = Identifier.load("fast"), random.Random(0), []
    predict = Identifier.predict_proba
    monkeypatch.setattr(meaning, "REMEMBERED", remembered)
    monkeypatch.setattr(
        Identifier, "predict_proba", lambda self, pairs: asked.extend(pairs) or predict(self, pairs)
    )
    check = meaning.MeaningCheck("fast", 0.5)
    for _ in range(6):
        sources, candidates = (rng.choices(SENTENCES, k=5) for _ in range(2))
        wanted = predict(identifier, list(zip(sources, candidates, strict=True)))
        assert check.probabilities(sources, candidates) == pytest.approx(wanted, abs=1e-6)
    assert (len(asked) == len(set(asked))) == (remembered >= len(SENTENCES) ** 2)
