"""Samples of each stored format must open, and mean the same, in every later release."""

import errno
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import toy

from dge_jax import Paraphraser
from dge_jax.cli import JOBS, main
from dge_jax.model.generator import Generator, load_generator

STORED = Path(__file__).parent / "stored"
TRAINING = ["--preset=tiny", "--steering", "--embedding-size=4", "--hidden-size=4", "--attention-size=2"]


@pytest.mark.parametrize("folder", ["workdir-1", "generator-1"])
def test_a_stored_model_gives_the_output_that_it_gave(folder):
    expected = json.loads((STORED / "output-1.json").read_text())
    [result] = Paraphraser.load(STORED / folder, beam=1).paraphrase([expected["source"]], n=1, raw=True)
    [found], [wanted] = result.paraphrases, expected["paraphrases"]
    assert (found.text, found.score) == (wanted["text"], pytest.approx(wanted["score"], abs=1e-4))


def test_a_stored_model_on_a_trunk_gives_the_output_that_it_gave(monkeypatch):
    monkeypatch.setenv("DGE_TRUNKS", str(STORED))
    paraphraser = Paraphraser.load(STORED / "t5-generator-1", beam=1)
    [result] = paraphraser.paraphrase(["How do I fix a car in Paris?"], n=1, raw=True)
    [found] = result.paraphrases
    assert (found.text, found.score) == ("How do I" + " repair" * 5, pytest.approx(-2.64215, abs=1e-4))


def test_a_stored_cased_model_gives_the_output_that_it_gave(monkeypatch):
    monkeypatch.setenv("DGE_TRUNKS", str(STORED))
    expected = json.loads((STORED / "output-2.json").read_text())
    [result] = Paraphraser.load(STORED / "t5-generator-2", beam=1).paraphrase(
        [expected["source"]], 1, raw=True
    )
    [found], [wanted] = result.paraphrases, expected["paraphrases"]
    assert (found.text, found.score) == (wanted["text"], pytest.approx(wanted["score"], abs=1e-4))


def test_a_stored_workdir_resumes(tmp_path, capsys):
    shutil.copytree(STORED / "workdir-1", tmp_path / "run")
    assert (
        main(["train", *toy.write_data(tmp_path), *TRAINING, "--steps=21", f"--workdir={tmp_path}/run"]) == 0
    )
    assert "resuming after step 20" in capsys.readouterr().err


def test_an_export_holds_the_best_checkpoint(toy_workdir, toy_model, tmp_path):
    assert main(["export", f"--model={toy_model}", f"--output={tmp_path}/half", "--half"]) == 0
    best, whole, half = map(load_generator, (toy_workdir, toy_model, tmp_path / "half"))
    for name, array in best.params.items():
        np.testing.assert_array_equal(whole.params[name], array)
        np.testing.assert_allclose(half.params[name], array, rtol=1e-3, atol=1e-6)


def test_a_failed_export_leaves_the_old_model_whole(toy_model, tmp_path, monkeypatch, capsys):
    shutil.copytree(STORED / "generator-1", tmp_path / "model")

    def fill_the_disk(generator, folder, half):
        generator.preprocessor.save(folder)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Generator, "save_into", fill_the_disk)
    assert main(["export", f"--model={toy_model}", f"--output={tmp_path}/model"]) == 2
    assert "No space left" in capsys.readouterr().err
    assert load_generator(tmp_path / "model").digest == load_generator(STORED / "generator-1").digest
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_an_export_cannot_replace_its_workdir(toy_workdir, capsys):
    assert main(["export", f"--model={toy_workdir}", f"--output={toy_workdir}"]) == 2
    assert "overwrite the input" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("file", "spoil", "cause"),
    [
        ("weights.safetensors", lambda content: content[:-1] + bytes([content[-1] ^ 1]), "damaged generator"),
        ("manifest.json", lambda content: content.replace(b'"version": 1', b'"version": 99'), "newer than"),
    ],
)
def test_a_damaged_or_newer_model_is_named(tmp_path, capsys, file, spoil, cause):
    shutil.copytree(STORED / "generator-1", tmp_path / "model")
    (tmp_path / "model" / file).write_bytes(spoil((tmp_path / "model" / file).read_bytes()))
    assert main(["paraphrase", f"--model={tmp_path}/model", "Hello"]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("job", JOBS)
def test_help_is_one_screen_with_an_example(job, capsys):
    assert main([*job.split(), "--help"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 32 and max(map(len, lines)) <= 112
    assert sum(f"dge {job} " in line for line in lines) >= 2
