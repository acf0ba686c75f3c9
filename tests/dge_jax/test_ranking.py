"""Checking only what comes to the top, in batches, gives the order that checking everything would."""

import random
from types import SimpleNamespace

import pytest

from dge_jax.pipeline.candidates import Candidate
from dge_jax.pipeline.ranking import choose
from dge_jax.pipeline.screening import Pool, Scored, Stage, screen

WORDS = ["one", "two", "three", "four", "five", "six"]
BASE = " ".join(WORDS)


class Table:
    name = "table"

    def __init__(self, scores):
        self.scores, self.batches = scores, []

    def __call__(self, sources, candidates):
        self.batches.append(candidates)
        return [self.scores[text] for text in candidates]


def pools_of(merits):
    parsed = SimpleNamespace(requirements=SimpleNamespace(base=BASE))
    return [
        Pool(parsed, [Scored(Candidate(t, None), BASE, 1.0, m) for t, m in own.items()]) for own in merits
    ]


@pytest.mark.parametrize("seed", range(20))
def test_lazy_checking_equals_checking_everything(seed):
    rng = random.Random(seed)
    merits = [{" ".join(rng.sample(WORDS, 5)): -8 * rng.random() for _ in range(30)} for _ in range(4)]
    check = Table({text: rng.choice([0.0, 1.0, rng.random()]) for own in merits for text in own})
    lazy = choose(pools_of(merits), 3, [Stage(check)])
    assert len(check.batches[0]) == 4 and sum(map(len, check.batches)) < sum(map(len, merits))
    pools = pools_of(merits)
    for pool in pools:
        passed = screen([(pool, item) for item in pool.members], [Stage(check)])
        pool.members = [item for item, ok in zip(pool.members, passed, strict=True) if ok]
    assert lazy == choose(pools, 3, []) and all(len(own) == 3 for own in lazy)


@pytest.mark.parametrize("seed", range(10))
def test_choosing_again_from_a_grown_pool_checks_nothing_twice(seed):
    rng = random.Random(seed)
    merits = {" ".join(rng.sample(WORDS, 5)): -8 * rng.random() for _ in range(30)}
    check = Table({text: rng.choice([0.0, 1.0, rng.random()]) for text in merits})
    [pool], [later] = pools_of([dict(list(merits.items())[:10])]), pools_of([merits])
    choose([pool], 3, [Stage(check)])
    pool.members += later.members
    again = choose([pool], 3, [Stage(check)])
    asked = [text for batch in check.batches for text in batch]
    assert len(asked) == len(set(asked))
    assert again == choose(pools_of([merits]), 3, [Stage(check)])
