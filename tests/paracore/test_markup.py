import random
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from paracore.errors import UserError
from paracore.markup import SYNTAXES, parse, parse_document

OPAQUE = {
    "placeholder": ["%1", "%L2", "%n", "%5.2f", "%lld", "%%", "%1$@", "%<sum>d", "%{who}", "%#@files@",
                    "%s%s", ":user", ":+1:", "[town]", "[last name]", "#{a.b}", "{% url a %}", "<%= a %>",
                    "$(DIR)", "*|NAME|*", "{a, number, ::currency/EUR}", "\\(name)"],
    "escape": ["\\n", "\\t", "\\u00e9", "\\*", "\\textbf{so}"],
    "formula": ["$a + b$", "$2^k$", "$$a b$$", "\\(a + b\\)"],
    "code": ["<code>a <b>b</b></code>", "<kbd>Esc</kbd>", '<span translate="no">Go on</span>',
             "aa:bb:cc:00:11:22", "2001:db8::1", "!=", "Alt+F4", "Sa&ve", "_hidden", "row[key]",
             ":func:`a b`"],
    "markup": ["<br>", "<city>", '<img alt="a > b">', "&#39;", "[^note]", "</b>"],
    "comment": ["<!-- a b -->", "{/* a b */}"],
    "path": ["D:\\notes\\today", "\\\\host\\share\\x", "docs\\notes.txt", "/a/b?c=d"],
}  # fmt: skip
PAIRS = [
    ("quote", '"', '"'), ("quote", "‘", "’"), ("quote", "«", "»"), ("bracket", "(", ")"),
    ("emphasis", "_", "_"), ("emphasis", "**", "**"), ("emphasis", "~~", "~~"), ("tag", "<0>", "</0>"),
    ("tag", "<a title='>'>", "</A>"), ("tag", "[u]", "[/u]"), ("link", "[", "](a_(b).md)"),
    ("tag", "{% if a %}", "{%- endif %}"), ("tag", "{{#each a}}", "{{/each}}"),
    ("link", "![", "][ref]"), ("annotation", "[", ']{"entity": "a}{"}'),
]  # fmt: skip
PARTS = [
    *(piece for group in OPAQUE.values() for piece in group),
    *(mark for _, *marks in PAIRS for mark in marks),
    *["{n, plural, ", "one {", "}", "#", "<div>", "</div>", "<![", "```", "$$"],
    *["- ", "> ", "!!! a", "|-|", ": "],
    *[" ", "\n", "\n\n", "word", "\r", "\t", "\0", "\x1f", "\ufeff", "\u2028"] * 3,
]  # fmt: skip


def prose(markup):
    return [piece.text for piece in markup.pieces() if piece.role == "prose"]


@pytest.mark.parametrize("kind", OPAQUE)
def test_opaque_spans_are_found_whole(kind):
    for piece in OPAQUE[kind]:
        for frame in ("We saw @ there.", "Was it @?", "@, they said."):
            start = frame.index("@")
            assert parse(frame.replace("@", piece)).opaque == ((start, start + len(piece), kind),), piece


@pytest.mark.parametrize(
    "text",
    ["It is 50% off, or 5%off.", "Pay $5 or $6, not 7$.", "Note: it's 10:30:15.", "R&D and Q&A",
     "a < b, c > d", "the users' files", "It is 5\" wide :)", "So... wait - no."],
)  # fmt: skip
def test_prose_that_looks_like_markup(text):
    assert prose(parse(text)) == [text]


def test_random_trees_are_found_as_they_were_built():
    rng = random.Random(0)
    for _ in range(300):
        text, expected = "so it is here", []
        for kind, opener, closer in rng.sample(PAIRS, 3):
            text = f"a {opener}{text}{closer} b"
            expected = [("open", kind, opener), *expected, ("close", kind, closer)]
        assert [piece for piece in parse(text).pieces() if piece.role != "prose"] == expected, text


def test_only_the_branches_of_an_icu_message_are_prose():
    markup = parse("{g, select, other {{n, plural, offset:1 =0 {no {a} one} other {# more}}}} #")
    assert prose(markup) == ["no ", " one", " more", " #"]


def test_a_quoted_brace_and_a_percent_sign_after_a_digit():
    assert prose(parse("{n, select, other {type '{' now}} 100%%")) == ["type ", "{", " now", " 100"]


def test_a_written_line_break_hides_neither_a_word_nor_an_address():
    assert parse("Done.\\nSee\\nwww.a.org").masked("@") == "Done.@@See" + "@" * 11


