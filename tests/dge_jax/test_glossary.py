import random

import numpy as np
import pytest

from dge_jax import Glossary
from dge_jax.constraints.lexical import Constraints
from dge_jax.terms.entries import Term
from dge_jax.terms.tagger import DILATIONS, FOLDER, bundled_tagger
from paracore.errors import UserError
from paracore.markup import parse

BILL = [Term("bill", ("invoice",), ("noun",), exceptions=("bill of materials",))]


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        ({"utilize": "use"}, "We utilized it. Utilizing it helps.", "We used it. Using it helps."),
        ({"utilize": "use"}, "# Utilize The New Tool", "# Use The New Tool"),
        ({"sign in": "log in"}, "She signs in, and he signed in.", "She logs in, and he logged in."),
        ({"sign in": "log in"}, "There is a sign in the window.", None),
        ({"sign in": "log in"}, "> Please sign\n> in now.", "> Please log\n> in now."),
        ({"select": "choose"}, "She selected it. It was selected.", "She chose it. It was chosen."),
        ({"child": "kid"}, "The children's toys", "The kids' toys"),
        ({"user": "person"}, "Read the users' files, not 'users'.", "Read the people's files, not 'people'."),
        ({"piece of advice": "tip"}, "Here are three pieces of advice.", "Here are three tips."),
        ({"tip": "word of warning"}, "Here are two tips.", "Here are two words of warning."),
        ({"big": "substantial"}, "It is a bigger change.", "It is a more substantial change."),
        ({"whitelist": "allowlist"}, "We whitelisted two hosts.", "We allowlisted two hosts."),
        ({"search": "grep"}, "It searched the logs.", None),
        ([Term("search", ("grep",), ("verb",))], "It searched the logs.", "It grepped the logs."),
        ({"url": "URL"}, "Paste two urls, or a URL.", "Paste two URLs, or a URL."),
        ({"enroll": "enrol"}, "He enrolls, and she enrolled.", "He enrols, and she enrolled."),
        ({"contains": "has"}, "It contains two, and contained three.", "It has two, and contained three."),
        ({"bill": "invoice"}, "We bill monthly.", "We invoice monthly."),
        ({"book": "volume"}, "We book a room and read the books.", "We book a room and read the volumes."),
        (BILL, "We bill monthly, and you pay the bills.", "We bill monthly, and you pay the invoices."),
        (BILL, "Add the bills' totals to a bill.", "Add the invoices' totals to an invoice."),
        (BILL, "Bill said so. Bills go to Bill Gates.", "Bill said so. Invoices go to Bill Gates."),
        (BILL, "Print two bills of materials.", None),
        ([Term("Git", ("Mercurial",), match_case=True)], "Use Git, not git.", "Use Mercurial, not git."),
        ({"log": "log file"}, "Read the log and the log files.", "Read the log file and the log files."),
        ({"very": ""}, "It is a very old car.", "It is an old car."),
        ({"simply": "", "please": ""}, "Simply click it. Please, go.", "Click it. Go."),
        ({"please": ""}, "Please **click** it, please.", "**Click** it."),
        ({"in fact": ""}, "It is, in fact, good.", "It is good."),
        ({"car": "auto", "auto": "vehicle"}, "Rent a car.", "Rent a vehicle."),
        ({"guide": "manual"}, "See [guide].\n\n[guide]: /a\n", "See [manual][guide].\n\n[guide]: /a\n"),
    ],
)
def test_what_is_written(entries, text, expected):
    glossary = Glossary(entries)
    assert glossary.apply(text) == (expected or text)
    assert glossary.find(expected or text) == []


