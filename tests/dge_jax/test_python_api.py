"""The code of docs/python.md and docs/extending.md, and what those pages say of it."""

import contextlib
import json
import re
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import sacrebleu
import toy

from dge_jax import Paraphrase, Paraphraser, Result, evaluate, load_generator, train
from dge_jax.cli import main
from dge_jax.model.trunks import TRUNKS
from paracore.metrics.table import METRICS

DOCS = Path(__file__).parents[2] / "docs"
PLAIN = {"wordnet": "none", "meteor_table": "none"}


def blocks(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


[SCRIPT], (CHECK, TRUNK, METRIC) = blocks("python.md"), blocks("extending.md")


def run(code):
    exec(code, names := {})
    return names


@pytest.fixture(autouse=True)
def tables_as_they_were(monkeypatch):
    monkeypatch.delenv("DGE_METEOR_TABLE", raising=False)
    with mock.patch.dict(TRUNKS), mock.patch.dict(METRICS):
        yield


def test_the_script_learns_restores_and_scores(tmp_path):
    with contextlib.chdir(tmp_path):
        made = run(SCRIPT)
    assert len(SCRIPT.splitlines()) <= 20
    texts = [result.paraphrases[0].text for result in made["results"]]
    assert all(text.startswith("How can I ") for text in texts)
    targets = [target for _, target in made["test"]]
    assert made["scores"]["bleu"] == pytest.approx(
        sacrebleu.corpus_bleu(texts, [targets], lowercase=True).score
    )
    # The restored parameters give the loss that training reported.
    tokens = np.count_nonzero(made["generator"].batch(made["dev"]).target)
    assert made["loss"] / tokens == pytest.approx(made["best"]["loss"], rel=1e-3)


def test_a_list_resumes_the_run_that_the_command_began_on_its_file(toy_flags, toy_workdir):
    dictionary = next(flag for flag in toy_flags if flag.startswith("--dictionary")).partition("=")[2]
    given = {"dictionary": dictionary, "preset": "tiny", "tokens": "words", "steps": 60, "eval_every": 30}
    assert train(iter(toy.pairs()[8:]), toy_workdir, dev=toy.pairs()[:8], **given)["bleu"] > 0
    assert (
        "architecture" not in json.loads((toy_workdir / "setup/manifest.json").read_text())["meta"]["model"]
    )
    run(TRUNK)
    with pytest.raises(ValueError, match=r"began otherwise, in --architecture"):
        train(toy.pairs()[8:], toy_workdir, dev=toy.pairs()[:8], architecture="self-attentive", **given)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"step": 3}, "no setting is named step"),
        ({"preset": "huge"}, "no preset 'huge'"),
        ({"architecture": "gru"}, "no architecture 'gru'"),
        ({"architecture": "t5"}, "needs --trunk"),
        ({"architecture": "lstm", "latent_size": 4}, "takes no --latent-size"),
        ({"dev": [("a", "b"), ("c",)]}, r"dev:2: expected \(source, target\)"),
        ({"dev": []}, "dev: holds no pair"),
    ],
)
def test_a_mistake_in_training_is_named_before_any_work(given, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train(toy.pairs(), tmp_path / "run", **{"dev": toy.pairs()} | given)
    assert not (tmp_path / "run").exists()


def test_lists_score_as_their_files_do(tmp_path):
    references = [("Mend it now.", ["Fix it now.", "Repair it."]), ("Why is it late?", ["Why the delay?"])]
    results = [
        Result("Mend it now.", (Paraphrase("Fix it now.", 0, None, ()),)),
        Result("Why is it late?", ()),
    ]
    files = {
        "out": [r.to_json() for r in results],
        "test": [{"source": s, "references": r} for s, r in references],
    }
    for name, rows in files.items():
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    report = evaluate(results, references, ["Fix it now.", "Why is it late?"], **PLAIN)
    assert report["abstentions"] == 1 and report["baseline"]["bleu"] == report["bleu"] > 0
    from_files = evaluate(tmp_path / "out", tmp_path / "test", **PLAIN)
    assert from_files == {key: report[key] for key in from_files}
    for wrong, message in (
        (results[::-1], "hypotheses:1: the source is"),
        (["a"], "1 items"),
        ([1], "a text"),
    ):
        with pytest.raises(ValueError, match=message):
            evaluate(wrong, references, **PLAIN)


def test_the_examples_are_short():
    assert all(len(code.splitlines()) < 30 for code in (CHECK, TRUNK, METRIC))


def test_the_check_rejects_by_its_name():
    made = run(CHECK)
    result = made["result"]
    assert result.paraphrases and all(len(each.text) < len(result.source) for each in result.paraphrases)
    made["Shorter"].__call__ = lambda self, sources, candidates: [0.0] * len(sources)
    assert made["paraphraser"].paraphrase([result.source])[0].reason == "not_shorter"


def test_the_trunk_trains_and_is_found_again_by_name(tmp_path):
    run(TRUNK)
    settings = {"preset": "tiny", "tokens": "words", "entries": 0, "steps": 2}
    pairs = [pair for pair in toy.pairs() if len(pair[0].split()) == 6]
    train(pairs, tmp_path / "run", dev=pairs[:1], architecture="self-attentive", **settings)
    assert main(["export", f"--model={tmp_path}/run", f"--output={tmp_path}/model"]) == 0
    generator = load_generator(tmp_path / "model")
    assert type(generator.network()).__name__ == "SelfAttentive"
    assert np.abs(generator.params["mix.out.bias"]).max() > 0  # It starts at zero.
    del TRUNKS["self-attentive"]
    with pytest.raises(ValueError, match="no architecture 'self-attentive'"):
        Paraphraser.load(tmp_path / "model")


def test_the_metric_joins_the_report_and_the_command(tmp_path, capsys):
    report = run(METRIC)["report"]
    assert (report["length_ratio"], report["copy"]["length_ratio"]) == (50, 100)
    (tmp_path / "out.txt").write_text("Fix it.\n")
    (tmp_path / "test.tsv").write_text("source\ttarget\nPlease mend it now.\tFix it now.\n")
    files = [f"--hypotheses={tmp_path}/out.txt", f"--references={tmp_path}/test.tsv"]
    assert main(["evaluate", *files, "--wordnet=none"]) == 0
    assert re.search(r"length ratio +50.00 \[50.00, 50.00\] +100.00", capsys.readouterr().out)
