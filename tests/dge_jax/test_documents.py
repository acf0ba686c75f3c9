import random

import pytest
from markdown_it import MarkdownIt

from dge_jax.pipeline.documents import rewrite_document
from dge_jax.pipeline.edits import apply_edits, find_edits
from dge_jax.results import Paraphrase, Result

# Every "big" is prose and every "BIG" is not; the tests put "big" for both.
BLOCKS = [
    "# A big title #",
    "## A big title {#BIG}",
    "A big title\n===========",
    "A big dog ran. It was\nbig and loud.  \nA big end.\\\nStill big.",
    "- a big item\n  that is big\n- [x] a big task\n\n  1. a big step\n\n         BIG code",
    "> [!NOTE]\n> A big quote\n> goes on. It is big.\n>\n> ```\n> BIG\n> ```",
    "```python\nBIG = 1\n\n~~~\nBIG\n```",
    "Some big code:\n\n    BIG code\n\n\tBIG tab",
    "| big head | b |\n|:--|--:|\n| a big \\| cell | big |",
    "[BIG]: https://example.com/BIG 'BIG'",
    "<div>\nBIG html\n</div>",
    "<!-- BIG\n\nBIG -->",
    "$$\nBIG = x\n$$",
    "*A big start. A big end.*",
    "[^1]: A big note here.",
    "***",
]


def replacing(*choices, seen=None):
    """A paraphraser whose n-th paraphrase carries out the n-th (old, new)."""

    def paraphrase(sentences):
        if seen is not None:
            seen.extend(sentences)
        results = []
        for source in sentences:
            texts = [source.replace(*pair) for pair in choices if pair[0] in source]
            found = tuple(Paraphrase(text, -1.0, 0.9, find_edits(source, text, choices)) for text in texts)
            results.append(Result(source, found, None if found else "no_candidate"))
        return results

    return paraphrase


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_prose_changes(line_end):
    rng = random.Random(0)
    for _ in range(30):
        head = rng.choice(["", "\ufeff", "---\ntitle: BIG\n\nalso: BIG\n---\n"])
        marked = head + "\n\n".join([*rng.sample(BLOCKS, 8), "A big end."]) + rng.choice(["", "\n"])
        marked = marked.replace("\n", line_end)
        document = marked.replace("BIG", "big")
        (best,) = rewrite_document(document, replacing(("big", "very large"))).paraphrases
        assert best.text == marked.replace("big", "very large").replace("BIG", "big")
        assert apply_edits(document, best.edits) == best.text
        assert {edit.entry for edit in best.edits} == {("big", "very large")}


def test_the_paraphraser_sees_whole_bare_sentences_once():
    seen = []
    rewrite_document(
        "> - One is\n>   wrapped. **Two is bold.**\n\n# Three\n\nThree\n\n42", replacing(seen=seen)
    )
    assert seen == ["One is wrapped.", "Two is bold.", "Three"]


@pytest.mark.parametrize(
    ("document", "choices", "expected"),
    [
        ("> We saw a lot\n> of dogs here.", [("a lot of", "many")], "> We saw many\n> dogs here."),
        ("We ran\nfast today.", [("ran fast", "ran - fast")], "We ran -\nfast today."),
        ("Run `a\nb` now.", [("Run", "Just type")], "Just type `a\nb` now."),
        ("Go\naway.", [("Go away", "Leave"), ("Go", "Walk")], "Walk\naway."),
        ("| a |\n|---|\n| x or y |", [(" or ", " | "), (" or ", " and ")], "| a |\n|---|\n| x and y |"),
        ("Step one is easy.", [("Step one", "1."), ("easy", "simple")], "Step one is simple."),
    ],
)
def test_the_layout_survives_the_rewrite(document, choices, expected):
    assert rewrite_document(document, replacing(*choices)).paraphrases[0].text == expected


def test_any_mixture_of_marks_keeps_its_structure():
    rng, parser = random.Random(0), MarkdownIt("commonmark").enable("table")
    parts = [
        *"\n\n\n   \t>|-*#`\\\x00\x0c\u2028",
        "- ",
        "1. ",
        "```",
        "$$",
        "|-|",
        ": ",
        *["big dog", "A big one. "] * 3,
    ]
    for _ in range(500):
        document = "".join(rng.choices(parts, k=15))
        for best in rewrite_document(document, replacing(("big", "large"))).paraphrases:
            assert best.text.replace("large", "big") == document
            assert parser.render(best.text).count("<") == parser.render(document).count("<")


@pytest.mark.parametrize(
    ("document", "reason"),
    [("", "empty"), ("```\nbig\n```", "empty"), ("Fine.", "no_candidate"), ("Go\naway", "layout")],
)
def test_a_document_without_a_paraphrase_has_a_reason(document, reason):
    assert rewrite_document(document, replacing(("Go away", "Leave"))) == Result(document, (), reason)
