"""The metrics against the stored outputs of the original tools."""

import json
import os
import re

import numpy as np
import pytest

from paracore.lexicon.phrase_table import PhraseTable
from paracore.lexicon.wordnet import WordNet
from paracore.metrics import pairwise
from paracore.metrics import terp as costs
from paracore.metrics.bleu import bleu_statistics, generation_scores
from paracore.metrics.meteor import meteor_statistics
from paracore.metrics.ter import count_edits, ter_statistics
from paracore.readers import read_entries


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def wordnet(real_data):
    return WordNet.load(real_data / "lexicons/wordnet-3.0.tar.xz")


@pytest.fixture(scope="module")
def multeval(real_data):
    names = ("hyps.lc.tok.en.baseline.opt0", "refs.test2010.lc.tok.en.0")
    return [[line.split() for line in lines(real_data / "oracles/multeval" / name)] for name in names]


def test_copying_quora_gets_its_known_scores(real_data):
    records = [json.loads(line) for line in lines(real_data / "quora/clean/test.jsonl")]
    sources = [record["source"] for record in records]
    scores = generation_scores(sources, sources, [record["references"] for record in records])
    assert scores == pytest.approx(
        {"bleu": 41.4, "self_bleu": 100, "ibleu": 13.1, "copy_rate": 100}, abs=0.05
    )


def test_bleu_equals_multeval(multeval):
    hypotheses, references = ([" ".join(words) for words in side] for side in multeval)
    assert round(bleu_statistics(hypotheses, [[text] for text in references], "none").score, 2) == 18.54


def test_ter_equals_tercom_on_every_sentence(real_data, multeval):
    rows = [line.split() for line in lines(real_data / "oracles/multeval/tercom-0.8.0.first300.ter")[2:]]
    hypotheses, references = (side[:300] for side in multeval)
    assert list(map(count_edits, hypotheses, references)) == [float(row[1]) for row in rows]
    assert round(ter_statistics(hypotheses, [[words] for words in references]).score, 2) == 70.35


@pytest.mark.skipif(not os.environ.get("DGE_METEOR_TABLE"), reason="DGE_METEOR_TABLE is not set")
def test_meteor_with_four_stages_agrees_with_meteor_1_5(real_data, multeval, wordnet):
    hypotheses, references = multeval
    present = {
        " ".join(words[start : start + size])
        for words in hypotheses + references
        for start in range(len(words))
        for size in range(1, 8)
    }
    entries = read_entries(os.environ["DGE_METEOR_TABLE"])
    table = PhraseTable.from_entries(
        entry for entry in entries if entry[0] in present and entry[1] in present
    )
    statistics = meteor_statistics(hypotheses, [[words] for words in references], wordnet, table)
    assert statistics.signature.endswith("stages:exact+stem+synonym+paraphrase")
    assert statistics.score == pytest.approx(29.33, abs=0.3)
    segments = 100 * np.loadtxt(real_data / "oracles/multeval/meteor-1.5.segment-scores.txt")
    assert np.abs(statistics.formula(statistics.rows) - segments).mean() < 0.6


def terp_segments(path):
    """Tokens by (document, segment), split as TERp's normaliser splits this sample."""
    return {
        (document, number): re.findall(r"u\.s\.|'s|\w+|\S", text.lower())
        for document, body in re.findall(r'docid="(.*?)"(.*?)</doc>', path.read_text(encoding="utf-8"), re.S)
        for number, text in re.findall(r'<seg id="(\d+)">(.*?)</seg>', body, re.S)
    }


def terp_table(path):
    """Given two numbers, the tool applies the second from the first phrase and the first to it."""
    entries = []
    for line in lines(path):
        numbers, (first, second) = line.partition("<")[0].split(), re.findall("<p>(.*?)</p>", line)
        entries.append((first, second, float(numbers[-1])))
        entries += [(second, first, float(number)) for number in numbers[:-1]]
    return PhraseTable.from_entries(entries)


def test_terp_equals_the_tool_on_every_segment_of_its_sample(real_data, wordnet):
    folder = real_data / "oracles/terp"
    hypotheses, references = (terp_segments(folder / f"sample.{side}.sgm") for side in ("hyp", "ref"))
    table, stop_words = terp_table(folder / "sample.pt.txt"), set(lines(folder / "shift_word_stop_list.txt"))
    rows = [line.split("\t") for line in lines(folder / "terpa.simple.sample.seg.scr")]
    scores = {
        key: pairwise.terp(words, references[key], wordnet, table, stop_words=stop_words)
        for key, words in hypotheses.items()
    }
    assert len(scores) == 9
    assert scores == pytest.approx({(row[2], row[3]): float(row[4]) for row in rows})


def test_terp_has_the_published_costs(real_data):
    rows = [line.split(":") for line in lines(real_data / "oracles/terp/terpa.param") if line.strip()]
    published = {name.partition(" (")[0]: value for name, value in rows}
    names = ("Insertion", "Deletion", "Substitution", "Shift")
    ours = [costs.EXTRA_COST, costs.MISSING_COST, costs.SUBSTITUTION_COST, costs.SHIFT_COST]
    assert [float(published[f"Default {name} Cost"]) for name in names] == ours
    assert tuple(map(float, published["Adjust Phrase Table Params"].split())) == costs.PHRASE_WEIGHTS
