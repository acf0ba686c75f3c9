"""The cross-encoder, on a tiny random checkpoint. benchmarks/quality/trunk_parity.py has the real one."""

import json
import shutil

import jax
import numpy as np
import pytest
import tiny_deberta
from scipy.special import softmax

from paracore.pretrained.hub import Trunk
from paracore.pure import load_params
from paracore.training import loop
from pid import Identifier, cli
from pid.entailment.encoder import TOKENIZER, CrossEncoder

A, B = "we buy a car near the shop", "we purchase a boat near the shop today"


@pytest.fixture(scope="module")
def trunk(tmp_path_factory, toy_pairs):
    folder = tmp_path_factory.mktemp("trunks") / "tiny-deberta"
    words = sorted({word for a, b, _ in toy_pairs for word in f"{a} {b}".split()})
    return folder, tiny_deberta.write(folder, words)


@pytest.fixture(scope="module")
def encoder(trunk):
    return CrossEncoder(Trunk.record(str(trunk[0]), TOKENIZER))


@pytest.fixture(scope="module")
def flags(trunk, toy_files):
    settings = ["--steps=102", "--generated=0", "--adapter-rank=2", "--learning-rate=0.02"]
    return [
        "train",
        f"--train={toy_files}/train.tsv",
        "--preset=entailment",
        f"--trunk={trunk[0]}",
        *settings,
    ]


