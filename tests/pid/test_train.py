import errno
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from paracore.errors import ArtifactError, UserError
from paracore.storage.artifacts import write_artifact
from paracore.storage.files import exclusive
from pid import Identifier
from pid.embeddings import vectors as embeddings
from pid.presets import PRESETS
from pid.training.cross_fitting import LabelledPair, Trainer, train
from pid.training.labelled import read_labelled
from pid.training.recipe import Resources, choose_preset, prepare

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def vectors(toy_files, tmp_path):
    """The toy vectors, as if their phrases came from `source`."""

    def vectors(source):
        space = embeddings.Embeddings.load(toy_files / "vectors.txt")
        space.phrase_source = source or "lexicon"
        with write_artifact(tmp_path / "vectors", embeddings.KIND, embeddings.VERSION, {}) as folder:
            space.write(folder)
        return tmp_path / "vectors"

    return vectors


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_learns_the_rule(run, toy_files, vectors, wordnet, tmp_path, name):
    flags = ["--embeddings", vectors(PRESETS[name].phrases)] if PRESETS[name].needs_embeddings else []
    model = tmp_path / "my [1] módel"
    run("train", "--train", toy_files / "train.tsv", "--preset", name, "--workdir", model, *flags)
    [scores] = run("evaluate", "--input", toy_files / "test.tsv", "--model", model, "--format=jsonl")
    assert scores["accuracy"] == scores["majority"] if name == "majority" else scores["accuracy"] >= 0.85
    identifier = Identifier.load(model)
    odd = [("zzz qqq", "xxx"), ("?", "we buy a car"), ("we buy a car", "?")]
    probabilities = identifier.predict_proba(odd)
    assert np.isfinite(probabilities).all() and probabilities[1] == probabilities[2]
    assert identifier.explain(*odd[0]).probability == pytest.approx(probabilities[0])
    needs = json.loads((model / "manifest.json").read_text())["meta"]["needs"]
    assert needs == (["WordNet"] if "mt" in PRESETS[name].groups else [])


def test_a_stored_model_scores_as_the_trained_one(run, toy_files, wordnet, tmp_path):
    (tmp_path / "table.tsv").write_text("phrase\tparaphrase\tscore\ncar\tboat\t0.9\nboat\tcar\t0.9\n")
    sources = Resources(toy_files / "vectors.txt", phrase_table=tmp_path / "table.tsv")
    pairs, labels = read_labelled(toy_files / "train.tsv")
    preset = choose_preset("extended")
    examples, featurizer = prepare(
        [LabelledPair(*p, y) for p, y in zip(pairs, labels, strict=True)], preset, sources
    )
    pairs.append(("we buy a car", "we buy a boat"))
    expected = train(examples, preset, featurizer).probabilities(pairs)
    flags = ["--embeddings", sources.embeddings, "--phrase-table", sources.phrase_table, "--preset=extended"]
    run("train", "--train", toy_files / "train.tsv", "--workdir", tmp_path / "model", *flags)
    sources.phrase_table.unlink()
    np.testing.assert_allclose(Identifier.load(tmp_path / "model").predict_proba(pairs), expected, atol=1e-4)


def test_training_needs_no_download_and_repeats(toy_pairs, tmp_path, monkeypatch):
    monkeypatch.setenv("DGE_WORDNET", str(tmp_path / "absent"))
    pairs, labels = [row[:2] for row in toy_pairs], [row[2] for row in toy_pairs]
    first, second = (Identifier.train(pairs[:90], labels[:90], tmp_path / name) for name in "ab")
    assert first.evaluate(pairs[90:], labels[90:]).accuracy > 0.9
    np.testing.assert_array_equal(first.predict_proba(pairs), second.predict_proba(pairs))


