import itertools

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score

from paracore.errors import UserError
from paracore.metrics.significance import (
    approximate_randomization,
    bootstrap_interval,
    classifier_statistics,
    paired_test,
)


def test_the_interval_of_an_accuracy_is_the_binomial_one():
    statistics = classifier_statistics([1] * 1000, [1] * 700 + [0] * 300, "accuracy")
    expected = np.array(stats.binom.interval(0.95, 1000, 0.7)) / 1000
    assert bootstrap_interval(statistics, samples=5000) == pytest.approx(expected, abs=0.003)
    assert bootstrap_interval(statistics, seed=1) == bootstrap_interval(statistics, seed=1)


@pytest.mark.parametrize(("wins", "losses"), [(30, 15), (8, 12), (9, 1), (5, 5)])
def test_randomising_accuracy_is_the_sign_test(wins, losses):
    first = [1] * wins + [0] * losses + [1, 0] * 100
    second = [0] * wins + [1] * losses + [1, 0] * 100
    exact = stats.binomtest(wins, wins + losses).pvalue
    assert approximate_randomization([1] * len(first), first, second) == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize(("metric", "oracle"), [("accuracy", accuracy_score), ("f1", f1_score)])
def test_randomisation_agrees_with_trying_every_swap(metric, oracle):
    labels = np.array([1, 1, 1, 1, 0, 0, 0, 1, 1, 0])
    first = np.array([1, 1, 1, 0, 0, 1, 0, 1, 0, 1])
    second = np.array([0, 0, 0, 1, 1, 0, 1, 1, 0, 1])
    assert classifier_statistics(labels, first, metric).score == pytest.approx(oracle(labels, first))
    swaps = [np.array([*swap, 0, 0, 0]) for swap in itertools.product((0, 1), repeat=7)]
    gaps = [
        abs(oracle(labels, np.where(swap, second, first)) - oracle(labels, np.where(swap, first, second)))
        for swap in swaps
    ]
    exact = np.mean(np.array(gaps) >= gaps[0] - 1e-12)
    assert approximate_randomization(labels, first, second, metric) == pytest.approx(exact, abs=0.015)


def test_a_system_never_differs_from_itself_and_p_is_never_zero():
    right, wrong = (classifier_statistics([1] * 50, [guess] * 50, "accuracy") for guess in (1, 0))
    assert paired_test(right, right) == 1
    assert paired_test(right, wrong, trials=99) == 0.01


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 0], [1], [1, 0]), "2 labels, 1 predictions"),
        (([1, 0], [0.9, 0.2], [1, 0]), "not probabilities"),
        (([1], [1], [0], "recall"), "accuracy or f1"),
        (([1], [1], [0], "f1", 0), "at least one trial"),
        (([], [], []), "nothing to score"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(UserError, match=message):
        approximate_randomization(*arguments)
