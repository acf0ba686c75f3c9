import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest

from dge_jax.checks.fluency.hashed_table import HashedTable
from dge_jax.checks.fluency.model import Fluency
from dge_jax.checks.fluency.ngram_estimation import estimate
from paracore.errors import ArtifactError, UserError

NOUNS = ["".join(letters) for letters in itertools.product("bdfgklmnprst", "aeiou", "bdg")]


def language(count):
    rng = random.Random(0)
    for _ in range(count):
        one, other = rng.choices(NOUNS, k=2)
        yield rng.choice(
            [f"a {one} likes the {other} .", f"many {one}s like the {other} .", "please cancel my order .",
             "they rescind the law .", "please stop my order .", f"we saw {rng.randrange(999)} {one}s ."]
        )  # fmt: skip


@pytest.fixture(scope="module")
def model():
    return Fluency.fit(language(6000), max_bytes=40_000)


def test_a_good_swap_beats_a_wrong_word_a_wrong_form_and_a_dropped_word(model):
    base = ["please", "cancel", "my", "order", "."]
    assert model.change(base, base) == 0
    assert abs(model.change(base, ["please", "stop", "my", "order", "."])) < 0.2
    for bad in ("please rescind my order .", "please cancel order .", "please xyzzy my order .", ""):
        assert model.change(base, bad.split()) < -1
    agreement = [model.change(["a", noun, "likes", "the"], ["a", noun, "like", "the"]) for noun in NOUNS]
    assert np.mean(np.array(agreement) < -1) > 0.9


def test_a_change_does_not_depend_on_the_rest_of_the_text(model):
    base, new, rest = (
        ["please", "cancel", "my", "order", "."],
        ["please", "rescind", "my", "order", "."],
        ["a", "dog"],
    )
    assert model.change(base + rest * 9, new + rest * 9) == model.change(base, new)


def test_log_probability_is_near_the_languages_own(model):
    assert model.log_probability(["please", "cancel", "my", "order", "."]) == pytest.approx(
        math.log(1 / 6), abs=0.5
    )
    assert model.log_probability(["a", "xyzzy"]) == model.log_probability(["a", "plugh"]) > -math.inf
    assert model.log_probability(["saw", "7"]) == model.log_probability(["saw", "1,000"])


@pytest.mark.parametrize("max_entries", [0, 25, 10_000])
def test_the_estimate_is_a_distribution_however_it_is_pruned(max_entries):
    ids = np.random.default_rng(0).zipf(1.7, 3000).astype(np.int32) % 7
    unigrams = np.bincount(ids) / len(ids)
    own, rest = (
        {tuple(ngram): weight for part in parts for ngram, weight in zip(*part, strict=True)}
        for parts in estimate(ids, unigrams, max_entries)
    )
    assert max_entries - 5 < len(own) + len(rest) <= max_entries or max_entries == 10_000
    for u, v in itertools.product(range(7), repeat=2):
        bigram = [own.get((v, w), 0) + rest.get((v,), 1) * unigrams[w] for w in range(7)]
        assert sum(
            own.get((u, v, w), 0) + rest.get((u, v), 1) * bigram[w] for w in range(7)
        ) == pytest.approx(1)
    counts = Counter(itertools.pairwise(ids.tolist()))
    for ngram in (ngram for ngram in own if len(ngram) == 2):
        assert own[ngram] == pytest.approx((counts[ngram] - 0.8) / np.sum(ids[:-1] == ngram[0]))


def test_the_table_answers_like_a_dict_but_for_one_key_in_a_thousand():
    rng = np.random.default_rng(0)
    keys, values = rng.integers(0, 2**64, 20_000, np.uint64), rng.integers(0, 64, 10_000)
    table = HashedTable.build(keys[:10_000], values)
    found = [table.get(key) for key in keys.tolist()]
    assert np.sum(np.array(found[:10_000]) != values) < 15
    assert sum(value is not None for value in found[10_000:]) < 25


@pytest.mark.parametrize("max_bytes", [10_000, 20_000])
def test_the_file_is_within_its_size_and_gives_the_same_scores(tmp_path, max_bytes):
    fitted = Fluency.fit(language(30_000), max_bytes)
    fitted.save(tmp_path / "f.npz")
    assert max_bytes / 2 < (tmp_path / "f.npz").stat().st_size <= max_bytes
    sentence = ["many", "dogs", "like", "the", "law"]
    assert Fluency.load(tmp_path / "f.npz").log_probability(sentence) == fitted.log_probability(sentence)


def test_damaged_and_newer_files_are_named(model, tmp_path):
    file = tmp_path / "f.npz"
    model.save(file)
    whole, arrays = file.read_bytes(), dict(np.load(file))
    for damaged in (b"", whole[:-100], whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:]):
        file.write_bytes(damaged)
        with pytest.raises(ArtifactError, match="damaged"):
            Fluency.load(file)
    np.savez(file, **{**arrays, "header": np.array([2, 1])})
    with pytest.raises(ArtifactError, match="newer"):
        Fluency.load(file)


def test_one_word_is_enough_and_none_is_not():
    assert Fluency.fit(["hello"]).log_probability(["hello"]) < 0
    with pytest.raises(UserError, match="no words"):
        Fluency.fit(["", " "])
