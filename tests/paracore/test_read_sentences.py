import io
import itertools
import json
import random
import sys

import pytest
from saving import as_bytes, as_table, save, sentence

from paracore.errors import UserError
from paracore.readers import ReadOptions, read_sentences
from paracore.readers.lines import MAX_LINE_CHARACTERS

LOOK_LIKE_TABLES = [
    "Text, please, when you arrive.",
    "Source, target",
    "text",
    "Question; answer",
    "Question:\tWho is it?",
    "It costs 1,200 euros.",
    '"Yes," she said, "it is."',
    '"An open quote, never closed',
    "{braces} and [brackets], too",
    '["Hello"] he wrote',
    "  spaces stay  ",
    "",
]


def texts(path, **options):
    return [record.text for record in read_sentences(path, ReadOptions(**options))]


@pytest.mark.parametrize("seed", range(150))
def test_prose_is_never_a_table(tmp_path, seed):
    rng = random.Random(seed)
    lines = [rng.choice([*LOOK_LIKE_TABLES, sentence(rng)]) for _ in range(rng.randint(0, 6))] + [
        "Yes, done."
    ]
    path = save(tmp_path, as_bytes("\n".join(lines) + "\n", rng), rng.choice(["a", "a.txt"]))
    assert list(read_sentences(path)) == [(line, {}, n, None) for n, line in enumerate(lines, 1)]


@pytest.mark.parametrize(
    "lines",
    [
        ["Text,please", "Yes, I will.", "No, I won't."],
        ["I came,I saw", "You went,I stayed"],
        ["One.", "Source\tWikipedia", "Two.", "Three."],
        ["One.", "Two.", '{"text": "in a manual"}'],
    ],
)
def test_near_misses_stay_plain(tmp_path, lines):
    assert texts(save(tmp_path, "\n".join(lines))) == lines


@pytest.mark.parametrize("seed", range(100))
def test_a_table_saved_in_any_way_gives_the_same_sentences(tmp_path, seed):
    rng = random.Random(seed)
    rows = [[str(100 + n), sentence(rng)] for n in range(rng.randint(2, 40))]
    name = rng.choice(["a.csv", "a.TSV.gz", "a.txt", "a"])
    content = as_table(
        ["id", rng.choice(["text", "source", "src"])], rows, rng, may_drop_header="SV" in name.upper()
    )
    found = read_sentences(save(tmp_path, content, name))
    assert [[*record.fields.values(), record.text] for record in found] == rows


@pytest.mark.parametrize("header", ["", "Text\n"])
@pytest.mark.parametrize("quote", ['"', ""])
def test_a_csv_of_one_column_keeps_its_commas_and_empty_lines(tmp_path, header, quote):
    path = save(tmp_path, f"{header}{quote}Well, fine.{quote}\n\n{quote}Yes, 1,200.{quote}\n", "a.csv")
    assert texts(path) == ["Well, fine.", "", "Yes, 1,200."]


def test_json_lines_carry_their_other_fields_and_keep_bad_records_in_place(tmp_path):
    lines = [
        '{"id": 1, "text": "One.", "tags": [NaN]}',
        "",
        '{"text": "cut',
        '{"id": 4}',
        '{"text": ["x"], "id": 5}',
        '{"text": "\\ud800"}',
        "[" * 100_000,
        json.dumps({"text": "x" * MAX_LINE_CHARACTERS}),
        '"Nine."',
    ]
    assert list(read_sentences(save(tmp_path, "\n".join(lines)))) == [
        ("One.", {"id": 1, "tags": [None]}, 1, None),
        ("", {}, 2, None),
        ("", {}, 3, "bad_json"),
        ("", {"id": 4}, 4, "missing_column"),
        ("", {"id": 5}, 5, "not_text"),
        ("", {}, 6, "not_text"),
        ("", {}, 7, "bad_json"),
        ("", {}, 8, "line_too_long"),
        ("Nine.", {}, 9, None),
    ]


def test_bad_lines_and_rows_keep_their_place(tmp_path):
    plain = save(tmp_path, b"x" * 3 * MAX_LINE_CHARACTERS + b"\nTwo.\n\x81\x8d\nFour.")
    assert [record.problem or record.text for record in read_sentences(plain)] == [
        "line_too_long",
        "Two.",
        "bad_encoding",
        "Four.",
    ]
    table = save(tmp_path, "id,text\n1,One.\n2,Well, two.\n3,\n4,Four.\n")
    assert [record.problem or record.text for record in read_sentences(table)] == [
        "One.",
        "bad_row",
        "",
        "Four.",
    ]


def test_flags_choose_the_column_or_plain_lines(tmp_path):
    path = save(tmp_path, "source,text\nHi to you.,Hello there.\n")
    with pytest.raises(UserError, match="choose from source, text with --columns=TEXT"):
        texts(path)
    assert list(read_sentences(path, ReadOptions(columns=("text",)))) == [
        ("Hello there.", {"source": "Hi to you."}, 2, None)
    ]
    assert texts(path, separator="none") == ["source,text", "Hi to you.,Hello there."]
    with pytest.raises(UserError, match="no columns body"):
        texts(path, columns=("body",))


@pytest.mark.parametrize(
    ("head", "line"),
    [(b"", b"Go on, then.\n"), (b"id,text\n", b'7,"Go on, then."\n'), (b"", b'{"text": "Go on, then."}\n')],
)
def test_stdin_streams(monkeypatch, head, line):
    held = io.BytesIO(head + line * 100_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(held)))
    assert [record.text for record in itertools.islice(read_sentences("-"), 6000)] == ["Go on, then."] * 6000
    assert held.tell() < 300_000
