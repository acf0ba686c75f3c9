"""Each metric against another implementation, a brute-force version or a value worked out on paper."""

import bz2
import functools
import itertools
import math
import random
import subprocess
import sys

import pytest
import sacrebleu
from nltk.translate.nist_score import sentence_nist

from paracore.errors import UserError
from paracore.lexicon.phrase_table import PhraseTable
from paracore.metrics import pairwise
from paracore.metrics import terp as costs
from paracore.metrics.bleu import generation_scores
from paracore.metrics.links import snowball_stem
from paracore.metrics.meteor import meteor_statistics
from paracore.metrics.ter import count_edits, ter_statistics
from paracore.text import tokens

METRICS = [getattr(pairwise, name) for name in pairwise.__all__ if name.islower()]
VOCABULARY = ["red", "fox", "dog", "ran", "home", "late", "cold", "rain", "the", "a"]


class Synonyms:
    """Stands in for WordNet: each group of words is one synset."""

    def __init__(self, *groups):
        self.groups = [group.split() for group in groups]

    def synset_ids(self, word):
        return frozenset(number for number, group in enumerate(self.groups) if word in group)


def random_pairs(count, shortest=1, longest=12, vocabulary=VOCABULARY):
    rng = random.Random(count)
    return [[rng.choices(vocabulary, k=rng.randint(shortest, longest)) for _ in "ab"] for _ in range(count)]


@pytest.mark.parametrize("size", [1, 2, 5, 40])
def test_generation_scores_equal_sacrebleu_with_a_varying_number_of_references(size):
    texts = iter(" ".join(words).capitalize() + "?" for words, _ in random_pairs(5 * size))
    hypotheses, sources = ([next(texts) for _ in range(size)] for _ in "hs")
    hypotheses[0] = sources[0].upper().replace("?", " ?")
    references = [[next(texts) for _ in range(1 + number % 3)] for number in range(size)]
    streams = [list(stream) for stream in itertools.zip_longest(*references)]
    bleu = sacrebleu.corpus_bleu(hypotheses, streams, lowercase=True).score
    self_bleu = sacrebleu.corpus_bleu(hypotheses, [sources], lowercase=True).score
    assert generation_scores(hypotheses, sources, references) == pytest.approx(
        {"bleu": bleu, "self_bleu": self_bleu, "ibleu": 0.8 * bleu - 0.2 * self_bleu, "copy_rate": 100 / size}
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a"], ["a", "b"], [["a"]]), "1 hypotheses, 2 sources"),
        (([], [], []), "nothing to score"),
        ((["a"], ["a"], ["a"]), "as a list"),
        ((["a"], ["a"], [[]]), "one or more"),
    ],
)
def test_misshapen_corpora_are_refused(arguments, message):
    with pytest.raises(UserError, match=message):
        generation_scores(*arguments)


@pytest.mark.parametrize("order", [1, 2, 4])
def test_sentence_bleu_equals_sacrebleu(order):
    oracle = sacrebleu.BLEU(tokenize="none", effective_order=True, max_ngram_order=order)
    for a, b in random_pairs(300, shortest=0):
        expected = oracle.sentence_score(" ".join(a), [" ".join(b)]).score / 100
        assert pairwise.bleu(a, b, order) == pytest.approx(expected)


def test_nist_equals_nltk():
    for a, b in random_pairs(300, longest=20, vocabulary=VOCABULARY[:4]):
        # NLTK divides by zero at an order that the hypothesis lacks.
        assert pairwise.nist(a, b) == pytest.approx(sentence_nist([b], a, min(5, len(a))))


def test_ter_equals_sacrebleu():
    oracle = sacrebleu.TER()
    for a, b in random_pairs(400, shortest=0):
        assert pairwise.ter(a, b) == pytest.approx(
            oracle.sentence_score(" ".join(a), [" ".join(b)]).score / 100
        )


def test_ter_counts_a_moved_block_once_in_a_text_wider_than_a_machine_word():
    reference = [f"w{number}" for number in range(150)]
    hypothesis = reference[:60] + reference[68:100] + reference[60:68] + reference[100:-1]
    assert count_edits(hypothesis, reference) == 2


