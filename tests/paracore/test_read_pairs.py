import csv
import gzip
import json
import random
from collections import Counter

import pytest
from absl import flags as absl_flags
from saving import as_bytes, as_table, save, sentence

from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.errors import UserError
from paracore.readers import ReadOptions, pair_files, read_pairs

A, B = "The shop is shut.", "It has closed."


def triples(path, **options):
    return [pair[:3] for pair in read_pairs(path, ReadOptions(**options))]


@pytest.mark.parametrize("seed", range(200))
def test_a_table_saved_in_any_way_gives_the_same_pairs(tmp_path, seed):
    rng = random.Random(seed)
    expected = [(sentence(rng), sentence(rng), rng.random() < 0.5) for _ in range(rng.randint(2, 40))]
    no, yes = rng.choice([("0", "1"), ("no", "Yes"), ("FALSE", "TRUE"), ("0.0", "1.0")])
    names = rng.choice(
        [("a", "b"), ("source", "target"), ("sentence 1", "sentence 2"), ("question_1", "question_2")]
    )
    rows = [[100 + n, a, b, yes if label else no] for n, (a, b, label) in enumerate(expected)]
    assert triples(save(tmp_path, as_table(["id", *names, "label"], rows, rng))) == expected


@pytest.mark.parametrize("seed", range(30))
def test_quotes_that_are_text_are_kept(tmp_path, seed):
    rng = random.Random(seed)
    starts = ['"Stop," he said.', '"It never ends', 'and so it ends."', '"All of it is quoted."', A]
    expected = [(starts[0], B, True)] * 2 + [(*rng.choices(starts, k=2), False) for _ in range(8)]
    rows = "".join(f"{int(label)}\t70\t80\t{a}\t{b}\n" for a, b, label in expected)
    path = save(tmp_path, as_bytes("Quality\t#1 ID\t#2 ID\t#1 String\t#2 String\n" + rows, rng))
    assert triples(path) == expected


def test_quoted_line_breaks_and_empty_sentences_are_rows(tmp_path):
    text = 'id\tquestion1\tquestion2\tis_duplicate\n7\t"Why ""so""?\n\nTell me"\tn/a\t1\n8\tWho?\t\t0\n'
    first, second = read_pairs(save(tmp_path, text))
    assert first[:6] == ('Why "so"?\n\nTell me', "n/a", True, ("n/a",), {"id": "7"}, 2)
    assert second[:6] == ("Who?", "", False, ("",), {"id": "8"}, 5)


@pytest.mark.parametrize("separator", ",\t")
def test_a_quote_that_never_closes_swallows_no_row(tmp_path, separator):
    expected = [('"Open end', B, None)] + [(A, B, None)] * 300
    text = "".join(f"{a}{separator}{b}\n" for a, b, _ in [("a", "b", None), *expected])
    assert triples(save(tmp_path, text)) == expected


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"src": A, "trg": B}),
        json.dumps({"source": A, "references": [B]}) + ",\n\n",
        json.dumps([{"Sentence1": A, "Sentence2": B, "source": "web"}], indent=1),
        f"```json\n{json.dumps({'a': A, 'b': B})}\n```\n",
        f"{A}\t{B}",
        f"before\tafter\n{A}\t{B}",
        f",source,target\n5,{A},{B}\n",
        f"sep=;\nsource;target\n{A};{B}\nsource;target\n",
        f"```\nsource,target\n{A},{B}\n```\n",
    ],
)
def test_other_forms_of_one_pair(tmp_path, content):
    assert triples(save(tmp_path, content)) == [(A, B, None)]


def test_several_references(tmp_path):
    for content, options in [
        ('{"source": "s", "references": ["x", "y"]}', None),
        ("source,ref1,ref2,ref3\ns,x,y,\n", None),
        ("u,v,w\ny,s,x\n", ReadOptions(columns=("V", "w+1"))),
    ]:
        (pair,) = read_pairs(save(tmp_path, content), options)
        assert pair[:5] == ("s", "x", None, ("x", "y"), {})


@pytest.mark.parametrize("indent", [None, 2])
def test_coco_gives_one_pair_an_image_even_past_the_line_limit(tmp_path, indent):
    captions = [(5, "one"), (9, "other"), (5, "two"), (5, "three"), (9, "another")]
    coco = {
        "info": {"notes": "x" * 1_100_000},
        "annotations": [{"image_id": i, "caption": c} for i, c in captions],
    }
    pairs = read_pairs(save(tmp_path, json.dumps(coco, indent=indent)))
    assert [(pair.a, pair.references, pair.fields) for pair in pairs] == [
        ("one", ("two", "three"), {"image_id": 5}),
        ("other", ("another",), {"image_id": 9}),
    ]