@pytest.mark.parametrize(
    ("entries", "text", "reason"),
    [
        ({"commence": ["begin", "start"]}, "It commenced.", "choice"),
        ([Term("check", ("cheque",), advice=True)], "Send a check.", "advice"),
        ({"cat": "dog", "dog": "cat"}, "Feed the cat.", "advice"),
        ({"permit": "let"}, "It permits users to leave.", "grammar"),
        ({"request": "ask"}, "You can request a refund.", "grammar"),
        ({"implement": "carry out"}, "We implemented it.", "grammar"),
        ({"follow": "comply with"}, "An example follows.", "grammar"),
        ({"error": "information"}, "It shows two errors.", "grammar"),
        ({"identical": "same"}, "They are identical to ours.", "grammar"),
        ({"however": "but"}, "It is, however, slow.", "grammar"),
        ({"in lieu of": "instead"}, "Send it in lieu of a letter.", "grammar"),
        ({"failed to": "didn't"}, "It has failed to stop.", "grammar"),
        ({"it is": "it's"}, "Leave it as it is.", "grammar"),
        ({"it appears": "seems"}, "But it appears that we won.", "grammar"),
        ({"it is": ""}, "It is late.", "grammar"),
        ({"setup": "set up"}, "The setup is done.", "grammar"),
        ({"site": "the portal"}, "Open our site.", "grammar"),
        ({"sign in": "log in"}, "Please **sign** in.", "markup"),
        (BILL, "# Meet Bill Gates", "doubt"),
        (BILL, "# The bill\n\nSee [above](#the-bill).", "anchor"),
    ],
)
def test_what_is_only_reported(entries, text, reason):
    after, fixed, [left] = Glossary(entries).fix(text)
    assert (after, fixed, left.new, left.reason) == (text, [], None, reason)
    assert left.alternatives


@pytest.mark.parametrize(
    ("glossary", "text", "expected"),
    [
        ({"token": "access token"}, "A token, an **access** token.", "An access token, an **access** token."),
        (
            {"Word": "Microsoft Word"},
            "Say a word in Word or Microsoft Word.",
            "Say a word in Microsoft Word or Microsoft Word.",
        ),
        (
            {"etc.": "and more"},
            "Buy tea, etc. Milk (soy, etc.) is extra.",
            "Buy tea, and more. Milk (soy, and more) is extra.",
        ),
        (
            {"U.K.": "Britain"},
            'He said "to the U.K." Then he left.',
            'He said "to the Britain." Then he left.',
        ),
        (
            {"U.S.": "American"},
            "Ask the U.S. Army or U.S.A. Today.",
            "Ask the American Army or U.S.A. Today.",
        ),
        ({"vs.": "versus"}, "It is Leeds vs. Hull.", "It is Leeds versus Hull."),
        ({"and so on": "etc."}, "Buy tea and so on.", "Buy tea etc."),
        ({"&": "and"}, "Q&A on salt & pepper, a && b", "Q&A on salt and pepper, a && b"),
        (
            {"#": "number", "°": "degrees"},
            "Oven #5 is at 90° in F#.",
            "Oven number 5 is at 90 degrees in F#.",
        ),
        ({"w/": "with"}, "Tea w/ milk, w/o sugar", "Tea with milk, w/o sugar"),
        ({"F": "OCaml", "Node": "Deno"}, "Use F# or Node.js.", None),
        ({".NET": "dotnet"}, "Use .NET, not VB.NET.", "Use dotnet, not VB.NET."),
        ({"ad": "advert"}, "The ad is at 0A-ad-1B-2C-3D-4E.", "The advert is at 0A-ad-1B-2C-3D-4E."),
        ({"RAM": "memory"}, "The ram ate the RAM.", "The ram ate the memory."),
        ({"pin": "peg"}, "Write the PIN on a pin.", "Write the PIN on a peg."),
        ({"error": "fee"}, "SEND AN ERROR", "SEND A FEE"),
        ({"fee": "extra"}, "Add A Fee", "Add An Extra"),
        (
            {"fee": "extra"},
            'Add a <a href="x">*fee*</a>, a [fee](y).',
            'Add an <a href="x">*extra*</a>, an [extra](y).',
        ),
        ({"fee": "extra"}, "Two <b>fee</b>s, one __fee__ item", None),
        ({"log out": "quit"}, "Read the log\\nout loud.\\nLog out.", "Read the log\\nout loud.\\nQuit."),
        (
            {"fee": "extra"},
            "{n, plural, one {a fee} other {# more}}",
            "{n, plural, one {an extra} other {# more}}",
        ),
    ],
)
def test_the_care_taken_with_and_without_inflection(glossary, text, expected):
    assert Constraints(glossary=glossary).requirements(text).base == (expected or text)
    assert Glossary(glossary).apply(text, "text") == (expected or text)


