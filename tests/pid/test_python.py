"""What users of pickle, NumPy, pandas and scikit-learn expect."""

import pickle
import shutil

import numpy as np
import pytest

from paracore.errors import ArtifactError, UserError
from pid import Identifier
from pid.stored import bundled_folder
from pid.transformer import TfKldKnn

A, B, C = "The shop is shut today.", "The shop is closed today.", "Rain is likely today."


def test_a_pickle_holds_how_to_load(fast, tmp_path, monkeypatch):
    assert len(pickle.dumps(fast)) < 500
    shutil.copytree(bundled_folder("fast"), tmp_path / "mine")
    monkeypatch.chdir(tmp_path)
    mine = Identifier.load("mine")
    pickled = pickle.dumps(mine)
    monkeypatch.chdir(tmp_path.parent)
    assert pickle.loads(pickled).predict_proba([(A, B)]) == fast.predict_proba([(A, B)])
    with pytest.raises(ArtifactError, match="no longer the model"):
        pickle.loads(pickled.replace(mine._origin.digest.encode(), b"0" * 64))


def test_a_missing_cell_is_an_empty_sentence(fast):
    pairs = np.array([(A, None), (np.nan, B), (A, A)], object)
    assert fast.predict_proba(pairs).tolist() == [0, 0, 1]
    assert [(match.a, match.b) for match in fast.mine([A, None, np.nan, B]).pairs] == [(0, 3)]


@pytest.mark.parametrize(("yes", "no"), [("duplicate", "other"), ("same", "different"), (1, -1), (1, 2)])
def test_the_transformer_takes_any_two_labels(yes, no):
    pairs = [(A, B), (A, C)] * 10
    expected = TfKldKnn().fit_transform(pairs, [1, 0] * 10)
    np.testing.assert_array_equal(TfKldKnn().fit_transform(pairs, np.array([yes, no] * 10)), expected)
    with pytest.raises(UserError, match="two kinds of label"):
        TfKldKnn().fit(pairs, [yes, no] * 9 + [yes, "third"])