def test_parallel_files(tmp_path):
    files = [
        save(tmp_path, text, name)
        for name, text in [("s", "a, b\n\nc\n"), ("t", "d\n\ne\n\n"), ("u", "f\n\ng")]
    ]
    both = ",".join(map(str, files))
    assert pair_files(both) == list(map(str, files))
    assert [(p.a, p.references) for p in read_pairs(both)] == [
        ("a, b", ("d", "f")),
        ("", ("",)),
        ("c", ("e", "g")),
    ]
    save(tmp_path, "f\n", "u")
    with pytest.raises(UserError, match=r"s:3: .*u has no line to match"):
        list(read_pairs(both))
    assert triples(save(tmp_path, f"{A}\t{B}", "s,t")) == [(A, B, None)]


def test_bad_records_are_counted_and_shown_or_keep_their_place(tmp_path, caplog):
    good = json.dumps({"a": A, "b": B})
    path = save(tmp_path, "\n".join([good, '{"a": "cut', '{"a": "x"}', '{"a": {}, "b": "x"}', good]))
    skipped = Counter()
    assert [pair.line for pair in read_pairs(path, skipped=skipped)] == [1, 5]
    assert skipped == {"bad_json": 1, "missing_column": 1, "not_text": 1}
    assert "read 2 pairs; skipped 1 bad json (first at line 2)" in caplog.text
    problems = [pair.problem for pair in read_pairs(path, keep_bad=True)]
    assert problems == [None, "bad_json", "missing_column", "not_text", None]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{A}\t{B}\t{A}\n" * 2, "data:1: cannot tell which columns.*--columns"),
        (f"source,text,target\n{A},{A},{B}\n", "data:1: cannot tell which columns"),
        (f"{A}\n{B}\n", "found no columns.*--separator"),
        ("Well, it rains.\nSo, we stay in.\n", "found no columns.*--separator"),
        (f"a,b,label\n{A},{B},1\n{A},{B},maybe\n", "data:3: the label 'maybe'.*--columns"),
        (f"{A},{B},1\n" * 9 + f"{A},{B},2\n", "data:10: the label '2'"),
        (f"a,b\nWell, {A},{B}\n", "data:2: the row has more cells"),
        ('{"left": "x", "right": "y"}\n', "choose from left, right"),
        ('{"images": [], "annotations": [{"image_id": 1}]}', "captions_"),
        ('[{"a": "x",\n"b": }]', "data:2: not valid JSON"),
    ],
)
def test_what_is_unclear_names_the_line_and_the_flag(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        triples(save(tmp_path, content))


def test_a_label_under_an_unknown_name_is_mentioned(tmp_path, caplog):
    path = save(tmp_path, "a,b,same\n" + f"{A},{B},0\n" * 3)
    assert triples(path)[0] == (A, B, None)
    assert "'same' is not read as the label" in caplog.text
    assert triples(path, columns=("a", "b", "same"))[0] == (A, B, False)


@pytest.mark.parametrize(
    ("content", "words", "expected"),
    [
        (f"{A}\t{B}\t{B}\n", ["--columns=3,1"], (B, A, None)),
        (f"a,b,label\n{A},{B},3.5\n", ["--columns=a,b,none"], (A, B, None)),
        (f"{A} => {B}\n", ["--separator==>"], (A, B, None)),
        ("Yes, no\n", ["--separator=comma"], ("Yes", "no", None)),
        ("a\tb\n", ["--noheader"], ("a", "b", None)),
        (f"Old text\tNew text\n{A}\t{B}\n", ["--header"], (A, B, None)),
        (f'"{A}"\t{B}\n', ["--quoting=none"], (f'"{A}"', B, None)),
        ("Да нет\tНет да".encode("koi8-r"), ["--encoding=koi8-r"], ("Да нет", "Нет да", None)),
    ],
)
def test_flags_settle_it(tmp_path, content, words, expected):
    flags = absl_flags.FlagValues()
    define_reader_flags(flags)
    flags(["job", *words])
    assert [pair[:3] for pair in read_pairs(save(tmp_path, content), read_options(flags))] == [expected]


@pytest.mark.parametrize(("name", "rows", "positive"), [("train", 4076, 2753), ("test", 1725, 1147)])
def test_msrp_loads_whole(real_data, name, rows, positive):
    path = real_data / f"msrp/msr_paraphrase_{name}.txt"
    cells = [line.split("\t") for line in path.read_text(encoding="utf-8-sig").splitlines()[1:]]
    found = triples(path)
    assert found == [(a.strip(), b.strip(), label == "1") for label, _, _, a, b in cells]
    assert (len(found), sum(label for *_, label in found)) == (rows, positive)


def test_quora_loads_whole(real_data):
    path = real_data / "quora/quora_duplicate_questions.tsv.gz"
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        rows = csv.reader(stream, delimiter="\t")
        next(rows)
        pairs = zip(read_pairs(path), rows, strict=True)
        assert sum(pair[:3] == (r[3].strip(), r[4].strip(), r[5] == "1") for pair, r in pairs) == 404_290
