"""The checks of meaning that need no identifier."""

import pytest

from dge_jax.checks.coverage import uncovered
from dge_jax.checks.fluency.model import Fluency
from dge_jax.model.generator import FLUENCY, model_folder
from paracore.text.form import asks_the_same
from paracore.text.tokens import words

SOURCE = "How can you increase your tolerance for pain?"


@pytest.mark.parametrize(
    ("source", "text", "same"),
    [
        ("How do I log in?", "What is the way to log in?", True),
        ("Can India go cashless?", "Could India go cashless?", True),
        ("Can India go cashless?", "How can India go cashless?", False),
        ("Why do cats purr?", "How do cats purr?", False),
        ("Where do I pay?", "When do I pay?", False),
        ("why do cats purr", "how do cats purr", False),
        ("Should it fail, say why.", "If it fails, give the reason.", True),
        ("Call when you land.", "Call once you land.", True),
    ],
)
def test_a_question_asks_for_the_same_kind_of_answer(source, text, same):
    assert asks_the_same(words(source), words(text)) == asks_the_same(words(text), words(source)) == same


def test_only_rare_words_that_no_entry_vouches_for_are_uncovered():
    fluency = Fluency.load(model_folder("fast") / FLUENCY)

    def gap(text, entries=()):
        return uncovered(tuple(words(SOURCE)), tuple(words(text)), entries, fluency)

    assert gap("What is the way of increasing my tolerance for pains?") < 0.5
    swapped = SOURCE.replace("tolerance", "endurance")
    assert gap(swapped) > gap("How can you increase your pain?") > 2
    assert gap(swapped, [(("tolerance",), ("endurance",))]) == 0
    assert gap(swapped, [(("tolerance",), ("patience",))]) == gap(swapped)
