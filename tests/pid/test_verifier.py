"""The verifier: its arithmetic on a tiny stored sample, and the bundled one on faults of each kind."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from paracore.pretrained.hub import Trunk
from paracore.pure import load_params
from pid import Identifier
from pid.entailment.encoder import CrossEncoder

STORED = Path(__file__).parent / "stored"
A, B = "we buy a car near the shop", "we purchase a car near the car shop"


@pytest.fixture
def stored(monkeypatch):
    monkeypatch.setenv("DGE_TRUNKS", str(STORED))
    return STORED / "verifier"


def test_the_stored_sample_weighs_both_directions_and_what_it_counts(stored):
    encoder = CrossEncoder(Trunk.read(stored))
    directions = encoder.read(encoder.weights(load_params(stored)), [(A, B)]).paraphrase[0]
    # Four content words against five, one of which is said twice.
    counted = -np.log((5 + 2) / (4 + 2)) - 0.5 - 0.2 * np.log(5 + 2 + 4 + 2)
    expected = expit(0.8 * min(directions) + 0.3 * max(directions) + counted + 0.4)
    assert Identifier.load(stored).predict_proba([(A, B), (B, A)]) == pytest.approx([expected] * 2)


def test_a_pair_too_long_to_read_is_not_vouched_for(stored, monkeypatch):
    monkeypatch.setattr("pid.entailment.encoder.WIDTHS", (12,))
    assert Identifier.load(stored).predict_proba([(A, B)]) == [0]


def test_the_bundled_one_passes_a_rewrite_and_fails_each_kind_of_fault(trunks):
    source = "Ann sent 3 boxes and 12 letters to Bob before noon."
    sound = "Before noon, Ann sent Bob 3 boxes and 12 letters."
    faults = [
        "Before noon, Bob sent Ann 3 boxes and 12 letters.",
        "Before noon, Ann sent Bob 12 boxes and 3 letters.",
        "Ann sent Bob 3 boxes and 12 letters that day.",
        "Before noon, Ann sending to Bob of 3 boxes and 12 letters.",
    ]
    verdicts = Identifier.load("verifier").predict((source, text) for text in (sound, *faults))
    assert verdicts.tolist() == [True, False, False, False, False]
