import pytest

from paracore.text.form import count_negations, is_question
from paracore.text.names import inner_capitals
from paracore.text.tokens import words


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("You paid?", True),
        ("how do i reset my password", True),
        ("Can't you come", True),
        ("Should you need help, call us.", False),
        ("Do the dishes", False),
        ("What we need is time", False),
    ],
)
def test_a_question_has_the_mark_or_the_word_order(text, asks):
    assert is_question(words(text)) == asks


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("I can't, and she scarcely can.", 2),
        ("Not only here, whether or not it rains.", 0),
        ("No. 5 won.", 0),
    ],
)
def test_negations_are_counted(text, count):
    assert count_negations(words(text)) == count


def test_a_capital_counts_only_inside_a_sentence():
    text = 'Bill paid Ann-Marie (Leeds). "Then" he left 4 York.'
    assert inner_capitals(text) == ["ann-marie", "leeds", "york"]
