import logging
import random
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from benchmarks.quality.markup import read_strings
from dge_jax.constraints.promises import broken_promise, with_ending
from dge_jax.options import Options
from dge_jax.pipeline.editor import Outcome
from dge_jax.pipeline.edits import apply_edits, find_edits
from dge_jax.pipeline.paragraphs import paraphrase_texts
from dge_jax.pipeline.surface import restore_surface
from dge_jax.results import Paraphrase, Result
from paracore.text.tokens import tokenize

# Every "big" is prose and every "BIG" is not; the tests put "big" for both.
BLOCKS = [
    "# A big title #",
    "## A big title {#BIG}",
    "A big title\n===========",
    "A big dog ran. It was\nbig and loud.  \nA big end.\\\nStill big.",
    "- a big item\n  that is big\n- [x] a big task\n\n  1. a big step\n\n         BIG code",
    "> [!NOTE]\n> A big quote\n> goes on. It is so big.\n>\n> ```\n> BIG\n> ```",
    "```python\nBIG = 1\n\n~~~\nBIG\n```",
    "Some big code:\n\n    BIG code\n\n\tBIG tab",
    "| big head | b |\n|:--|--:|\n| a big \\| cell | big |",
    "[BIG]: https://example.com/BIG 'BIG'",
    '<div title="BIG">\nSome big html <pre>BIG</pre>\n</div>',
    '!!! BIG "A big title"\n\n    A big note.',
    "{% highlight BIG %}\nBIG\n\nBIG\n{% endhighlight %}",
    "import BIG from 'BIG';\n\nA big page.",
    "<!-- BIG\n\nBIG -->",
    "$$\nBIG = x\n$$",
    "*A big start is here. A big end is here.*",
    "[^1]: A big note here.",
    "***",
]


class Scripted:
    """An editor that offers whatever `propose` makes of a sentence after the glossary."""

    def __init__(self, propose, entries=()):
        self.propose, self.entries, self.seen = propose, entries, []

    def run(self, texts, options):
        outcomes = []
        for source in texts:
            requirements = options.constraints.requirements(source)
            if options.change == "none":
                found = [] if options.constraints.avoided_in(requirements.base) else [requirements.base]
            else:
                self.seen.append(source)
                found = self.propose(requirements, options)[: options.n]
            entries = [*self.entries, *requirements.applied]
            paraphrases = tuple(Paraphrase(t, -1.0, 0.9, find_edits(source, t, entries)) for t in found)
            reason = None if found else "promise" if options.change == "none" else "no_candidate"
            outcomes.append(Outcome(Result(source, paraphrases, reason)))
        return outcomes


def replacing(*choices):
    """The n-th paraphrase carries out the n-th (old, new)."""
    return Scripted(lambda r, _: [r.base.replace(*pair) for pair in choices if pair[0] in r.base], choices)


def careless(rng):
    """Moves, drops and adds tokens at random, so that only the promises stand between it and the result."""

    def propose(requirements, options):
        base, texts = requirements.base, []
        tokens = tokenize(base)
        for _ in range(6):
            keys = [token.key for token in tokens]
            i, j = sorted(rng.choices(range(len(keys) + 1), k=2))
            moved, dropped = keys[:i] + keys[j:] + keys[i:j], keys[:i] + keys[i + 1 :]
            added = [*keys[:i], rng.choice(["just", "just", *'"(.*`']), *keys[i:]]
            texts.append(
                with_ending(base, restore_surface(base, tokens, rng.choice([moved, dropped, added]), {}))
            )
        return [text for text in texts if broken_promise(requirements, text, options.constraints) is None]

    return Scripted(propose)


def rewrite(text, editor, documents=False, **options):
    return paraphrase_texts([text], editor, Options.of(**options), documents)[0]


