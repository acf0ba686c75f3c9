"""The bundled cross-encoder, on its real trunk."""

import pytest

from pid import Identifier

SOURCE = "The nightly build failed because the disk was full."
REWORDED = "A full disk caused the nightly build to fail."
OTHER_FACTS = [
    "The nightly build failed twice because the disk was full of old videos.",
    "The nightly build failed.",
    "The nightly build failed because the network was down.",
]


def test_it_passes_free_rewordings_and_fails_near_misses_in_either_order(trunks):
    pairs = [
        (SOURCE, REWORDED),
        ("How do I get my money back?", "How can I obtain a refund?"),
        ("Ann paid Bob", "Bob paid Ann"),
        ("The shop opens at nine.", "The shop closes at nine."),
    ]
    identifier = Identifier.load()
    probabilities = identifier.predict_proba(pairs)
    assert (probabilities >= 0.5).tolist() == [True, True, False, False]
    assert identifier.predict_proba([pair[::-1] for pair in pairs]) == pytest.approx(probabilities)


def test_strict_fails_an_added_dropped_or_changed_fact(trunks):
    verdicts = Identifier.load(strict=True).predict([(SOURCE, text) for text in (REWORDED, *OTHER_FACTS)])
    assert verdicts.tolist() == [True, False, False, False]


def test_offline_the_error_names_the_ways_out(run, tmp_path, monkeypatch):
    monkeypatch.delenv("DGE_TRUNKS", raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    message = run("predict", "--model=default", SOURCE, REWORDED, status=2)
    assert "--model=fast" in message and "--trunks" in message
