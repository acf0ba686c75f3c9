import random

import pytest

from dge_jax.pipeline.surface import restore_surface, substitute
from paracore.text.tokens import Token, tokenize, words

CASED = {"india": "India", "faq": "FAQ"}


@pytest.mark.parametrize(
    ("base", "output", "text"),
    [
        ("How do I learn C++ (fast)?", "how can i study c + + ( fast ) ?", "How can I study C++ (fast)?"),
        ("Today we left.", "we left today .", "We left today."),
        ("today we left", "we left india today", "we left India today"),
        ("India is big.", "how big india is !", "How big India is!"),
        ("New York is big.", "so new york is big .", "So New York is big."),
        ("I like my iPhone.", "iphone is what i like .", "iPhone is what I like."),
        ("It is a mistake.", "it is a error .", "It is an error."),
        ("An error is a guide.", "an fault is a faq .", "A fault is an FAQ."),
        ("Go.", 'he said , " it \'s $ 5 ( or 5 % ) . "', 'He said, "it\'s $5 (or 5%)."'),
        ("Go.", "he said `` yes '' to the users ' plan", 'He said "yes" to the users\' plan'),
        ("It’s “good”.", 'we do n\'t say " fine " now', "We don’t say “fine” now"),
        ("I can't go.", "i ca not go .", "I can not go."),
        ("I will not go.", "i will n't go .", "I won't go."),
        ("It broke. Help me.", "it failed . please help me .", "It failed. Please help me."),
        ("Use e.g. this.", "use e . g . that .", "Use e.g. that."),
        ("WHY IS IT SO SLOW?", "why is it so sluggish ?", "WHY IS IT SO SLUGGISH?"),
        (" Two  spaces stay. ", "two spaces remain .", " Two  spaces remain. "),
        ("It is fast—really.", "it is quick — truly .", "It is quick—truly."),
        ("Go.", "", ""),
    ],
)
def test_restore_surface(base, output, text):
    assert restore_surface(base, tokenize(base), output.split(), CASED) == text


def test_a_stand_in_keeps_its_bytes_wherever_it_goes():
    base = "Reset <b>the</b> gift card"
    tokens = [
        Token("<slot0>", 0, 5), Token("<slot1>", 6, 9), Token("the", 9, 12), Token("<slot2>", 12, 16),
        Token("<slot3>", 17, 26),
    ]  # fmt: skip
    output = ["<slot3>", ":", "<slot1>", "do", "<slot2>", "<slot0>"]
    assert restore_surface(base, tokens, output, {}) == "gift card: <b>do</b> Reset"


def test_a_vocabulary_keeps_the_capital_of_a_name_that_leaves_the_front():
    base = "Okta is down."
    assert (
        restore_surface(base, tokenize(base), words("now okta is down."), {}, lambda key: False)
        == "Now Okta is down."
    )


def test_an_unchanged_output_gives_the_base():
    rng = random.Random(0)
    parts = [
        "a",
        "An",
        "egg",
        "The",
        "can",
        "n't",
        "’s",
        "U.S.",
        "e.g.",
        "`x`",
        "“",
        "”",
        '"',
        "'",
        *".?,(-$5",
        *"     \n",
    ]
    for _ in range(2000):
        base = "".join(rng.choices(parts, k=rng.randint(1, 12)))
        if base.strip():
            assert restore_surface(base, tokenize(base), words(base), CASED) == base
            assert substitute(base, []) == base


def test_any_output_keeps_its_words():
    rng = random.Random(1)
    base = 'The U.S. team (not "ours") won $5, they said.'
    for _ in range(300):
        output = rng.choices([*words(base), "zebra", "india"], k=rng.randint(1, 12))
        text = restore_surface(base, tokenize(base), output, CASED)
        assert text.lower().replace(" ", "") == "".join(output)


@pytest.mark.parametrize(
    ("base", "swaps", "text"),
    [
        ("Buy a car.", {"Buy": "pay for", "car": "automobile"}, "Pay for an automobile."),
        ("An error (big) came.", {"error": "fault", "big": "large"}, "A fault (large) came."),
        ("I do not know.", {"do not": "do n't"}, "I don't know."),
        ("I do not know.", {"not": "n't"}, "I don't know."),
        ("I don't know.", {"n't": "not"}, "I do not know."),
        ("Please open the\nlid now.", {"Please": "", "lid": "cover", "now": ""}, "Open the\ncover."),
        ("Then I left.", {"I": "we", "left": "said i would go"}, "Then we said I would go."),
        ("Take the egg.", {"the": "a"}, "Take an egg."),
        ('It is a "fault".', {"fault": "error"}, 'It is an "error".'),
    ],
)
def test_substitute(base, swaps, text):
    spans = [(base.index(old), base.index(old) + len(old), new) for old, new in swaps.items()]
    assert substitute(base, spans) == text


def test_overlapping_replacements_are_refused():
    with pytest.raises(ValueError, match="overlaps"):
        substitute("a big dog", [(0, 5, "x"), (2, 9, "y")])
