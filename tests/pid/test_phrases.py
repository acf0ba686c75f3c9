import random

import pytest

from pid.embeddings.phrases import (
    Phrases,
    distance_counts,
    is_continuous,
    lexicon_phrases,
    statistical_phrases,
)
from pid.embeddings.skipgram import two_word_phrases

PHRASES = Phrases({("side", "effects"): True, ("pick", "off"): False, ("effects", "off"): True})


def test_the_papers_counts():
    assert not is_continuous([1121, 632, 337, 348, 4052])  # pick_off
    assert is_continuous([14831, 16, 177, 331, 3471])  # Cornell University
    assert not is_continuous([10, 1, 1, 1, 1])
    assert is_continuous([11, 1, 1, 1, 1])


@pytest.mark.parametrize(
    ("sentence", "units"),
    [
        ("bad side effects", "bad side_effects"),
        ("side road effects", "side road effects"),
        ("pick off fruit", "pick_off fruit"),
        ("pick it off", "pick_off it pick_off"),
        ("pick a b c d off", "pick_off a b c d pick_off"),
        ("pick a b c d e off", "pick a b c d e off"),
        ("off we pick", "off we pick"),
        ("pick pick it off", "pick_off pick it pick_off"),
        ("side effects off", "side_effects off"),
        ("", ""),
    ],
)
def test_reformatting(sentence, units):
    assert PHRASES.reformat(sentence.split()) == units.split()


def test_distance_counts_equal_brute_force():
    draw = random.Random(0)
    sentences = [draw.choices("abc", k=draw.randrange(12)) for _ in range(50)]
    for (a, b), counts in distance_counts(sentences, [("a", "b"), ("c", "c"), ("a", "z")]).items():
        assert counts == [
            sum(pair == (a, b) for words in sentences for pair in zip(words, words[gap:], strict=False))
            for gap in range(1, 6)
        ]


def test_the_lexicon_keeps_what_the_corpus_supports():
    sentences = [text.split() for text in ["pick the old man off", "side effects"] * 3 + ["rare bird"]]
    lexicon = two_word_phrases(["pick off", "Side effects", "the man", "rare bird", "one", "one two three"])
    assert len(lexicon) == 4
    assert lexicon_phrases(sentences, lexicon, 2).continuity == {
        ("pick", "off"): False,
        ("side", "effects"): True,
    }


def test_statistical_phrases_follow_word2phrases_score():
    sentences = [["new", "york"]] * 10 + [["filler"]] * 980
    # (10 - 5) * 1000 / (10 * 10) = 50
    assert statistical_phrases(sentences, 5, 49).continuity == {("new", "york"): True}
    assert not statistical_phrases(sentences, 5, 51).continuity
