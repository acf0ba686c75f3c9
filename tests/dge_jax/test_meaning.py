"""The checks of meaning that need no identifier."""

import pytest

from dge_jax.checks.coverage import uncovered
from dge_jax.checks.fluency.model import Fluency
from dge_jax.model.generator import FLUENCY, model_folder
from dge_jax.pipeline.slips import drops_a_qualifier, is_ragged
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
        ("Call when you land.", "Call once you land.", True),
    ],
)
def test_a_question_asks_for_the_same_kind_of_answer(source, text, same):
    assert asks_the_same(words(source), words(text)) == asks_the_same(words(text), words(source)) == same


@pytest.mark.parametrize(
    ("source", "text", "ragged"),
    [
        ("The shop opens at noon.", "At noon, the shop opens.", False),
        ("The shop opens at noon.", "At noon, the shop opens at noon.", True),
        ("The shop opens at noon.", "At noon, the shop opens and", True),
        ("the shop opens at noon", "at noon the shop opens", False),
        ("A dog met a dog.", "One dog met another dog.", False),
        ("Send the bill.", "Send the bill and the bills.", True),
        ("Please send the bill.", "Please send the bill, please.", True),
        ("Is it far?", "Is it far? Why?", True),
        ("Is it far? Why?", "Is it distant? Why?", False),
    ],
)
def test_a_ragged_rewrite_is_found(source, text, ragged):
    assert is_ragged(words(source), words(text)) == ragged


@pytest.mark.parametrize(
    ("source", "text", "dropped"),
    [
        ("You should restart it.", "Restart it.", True),
        ("You should restart it.", "You ought to restart it.", False),
        ("It still fails.", "It fails.", True),
        ("It still fails.", "It continues to fail.", False),
        ("It costs about $40.", "It costs $40.", True),
        ("It costs about $40.", "It costs roughly $40.", False),
        ("A book about dogs.", "A book on dogs.", False),
        ("You can pay later.", "You pay later.", True),
        ("How can I pay?", "How do I pay?", False),
    ],
)
def test_a_lost_qualifier_is_found(source, text, dropped):
    assert drops_a_qualifier(words(source), words(text)) == dropped


def test_only_rare_words_that_no_entry_vouches_for_are_drift():
    fluency = Fluency.load(model_folder("fast") / FLUENCY)

    def gap(text, entries=()):
        return uncovered(tuple(words(SOURCE)), tuple(words(text)), entries, fluency)

    assert gap("What is the way of increasing my tolerance for pains?") < 0.5
    swapped = SOURCE.replace("tolerance", "endurance")
    assert gap(swapped) > gap("How can you increase your pain?") > 2
    assert gap(swapped, [(("tolerance",), ("endurance",))]) == 0
    assert gap(swapped, [(("tolerance",), ("patience",))]) == gap(swapped)
