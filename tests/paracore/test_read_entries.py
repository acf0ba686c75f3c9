import gzip
import json
import random
from collections import Counter

import pytest
from saving import as_bytes, as_table, save

from paracore.errors import UserError
from paracore.readers import Entry, ReadOptions, read_entries

PHRASES = ["big", "café", "sign in", "old", "new", "well, yes", 'a 5" nail', "null", "one of the best"]
EIGHT_WORDS = "a b c d e f g h"


def ppdb(phrase, paraphrase, relation="Equivalence", score="3.5"):
    features = f"PPDB2.0Score={score} -logp(e1|e2)=1.5 p(e,f)=NA"
    return f"[NP] ||| {phrase} ||| {paraphrase} ||| {features} ||| 0-0 ||| {relation}\n"


@pytest.mark.parametrize("seed", range(150))
def test_a_table_saved_in_any_way_gives_the_same_entries(tmp_path, seed):
    rng = random.Random(seed)
    scored, mark = rng.random() < 0.5, rng.choice(".,")
    expected = [Entry("reset", "recover", 2.5 if scored else None)] * 2 + [
        Entry(*rng.sample(PHRASES, 2), rng.randint(0, 500) / 100 if scored else None) for _ in range(20)
    ]
    rows = [[a, b, str(score).replace(".", mark)] for a, b, score in expected]
    header = ["phrase", "paraphrase", "score"][: 2 + scored]
    assert list(read_entries(save(tmp_path, as_table(header, rows, rng)))) == expected


@pytest.mark.parametrize(
    "content",
    [
        "reset, recover\nold, new\n",
        "Term;Replacement;Note\nreset;recover;why not\nold;new;\n",
        "# my terms\nreset\trecover\nold\tnew\n",
        json.dumps({"reset": "recover", "old": ["new"]}),
        '{"phrase": "reset", "paraphrase": "recover"}\n{"phrase": "old", "paraphrase": "new"}\n',
    ],
)
def test_glossaries(tmp_path, content):
    assert list(read_entries(save(tmp_path, content))) == [("reset", "recover", None), ("old", "new", None)]


def test_a_score_may_be_left_out_and_a_lone_quote_is_a_phrase(tmp_path):
    path = save(tmp_path, 'big\tlarge\n"\tquote\nend\t"\nold\taged\t2\nsad\tblue\n')
    assert [entry[::2] for entry in read_entries(path)] == [
        ("big", None),
        ('"', None),
        ("end", None),
        ("old", 2),
        ("sad", None),
    ]


def test_ppdb_2_counts_all_that_it_skips(tmp_path, caplog):
    rows = [
        ppdb("big", "large"),
        ppdb("big", "small", "Exclusion"),
        ppdb("the [NN,1] of [NP,2]", "[NP,2] 's [NN,1]"),
        ppdb("long", EIGHT_WORDS),
        ppdb("caf\\xc3\\xa9", "-lrb- bar -rrb-", score="NA"),
        ppdb("caf \\ xc3", "bar"),
        ppdb("cut", "short").rpartition(" ||| ")[0] + "\n",
        ppdb("dog", "animal", "ForwardEntailment"),
    ]
    path, skipped = save(tmp_path, gzip.compress("".join(rows).encode())), Counter()
    assert list(read_entries(path, skipped=skipped)) == [("big", "large", 3.5), ("café", "( bar )", None)]
    assert skipped == {
        "other_relation": 2,
        "syntactic_rule": 1,
        "too_many_words": 1,
        "escaped_bytes": 1,
        "bad_rule": 1,
    }
    assert "read 2 entries; skipped 2 other relation (first at line 2), 1 syntactic rule" in caplog.text
    wider = read_entries(path, relations=["equivalence", "ForwardEntailment"], max_words=None)
    assert [entry.phrase for entry in wider] == ["big", "long", "café", "dog"]
    with pytest.raises(UserError, match="no relation 'Same'"):
        list(read_entries(path, relations=["Same"]))


def test_ppdb_1_has_no_score_or_relation(tmp_path):
    path = save(tmp_path, "[JJ] ||| big ||| large ||| p(e|f)=2.1 Lexical=1 ||| 0-0\n")
    assert list(read_entries(path)) == [("big", "large", None)]


@pytest.mark.parametrize("seed", range(12))
def test_meteor_records_across_blocks_tidy_or_not(tmp_path, seed):
    rng = random.Random(seed)
    entries = [
        Entry(*rng.choices([*PHRASES, "000", "1 2 3 4 5 6 7"], k=2), rng.random() / 1000) for _ in range(6000)
    ]
    for _ in range(seed % 3):
        entries[rng.randrange(6000)] = Entry("long", EIGHT_WORDS, 0.5)
    lines = [line for a, b, score in entries for line in (str(score), a, b)]
    for _ in range(seed % 2):
        lines.insert(rng.randrange(len(lines)), " ")
    skipped = Counter()
    found = list(read_entries(save(tmp_path, as_bytes("\n".join(lines) + "\n", rng)), skipped=skipped))
    assert found == [entry for entry in entries if entry.phrase != "long"]
    assert skipped["too_many_words"] == seed % 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0.5\na\nb\n0.5\nc\n", "data:5: the last record is cut short"),
        ("0.5\na\nb\n0.5\nc\n0.5\ne\nf\n", "data:7: expected a probability, not 'e'"),
        ("0.5\na\nb\n" * 2 + "nan\na\nb\n", "data:7: expected a probability"),
        ("phrase,paraphrase,score\na,b,high\n", "data:2: the score 'high'.*--columns"),
        ("big,large,huge\nold,aged,ancient\n", "cannot tell which columns"),
        ("a ||| b ||| c ||| d\n", "five fields of PPDB"),
        ("big large\n", "--separator"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        list(read_entries(save(tmp_path, content)))


def test_real_dictionaries(real_data):
    folder = real_data / "ppdb"
    counts = {
        "ppdb-2.0-sample.gz": 246,
        "ppdb-l-lexical-equivalence.tsv": 29_432,
        "ppdb-xxl-lexical-equivalence.tsv": 58_406,
    }
    assert {name: len(list(read_entries(folder / name))) for name in counts} == counts
    rated = read_entries(folder / "human-ratings.tsv", ReadOptions(columns=("3", "4", "1")), max_words=None)
    assert len(list(rated)) == 26_456
