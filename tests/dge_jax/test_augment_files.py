"""Each format comes back whole, with entities on the right words. The paraphrases here are made by rule."""

import csv
import io
import json
import random

import pytest
import yaml

from dge_jax.jobs.augment.files import open_training_file
from dge_jax.jobs.augment.utterances import Utterance, carried_over
from paracore.errors import UserError


def augmented(path, text=None, **given):
    """The file's utterances, and its text with "so, " before a copy of each."""
    if text is not None:
        path.write_bytes(text.encode())
    file, stream = open_training_file(path, path, **given), io.BytesIO()
    file.write(stream, path, [[carried_over(one, f"so, {one.text}")] for one in file.utterances])
    return file.utterances, stream.getvalue().decode()


def marked(text):
    """An utterance whose entities stand between bars."""
    pieces = text.split("|")
    ends = [len("".join(pieces[: at + 1])) for at in range(len(pieces))]
    return Utterance("".join(pieces), "x", tuple(zip(ends[:-1:2], ends[1::2], strict=True)))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("fly to |York| from |New York|", "from |New York|, fly to |York|"),
        ("play my song on |my| list", "on |my| list, play my song"),
        ("a |5|kg bag of |art|", "a start: |art|, |5|kg"),
        ("é |😀 ok| now", "now |😀 ok|"),
    ],
)
def test_entities_follow_their_words(source, expected):
    new = carried_over(marked(source), marked(expected).text)
    assert sorted(new.entities) == list(marked(expected).entities) and new.label == "x"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("go to |Rome|", "go to Romeo"),
        ("go to |Rome|", "Rome, go to Rome"),
        ("play my song on |my| list", "put my tune in my queue"),
        ("|2| rooms for |2| nights", "rooms for 2 nights"),
    ],
)
def test_a_lost_repeated_or_doubtful_entity_gives_nothing(source, text):
    assert carried_over(marked(source), text) is None


def test_any_entities_keep_their_values_when_the_clauses_are_shuffled():
    draw = random.Random(0)
    for _ in range(200):
        clauses = [f"a{n} b{n} c{n}" for n in range(5)]
        text = " ".join(clauses)
        spans = [(9 * draw.randrange(5), sorted(draw.sample(range(4), 2))) for _ in range(draw.randrange(6))]
        entities = tuple((at + 3 * first, at + 3 * last - 1) for at, (first, last) in spans)
        new = carried_over(Utterance(text, None, entities), ", ".join(draw.sample(clauses, 5)))
        assert [new.text[a:b] for a, b in new.entities] == [text[a:b] for a, b in entities]


RASA = """\
version: "3.1"  # a comment
nlu:
- intent: travel
  examples: |
    - go to [Rome](city) by [rail]{"entity": "mode", "value": "train"}  
+    - so, go to [Rome](city) by [rail]{"entity": "mode", "value": "train"}

    - [Oslo][{"entity": "city"}, {"entity": "goal"}] please
+    - so, [Oslo][{"entity": "city"}, {"entity": "goal"}] please
# between
- synonym: train
  examples: |
    - rail
- examples:
  - text: |
      hi: there
    metadata:
      mood: [calm]  # why
+  - text: "so, hi: there"
+    metadata:
+      mood: [calm]

  - text: hello
+  - text: "so, hello"
  intent: greet
stories:
- story: one
  steps:
  - intent: greet"""  # noqa: W291