def test_corpus_ter_with_several_references_equals_sacrebleu():
    hypotheses, first = zip(*random_pairs(30), strict=True)
    second = first[::-1]
    lines = [[" ".join(words) for words in column] for column in (hypotheses, first, second)]
    statistics = ter_statistics(hypotheses, list(zip(first, second, strict=True)))
    assert statistics.score == pytest.approx(sacrebleu.corpus_ter(lines[0], lines[1:]).score)


def weighted_distance(a, b):
    @functools.cache
    def cost(i, j):
        if not i or not j:
            return i * costs.EXTRA_COST + j * costs.MISSING_COST
        pairing = cost(i - 1, j - 1) + (a[i - 1] != b[j - 1]) * costs.SUBSTITUTION_COST
        return min(pairing, cost(i - 1, j) + costs.EXTRA_COST, cost(i, j - 1) + costs.MISSING_COST)

    return cost(len(a), len(b))


def test_terp_is_the_weighted_edit_distance_when_no_word_may_move_and_never_more():
    for a, b in random_pairs(300, shortest=4, vocabulary=VOCABULARY[:5]):
        expected = min(1, weighted_distance(a, b) / len(b))
        assert pairwise.terp(a, b, stop_words=VOCABULARY) == pytest.approx(expected)
        assert pairwise.terp(a, b) <= expected + 1e-9


def test_terp_forgives_stems_and_synonyms_and_shifts_them():
    a, b = tokens.words("dogs ran quickly home"), tokens.words("fast dog ran home")
    assert pairwise.terp(a, b) == pytest.approx((0.258853 + 1.426936) / 4, abs=1e-6)
    assert pairwise.terp(a, b, Synonyms("quickly fast")) == pytest.approx(0.562054 / 4, abs=1e-6)


def test_terp_prices_a_paraphrase_by_its_probability_and_can_shift_it():
    table = PhraseTable.from_entries([("gave up", "quit", 0.1)])
    edits = 1.556548 + 1.426936
    price = -0.230658 + edits * (0.146947 - 0.0078437 + 0.177086)
    reference = tokens.words("my old friend gave up")
    assert pairwise.terp(tokens.words("my old friend quit"), reference, table=table) == pytest.approx(
        price / 5, 1e-5
    )
    moved = pairwise.terp(tokens.words("quit my old friend"), reference, table=table)
    assert moved == pytest.approx((price + 0.562054) / 5, 1e-5)


def meteor_formula(precision, recall, fragmentation):
    return precision * recall / (0.85 * precision + 0.15 * recall) * (1 - 0.6 * fragmentation**0.2)


def test_each_stage_of_meteor_adds_its_weight():
    a, b = tokens.words("the dogs quit quickly"), tokens.words("the dog gave up fast")
    wordnet, table = Synonyms("quickly fast"), PhraseTable.from_entries([("quit", "gave up", 0.1)])
    # "the" and "up" are function words.
    assert pairwise.meteor(a, b) == pytest.approx(meteor_formula(0.7 / 2.5, 0.7 / 2.75, 1 / 2))
    assert pairwise.meteor(a, b, wordnet) == pytest.approx(meteor_formula(1.3 / 2.5, 1.3 / 2.75, 2 / 3))
    assert pairwise.meteor(a, b, wordnet, table) == pytest.approx(meteor_formula(1.75 / 2.5, 1.9 / 2.75, 0))
    statistics = meteor_statistics([a], [[["rain"], b]], table=table)
    assert statistics.score == pytest.approx(100 * pairwise.meteor(a, b, table=table))
    assert statistics.signature == "nrefs:2|stages:exact+stem+paraphrase"


def test_meteor_finds_the_alignment_that_exhaustive_search_finds():
    for a, b in random_pairs(150, longest=5, vocabulary=VOCABULARY[:3]):
        scores = [0.0]
        for choice in itertools.product(*([None, *(h for h, w in enumerate(a) if w == word)] for word in b)):
            links = {(h, r) for r, h in enumerate(choice) if h is not None}
            if links and len({h for h, _ in links}) == len(links) == sum(
                min(a.count(w), b.count(w)) for w in set(a)
            ):
                chunks = 0 if a == b else sum((h - 1, r - 1) not in links for h, r in links)
                scores.append(meteor_formula(len(links) / len(a), len(links) / len(b), chunks / len(links)))
        assert pairwise.meteor(a, b) == pytest.approx(max(scores))


