import json
import random
from itertools import pairwise

import numpy as np
import pytest

from dge_jax.pipeline.edits import apply_edits, find_edits
from dge_jax.results import Edit, Paraphrase, Result


@pytest.mark.parametrize(
    ("source", "text", "entries", "expected"),
    [
        ("Same.", "Same.", [("same", "same")], []),
        ("A very big dog.", "A big dog.", [], [("very ", "", None)]),
        ("Reset it.", "Recover it.", [("reset", "recover")], [("Reset", "Recover", 0)]),
        ("Use a token.", "Use an access token.", [("token", "access token")],
         [("a", "an", None), ("token", "access token", 0)]),
        ("Buy big cars", "Buy large autos", [("cars", "autos"), ("big", "large")],
         [("big", "large", 1), ("cars", "autos", 0)]),
        ("the user left", "the client left", [("user", "client"), ("the user", "the client")],
         [("user", "client", 0)]),
        ("I don't know", "I do not know", [("do n't", "do not")], [("don't", "do not", 0)]),
        ("I don't know", "I do not know", [], [("don't", "do not", None)]),
        ("big and large", "big and large too", [("big", "large")], [("", " too", None)]),
        ("quickly we ran off", "we ran off fast", [("quickly", "fast")],
         [("quickly ", "", None), ("", " fast", 0)]),
        ("🙂 cat", "🙂 cart", [], [("cat", "cart", None)]),
    ],
)  # fmt: skip
def test_edits_are_whole_words_with_their_entries(source, text, entries, expected):
    edits = find_edits(source, text, entries)
    assert [(edit.old, edit.new, edit.entry and entries.index(edit.entry)) for edit in edits] == expected


def test_edits_always_give_the_text():
    rng = random.Random(0)
    parts = ["a", "B", "cat", "İ", "n't", "'s", " ", " ", " ", "\n", ".", "é", "🙂", "1.5"]
    entries = [("a", "cat"), ("cat", "a cat"), ("b", "b"), ("", "a"), ("a", "")]
    for _ in range(2000):
        source, text = ("".join(rng.choices(parts, k=rng.randint(0, 12))) for _ in range(2))
        edits = find_edits(source, text, entries)
        assert apply_edits(source, edits) == text
        assert all(a.end <= b.start for a, b in pairwise(edits))


def test_a_very_long_text_still_gets_a_tight_edit():
    source = "word " * 2000
    assert find_edits(source + "old " + source, source + "new " + source) == (
        Edit(10000, 10003, "old", "new"),
    )


def test_edits_of_another_source_are_refused():
    with pytest.raises(ValueError, match="does not fit"):
        apply_edits("a dog", [Edit(2, 5, "cat", "rat")])


def test_the_record_is_plain_json():
    paraphrase = Paraphrase("b", np.float32(-0.5), None, (Edit(0, 1, "a", "b", ("a", "b")),))
    edit = {"start": 0, "end": 1, "old": "a", "new": "b", "entry": ["a", "b"]}
    assert json.loads(json.dumps(Result("a", (paraphrase,), None).to_json())) == {
        "source": "a",
        "paraphrases": [{"text": "b", "score": -0.5, "probability": None, "edits": [edit]}],
        "reason": None,
    }