SNIPS = """\
type: entity
name: city
values:
  - london
---
type: intent
name: travel
utterances:
  - go to [goal:city](Rome) on [date]
+  - "so, go to [goal:city](Rome) on [date]"
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("lines", "first", "count"), [(RASA, "go to Rome by rail", 4), (SNIPS, "go to Rome on [date]", 1)]
)
def test_yaml_gains_the_lines_marked_with_a_plus_and_nothing_else(tmp_path, lines, first, count, end):
    lines = lines.split("\n")
    utterances, text = augmented(tmp_path / "a.yml", end.join(x for x in lines if not x.startswith("+")))
    assert text == end.join(line.removeprefix("+") for line in lines) and list(yaml.safe_load_all(text))
    assert (len(utterances), *utterances[0][:2], utterances[0].entities[0]) == (
        count,
        first,
        "travel",
        (6, 10),
    )


@pytest.mark.parametrize("name", ["nlu.yml", "demo-rasa.yml", "lookup_table.yml"])
def test_real_rasa_files(real_data, name):
    path = real_data / "intents/rasa" / name
    expected = yaml.safe_load(path.read_bytes())
    for item in (item for item in expected["nlu"] if "intent" in item):
        lines = item["examples"].splitlines()
        item["examples"] = "".join(f"{line}\n- so, {line[2:].strip()}\n" for line in lines)
    assert yaml.safe_load(augmented(path)[1]) == expected


@pytest.mark.parametrize(
    "wrap", [lambda x: {"go": x}, lambda x: {"intents": {"go": {"utterances": x}}, "a": 1}]
)
def test_snips_json(tmp_path, wrap):
    slot = {"text": "Rome", "entity": "city", "slot_name": "goal"}
    old, new = {"data": [slot, {"text": " now"}]}, {"data": [{"text": "so, "}, slot, {"text": " now"}]}
    utterances, text = augmented(tmp_path / "a.json", json.dumps(wrap([old])))
    assert utterances == [("Rome now", "go", ((0, 4),))] and json.loads(text) == wrap([old, new])


@pytest.mark.parametrize(
    "entity", [lambda at: {"slot": "city", "start": at, "end": at + 4}, lambda at: [at, at + 4, "city"]]
)
def test_offsets_are_recomputed_in_json_and_in_a_cell(tmp_path, entity):
    old = {"id": 7, "text": "to Rome", "intent": "go", "slots": [entity(3)]}
    new = old | {"text": "so, to Rome", "slots": [entity(7)]}
    assert list(map(json.loads, augmented(tmp_path / "a.jsonl", json.dumps(old))[1].splitlines())) == [
        old,
        new,
    ]
    assert json.loads(augmented(tmp_path / "a.json", json.dumps([old]))[1]) == [old, new]
    _, text = augmented(tmp_path / "a.tsv", f"text\tslots\nto Rome\t{[entity(3)]}\n")
    *_, last = csv.reader(text.splitlines(), delimiter="\t")
    assert (last[0], json.loads(last[1])) == ("so, to Rome", [entity(7)])


@pytest.mark.parametrize(
    ("name", "text", "label", "expected"),
    [
        ("a.csv", "Intent;Text\ngo;to [Rome](city)\n", "go", "go;so, to [Rome](city)\n"),
        ("a.csv", "id,text,category\n1,go home,go\n", "go", '1,"so, go home",go\n'),
        ("a.tsv", "go home now\tgo\nleave at once\tgo\n", "go", "so, leave at once\tgo\n"),
        ("a.txt", "Go home, now.\n", None, "so, Go home, now.\n"),
    ],
)
def test_a_table_keeps_its_separator_and_header(tmp_path, name, text, label, expected):
    utterances, written = augmented(tmp_path / name, text)
    assert utterances[0].label == label and written.endswith(expected)
    assert [line for line in written.splitlines() if "so, " not in line] == text.splitlines()


@pytest.mark.parametrize(
    ("name", "text", "given", "message"),
    [
        ("a.yml", "nlu:\n- intent: a\n  examples: [x, y]\n", {}, r"a.yml:3: cannot add"),
        ("a.yml", "nlu:\n- intent: a\n  examples:\n  - text: x\n    metadata: &m 1\n", {}, "anchor"),
        ("a.yml", "nlu:\n- a\n b: [\n", {}, "not valid YAML"),
        ("a.csv", "text,label\n", {}, "holds no examples"),
        ("a.yml", "stories: []\n", {}, "holds neither"),
        ("a.jsonl", '{"text": "hi", "entities": [[0, 9, "x"]]}', {}, "does not lie within"),
        ("a.csv", "text,tags\nto Rome,O B-city\n", {}, "a tag for each word"),
        ("a.csv", "text,kind\nto Rome,go\n", {"label": "sort"}, "choose from kind, none"),
    ],
)
def test_what_cannot_be_given_back_is_refused(tmp_path, name, text, given, message):
    with pytest.raises(UserError, match=message):
        augmented(tmp_path / name, text, **given)


def test_an_output_cannot_promise_another_format(tmp_path):
    (tmp_path / "a.yml").write_text(RASA.replace("\n+", "\n"))
    with pytest.raises(UserError, match="its own format"):
        open_training_file(tmp_path / "a.yml", "out.csv")