def test_a_made_up_pair_stays_in_its_parents_fold(toy_pairs):
    examples, featurizer = prepare([LabelledPair(*row) for row in toy_pairs], PRESETS["fast"], Resources())
    ranks = Trainer(examples, PRESETS["fast"], featurizer).ranks
    children = [(at, example.parent) for at, example in enumerate(examples) if example.parent is not None]
    assert children
    for child, parent in children:
        assert ranks[child] == ranks[parent] and examples[child].a in examples[parent][:2]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--preset=best"], "no preset 'best'"),
        (["--preset=word+google"], "--phrases=statistical"),
        (["--preset=majority", "--embeddings=x"], "no use for --embeddings"),
        (["--weight=1", "--weight=2"], "one --weight"),
        (["--k=0"], "above 0"),
        (["--generated=nan"], "--generated"),
        (["--preset=mt", "--parser=absent"], "spaCy|spacy"),
    ],
)
def test_bad_flags_are_named(run, toy_files, wordnet, tmp_path, flags, message):
    said = run("train", "--train", toy_files / "train.tsv", "--workdir", tmp_path / "m", *flags, status=2)
    assert any(part in said for part in message.split("|"))
    assert not list(tmp_path.iterdir())


def test_unusable_training_data_is_named(run, tmp_path):
    (tmp_path / "plain.csv").write_text("a,b\nOne dog.,A dog.\n")
    assert "no labelled pair" in run(
        "train", "--train", tmp_path / "plain.csv", "--workdir", tmp_path / "m", status=2
    )
    with pytest.raises(UserError, match="30 paraphrases and 0 others"):
        Identifier.train([("a", "b")] * 30, [1] * 30, tmp_path / "m")
    with pytest.raises(UserError, match="expected 30 labels"):
        Identifier.train([("a", "b")] * 30, ["no"] * 30, tmp_path / "m")


def test_faults_leave_the_old_model(run, toy_files, tmp_path, monkeypatch):
    command = ["train", "--train", toy_files / "train.tsv", "--preset=majority", "--workdir"]
    run(*command, tmp_path / "model")
    assert "overwrite the input" in run(*command, toy_files, status=2)
    with exclusive(tmp_path / "model"):
        assert "another job" in run(*command, tmp_path / "model", status=2)

    def full_disk(path, **arrays):
        path.write_bytes(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez_compressed", full_disk)
    assert "No space" in run(*command, tmp_path / "model", status=2)
    assert Identifier.load(tmp_path / "model").predict_proba([("a", "b")]) == pytest.approx(2 / 3)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("trees", [0.9594, 0.0316]), ("svm", [0.9864, 0.0211]), ("entailment", [0.9426, 0.0679])],
)
def test_the_stored_samples_still_open(wordnet, monkeypatch, name, expected):
    monkeypatch.setenv("DGE_TRUNKS", str(STORED))
    pairs = [
        ("we buy a car near the shop", f"we purchase a {thing} near the shop now")
        for thing in ("car", "kite")
    ]
    assert Identifier.load(STORED / name).predict_proba(pairs) == pytest.approx(expected, abs=1e-3)


def test_the_stored_embeddings_still_open():
    stored = embeddings.Embeddings.load(STORED / "embeddings")
    assert stored.units("We buy a car") == ["we", "buy_a", "car"]
    assert stored.take([stored.rows["car"]])[0] == pytest.approx([-0.238, 0.957, -0.078, -0.595], abs=1e-3)


def test_damaged_and_newer_models_are_named(tmp_path):
    model = shutil.copytree(STORED / "trees", tmp_path / "model")
    (model / "weights.json").write_text("{}")
    with pytest.raises(ArtifactError, match=r"damaged.*weights"):
        Identifier.load(model)
    manifest = json.loads((model / "manifest.json").read_text())
    (model / "manifest.json").write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(ArtifactError, match="newer"):
        Identifier.load(model)
    with write_artifact(tmp_path / "other", manifest["kind"], 1, {"family": "future"}):
        pass
    with pytest.raises(ArtifactError, match="upgrade"):
        Identifier.load(tmp_path / "other")