def test_any_text_joins_again_and_its_pairs_nest():
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices(PARTS, k=rng.randint(0, 12)))
        pieces, depth = list(parse(text).pieces()), []
        assert "".join(piece.text for piece in pieces) == text
        for role, kind, _ in pieces:
            depth += [kind] * (role == "open")
            assert role != "close" or depth.pop() == kind
        assert not depth


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Send {a} to <b>{b}</b>.", "To <b>{b}</b> goes {a}.", True),
        ("Send {a} to <b>{b}</b>.", "Send {b} to <b>{a}</b>.", False),
        ("%1 and %(b)s and %2$s", "%2$s or %(b)s or %1", True),
        ("%d and %s", "%s and %d", False),
        ("{:d} and {}", "{} and {:d}", False),
        ('a "b" c', 'a "b c', False),
    ],
)
def test_shape(one, other, same):
    assert (parse(one).shape() == parse(other).shape()) == same


@pytest.mark.parametrize(
    ("syntax", "text", "passages"),
    [
        ("markdown", '=== "A tab"\n\n    Its text\n\n??? tip\n    A tip', ["A tab", "Its text", "A tip"]),
        ("markdown", "> <details>\n> <summary>One\n> two</summary>\n> Three", ["One two", "Three"]),
        ("markdown", "Term\n: Meaning\n\n[^a]: Note\n\n    More", ["Term", "Meaning", "Note", "More"]),
        ("markdown", "So\n$$\nx\n\ny\n$$\n\n\\begin{align}\nx\n\\end{align}", ["So"]),
        ("markdown", "{{< highlight go >}}\nx\n{{< /highlight >}}\n{% if a %}\nYes\n{% endif %}", ["Yes"]),
        ("markdown", "import duties rose\n\nexport const a = {\n\n  b: 1\n}", ["import duties rose"]),
        ("mdx", "<A b={[1 > 2]}\n  c>\n    Text\n    ```\n    x\n    ```\n</A>\n{/* c */}", ["Text"]),
        ("html", "<title>T</title><style>a{}</style><p>A <i>b</i>\nc<br>D<pre>x</pre><![x]>E &",
         ["T", "A <i>b</i> c", "D", "E &"]),
        ("html", "<p>Before</p><a href='never closed", ["Before"]),
        ("text", "\ufeff# a\r\n\tb\r\n\r\n- c\n  d\n- e", ["# a b", "c d", "e"]),
    ],
)  # fmt: skip
def test_passages(syntax, text, passages):
    assert [passage.text for passage in parse_document(text, syntax).passages] == passages


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_passages_are_in_order_and_lead_back_to_the_document(syntax):
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices(PARTS, k=20))
        passages = parse_document(text, syntax).passages
        assert all(a[1] <= b[0] for a, b in pairwise(line for passage in passages for line in passage.lines))
        for passage in passages:
            breaks = passage.breaks(0, len(passage.text))
            assert all(
                text[passage.place(i)] == char for i, char in enumerate(passage.text) if i not in breaks
            )


def test_no_code_of_this_repository_is_taken_for_prose():
    parser = MarkdownIt("commonmark").enable("table")
    for path in (Path(__file__).parents[2] / "docs").glob("*.md"):
        text = path.read_text(encoding="utf-8")
        found = [
            p.text[start:end] for p in parse_document(text).passages for start, end, _ in p.markup.opaque
        ]
        spans = [child for token in parser.parse(text) for child in token.children or ()]
        assert sum(span[0] == "`" for span in found) == sum(span.type == "code_inline" for span in spans), (
            path
        )


def test_comments_anchors_and_links():
    text = "# A `b` *c*\n\n# A b c\n\n# Own {#id}\n\n<!-- x -->\n`<!-- no -->` <!-- y --> [z](other.md#A-b)"
    document = parse_document(text)
    assert [text[start:end] for start, end, _ in document.comments] == ["<!-- x -->", "<!-- y -->"]
    assert list(document.anchors) == ["a-b-c", "a-b-c-1"] and document.links == {("other.md", "a-b")}
    assert list(document.lost_anchors(text.replace("A b c", "D"))) == ["a-b-c-1"]


def test_a_shortcut_link_is_repaired_only_if_its_label_changes():
    document = parse_document("[ab] [ab] ab\n\n[AB]: /x")
    assert document.link_repairs([(1, 2, "x"), (6, 7, "A"), (10, 12, "y")]) == [(3, 4, "][ab]")]


def test_an_unknown_syntax_is_refused():
    with pytest.raises(UserError, match="one of markdown"):
        parse_document("a", "rst")


def test_strings_need_no_heavy_import():
    script = (
        "import sys, paracore.markup as m; m.parse('a'); print(*{'numpy', 'markdown_it'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )
