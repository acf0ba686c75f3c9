import gzip
import json

import pytest
from tiny_wordnet import write_wordnet

from dge_jax.cli import main
from dge_jax.dictionary import Dictionary
from paracore.storage.files import exclusive

PPDB = """\
[VB] ||| overcome ||| get rid of ||| PPDB2.0Score=4.2 ||| 0-0 ||| Equivalence
[VB] ||| overcome ||| overcame ||| PPDB2.0Score=4.4 ||| 0-0 ||| Equivalence
[VB] ||| overcome ||| beat ||| PPDB2.0Score=3.1 ||| 0-0 ||| Equivalence
[NN] ||| boredom ||| mood ||| PPDB2.0Score=2.5 ||| 0-0 ||| ForwardEntailment
[NP] ||| the [NN,1] ||| a [NN,1] ||| PPDB2.0Score=3.0 ||| 0-0 ||| Equivalence
"""


@pytest.fixture(autouse=True)
def workdir(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pack.gz").write_bytes(gzip.compress(PPDB.encode()))


def build(*arguments):
    assert main(["dictionary", "build", *arguments, "--output", "out"]) == 0
    return {f"{phrase}>{paraphrase}": score for phrase, paraphrase, score in Dictionary.load("out")}


def test_build_selects_and_reports(capsys):
    assert build("pack.gz") == {"overcome>overcame": 4.4, "overcome>get rid of": 4.2, "overcome>beat": 3.1}
    assert "syntactic rule" in capsys.readouterr().err
    assert list(build("pack.gz", "--clean", "--per-phrase=1")) == ["overcome>get rid of"]
    assert "dropped 1: mere inflection" in capsys.readouterr().err
    assert list(build("pack.gz", "--relations=ForwardEntailment")) == ["boredom>mood"]
    assert list(build("pack.gz", "--max-words=2", "--clean")) == ["overcome>beat"]
    assert build("pack.gz", "--inflect")["overcoming>getting rid of"] == 4.2


def test_a_pivoted_table_is_filtered_and_rescaled(tmp_path):
    records = ["0.5 big large", "0.02 large big", "0.9 big sharks", "0.01 big wide", "0.02 wide big"]
    (tmp_path / "meteor").write_text("\n".join(" ".join(records).split()) + "\n")
    assert build("--pivoted=meteor") == {"big>large": 3.75, "large>big": 3.75}
    assert build("meteor")["big>sharks"] == 0.9


def test_wordnet_is_a_source(tmp_path, monkeypatch):
    monkeypatch.setenv("DGE_WORDNET", str(write_wordnet(tmp_path / "wordnet")))
    assert "bought>purchased" in build("--wordnet=system")
    assert build("--wordnet=wordnet") == build("--wordnet=system")


def test_lookup_keeps_each_line_in_its_place(tmp_path, capsys):
    build("pack.gz")
    (tmp_path / "in.txt").write_text("Overcome boredom\n\nNothing here\n")
    assert (
        main(["dictionary", "lookup", "--dictionary=out", "--input=in.txt", "--m=1", "--format=jsonl"]) == 0
    )
    found = [json.loads(line)["entries"] for line in capsys.readouterr().out.splitlines()]
    assert found == [[{"phrase": "overcome", "paraphrase": "overcame", "score": 4.4}], [], []]
    assert main(["dictionary", "lookup", "--dictionary=pack.gz", "--exact", "to overcome"]) == 0
    assert capsys.readouterr().out.splitlines()[2] == "   4.20  overcome -> get rid of"


def test_mine_then_build(tmp_path):
    rows = ["a\tb\tlabel"]
    for thing in ("tea", "ink", "rope", "salt", "soap", "wool", "rice", "milk", "oil", "jam"):
        rows.append(f"Where can we fix the {thing}?\tWhere can we repair the {thing}?\t1")
        rows.append(f"Why do we fix {thing}?\tWhy do we break {thing}?\t0")
    (tmp_path / "pairs.tsv").write_text("\n".join(rows))
    (tmp_path / "text.txt").write_text("They fixed it.\nThey repaired it.\nWe buy it.\nWe purchase it.\n" * 9)
    (tmp_path / "labels.tsv").write_text("phrase\tparaphrase\tscore\npurchase\tbuy\t1\n")
    write_wordnet(tmp_path / "wordnet")
    flags = [
        "--train=pairs.tsv",
        "--text=text.txt",
        "--wordnet=wordnet",
        "--labels=labels.tsv",
        "--min-count=5",
    ]
    assert main(["dictionary", "mine", *flags, "--output=mined.tsv"]) == 0
    expected = {"fix>repair", "repair>fix", "fixed>repaired", "repaired>fixed", "buy>purchase"}
    assert set(build("mined.tsv")) == expected


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("build pack.gz", "missing --output"),
        ("build --output=new", "at least one SOURCE"),
        ("build absent.tsv --output=new", "absent.tsv"),
        ("build pack.gz --output=.", "would overwrite the input"),
        ("build pack.gz --output=notes", "is no dictionary"),
        ("build notes --output=new", "not a dictionary"),
        ("build pack.gz --max-words=1 --per-phrase=0 --output=new", "per_phrase"),
        ("build --pivoted=pack.gz --output=new", "not probabilities"),
        ("lookup --dictionary=pack.gz", "give a sentence"),
        ("mine --train=notes/pairs.tsv --output=new", "no entry passed"),
        ("mine --train=notes/pairs.tsv --output=notes/pairs.tsv", "would overwrite the input"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(tmp_path, capsys, command, message):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/pairs.tsv").write_text("a\tb\nHello there\tHi there\n")
    assert main(["dictionary", *command.split()]) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notes", "pack.gz"]


def test_a_failed_or_second_build_leaves_the_old_dictionary(capsys):
    before = build("pack.gz")
    assert main(["dictionary", "build", "pack.gz", "absent.tsv", "--clean", "--output=out"]) == 2
    with exclusive("out"):
        assert main(["dictionary", "build", "pack.gz", "--clean", "--output=out"]) == 2
    assert "another job" in capsys.readouterr().err
    assert len(Dictionary.load("out")) == len(before) == 3
