"""Beam search and its constraints against exhaustive search over toy models."""

import collections
import functools
import itertools
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import toy
from scipy.special import log_softmax

from dge_jax.data.vocabulary import BOS, EOS
from dge_jax.decoding.beam import IMPOSSIBLE, Shape, beam_search
from dge_jax.decoding.guide import ConstraintGuide, Rules, Spelled, rule_arrays
from dge_jax.decoding.sampling import sample

VOCABULARY = toy.letters_vocabulary()
LETTERS = VOCABULARY.encode("abc")


def trigram_models(rows, tokens, seed):
    """[row, token before last, last token, next token]; only `tokens` and the end have any probability."""
    logits = np.full((rows, *[len(VOCABULARY)] * 3), IMPOSSIBLE)
    logits[..., [*tokens, EOS]] = np.random.default_rng(seed).normal(
        0, 1.5, (*logits.shape[:3], len(tokens) + 1)
    )
    return log_softmax(logits, axis=-1).astype("float32")


def search(models, limits, beam, n_best, penalty, guide=lambda: None):
    def run(models, limits):
        def step(cache, last):
            return models[jnp.arange(len(models))[:, None], cache[0], last], (last, None)

        shape = Shape(beam, n_best, 8, penalty, BOS, EOS)
        return beam_search(step, (jnp.full((len(models), beam), BOS), None), limits, shape, guide=guide())

    tokens, scores = jax.jit(run)(models, np.array(limits))
    return [
        [
            (tuple(row[: row.index(EOS)]), score)
            for row, score in zip(*found, strict=True)
            if score > IMPOSSIBLE / 2
        ]
        for found in zip(tokens.tolist(), scores.tolist(), strict=True)
    ]


def exhaustive(model, tokens, limit, penalty):
    scored = []
    for output in itertools.chain.from_iterable(itertools.product(tokens, repeat=n) for n in range(limit)):
        path = [BOS, BOS, *output, EOS]
        total = sum(model[tuple(path[at : at + 3])] for at in range(len(path) - 2))
        scored.append((output, total / ((6 + len(output)) / 6) ** penalty))
    return sorted(scored, key=lambda item: -item[1])


def assert_same(found, expected):
    assert [output for output, _ in found] == [output for output, _ in expected]
    assert [score for _, score in found] == pytest.approx([score for _, score in expected], abs=1e-4)


@pytest.mark.parametrize("penalty", [0.0, 2.0])
def test_a_beam_that_holds_every_prefix_finds_the_exhaustive_n_best(penalty):
    models, limits = trigram_models(12, LETTERS, seed=0), [2, 4, 5] * 4
    for model, limit, found in zip(models, limits, search(models, limits, 128, 4, penalty), strict=True):
        assert_same(found, exhaustive(model, LETTERS, limit, penalty)[:4])


def test_samples_come_as_often_as_the_model_says_and_carry_its_score():
    model, lanes = jnp.asarray(trigram_models(1, LETTERS, seed=2)[0]), 4000

    def step(cache, last):
        return model[cache[0], last], (last, None)

    cache, shape = (jnp.full((1, lanes), BOS), None), Shape(lanes, lanes, 4, 0.0, BOS, EOS)
    tokens, scores = sample(step, cache, jnp.array([3]), shape, None, None, jnp.array([7], "uint32"), 1.0)
    rows = zip(tokens[0].tolist(), scores[0].tolist(), strict=True)
    drawn = [(tuple(row[: row.index(EOS)]), score) for row, score in rows if score > IMPOSSIBLE / 2]
    expected = dict(exhaustive(np.asarray(model), LETTERS, 3, 0.0))
    counts = collections.Counter(output for output, _ in drawn)
    assert all(score == pytest.approx(expected[output], abs=1e-4) for output, score in drawn)
    for output, score in expected.items():
        assert counts[output] / lanes == pytest.approx(np.exp(score), abs=0.025)


def test_a_guide_tilts_samples_among_plausible_tokens_alone():
    chances, liked, lanes = np.array([0, 0, 0, 0.5, 0.3, 0.18, 0.02]), [0, 0, 0, IMPOSSIBLE, 0, 1, 9], 4000
    chances, liked = (np.tile(part, (1, lanes, 1)) for part in (np.log(chances + 1e-30), np.float32(liked)))
    guide = SimpleNamespace(first_state=lambda _: 0, advance=lambda *_: 0, preference=lambda *_: liked)
    padded = functools.partial(np.pad, pad_width=((0, 0), (0, 0), (0, 5)))
    chances, liked = padded(chances, constant_values=-99), padded(liked)
    shape, seeds = Shape(lanes, lanes, 1, 0.0, BOS, EOS), jnp.array([7], "uint32")
    tokens, _ = sample(
        lambda c, _: (chances, c), (None, None), jnp.array([1]), shape, None, guide, seeds, 1, 0.5
    )
    assert set(tokens.ravel().tolist()) == {4, 5}
    assert (tokens == 5).mean() == pytest.approx(0.18 * np.e / (0.3 + 0.18 * np.e), abs=0.025)


