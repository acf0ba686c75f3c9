import random
from itertools import pairwise

import pytest

from paracore.text.protected import protected_spans
from paracore.text.tokens import tokenize

ALONE = {
    "number": ["42", "3.14", "1,000,000", "-5", "3/4", "10-15", "#4471", "21st", "twenty-one", "three",
               "5-star", "+1 (555) 010-0199", "2 million", "mp3", "half"],
    "amount": ["$5", "$4.2 billion", "€1.200,50", "15%", "15 percent", "10 GB", "10GB", "Rs. 500", "30 days",
               "one week", "two hundred dollars", "-3 °C", "500 USD"],
    "date": ["March 3, 2024", "3 March 2024", "2024-03-03", "3/4/24", "Jan. 5", "May 2020"],
    "time": ["10:30", "5pm", "9:15 a.m.", "14:00 UTC"],
    "version": ["v2", "1.2.3", "v1.4.0-rc.1", "3.x"],
    "url": ["https://example.com/a_(b)?x=1&y=2#top", "www.example.org", "example.com/help", "s3://b/key"],
    "email": ["first.last+tag@mail.example.com"],
    "path": ["/etc/hosts", "~/.config/app", "./run.sh", r"C:\Users\me", "src/main.py", "notes.txt",
             "build/", "*.csv"],
    "placeholder": ["{name}", "{{ user.name }}", "%s", "%(count)d", "%1$s", "${HOME}", "$PATH", "{0}", "{}",
                    "[FIRST NAME]", "%APPDATA%"],
    "code": ["`git pull`", "``a ` b``", "--dry-run", "--level=1.5", "-v", "max_retries", "os.path.join",
             "run()", "f(x, 2)", "std::vector", "__init__", "retries=3", "@support", ".gitignore"],
    "markup": ["<br/>", '<a href="x">', "&amp;", "[the guide](docs/a.md)", "![a cat](cat.png)", "**Save**",
               "_very much_", "[^1]", "[text][ref]", "{n, plural, one {# item} other {# items}}"],
    "symbol": ["你好", "привет мир", "🎉", "👩‍👩‍👧", "→"],
    "name": ["Okta", "New York", "NASA", "iPhone", "Bank of America", "U.S.", "AT&T", "C++", "Windows 11",
             "Dr. Watson", "J. R. R. Tolkien", "Zürich", "anti-American", "O'Reilly", "COVID-19"],
}  # fmt: skip


def found(text, is_common=None):
    return [text[start:end] for start, end, _ in protected_spans(text, is_common)]


@pytest.mark.parametrize(("kind", "piece"), [(kind, piece) for kind in ALONE for piece in ALONE[kind]])
def test_each_kind_is_found_whole_and_without_the_punctuation_around_it(kind, piece):
    for frame in ("We saw @ there.", "Was it @?", "It was (@), they said.", "They wrote @."):
        text, start = frame.replace("@", piece), frame.index("@")
        assert protected_spans(text) == [(start, start + len(piece), kind)], text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("How do I know what I'm doing?", []),
        ("How does one start, and/or stop, at first?", []),
        ("It's a well-known café, e.g. for the user(s) - isn't it?", []),
        ("Is Python hard?", ["Python"]),
        ("Install Docker first. Then restart.", ["Docker"]),
        ("Okta's login fails.", ["Okta"]),
        ("New York is big.", ["New York"]),
        ("Who is the CEO of Google?", ["CEO", "Google"]),
        ('She said: "The train is late."', []),
        ("WHY IS MY OKTA PASSWORD NOT WORKING?", ["OKTA"]),
        ("Is vitamin A good?", ["A"]),
        ("Use <b>this</b> if a < b and b > c.", ["<b>", "</b>"]),
        ("Three people left.", ["Three"]),
        ("", []),
    ],
)
def test_sentences(text, expected):
    assert found(text) == expected


def test_the_callers_vocabulary_decides_about_first_words_only():
    assert found("Giraffes eat at Apple.") == ["Giraffes", "Apple"]
    assert found("Giraffes eat at Apple.", {"giraffes", "apple"}.__contains__) == ["Apple"]
    assert found("Apple says that Apple is fine.", lambda key: True) == ["Apple", "Apple"]


def test_spans_are_sorted_disjoint_whole_tokens_and_cover_every_digit():
    rng = random.Random(0)
    pieces = (
        [piece for group in ALONE.values() for piece in group]
        + list("  \n.,'`*_{}[]()<>-") * 4
        + ["the"] * 20
    )
    for _ in range(1000):
        text = rng.choice(["", " "]).join(rng.choices(pieces, k=rng.randint(1, 8)))
        spans, tokens = protected_spans(text), tokenize(text)
        assert all(a.end <= b.start for a, b in pairwise(spans))
        assert all(span.start < span.end for span in spans)
        assert {span.start for span in spans} <= {token.start for token in tokens}
        assert {span.end for span in spans} <= {token.end for token in tokens}
        covered = {i for span in spans for i in range(span.start, span.end)}
        assert all(i in covered for i, character in enumerate(text) if character.isdigit())