def rewrite_document(text, editor):
    return rewrite(text, editor, True)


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
    editor = replacing()
    rewrite_document("> - One is\n>   wrapped. **Two is all bold.**\n\n# Three\n\nThree\n\n42", editor)
    assert editor.seen == ["One is wrapped.", "Two is all bold.", "Three"]


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ('"How do I do it?"', ["How do I do it?"]),
        ("Could not read it:\\n%s", ["Could not read it"]),
        ("{% if a %}It is on.{% else %}It is off.{% endif %}", ["It is on.", "It is off."]),
        ("Q: Is it on?", ["Is it on?"]),
        ("%s: no such file here", ["no such file here"]),
        ("  - Wait for the end… ", ["Wait for the end"]),
        ("<b>Note:</b> It is too late.", ["It is too late."]),
        ("Open <b>the lid</b> (slowly).", ["Open <b>the lid</b> (slowly)."]),
        ('The screen then showed this: "The disk is full."', ["The screen then showed this"]),
        ('She asked: "Is the disk full?"', ["Is the disk full?"]),
        ("{n, plural, one {It is # day.} other {They are days.}}", ["It is {x0} day.", "They are days."]),
        ("It takes {n, plural, other {# days}} now.", ["It takes {n, plural, other {# days}} now."]),
        ("It has failed\nTry it once\nmore", ["It has failed", "Try it once more"]),
        ("Type \\n to end it.", ["Type \\n to end it."]),
        ("See https://a.org/" + "b/" * 6000 + " for more.", ["See {x0} for more."]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_the_paraphraser_sees_of_a_string(text, seen):
    editor = Scripted(lambda requirements, _: [requirements.base])
    assert rewrite(text, editor).paraphrases[0].text == text
    assert editor.seen == seen


def test_each_rank_takes_the_same_rank_of_every_branch():
    text = "{n, plural, one {We saw # big dog.} other {We met # big dogs.}}"
    found = rewrite(text, replacing(("big", "large"), ("saw", "spotted"))).paraphrases
    assert [paraphrase.text for paraphrase in found] == [
        "{n, plural, one {We saw # large dog.} other {We met # large dogs.}}",
        "{n, plural, one {We spotted # big dog.} other {We met # large dogs.}}",
    ]


def test_two_equal_positional_placeholders_cannot_change_places():
    def propose(requirements, options):
        first, _, second = requirements.base.rstrip(".").split()
        texts = [f"{second} was called by {first}.", f"{first} phoned {second}."]
        return [text for text in texts if not broken_promise(requirements, text, options.constraints)]

    assert [found.text for found in rewrite("%s called %s.", Scripted(propose)).paraphrases] == [
        "%s phoned %s."
    ]


def test_demands_reach_what_is_otherwise_left_alone():
    text, editor = "<b>Bill:</b> It is a big one.", replacing(("big", "large"), ("Bill", "Cost"))
    glossed = rewrite(text, editor, glossary={"bill": "invoice"})
    assert glossed.paraphrases[0].text == "<b>Invoice:</b> It is a large one."
    assert rewrite(text, editor, avoid=["bill"]).paraphrases[0].text == "<b>Cost:</b> It is a large one."
    assert not rewrite(text, replacing(("big", "large")), avoid=["bill"]).paraphrases


def test_no_careless_rewrite_breaks_a_string():
    editor, answered = careless(random.Random(0)), 0
    for string in read_strings()[::3]:
        for paraphrase in rewrite(string.text, editor).paraphrases:
            answered += 1
            assert string.faults(paraphrase.text) == [], (string.text, paraphrase.text)
            assert apply_edits(string.text, paraphrase.edits) == paraphrase.text
    assert answered > 200


class Tree(HTMLParser):
    """Each element with its attributes and ancestors, and the text of code."""

    def __init__(self, html):
        super().__init__()
        self.open, self.nodes = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.open.append((tag, [pair for pair in attrs if pair[0] != "alt"]))
        self.nodes.append(str(self.open))

    def handle_endtag(self, tag):
        del self.open[-1:]

    def handle_data(self, data):
        if self.open and self.open[-1][0] == "code":
            self.nodes.append(data)


def test_no_careless_rewrite_changes_the_tree_that_markdown_it_renders():
    rng, parser = random.Random(0), MarkdownIt("commonmark").enable(["table", "strikethrough"])
    sentences = [string.text for string in read_strings() if string.kind in ("Markdown", "tags", "brackets")]
    frames = ["@", "# @", "- @\n  @", "> @ @", "| a |\n|---|\n| @ |", "@ Read [the guide] first."]
    editor, changed = careless(rng), 0
    for _ in range(40):
        blocks = "\n\n".join(rng.choices(frames, k=3)).split("@")
        document = "".join(part + rng.choice(sentences) for part in blocks[:-1]) + blocks[-1]
        document += "\n\n[the guide]: /guide\n[log]: /log\n"
        for best in rewrite_document(document, editor).paraphrases:
            changed += 1
            before, after = (sorted(Tree(parser.render(text)).nodes) for text in (document, best.text))
            assert before == after, (document, best.text)
    assert changed > 30


@pytest.mark.parametrize(
    ("syntax", "text", "expected"),
    [
        (True, "A [bill], a [bill][] and a [tip].\n\n[Bill]: /b\n[tip]: /t",
         "A [fee][bill], a [fee][bill] and a [tip].\n\n[Bill]: /b\n[tip]: /t"),
        (True, "A [bill] is a slot, a bill is not.", "A [bill] is a slot, a fee is not."),
        (True, "    a bill", "    a bill"),
        ("text", "    a bill\n\n<div>\nbill", "    a fee\n\n<div>\nfee"),
        ("html", '<p id="bill">A bill <code>bill</code>', '<p id="bill">A fee <code>bill</code>'),
        ("html", "<p>Ask the lab.</p>", "<p>Ask the R&amp;D &lt;team&gt;.</p>"),
        ("mdx", "<Tab bill={1}>\n    A bill.\n</Tab>", "<Tab bill={1}>\n    A fee.\n</Tab>"),
    ],
)  # fmt: skip
def test_a_glossary_in_each_syntax(syntax, text, expected):
    result = rewrite(text, replacing(), syntax, change="none", glossary={"bill": "fee", "lab": "R&D <team>"})
    assert result.paraphrases[0].text == expected


def test_a_changed_heading_is_reported_only_if_it_is_linked_to(caplog):
    with caplog.at_level(logging.WARNING):
        rewrite_document("# A big dog\n\n# A big cat\n\nSee [it](#a-big-dog).", replacing(("big", "large")))
    assert [record.getMessage() for record in caplog.records] == [
        "the heading 'A big dog' has changed, so the links to #a-big-dog are broken"
    ]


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
