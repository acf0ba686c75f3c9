import random

import pytest

from paracore.text.sentences import sentence_spans

CASES = [
    ["It rained.", "We left!", "Did you?"],
    ["Dr. Watson paid $3.50 in the U.S. on Jan. 5.", "He left."],
    ["They moved to the U.S.", "The rest stayed."],
    ["The U.S. Senate met J. A. Smith, e.g. Monday."],
    ['"Is it over?" she asked.', '"Yes."', "(It was.)", "Good."],
    ["why is it slow?", "what can i do?"],
    ["Run `a. B` now.", "`make` builds it.", "See [Part 1. Basics](a.md).", "Done."],
    ["See Fig. 3 and No. 5.", "The answer is no.", "Go on."],
    ["1. Open the lid.", "Wait... and look."],
    ["A wrapped\nline is one sentence.", "iPhones are too."],
    ["Visit example.com.", "It is new."],
]


@pytest.mark.parametrize("sentences", CASES)
@pytest.mark.parametrize("gap", [" ", "  ", "\r\n"])
def test_sentences_come_back_as_they_were_joined(sentences, gap):
    text = gap.join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


def test_a_blank_line_ends_a_sentence():
    assert sentence_spans(" a title\r\n \r\nand text ") == [(1, 8), (13, 21)]


def test_only_white_space_is_left_out():
    rng = random.Random(0)
    for _ in range(1000):
        text = "".join(rng.choices(["a", "The", "Dr", " ", " ", "\n", ".", "?", '"', "`", "1", "。"], k=20))
        pieces = [text[start:end] for start, end in sentence_spans(text)]
        assert all(piece and piece == piece.strip() for piece in pieces)
        assert "".join("".join(pieces).split()) == "".join(text.split())