@pytest.fixture(scope="module")
def tuned(flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned") / "modèle [1]"
    assert cli.main([*flags, f"--workdir={folder}"]) == 0
    assert list(folder.parent.iterdir()) == [folder]
    return folder


def test_the_untuned_network_is_deberta_in_both_directions(trunk, encoder):
    expected = [tiny_deberta.logits(trunk[1], row) for row in encoder.both_ways(A, B)]
    np.testing.assert_allclose(encoder.read(encoder.weights(), [(B, A)]).logits[0], expected, atol=1e-4)


def test_merged_adapters_give_what_training_computes(encoder):
    pure, rng = encoder.pure(2), np.random.default_rng(0)
    adapters = {name: rng.normal(0, 0.3, leaf.shape).astype("f") for name, leaf in pure.shapes.items()}
    tokens = encoder.tokens(encoder.both_ways(A, B), 3, 26)
    trained = jax.jit(lambda weights: pure.bind(weights)(tokens))(encoder.frozen | adapters)
    found = encoder.read(encoder.weights(adapters), [(A, B)])
    np.testing.assert_allclose(found.paraphrase[0], trained.paraphrase[:2], atol=1e-4)


def test_tuning_lowers_the_loss_and_stores_no_frozen_weight(tuned, encoder, toy_pairs):
    def loss(adapters):
        scores = encoder.read(encoder.weights(adapters), [row[:2] for row in toy_pairs]).paraphrase.mean(1)
        return np.logaddexp(0, scores * [-1 if label else 1 for *_, label in toy_pairs]).mean()

    assert loss(load_params(tuned)) < loss(None)
    assert not set(load_params(tuned)) & set(encoder.frozen)


def test_the_stack_is_symmetric_and_explains_itself(tuned, fast):
    identifier = Identifier.load(tuned)
    probabilities = identifier.predict_proba([(A, B), ("[SEP] \ud800", A), (B, A)])
    assert probabilities[0] == probabilities[2] == identifier.predict_proba([(A, B)])[0]
    assert probabilities[0] != fast.predict_proba([(A, B)])[0] and np.isfinite(probabilities).all()
    assert "cross_encoder" in [part.feature for part in identifier.explain(A, B).features]


def test_mining_asks_the_encoder_only_about_what_the_features_find_hopeful(tuned, fast, monkeypatch):
    monkeypatch.setattr("pid.identifier.sentence_space", lambda: fast._space)
    identifier, asked, read = Identifier.load(tuned), [], CrossEncoder.read
    monkeypatch.setattr(CrossEncoder, "read", lambda *given: asked.extend(given[2]) or read(*given))
    close = (A, A.replace("buy", "purchase"))
    [match] = identifier.mine([*close, "The moon rose."], threshold=0.1).pairs
    assert asked == [close] and match.probability == identifier.predict_proba([close])[0]


def test_a_pair_too_long_for_the_encoder_is_judged_by_the_features(tuned, fast, monkeypatch):
    monkeypatch.setattr("pid.entailment.encoder.WIDTHS", (12,))
    assert Identifier.load(tuned).predict_proba([(A, B)]) == fast.predict_proba([(A, B)])


def test_strict_is_the_trunks_lesser_entailment(tuned, trunk, encoder, run):
    expected = min(softmax(tiny_deberta.logits(trunk[1], row))[1] for row in encoder.both_ways(A, B))
    [record] = run("predict", A, B, f"--model={tuned}", "--strict", "--format=jsonl")
    assert record["probability"] == pytest.approx(expected, abs=1e-5)


def test_a_stopped_run_resumes_to_the_same_model_and_refuses_other_settings(
    flags, tuned, tmp_path, run, monkeypatch
):
    save, command = loop.StepCheckpoints.save, [*flags, f"--workdir={tmp_path}/model"]

    def interrupted(*given):
        save(*given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(loop.StepCheckpoints, "save", interrupted)
        run(*command, status=130)
    assert not (tmp_path / "model").exists()
    assert "other pairs or settings" in run(*command, "--seed=1", status=2)
    run(*command)
    assert (tmp_path / "model/manifest.json").read_text() == (tuned / "manifest.json").read_text()


def test_fine_tuning_starts_from_the_given_adapters(tuned, toy_files, tmp_path, run):
    settings = ["--steps=1", "--learning-rate=0", "--generated=0"]
    run("train", f"--train={toy_files}/test.tsv", f"--init={tuned}", f"--workdir={tmp_path}/new", *settings)
    for name, array in load_params(tuned).items():
        np.testing.assert_array_equal(load_params(tmp_path / "new")[name], array)


def test_a_model_tuned_in_bfloat16_keeps_it_and_judges_nearly_alike(
    tuned, toy_files, tmp_path, run, monkeypatch
):
    monkeypatch.setattr("paracore.pretrained.precision._multiplies_bfloat16", lambda: True)
    settings = ["--steps=1", "--learning-rate=0", "--generated=0", "--dtype=bfloat16"]
    run("train", f"--train={toy_files}/test.tsv", f"--init={tuned}", f"--workdir={tmp_path}/new", *settings)
    wide, narrow = (Identifier.load(model).explain(A, B).features for model in (tuned, tmp_path / "new"))
    [wide], [narrow] = (
        [part.value for part in parts if part.feature == "cross_encoder"] for parts in (wide, narrow)
    )
    assert narrow != wide and narrow == pytest.approx(wide, abs=0.1)


def test_a_moved_trunk_is_found_by_flag_and_another_kind_is_refused(
    flags, tuned, trunk, tmp_path, run, monkeypatch
):
    monkeypatch.setenv("DGE_TRUNKS", "")
    expected, copy = run("predict", A, B, f"--model={tuned}"), tmp_path / "tiny-deberta"
    shutil.copytree(trunk[0], copy)
    command = ["predict", A, B, f"--model={tuned}", f"--trunks={tmp_path}"]
    assert run(*command) == expected
    config = json.loads((copy / "config.json").read_text()) | {"id2label": {"0": "LABEL_0"}}
    (copy / "config.json").write_text(json.dumps(config))
    assert "fails its checksum" in run(*command, status=2)
    assert "the label 'entailment'" in run(*flags, f"--workdir={tmp_path}/new", status=2)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--steps=5"], "fast has no use for --steps"),
        (["--init=model", "--k=3"], "entailment has no use for --k"),
        (["--init=fast"], "no cross-encoder to start from"),
    ],
)
def test_flags_of_the_other_family_are_refused(toy_files, tmp_path, run, extra, message):
    assert message in run(
        "train", f"--train={toy_files}/train.tsv", f"--workdir={tmp_path}", *extra, status=2
    )
