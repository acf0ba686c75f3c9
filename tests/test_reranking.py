"""The Quora recipe's choice among a network's outputs."""

import json
import random

import numpy as np
import sacrebleu

from benchmarks.papers.generation.side_by_side import scores
from benchmarks.papers.generation.side_by_side.reranking import Reranker, candidates, expected_matches
from benchmarks.papers.generation.side_by_side.scores import Split, pooled, read_searches


def sentence(rng, words="abcdefghijklmnopqrstuvwxyz"):
    return " ".join(rng.choices(words, k=rng.randint(6, 9)))


def test_expected_matches_are_the_mean_of_sacrebleus_counts():
    rng = random.Random(0)
    texts, *groups = ([sentence(rng, "abC") for _ in range(size)] for size in (6, 1, 5))
    counter = sacrebleu.BLEU(lowercase=True, effective_order=True)
    counted = [
        [
            np.mean([counter.sentence_score(text, [other]).counts for other in group], axis=0)
            for group in groups
        ]
        for text in texts
    ]
    np.testing.assert_allclose(expected_matches(texts, groups), counted)


def corpus(seed, size):
    """Each search is sure of its own output, but only `sound` tends to write the reference."""
    rng = random.Random(seed)
    found, sources, references = [], [], []
    for _ in range(size):
        source, right, wrong, stray = (sentence(rng) for _ in range(4))
        lists = {"loud": [(wrong, -0.1)] * 3 + [(source, -0.2)], "sound": [(stray, -1), *[(right, -1)] * 2]}
        found.append(candidates(source, lists))
        sources.append(source)
        references.append([right])
    return found, sources, references


def test_the_reranker_learns_which_search_to_trust():
    dev, (found, _, references) = corpus(0, 40), corpus(1, 20)
    reranker = Reranker(*dev)
    assert reranker.choose(found) == [right for (right,) in references]
    assert reranker.out_of_fold() == [right for (right,) in dev[2]]


def test_a_sentence_with_no_output_is_copied():
    nothing = candidates("a b c", {"loud": [], "sound": []})
    assert Reranker(*corpus(0, 10)).choose([nothing]) == ["a b c"]


def test_the_samples_of_a_whole_split_are_read_back(tmp_path):
    record = {"split": "dev", "outputs": [[["How can I learn to cook at home?", -0.5]] * 16] * 2500}
    (tmp_path / "run.jsonl").write_text(json.dumps(record) + "\n")
    assert read_searches(tmp_path / "run.jsonl") == [record]


def test_a_pooled_network_adds_its_beams_and_replaces_none(tmp_path, monkeypatch):
    def run(**texts):
        return [
            {"corpus": "quora", "split": "dev", "search": search, "outputs": [[(text, -1.0)]]}
            for search, text in texts.items()
        ]

    (tmp_path / "dev.jsonl").write_text(json.dumps({"source": "a b", "references": ["b a"]}) + "\n")
    monkeypatch.setenv("DGE_DATA", str(tmp_path))
    monkeypatch.setattr(scores, "held_out", lambda *_: tmp_path / "dev.jsonl")
    split = Split(run(medium="first") + pooled(run(medium="second", samples="drawn")), "dev")
    assert split.tops("medium") == ["first"]
    assert split.candidates[0].texts == ["first", "second"]
