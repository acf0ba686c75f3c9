"""The T5 trunk, on a tiny random checkpoint. benchmarks/quality/trunk_parity.py compares the real one."""

import dataclasses
import json
import shutil

import jax
import numpy as np
import pytest
import safetensors.numpy
import tiny_t5
import toy
from scipy.special import log_softmax, softmax

from dge_jax import Paraphraser
from dge_jax.cli import main
from dge_jax.data.arrays import to_batch
from dge_jax.data.config import DataConfig
from dge_jax.data.examples import Example, PhrasePair
from dge_jax.data.preprocessor import Preprocessor, fit_vocabulary
from dge_jax.data.usage import Usage
from dge_jax.data.vocabulary import BOS, EOS, UNK
from dge_jax.decoding.searcher import MIN_P, Searcher, SearchOptions
from dge_jax.model.config import ModelConfig
from dge_jax.model.generator import Generator, load_generator
from dge_jax.model.trunks.t5_cache import LayerCache, with_own_places
from dge_jax.model.trunks.t5_weights import frozen_weights
from paracore.pretrained.hub import Trunk
from paracore.pretrained.precision import frozen_product

SOURCE, TARGET = "How do I fix a car before the long winter?", "How can I repair a vehicle in Paris?"


def untrained(folder, **settings):
    data = DataConfig(trunk=str(folder), **settings)
    preprocessor = Preprocessor(data, fit_vocabulary(data, [SOURCE]), Usage.fit([]), None)
    generator = Generator(ModelConfig(attention_size=4, adapter_rank=2), preprocessor, {})
    return dataclasses.replace(generator, params=generator.pure.initialize(0))


@pytest.mark.parametrize("gated", [True, False])
def test_before_training_the_network_is_t5(tmp_path, gated):
    weights = tiny_t5.write(tmp_path / "t5", gated)
    generator = untrained(tmp_path / "t5", entries=0)
    vocabulary, example = generator.preprocessor.vocabulary, generator.preprocessor.example(SOURCE, TARGET)
    source, target = ([*vocabulary.encode(words), EOS] for words in (example.source, example.target))
    logits = tiny_t5.logits(weights, vocabulary.rows[source], vocabulary.rows[[BOS, *target[:-1]]])
    expected = log_softmax(logits[:, vocabulary.rows], axis=-1)[range(len(target)), target].sum()
    [reading] = Searcher(generator, SearchOptions(length_penalty=0, batch_size=1)).read([example])
    assert reading.score == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("own_head", "scaled"), [(True, False), (False, False), (False, True)])
def test_a_folder_as_transformers_5_saves_it_in_shards(tmp_path, own_head, scaled):
    folder = tmp_path / "t5"
    weights = {name: jax.numpy.bfloat16(array) for name, array in tiny_t5.write(folder, own_head).items()}
    config = json.loads((folder / "config.json").read_text())
    config |= {"tie_word_embeddings": True, "scale_decoder_outputs": scaled}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").unlink()
    places = {
        f"{name}.weight": f"model-{n % 2 + 1:05}-of-00002.safetensors" for n, name in enumerate(weights)
    }
    for shard in set(places.values()):
        held = {name: np.array(weights[name[:-7]]) for name in places if places[name] == shard}
        safetensors.numpy.save_file(held, folder / shard)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    found = frozen_weights(Trunk.record(str(folder), "spiece.model"), np.arange(9))
    head = np.array(weights["lm_head" if own_head else "shared"], "f")[:9]
    np.testing.assert_allclose(found["output"], head / (tiny_t5.WIDTH**0.5 if scaled else 1), rtol=1e-6)
    tiny_t5.write(tmp_path / "whole", own_head)
    whole = frozen_weights(Trunk.record(str(tmp_path / "whole"), "spiece.model"), np.arange(9))
    assert found.keys() == whole.keys()


def test_cached_beams_with_merged_adapters_score_as_teacher_forcing_with_plain_ones(tmp_path):
    tiny_t5.write(tmp_path / "t5")
    generator, rng = untrained(tmp_path / "t5", entries=2, steering=True), np.random.default_rng(0)
    params = {
        name: rng.normal(0, 0.3, leaf.shape).astype("float32") for name, leaf in generator.params.items()
    }
    vocabulary, data = generator.preprocessor.vocabulary, generator.preprocessor.config
    example = Example(("fix", "a", "car"), (PhrasePair(("car",), ("vehicle",), 2, True),))
    batch = to_batch([example] * 4, vocabulary, data, 4, (24, 24))
    searcher = Searcher(dataclasses.replace(generator, params=params), SearchOptions(4, 0, batch_size=1))
    # Its token ids, since a random network spells words in ways that no tokeniser would.
    tokens, scores = searcher._search(4, 4, MIN_P)(
        searcher._params, (batch.inputs, np.full(4, 9), None, None)
    )
    forced = jax.jit(lambda p, b: generator.pure.bind(p)(b).log_probs.sum(axis=1))(
        generator.frozen() | params, batch._replace(target=tokens[0])
    )
    assert (np.count_nonzero(tokens[0], axis=1) > 3).any()
    np.testing.assert_allclose(scores[0], forced, rtol=1e-4)