def test_a_beam_of_one_is_greedy():
    models = trigram_models(30, LETTERS, seed=1)
    for model, [(found, _)] in zip(models, search(models, [8] * 30, 1, 1, 2.0), strict=True):
        path = [BOS, BOS]
        while len(path) < 9 and (token := model[path[-2], path[-1]].argmax()) != EOS:
            path.append(token)
        assert list(found) == path[2:]


def test_a_row_depends_on_neither_its_batch_nor_the_n_best_setting():
    models = trigram_models(20, LETTERS, seed=2)
    together = search(models, [8] * 20, 3, 3, 1.0)
    assert search(models, [8] * 20, 3, 1, 1.0) == [found[:1] for found in together]
    assert search(models[[7, 3]], [8, 8], 3, 3, 1.0) == [together[7], together[3]]


def count(text, phrase):
    return "".join(text).count("".join(phrase))


def test_costs_for_trigrams_and_words_steer_greedy_search_and_leave_the_score_the_models_own():
    source, costs = tuple("abcabba"), [(0, 0), (1, 0), (4, 0), (0, 2), (1, 1), (4, 2)] * 10
    models, ids = trigram_models(len(costs), LETTERS, seed=4), VOCABULARY.encode(source)
    rules = [Spelled.of(source, Rules((), (), copy, ("b",), word), VOCABULARY) for copy, word in costs]
    arrays = rule_arrays(rules, VOCABULARY, 60)
    sources, trigrams = np.tile([*ids, EOS], (60, 1)), set(zip(ids, ids[1:], ids[2:], strict=False))
    arrays = jax.tree.map(jnp.array, arrays._replace(repeats=np.ones(60, bool)))
    results = search(models, [7] * 60, 1, 1, 0.0, lambda: ConstraintGuide(arrays, sources, VOCABULARY))

    def greedy(model, cost):
        path, total = [BOS, BOS], 0.0
        while path[-1] != EOS:
            tokens = {2: LETTERS, 8: [EOS]}.get(len(path), [*LETTERS, EOS])
            steps = [(*path[-2:], token) for token in tokens]
            best = max(steps, key=lambda s: model[s] - np.dot(cost, [s in trigrams, s[-1] == LETTERS[1]]))
            path, total = [*path, best[-1]], total + model[best]
        return [(tuple(path[2:-1]), total)]

    for model, cost, found in zip(models, costs, results, strict=True):
        assert_same(found, greedy(model, cost))
    for cost in (4, 0), (0, 2):
        assert any(greedy(model, cost) != greedy(model, (0, 0)) for model in models)


def test_constraints_give_the_best_of_the_outputs_that_obey_them():
    slot = "<slot0>"
    cases = [
        (("a", "b"), Rules()),
        (("a", "b"), Rules(required=(("a", "b"),), avoided=(("c",),))),
        (("c",), Rules(required=(("b",), ("b",)), avoided=(("a", "b"), ("b", "c", "b")))),
        (("a", slot), Rules(required=(("c",),))),
        (("a",), Rules(required=tuple((letter,) for letter in "aaaaaa"))),  # Longer than the limit.
    ]
    tokens = [*LETTERS[:3], *VOCABULARY.encode([slot])]
    models = trigram_models(len(cases), tokens, seed=3)
    arrays = rule_arrays([Spelled.of(*case, VOCABULARY) for case in cases], VOCABULARY, len(cases))
    sources = np.array([[*VOCABULARY.encode(source), EOS, 0, 0][:4] for source, _ in cases])
    results = search(
        models,
        [6] * len(cases),
        1100,
        5,
        1.0,
        lambda: ConstraintGuide(jax.tree.map(jnp.array, arrays), sources, VOCABULARY),
    )

    def obeys(output, source, rules):
        words = tuple(VOCABULARY.decode(output))
        trigrams = [words[at : at + 3] for at in range(len(words) - 2)]
        return (
            words not in ((), source)
            and words.count(slot) == source.count(slot)
            and all(count(words, phrase) >= rules.required.count(phrase) for phrase in rules.required)
            and not any(count(words, phrase) for phrase in rules.avoided)
            and len(set(trigrams)) == len(trigrams)
        )

    for model, case, found in zip(models, cases, results, strict=True):
        assert_same(found, [item for item in exhaustive(model, tokens, 6, 1.0) if obeys(item[0], *case)][:5])
    assert [len(found) for found in results] == [5, 5, 5, 5, 0]
