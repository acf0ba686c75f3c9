"""Files with two plausible readings give the right one, or a message that names the flag."""

import json

import pytest
from saving import save

from paracore.errors import UserError
from paracore.readers import ReadOptions, read_entries, read_pairs, read_sentences

ENTRIES = [("lorry", "truck"), ("fill in", "fill out")]
TEXTS = ["Cancel my order.", "Where is the parcel now?"]


def entries(folder, content, name="list.csv", **options):
    return [entry[:2] for entry in read_entries(save(folder, content, name), ReadOptions(**options))]


def texts(folder, content, name="rows.csv", **options):
    return [row.text for row in read_sentences(save(folder, content, name), ReadOptions(**options))]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Deprecated terms", "Preferred terms"),
        ("Don't use", "Use"),
        ("Instead of", "Say"),
        ("Incorrect", "Correct"),
        ("Banned word", "Approved word"),
        ("Avoid", "Use instead"),
        ("Replace", "With"),
        ("Old wording", "New wording"),
    ],
)
def test_a_header_says_which_way_a_glossary_runs(tmp_path, old, new):
    rows = [(old, new), *ENTRIES]
    assert entries(tmp_path, "".join(f"{a},{b},Notes\n" for a, b in rows)) == ENTRIES
    assert entries(tmp_path, "".join(f"{b},{a}\n" for a, b in rows)) == ENTRIES


@pytest.mark.parametrize("header", ["Preferred term,British", "American,Deprecated", "Preferred,Synonym"])
def test_a_header_that_is_half_known_needs_its_columns(tmp_path, header):
    content = f"{header}\ntruck,lorry\nfill out,fill in\n"
    with pytest.raises(UserError, match=f"{header.replace(',', ', ')} with --columns"):
        entries(tmp_path, content)
    assert entries(tmp_path, content, columns=("2", "1")) == ENTRIES


def test_a_first_entry_that_may_be_a_header_is_mentioned(tmp_path, caplog):
    assert entries(tmp_path, "utilize,use\nlorry,truck\nfill in,fill out\n")[1:] == ENTRIES
    assert not caplog.text
    entries(tmp_path, "American,British\ntruck,lorry\n")
    assert "list.csv:1: read as an entry; if it is a header" in caplog.text


def test_everyday_words_below_a_blank_row_may_be_an_entry(tmp_path):
    content = "lorry,truck\n\nold,new\nfill in,fill out\n"
    with pytest.raises(UserError, match=r"list.csv:3: .*--header or --no-header"):
        entries(tmp_path, content)
    assert entries(tmp_path, content, header=False) == [ENTRIES[0], ("old", "new"), ENTRIES[1]]
    assert entries(tmp_path, content, header=True) == ENTRIES[1:]
    assert entries(tmp_path, content.replace("old,new", "term,replacement")) == ENTRIES[1:]


def test_the_keys_of_one_object_are_phrases_unless_they_can_only_be_columns(tmp_path):
    mapping = {"from": "since", "to": "until", "lorry": "truck"}
    assert entries(tmp_path, json.dumps(mapping), "list.json") == list(mapping.items())
    assert entries(tmp_path, '{"term": "lorry", "replacement": "truck"}', "list.json") == ENTRIES[:1]
    either = '{"old": "aged", "new": "novel"}'
    with pytest.raises(UserError, match="--columns, or --no-header"):
        entries(tmp_path, either, "list.json")
    assert entries(tmp_path, either, "list.json", header=False) == [("old", "aged"), ("new", "novel")]
    assert entries(tmp_path, either, "list.jsonl") == [("aged", "novel")]


@pytest.mark.parametrize("name", ["text", "query", "Utterance"])
@pytest.mark.parametrize("origin", ["chat", "help desk", ""])
def test_source_may_say_where_a_text_came_from(tmp_path, name, origin):
    assert texts(tmp_path, f"source,{name}\n" + "".join(f"{origin},{text}\n" for text in TEXTS)) == TEXTS
    lines = "\n".join(json.dumps({"src": origin, name: text}) for text in TEXTS)
    assert texts(tmp_path, lines, "rows.jsonl") == TEXTS


@pytest.mark.parametrize(("name", "origin"), [("body", "chat"), ("query", "The Times of India")])
def test_a_source_in_doubt_names_both_columns(tmp_path, name, origin):
    with pytest.raises(UserError, match=f"source, {name} with --columns"):
        texts(tmp_path, f"source,{name}\n" + "".join(f"{origin},{text}\n" for text in TEXTS))


def test_short_texts_do_not_make_source_the_text(tmp_path):
    assert texts(tmp_path, "source,text\nchat,refund\n") == ["refund"]
    with pytest.raises(UserError, match="source, utterance with --columns"):
        texts(tmp_path, "source,utterance\nchat,refund\n")


def test_a_table_with_no_header_does_not_lose_its_labels_silently(tmp_path, caplog):
    rows = "".join(f"{TEXTS[0]}\t{TEXTS[1]}\t{label}\n" for label in ("1", "0", "#N/A"))
    assert len(list(read_pairs(save(tmp_path, rows)))) == 3
    assert "'3' is not read as the label" in caplog.text
    with pytest.raises(UserError, match="--columns"):
        list(read_pairs(save(tmp_path, f"\t{TEXTS[0]}\t1\n\t{TEXTS[1]}\t0\n")))


def test_source_beside_its_target_is_the_text(tmp_path):
    assert texts(tmp_path, f"source,target\nrefund,{TEXTS[0]}\n") == ["refund"]
    [pair] = read_pairs(save(tmp_path, f"source,text,paraphrase\nchat,{TEXTS[0]},{TEXTS[1]}\n"))
    assert [pair.a, pair.b, pair.fields] == [*TEXTS, {"source": "chat"}]


@pytest.mark.parametrize("indent", [None, 2])
def test_one_object_of_several_strings_is_not_cut_to_one(tmp_path, indent):
    content = json.dumps({"button": "Save", "text": TEXTS[0]}, indent=indent)
    with pytest.raises(UserError, match="button, text; choose one with --columns"):
        texts(tmp_path, content, "strings.json")
    assert texts(tmp_path, content, "strings.json", columns=("button",)) == ["Save"]
    assert texts(tmp_path, json.dumps(TEXTS, indent=indent), "strings.json") == TEXTS


def test_a_column_that_the_job_does_not_need_cannot_stop_it(tmp_path):
    for content in ["a,b,label\n{},{},unsure\n", "{},{},1,0\n"]:
        path = save(tmp_path, content.format(*TEXTS))
        assert [pair[:3] for pair in read_pairs(path, labels=False)] == [(*TEXTS, None)]
        with pytest.raises(UserError, match="--columns"):
            list(read_pairs(path))
    path = save(tmp_path, "term,replacement,weight\nlorry,truck,heavy\n")
    assert list(read_entries(path, scores=False)) == [("lorry", "truck", None)]