def test_maxsim_finds_the_heaviest_matching_of_synonyms():
    a, b = tokens.words("big tall dogs ."), tokens.words("large great dog !")
    assert pairwise.maxsim(a, b) == pytest.approx(1 / 9)
    # Taking big-large would leave "tall" without a partner among the single words.
    wordnet = Synonyms("big large", "big great", "tall large")
    assert pairwise.maxsim(a, b, wordnet) == pytest.approx(2 / 9)
    in_order = Synonyms("big large", "tall great")
    assert pairwise.maxsim(a, b, in_order) == pytest.approx((2 / 3 + (0.5 + 0.75) / 2 + 2 / 3) / 3)
    assert pairwise.maxsim(["red"], ["red", "fox"]) == pytest.approx(1 / (0.9 * 2 + 0.1) / 2)


def test_badger_orders_texts_as_a_burrows_wheeler_compressor_does():
    reference = tokens.words(
        "the night train to the coast was held up by heavy snow near the old border bridge"
    )
    other = tokens.words(
        "my uncle keeps six goats and sells their milk every friday at a village market stall"
    )
    texts = [reference[:kept] + other[kept:] for kept in (17, 11, 5, 0)]

    def added_bytes(words):
        return len(bz2.compress(" ".join(reference + words).encode()))

    assert sorted(texts, key=added_bytes) == texts
    scores = [pairwise.badger(words, reference) for words in texts]
    assert all(higher > lower for higher, lower in itertools.pairwise(scores))
    assert scores == [pairwise.badger(reference, words) for words in texts]
    # "ab " becomes "b a", "ac " becomes "c a", and together they give "bc  aa".
    assert pairwise.badger(["ab"], ["ac"]) == pytest.approx(1 - (4 - 3) / 3)


def test_sepia_favours_long_spans_and_takes_a_parser():
    a, b = tokens.words("dog in the rain ran"), tokens.words("dog near rain ran")
    # The pairs are dog-rain (span 3), in-rain (2), the-rain (1) and rain-ran (1); only the last is shared.
    assert pairwise.sepia(a, b) == pytest.approx((3 / 5 + 1 / 4 + 1 / 15) / 3)
    heads = {5: [4, 3, 3, 0, -1], 4: [3, 2, 0, -1]}
    parsed = pairwise.sepia(a, b, parse=lambda words: heads[len(words)])
    assert parsed == pytest.approx((3 / 5 + 2 / 4 + 25 / 30) / 3)
    assert pairwise.sepia(b[2:], b) == pytest.approx(math.exp(-1))


@pytest.mark.parametrize("metric", METRICS)
def test_a_copy_scores_best_and_any_input_scores_within_the_range(metric):
    distance = metric in (pairwise.ter, pairwise.terp)
    top = math.inf if metric in (pairwise.ter, pairwise.nist) else 1
    odd = [*VOCABULARY, ".", "'s", "naïve", "雨", "42"]
    for a, b in random_pairs(200, shortest=0, vocabulary=odd):
        assert 0 <= metric(a, b) <= top + 1e-9
        assert metric(tuple(a), tuple(b)) == metric(a, b)
    assert metric([], VOCABULARY) == distance == metric(VOCABULARY, [])
    best = 0 if distance else math.log2(10) if metric is pairwise.nist else 1
    assert metric(VOCABULARY, VOCABULARY) == pytest.approx(best)


@pytest.mark.parametrize("metric", [pairwise.terp, pairwise.meteor, pairwise.maxsim, pairwise.sepia])
def test_a_callers_stemmer_is_used(metric):
    a, b = ["geese", "flew"], ["goose", "flew"]
    assert metric(a, b, stem=lambda word: word[0]) != metric(a, b, stem=snowball_stem)


@pytest.mark.parametrize("metric", [pairwise.ter, pairwise.terp, pairwise.meteor, pairwise.maxsim])
def test_a_text_past_the_limit_is_refused(metric):
    longest = ["no"] * pairwise.MAX_WORDS
    assert 0 < metric(longest[12:], longest) < 1
    with pytest.raises(UserError, match="513 tokens"):
        metric([*longest, "no"], longest)


def test_importing_the_metrics_loads_no_heavy_library():
    code = "import sys, paracore.metrics.pairwise, paracore.metrics.bleu; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"nltk", "sacrebleu", "scipy", "jax"} & set(loaded.split())
