import math
import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from paracore.errors import UserError
from pid.embeddings import neighbours
from pid.embeddings.vectors import Embeddings
from pid.features.featurizer import Featurizer
from pid.features.weighted import vector_features
from pid.tfkld.weights import UnitWeights, Weighting, idf, tf_kld
from pid.training.cross_fitting import LabelledPair, Trainer
from pid.training.recipe import choose_preset
from pid.transformer import TfKldKnn

PAIRS = [(["x", "y"], ["x"]), (["x", "x"], ["x", "y"]), (["x", "y"], ["y"]), (["x"], ["z"])]
SPACE = Embeddings(["a", "b", "c", "new"], np.array([[1, 0], [10, 5], [-1, 0], [3, 0.1]], np.float32))
KNOWN = {"a": 1.0, "b": 2.0, "c": 6.0, "no-vector": 9.0}


def test_tf_kld_against_values_worked_out_on_paper():
    # x: p = 4.5/5 and q = 0.5/3. y: p = 0.5/3 and q = 2.5/3. z: p = 0.5/1 and q = 0.5/2.
    weights = tf_kld(PAIRS, [1, 1, 0, 0], smoothing=0.5)
    assert weights == pytest.approx({"x": 1.30573, "y": 1.07296, "z": 0.14384}, abs=1e-5)


def test_a_unit_that_behaves_alike_under_both_labels_weighs_nothing():
    assert tf_kld([PAIRS[0], PAIRS[0]], [1, 0], 0.5) == {"x": 0, "y": 0}


def test_idf():
    assert idf(PAIRS) == pytest.approx({"x": math.log(8 / 6), "y": math.log(2), "z": math.log(8)})


@pytest.mark.parametrize(
    ("weighting", "expected"),
    [
        (Weighting(k=1), 1.0),
        (Weighting(k=2), 1.5),
        (Weighting(k=9), 3.0),
        (Weighting(backoff="zero"), 0.0),
        (Weighting(backoff="type-average"), 3.0),
        (Weighting(backoff="context-average"), 4.0),
    ],
)
def test_backoffs(weighting, expected):
    weights = UnitWeights(KNOWN, SPACE, weighting)
    assert weights.weigh(["b", "new", "c", "no-vector", "unknown"]) == [2.0, expected, 6.0, 0.0, 0.0]


def test_context_average_uses_the_known_neighbours_there_are():
    weights = UnitWeights(KNOWN, SPACE, Weighting(backoff="context-average"))
    assert weights.weigh(["new", "new", "c"]) == [0.0, 6.0, 6.0]


def test_neighbours_are_named_and_ranked_by_cosine_not_length():
    [weight] = UnitWeights(KNOWN, SPACE, Weighting(k=2)).explain(["new"])
    assert (weight.source, weight.neighbours) == ("knn", ("a", "b"))


def test_cosine_sum_and_difference():
    weights = UnitWeights(KNOWN, SPACE, Weighting())
    features = vector_features([(["a", "b"], ["c"]), ([], ["unknown"])], weights)
    np.testing.assert_allclose(features, [[-21 / math.hypot(21, 10), 15, 10, 27, 10], [0] * 5], rtol=1e-6)


def test_nearest_equals_a_full_sort(monkeypatch):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", 100)
    queries, keys = np.split(np.random.default_rng(0).normal(size=(70, 6)).astype(np.float32), [30])
    np.testing.assert_array_equal(neighbours.nearest(queries, keys, 4), np.argsort(-queries @ keys.T)[:, :4])


@pytest.mark.parametrize("in_sample", [False, True])
def test_only_in_sample_weights_leak_random_labels(in_sample):
    draw = random.Random(0)
    names = [f"w{number}" for number in range(900)]
    space = Embeddings(names, np.random.default_rng(0).normal(size=(900, 16)))
    examples = [
        LabelledPair(f"{shared} {a}", f"{shared} {b}", draw.random() < 0.5)
        for shared, a, b in (draw.sample(names, 3) for _ in range(600))
    ]
    preset = replace(choose_preset("word", in_sample=in_sample), groups=("discriminativity",))
    trainer = Trainer(examples, preset, Featurizer(preset.groups, space, None, None))
    features, _ = trainer.features(np.arange(600), 3)
    accuracy = cross_val_score(
        HistGradientBoostingClassifier(max_iter=30), features, trainer.labels, cv=3
    ).mean()
    assert accuracy > 0.65 if in_sample else accuracy < 0.58


def test_the_transformer_works_in_a_pipeline(toy_files, toy_pairs):
    pairs, labels = [row[:2] for row in toy_pairs], [row[2] for row in toy_pairs]
    transformer = TfKldKnn(toy_files / "vectors.txt", k=2)
    pipeline = make_pipeline(transformer, StandardScaler(), LinearSVC())
    assert cross_val_score(pipeline, pairs, labels, cv=3).mean() > 0.9
    in_sample = clone(transformer).set_params(in_sample=True).fit_transform(pairs, labels)
    assert not np.allclose(transformer.fit_transform(pairs, labels), in_sample)
    np.testing.assert_array_equal(transformer.transform(pairs), in_sample)
    assert len(transformer.get_feature_names_out()) == in_sample.shape[1] == 17
    with pytest.raises(UserError, match="each label"):
        transformer.fit(pairs, [1] * len(pairs))
