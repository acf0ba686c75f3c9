import random

import numpy as np
import pytest

from paracore.lexicon.wordnet import WordNet
from paracore.text.tokens import tokenize
from pid.embeddings.vectors import Embeddings
from pid.features.alignment import Tile, tile
from pid.features.featurizer import Featurizer
from pid.features.relations import build_relations
from pid.training.generated import Perturber, generate

UNITS = [
    "buy",
    "buys",
    "purchase",
    "sell",
    "car",
    "cars",
    "automobile",
    "put_off",
    "delay",
    "ann",
    "bob",
    "paid",
]


@pytest.fixture(scope="module")
def relations(wordnet_folder):
    entries = [("put off", "delay"), ("buy", "sell")]
    return build_relations(UNITS, WordNet.load(wordnet_folder), entries, ["so Ann paid Bob to delay it"])


@pytest.fixture(scope="module")
def features(relations):
    featurizer = Featurizer(["extended"], Embeddings(UNITS, np.eye(len(UNITS))), relations, None)
    return lambda a, b: dict(zip(featurizer.names(None), featurizer.fixed([(a, b)])[0].tolist(), strict=True))


def test_relations(relations):
    assert relations.lemmas == {"buys": "buy", "cars": "car"}
    assert relations.close["buy"] == "purchase"  # An opposite is no synonym, whatever a dictionary says.
    assert relations.antonyms["sell"] == "buy purchase"
    assert set(relations.names) == {"ann", "bob"}


@pytest.mark.parametrize(
    ("a", "b", "name", "value"),
    [
        ("we buy cars", "we purchase an automobile", "close_synonyms", 2),
        ("we put off it", "we delay it", "left_content_a", 0),
        ("a web site", "a website", "left_content_a", 0),
        ("we buy it", "we sell it", "antonyms", 1),
        ("it is safe", "it is unsafe", "antonyms", 1),
        ("it is not safe", "it is unsafe", "antonyms", 0),
        ("it is not safe", "it is unsafe", "negation_changed", 0),
        ("we can buy", "we can't buy", "negation_changed", 1),
        ("we cannot buy", "we ca n't buy", "negation_changed", 0),
        ("two cars", "2 cars", "numbers_unmatched", 0),
        ("the 3rd car, 1,000kg", "the third car, 1000 kg", "numbers_unmatched", 0),
        ("5 cars", "-5 cars", "numbers_changed", 1),
        ("minus 5 cars", "-5 cars", "numbers_unmatched", 0),
        ("2.5 cars", "25 cars", "numbers_changed", 1),
        ("Ann paid", "Bob paid", "names_changed", 1),
        ("Ann paid Bob", "Bob paid Ann", "reversed_roles", 1),
        ("Ann paid Bob", "Ann was paid by Bob", "reversed_roles", 1),
        ("Ann paid Bob", "Bob was paid by Ann", "reversed_roles", 0),
        ("she paid him", "he paid her", "reversed_roles", 1),
        ("Ann and Bob paid", "Bob and Ann paid", "reversed_roles", 0),
        ("Ann and Bob paid", "Bob and Ann paid", "exchange_listed", 1),
        ("from Ann to Bob", "from Bob to Ann", "traded_prepositions", 2),
        ("from Ann to Bob", "to Bob from Ann", "traded_prepositions", 0),
    ],
)
def test_features(features, a, b, name, value):
    assert features(a, b)[name] == value


def test_tiles_take_the_longest_run_first():
    assert tile(list("abxabc"), list("abcab"))[0] == [Tile(0, 3, 2), Tile(3, 0, 3)]


def test_tiles_cover_every_shared_word_once():
    draw = random.Random(0)
    for _ in range(200):
        a, b = (draw.choices("abcd", k=draw.randrange(12)) for _ in "ab")
        tiles, covered_a, covered_b = tile(a, b)
        assert all(a[i : i + length] == b[j : j + length] for i, j, length in tiles)
        shared = sum(min(a.count(word), b.count(word)) for word in "abcd")
        assert sum(length for _, _, length in tiles) == len(covered_a) == len(covered_b) == shared


def test_made_up_pairs_carry_the_right_labels(relations):
    editor = Perturber(Embeddings(UNITS, np.eye(len(UNITS))), relations, [], seed=0)
    source = "Ann will buy 2 cars from Bob"
    made = {
        (b, label) for a, b, label, _ in generate(editor, [(source, source)], [source], 900) if a == source
    }
    assert ("Ann will purchase 2 cars from Bob", True) in made
    for wrong in (
        "Bob will buy 2 cars from Ann",
        "Ann will not buy 2 cars from Bob",
        "Ann will sell 2 cars from Bob",
    ):
        assert (wrong, False) in made and (wrong, True) not in made
    assert all(" 2 " in text for text, label in made if label)


def test_a_word_near_by_vector_falsifies_unless_it_is_a_synonym(relations):
    editor = Perturber(Embeddings(UNITS, np.eye(len(UNITS))), relations, [], seed=0)
    swaps = {editor._lookalike("my car", tokenize("my car")) for _ in range(100)}
    assert "my delay" in swaps and swaps.isdisjoint({"my automobile", "my cars", "my car"})


def test_a_sentence_cut_short_is_no_paraphrase(relations):
    editor = Perturber(Embeddings(UNITS, np.eye(len(UNITS))), relations, [], seed=0)
    assert "Ann paid." in {editor.falsified("Ann paid for the big old red car.") for _ in range(100)}


def test_a_dictionarys_phrase_of_known_words_needs_no_vector(wordnet_folder):
    entries = [("buy cars", "delay"), ("buy boats", "delay")]
    assert build_relations(UNITS, WordNet.load(wordnet_folder), entries, []).close["delay"] == "buy_car"
