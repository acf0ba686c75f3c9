import itertools
import random

import pytest

from paracore.text.tokens import normalize, tokenize, words


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("I don't know, can't you?", "i do n't know , ca n't you ?"),
        ("It’s Ann's; they'll go.", "it 's ann 's ; they 'll go ."),
        ("WON'T", "wo n't"),
        ("$1,200.50 at 10:30.", "$ 1,200.50 at 10:30 ."),
        ("well-known o'clock - yes", "well-known o'clock - yes"),
        ("“Café” cafe\u0301s", '" café " cafe\u0301s'),
        ("(a/b)...", "( a / b ) . . ."),
        (" \t\u00a0\n", ""),
    ],
)
def test_keys(text, keys):
    assert words(text) == keys.split()


@pytest.mark.parametrize("seed", range(20))
def test_tokens_cover_the_text_and_agree_with_words(seed):
    rng = random.Random(seed)
    pieces = [*"aN T1.,:-'_ \n", "n't", "'S", "'ll"] + ([*"’“éİß\u0301\u00a0😀日"] if seed % 2 else [])
    for _ in range(100):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 20)))
        tokens = tokenize(text)
        spans = [text[token.start : token.end] for token in tokens]
        assert "".join(spans) == "".join(text.split())
        assert all(before.end <= after.start for before, after in itertools.pairwise(tokens))
        assert [token.key for token in tokens] == list(map(normalize, spans)) == words(text)
