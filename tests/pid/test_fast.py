import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pid
from paracore.errors import UserError
from paracore.readers import ReadOptions
from pid.training.labelled import read_labelled

SAME = [
    ("The meeting was postponed.", "The meeting was delayed."),
    ("I need to buy a new car.", "I need to purchase a new automobile."),
    ("How do I reset my password?", "How can I reset my password?"),
    ("Ann paid Bob", "Bob was paid by Ann"),
    ("Ann and Bob left early.", "Bob and Ann left early."),
    ("It costs 1,000 dollars.", "It costs 1000 dollars."),
    ("I can't come.", "I cannot come."),
    ("It stops when n ≥ 8 holds.", "When n >= 8 holds, it stops."),
]
DIFFERENT = [
    ("Ann paid Bob", "Bob paid Ann"),
    ("Ann paid Bob", "Ann was paid by Bob"),
    ("Ann paid 30 dollars.", "Ann paid 40 dollars."),
    ("It was 5 degrees outside.", "It was -5 degrees outside."),
    ("The job runs if mode == 1 is set.", "The job runs if mode != 1 is set."),
    ("Keep rows where `a && b` holds.", "Keep rows where `a || b` holds."),
    ("The total is a + b here.", "The total is a - b here."),
    ("The age must be > 18.", "The age must be >= 18."),
    ("Skip it if !ready is true.", "Skip it if ready is true."),
    ("Ann did pay the bill.", "Ann did not pay the bill."),
    ("Ann flew to Paris.", "Ann flew to Madrid."),
    ("The water is hot.", "The water is cold."),
    ("The water is hot.", "My uncle repairs old clocks."),
]


@pytest.mark.parametrize("pair", SAME + DIFFERENT)
def test_rewrites_pass_and_changed_facts_do_not(fast, pair):
    assert fast.predict([pair])[0] == (pair in SAME)


def test_any_text_gets_one_probability_in_either_order_and_any_batch(fast):
    draw = random.Random(0)
    parts = [
        *" ".join(a for a, _ in SAME + DIFFERENT).split(),
        "qzxv",
        "北京",
        "🙂",
        "-",
        "n't",
        "\ud800",
        "3rd",
        "_",
    ]
    pairs = [tuple(" ".join(draw.choices(parts, k=draw.randrange(9))) for _ in "ab") for _ in range(300)]
    probabilities = fast.predict_proba(pairs)
    assert probabilities.shape == (300,) and ((probabilities >= 0) & (probabilities <= 1)).all()
    np.testing.assert_array_equal(probabilities, fast.predict_proba((b, a) for a, b in pairs))
    np.testing.assert_allclose(probabilities[:20], [fast.predict_proba([pair])[0] for pair in pairs[:20]])


def test_empty_and_equal_sentences(fast):
    assert fast.predict_proba([("", "Hi."), (" ", ""), ("Hi there.", "hi  there .")]).tolist() == [0, 0, 1]
    assert fast.predict_proba([]).shape == (0,)
    assert fast.explain("", "Hi.").features == ()


@pytest.mark.parametrize(
    "pairs",
    [
        ("ab", "cd"),
        [("a",)],
        [("a", b"b")],
        [{"a": "x", "b": "y"}],
        [("a", "word " * 501)],
        [("a" * 10_001, "b")],
    ],
)
def test_what_is_no_pair_of_sentences_is_refused(fast, pairs):
    with pytest.raises(UserError, match="pair 1"):
        fast.predict_proba(pairs)


def test_the_explanation_names_the_cause(fast):
    explanation = fast.explain("The high school was open.", "The high school was not open.")
    assert explanation.features[0].feature == "negation_changed" and explanation.features[0].effect < 0
    assert "high_school" in [weight.unit for weight in explanation.units_a]


def test_it_needs_numpy_alone_and_no_wordnet():
    script = (
        "import sys, pid; pid.Identifier.load('fast').predict_proba([('A cat sat.', 'A kitten sat.')]);"
        "print(*{'sklearn', 'gensim', 'nltk', 'scipy', 'sacrebleu', 'jax', 'tqdm'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"DGE_WORDNET": "absent"}, capture_output=True
    )
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, b"", b"")


def test_it_is_at_most_15_megabytes():
    files = list((Path(pid.__file__).parent / "bundled/fast").iterdir())
    assert "CARD.md" in [file.name for file in files]
    assert sum(file.stat().st_size for file in files) <= 15_000_000


@pytest.mark.parametrize(
    ("name", "options", "floor"),
    [
        ("msrp/msr_paraphrase_test.txt", None, 0.76),
        ("quora/bimpm/test.tsv", ReadOptions(header=False, quoting="none", columns=("2", "3", "1")), 0.78),
        ("paws/dev.tsv", None, 0.70),
    ],
)
def test_accuracy_on_real_data(fast, real_data, name, options, floor):
    assert fast.evaluate(*read_labelled(real_data / name, options)).accuracy >= floor
