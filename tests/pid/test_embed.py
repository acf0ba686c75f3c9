import random

import numpy as np
import pytest
from gensim.models import Word2Vec

from paracore.storage.files import exclusive
from pid.embeddings.vectors import Embeddings

TOPICS = [["tea", "cup", "milk", "pot"], ["oar", "boat", "sail", "mast"]]


@pytest.fixture
def command(tmp_path, wordnet):
    draw = random.Random(0)
    lines = [" ".join(draw.choices(draw.choice(TOPICS), k=8)) for _ in range(400)]
    (tmp_path / "téxt [1].txt").write_text("\n".join(lines + ["One side effect.", "Pick them off."] * 6))
    (tmp_path / "lexicon").write_text("pick_off\n")
    flags = ["--width=12", "--subsample=0", "--threads=1", "--lexicon", tmp_path / "lexicon"]
    return ["embed", "--corpus", tmp_path / "téxt [1].txt", *flags, "--output"]


def test_units_get_vectors_that_follow_their_contexts(run, command, tmp_path):
    run(*command, tmp_path / "out é")
    embeddings = Embeddings.load(tmp_path / "out é")
    assert embeddings.phrases.continuity == {("pick", "off"): False, ("side", "effect"): True}
    assert {"pick_off", "side_effect"} <= set(embeddings.names)
    tea, cup, boat = embeddings.directions([embeddings.rows[word] for word in ("tea", "cup", "boat")])
    assert tea @ cup > tea @ boat + 0.3
    assert "side_effect" not in embeddings.without_phrases().rows
    assert not list(tmp_path.glob(".*"))


def test_a_stopped_run_resumes_to_the_unbroken_result(run, command, tmp_path, monkeypatch):
    run(*command, tmp_path / "whole")
    train, calls = Word2Vec.train, []

    def interrupted_once(*arguments, **options):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return train(*arguments, **options)

    monkeypatch.setattr(Word2Vec, "train", interrupted_once)
    run(*command, tmp_path / "broken", status=130)
    assert not (tmp_path / "broken").exists()
    run(*command, tmp_path / "broken")
    assert len(calls) == 4
    np.testing.assert_array_equal(*(Embeddings.load(tmp_path / name).codes for name in ("whole", "broken")))


def test_refusals(run, command, tmp_path):
    assert "overwrite the input" in run(*command, tmp_path, status=2)
    assert "--min-count" in run(*command, tmp_path / "out", "--min-count=9999", status=2)
    assert "--epochs" in run(*command, tmp_path / "out", "--epochs=0", status=2)
    assert "no such file" in run(*command, tmp_path / "out", "--corpus=absent", status=2)
    with exclusive(tmp_path / "out"):
        assert "another job" in run(*command, tmp_path / "out", status=2)
    assert not list(tmp_path.glob(".*"))


def test_a_users_vectors_are_lower_cased_and_give_their_phrases(tmp_path):
    (tmp_path / "glove").write_text("Apple 1 0\napple 0 1\nNew_York 2 2\n")
    embeddings = Embeddings.load(tmp_path / "glove")
    units = embeddings.units("APPLE, New York")
    assert units == ["apple", ",", "new_york"]
    assert embeddings.take([embeddings.rows["apple"]]).tolist() == [[1, 0]]


def test_compression_keeps_wanted_units_and_cosines():
    vectors = np.random.default_rng(0).normal(size=(400, 16))
    full = Embeddings([f"w{row}" for row in range(400)], vectors)
    small = full.compressed({"w399"}, 300, 16)
    assert small.names == [*full.names[:299], "w399"]
    before, after = (space.directions(range(20)) for space in (full, small))
    np.testing.assert_allclose(after @ after.T, before @ before.T, atol=0.08)
