"""Mining by alignment, out of fold, and retrieval of the phrases that a sentence contains."""

import json
import random

import pytest

from dge_jax.cli import main
from dge_jax.data.arrays import to_batch
from dge_jax.data.config import DataConfig
from dge_jax.data.pipeline import Batches
from dge_jax.data.preprocessor import Preprocessor, fit_vocabulary
from dge_jax.data.store import Store, write_store
from dge_jax.data.usage import Usage
from dge_jax.dictionary import Dictionary
from dge_jax.dictionary.build.aligned import Alignments

PAIRS = [
    ("how do i buy a car", "how do i purchase a car"),
    ("where to buy milk", "where to purchase milk"),
    ("buy it", "get it"),
    ("why is it so big", "why is it big"),
    ("so big", "so large"),
]


def random_pairs(seed):
    """Each pair is a cluster, and most of its swaps are seen in few others."""
    rng, words = random.Random(seed), [a + b for a in "bcdfg" for b in "aei"]
    return [(f"{rng.choice(words)} of q{n}", f"{rng.choice(words)} of q{n}") for n in range(200)]


def test_an_entry_needs_two_clusters_and_is_scored_by_its_share_of_the_phrase():
    scores = {entry[:2]: entry.score for entry in Alignments(PAIRS).entries()}
    assert scores == {("buy", "purchase"): 1 + 4 * 2 / (3 + 5), ("purchase", "buy"): round(1 + 4 * 2 / 7, 2)}
    once = {entry[:2] for entry in Alignments(PAIRS, min_clusters=1).entries()}
    assert {("it so big", "it big"), ("to buy", "to purchase"), ("buy it", "get it")} <= once


def test_a_rare_rewriting_of_a_common_phrase_is_left_out():
    kept = [(f"buy q{n}", f"buy q{n}") for n in range(100)]
    assert [entry[:2] for entry in Alignments(PAIRS + kept).entries()] == [("purchase", "buy")]


@pytest.mark.parametrize("fold", range(3))
def test_leaving_a_fold_out_equals_mining_the_other_pairs(fold):
    whole = Alignments(pairs := random_pairs(0))
    others = [pair for pair in pairs if whole.fold_of(pair[0], 3) != fold]
    assert 0 < len(others) < len(pairs)
    assert list(whole.entries(3, fold)) == list(Alignments(others).entries())


def test_no_training_example_sees_an_entry_that_rests_on_its_own_cluster(tmp_path, monkeypatch):
    pairs, config = random_pairs(1), DataConfig(retrieval="contained", mine_folds=3, vocabulary_size=64)
    vocabulary, alignments = fit_vocabulary(config, [t for p in pairs for t in p]), Alignments(pairs)
    preprocessor = Preprocessor(config, vocabulary, Usage.fit([]), alignments.dictionary())
    write_store(tmp_path / "store", pairs, [], preprocessor, alignments)
    seen = []
    monkeypatch.setattr(
        "dge_jax.data.pipeline.to_batch", lambda *given: seen.extend(given[0]) or to_batch(*given)
    )
    Batches(Store(tmp_path / "store"), preprocessor, 64, 0, range(64)).at(0)
    assert sum(len(example.phrase_pairs) for example in seen) > 64
    for example in seen:
        others = [pair for pair in pairs if not pair[0].endswith(example.source[-1])]
        honest = {entry[:2] for entry in Alignments(others).entries()}
        assert {(" ".join(pair.old), " ".join(pair.new)) for pair in example.phrase_pairs} <= honest


def test_contained_entries_stand_in_the_sentence_and_are_spread_over_it():
    entries = [("buy", "get", 5), ("buy", "purchase", 4), ("car", "auto", 2), ("buy stock", "invest", 5)]
    found = Dictionary.from_entries(entries).contained(["buy", "a", "car"], 3)
    assert [entry.paraphrase for entry in found] == ["get", "auto", "purchase"]


def test_the_commands_mine_and_look_up(tmp_path, capsys):
    (tmp_path / "pairs.jsonl").write_text(
        "".join(json.dumps({"source": a, "target": b}) + "\n" for a, b in PAIRS)
    )
    mine = [
        "dictionary",
        "mine",
        "--method=aligned",
        f"--train={tmp_path}/pairs.jsonl",
        f"--output={tmp_path}/d.tsv",
    ]
    assert main(mine) == 0
    assert (
        main(["dictionary", "lookup", "I buy it", f"--dictionary={tmp_path}/d.tsv", "--retrieval=contained"])
        == 0
    )
    assert capsys.readouterr().out == "I buy it\n   2.00  buy -> purchase\n"
    assert main([*mine, "--min-score=2"]) == 2


@pytest.mark.parametrize("name", ["d.tsv", "d.csv", "d.xlsx"])
def test_a_mined_phrase_that_starts_like_a_formula_is_read_back_as_it_was(tmp_path, name):
    pairs = [
        (f"{a} {sign} {b}", f"{a} or {b}")
        for sign in "+-=@"
        for a, b in (("x", f"y{sign}"), ("u", f"v{sign}"))
    ]
    (tmp_path / "p.jsonl").write_text(
        "".join(json.dumps({"source": a, "target": b}) + "\n" for a, b in pairs)
    )
    files = [f"--train={tmp_path}/p.jsonl", f"--output={tmp_path / name}"]
    assert main(["dictionary", "mine", "--method=aligned", *files]) == 0
    assert {entry.phrase for entry in Dictionary.load(tmp_path / name)} == {*"+-=@", "or"}


def test_contained_keeps_to_each_phrases_best_as_more_are_asked_for():
    rng = random.Random(0)
    phrases = ["a", "b", "c", "a b", "b c", "c a b"]
    dictionary = Dictionary.from_entries((rng.choice(phrases), f"x{n}", rng.randint(1, 5)) for n in range(60))
    for _ in range(50):
        words, m = rng.choices("abc", k=6), rng.randint(1, 8)
        assert dictionary.contained(words, m) == dictionary.contained(words, 60)[:m]