@pytest.mark.parametrize("way", ["step_by_step", "at_once"])
def test_a_beam_attends_to_what_a_cache_of_its_own_would_hold(way):
    rng, rows, beams, steps = np.random.default_rng(0), 2, 3, 5
    bias, own = rng.normal(size=(steps, 4)).astype("f"), np.zeros((2, rows, beams, 0, 4, 6))
    cache = LayerCache(*np.zeros((2, steps * rows * beams, 4, 6), "f"))
    ancestors = jax.numpy.zeros((rows, beams, steps), int)
    for step in range(steps - 1):
        queries, *new = 3 * rng.normal(size=(3, rows, beams, 4, 6)).astype("f")
        ancestors, places = with_own_places(ancestors, step)
        cache, own = cache.with_step(step, *new), np.concatenate([own, np.array(new)[:, :, :, None]], axis=3)
        weights = softmax(np.einsum("rbhd,rbthd->rbth", queries, own[0]) + bias[: step + 1], axis=2)
        found = getattr(cache, way)(queries, places, jax.numpy.array(bias), step)
        np.testing.assert_allclose(found, np.einsum("rbth,rbthd->rbhd", weights, own[1]), atol=1e-4)
        parents = np.arange(rows)[:, None], rng.integers(beams, size=(rows, beams))
        ancestors, own = ancestors[parents], own[:, *parents]


def test_words_come_back_as_they_went_in(tmp_path):
    tiny_t5.write(tmp_path / "t5")
    vocabulary = untrained(tmp_path / "t5", entries=0).preprocessor.vocabulary
    words = ["how", "do", "i", "wash", "<slot3>", "in", "paris", "?"]
    assert vocabulary.decode(vocabulary.encode(words)) == words
    assert vocabulary.encode(["{", "東京"]) == [UNK, UNK]


def test_a_cased_model_reads_capitals_and_the_text_behind_a_slot(tmp_path):
    tiny_t5.write(tmp_path / "t5")
    generator = untrained(tmp_path / "t5", entries=2, steering=True, cased=True, glosses=True)
    first, second = (
        generator.preprocessor.example(f"How do I fix `{code}`?", "Paris") for code in ("car", "bike")
    )
    assert first.source == second.source and first.source[:3] == ("How", "do", "I")
    one, other = Searcher(generator, SearchOptions(batch_size=1)).read([first, second])
    assert one.score != other.score


def test_a_product_in_bfloat16_has_the_gradient_of_the_plain_one():
    rows, kernel = np.random.default_rng(0).normal(size=(2, 6, 5)).astype("f")
    expected = jax.grad(lambda rows: ((rows @ kernel.T) ** 2).sum())(rows)
    found = jax.grad(lambda rows: (frozen_product(rows, jax.numpy.bfloat16(kernel)) ** 2).sum())(rows)
    np.testing.assert_allclose(found, expected, atol=0.02 * np.abs(expected).max())


@pytest.fixture(scope="module")
def exported(toy_flags, tmp_path_factory):
    folder = tmp_path_factory.mktemp("t5")
    tiny_t5.write(folder / "trunks" / "tiny-t5", layers=1)
    settings = [f"--trunk={folder}/trunks/tiny-t5", "--steps=20", "--eval-every=20", "--adapter-rank=2"]
    # One batch holds every example, so one shape is compiled.
    settings += ["--steering", "--batch-size=136"]
    assert main(["train", *toy_flags, *settings, f"--workdir={folder}/run"]) == 0
    assert main(["export", f"--model={folder}/run", f"--output={folder}/model"]) == 0
    return folder


def test_training_lowers_the_loss_and_stores_no_frozen_weight(exported):
    trained = load_generator(exported / "model")
    fresh = dataclasses.replace(trained, params=trained.pure.initialize(0))
    example = trained.preprocessor.example(*toy.pairs()[0])
    searcher = Searcher(trained, SearchOptions(batch_size=1))
    [after] = searcher.read([example])
    searcher.use(fresh.params)
    assert after.score > searcher.read([example])[0].score * 0.8
    assert trained.frozen() and not set(trained.params) & set(trained.frozen())


def test_a_moved_trunk_is_found_by_flag_and_a_changed_one_is_refused(exported, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DGE_TRUNKS", "")
    [expected] = Paraphraser.load(exported / "model", beam=1).paraphrase([SOURCE], n=1, raw=True)
    shutil.copytree(exported / "trunks", tmp_path / "copy")
    flags = [
        "paraphrase",
        SOURCE,
        f"--model={exported}/model",
        f"--trunks={tmp_path}/copy",
        "--raw",
        "--beam=1",
    ]
    assert main([*flags, "--format=jsonl"]) == 0
    assert json.loads(capsys.readouterr().out) == expected.to_json()
    with (tmp_path / "copy" / "tiny-t5" / "model.safetensors").open("ab") as weights:
        weights.write(b" ")
    assert main(flags) == 2
    assert "fails its checksum" in capsys.readouterr().err


def test_offline_the_error_names_the_ways_out(toy_flags, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "empty"))
    assert main(["train", *toy_flags, "--trunk=google/flan-t5-small", f"--workdir={tmp_path}/run"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "--model=fast" in line and "--trunks" in line
