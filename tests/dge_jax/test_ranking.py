"""Vetting only what comes to the top gives the order that vetting everything would."""

import random
from types import SimpleNamespace

import pytest

from dge_jax.pipeline.candidates import Candidate
from dge_jax.pipeline.policy import Policy
from dge_jax.pipeline.ranking import rank
from dge_jax.pipeline.screening import Checked

WORDS = ["one", "two", "three", "four", "five", "six"]
DRAFT = SimpleNamespace(requirements=SimpleNamespace(base=" ".join(WORDS)))
POLICY = Policy(meaning=0.0, doubt=1.0)


@pytest.mark.parametrize("seed", range(20))
def test_lazy_vetting_equals_vetting_everything(seed):
    rng, seen = random.Random(seed), []
    texts = sorted({" ".join(rng.sample(WORDS, 5)) for _ in range(30)})
    pool = [Checked(Candidate(text, None, (), -5 * rng.random()), 0.0, 0.0, 1.0) for text in texts]
    doubts = {text: rng.choice([None, 0.0, rng.random()]) for text in texts}

    def vet(parsed, policy, item):
        seen.append(item)
        doubt = doubts[item.candidate.text]
        return None if doubt is None else item._replace(doubt=doubt)

    lazy = rank(DRAFT, pool, 3, POLICY, vet)
    assert len(seen) < len(pool)
    vetted = [found for item in pool if (found := vet(DRAFT, POLICY, item))]
    assert lazy == rank(DRAFT, vetted, 3, POLICY, None) and len(lazy) == 3