def test_paraphrasing_inflects_only_if_asked():
    text = "We bill monthly, and Bill pays a bill or two bills."
    plain, inflected = (Constraints(glossary=BILL, inflect=flag).requirements(text) for flag in (False, True))
    assert plain.base == "We bill monthly, and Invoice pays an invoice or two bills."
    assert inflected.base == "We bill monthly, and Bill pays an invoice or two invoices."
    required = [inflected.base[start:end] for start, end, kind in inflected.required if kind == "glossary"]
    assert required == ["invoice", "invoices"]
    assert (
        Glossary(BILL, inflect=False).apply(text) == "We bill monthly, and Bill pays an invoice or two bills."
    )


def test_comments_switch_it_off():
    lines = ["a bill <!-- dge ignore -->", "a bill", "", "<!-- dge ignore -->", "a bill", "a bill", ""]
    lines += ["<!-- dge off -->", "", "a bill", "", "<!-- dge on -->", "", "`<!-- dge off -->` a bill"]
    assert [finding.line for finding in Glossary(BILL).find("\n".join(lines))] == [2, 6, 14]
    assert [found.line for found in Glossary(BILL).find("{/* dge ignore */}\nA bill.\n\nA bill.", "mdx")] == [
        4
    ]


def test_a_replacement_stays_text_in_html():
    page = "<p title='lab'>Ask the lab.<script>lab</script></p>"
    expected = "<p title='lab'>Ask the R&amp;D &lt;team&gt;.<script>lab</script></p>"
    assert Glossary({"lab": "R&D <team>"}).apply(page, "html") == expected


def test_entries_that_never_settle_are_named():
    with pytest.raises(UserError, match="keeps matching"):
        Glossary({"foo": "red qux", "qux": "big foo"}).apply("See the foo.")


def test_fixing_keeps_the_markup_and_leaves_nothing_to_fix():
    rng = random.Random(0)
    glossary = Glossary(
        BILL, {"utilize": "use", "very": "", "sign in": "log in", "e.g.": "for example", "%": "percent"}
    )
    pieces = "a|an|the|bill|bills|Bill|very|Very|utilized|sign|in|e.g.|5%|,|.|we|old|`bill`|**bill**|*very*"
    pieces = [*pieces.split("|"), "[a bill](bill)", "<b>a</b>", "{bill}", "\n", '"bill"', "(very)"]
    changed = 0
    for _ in range(400):
        text = " ".join(rng.choices(pieces, k=rng.randint(1, 12)))
        after, fixed, left = glossary.fix(text, "text")
        changed += after != text
        assert (after != text) == bool(fixed)
        assert left == glossary.find(after, "text")
        assert [finding for finding in left if finding.new is not None] == [], text
        literals = [[one[start:end] for start, end, _ in parse(one).literals] for one in (text, after)]
        assert literals[0] == literals[1], text
    assert changed > 200


def test_the_tagger_equals_its_definition_word_by_word():
    tagger, words = bundled_tagger(), "We bill them for the work that they book .".split()  # noqa: SIM905
    with np.load(FOLDER / "tagger.npz") as stored:
        kernels, biases, output = (stored[name].astype(float) for name in ("kernels", "biases", "output"))
    state = dict(enumerate(map(tagger._embed, words)))
    for kernel, bias, step in zip(kernels, biases, DILATIONS, strict=True):
        windows = {i: np.concatenate([state.get(i + d, 0 * bias) for d in (-step, 0, step)]) for i in state}
        state = {i: state[i] + np.maximum(windows[i] @ kernel + bias, 0) for i in state}
    odds = np.exp(np.array(list(state.values())) @ output)
    np.testing.assert_allclose(tagger.probabilities(words), odds / odds.sum(1, keepdims=True), atol=1e-4)
    assert [tag[:2] for tag in tagger.tag(words)[1::4]] == ["VB", "NN", "."]


def test_precision_and_recall_on_the_treebank(real_data):
    from benchmarks.quality.terms_treebank import counts

    total = counts()
    assert total["found right"] >= 0.95 * total["found"]
    assert total["found right"] >= 0.92 * total["wanted"] > 500
