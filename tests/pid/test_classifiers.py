import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from pid.classifiers import sigmoid
from pid.evaluation import evaluate
from pid.training.fitting import export_trees, fit_svm, platt_scaling

RANDOM = np.random.default_rng(0)
FEATURES = (RANDOM.normal(size=(400, 4)) * [1, 5, 1, 0]).astype(np.float32)
LABELS = FEATURES[:, 0] * 3 + np.abs(FEATURES[:, 1]) + RANDOM.normal(size=400) > 4


@pytest.fixture(scope="module")
def booster():
    return HistGradientBoostingClassifier(max_iter=15).fit(FEATURES[:300], LABELS[:300])


def test_trees_score_as_scikit_learn_does(booster):
    expected = booster.decision_function(FEATURES)
    np.testing.assert_allclose(export_trees(booster).scores(FEATURES), expected, atol=1e-5)
    np.testing.assert_allclose(
        export_trees(booster).rescaled(2, 1).scores(FEATURES), 2 * expected + 1, atol=1e-5
    )


def test_contributions_add_up_to_the_score(booster):
    trees = export_trees(booster)
    parts = np.array([trees.contributions(row) for row in FEATURES])
    assert np.ptp(trees.scores(FEATURES) - parts.sum(axis=1)) < 1e-4
    assert not parts[:, 3].any()
    assert np.abs(parts[:, 0]).mean() > 5 * np.abs(parts[:, 2]).mean()


def test_the_svm_scores_as_liblinear_does():
    oracle = make_pipeline(StandardScaler(), LinearSVC(C=0.1)).fit(FEATURES, LABELS)
    ours = fit_svm(FEATURES, LABELS, np.ones(400), 0.1, np.ones(4))
    np.testing.assert_allclose(ours.scores(FEATURES), oracle.decision_function(FEATURES), atol=0.01)


def test_calibration_recovers_the_true_log_odds():
    draw = np.random.default_rng(1)
    scores = draw.normal(size=20_000)
    labels = draw.random(20_000) < sigmoid(3 * scores - 1)
    assert platt_scaling(scores, labels, np.ones(20_000)) == pytest.approx((3, -1), abs=0.1)


def test_evaluation_equals_scikit_learns():
    probabilities = sigmoid(FEATURES[:, 0])
    ours = evaluate(probabilities, LABELS, 0.4)
    scorers = accuracy_score, f1_score, precision_score, recall_score
    expected = [scorer(LABELS, probabilities >= 0.4) for scorer in scorers]
    assert [ours.accuracy, ours.f1, ours.precision, ours.recall] == pytest.approx(expected)
    assert evaluate(np.array([0.9, 0.9]), np.array([True, False])).calibration_error == pytest.approx(0.4)
