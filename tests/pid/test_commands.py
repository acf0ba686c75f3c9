import io
import json

import pytest

from pid.cli import JOBS

A, B = "The café was closed.", "The café was shut."


@pytest.mark.parametrize("job", JOBS)
def test_help_is_one_screen_with_an_example(run, job):
    lines = run(job, "--help").splitlines()
    assert len(lines) <= 40 and any(line.startswith(f"  pid {job} ") for line in lines)


def test_predict_two_arguments(run, fast):
    probability = fast.predict_proba([(A, B)])[0]
    assert run("predict", A, B) == f"paraphrase\t{probability:.3f}\n"
    expected = {"a": A, "b": B, "probability": probability, "paraphrase": False}
    assert run("predict", A, B, "--threshold=1", "--format=jsonl") == [expected]


@pytest.mark.parametrize(
    "content",
    [
        f"a\tb\n{A}\t{B}\n".encode(),
        f"Sentence2;Sentence1\r\n{B};{A}\r\n".encode("cp1252"),
        f"source,target\n{A},{B}\n".encode("utf-16"),
    ],
)
def test_a_file_gives_the_arguments_result(run, tmp_path, content):
    (tmp_path / "pairs [1].csv").write_bytes(content)
    from_file = run("predict", "--input", tmp_path / "pairs [1].csv", "--format=jsonl")
    assert from_file == run("predict", A, B, "--format=jsonl")


def test_a_bad_record_keeps_its_place_and_the_job_goes_on(run, monkeypatch):
    records = [{"a": A, "b": ""}, {"a": A, "b": "word " * 600}, {"a": A, "b": B, "id": 7}]
    lines = [json.dumps(record) for record in records]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([*lines[:2], "{broken", lines[2]])))
    found = run("predict", "--input=-", "--format=jsonl")
    assert [record.get("reason") for record in found] == ["empty", "too_long", "bad_json", None]
    assert [record["paraphrase"] for record in found] == [False, False, False, True]
    assert found[3]["fields"] == {"id": 7}


def test_evaluate_counts_what_it_leaves_out(run, tmp_path, caplog):
    (tmp_path / "pairs.csv").write_text(f"a,b,label\n{A},{B},yes\n{B},{A},no\n{A},{B},\n")
    [scores] = run("evaluate", "--input", tmp_path / "pairs.csv", "--format=jsonl")
    assert (scores["pairs"], scores["accuracy"], scores["recall"]) == (2, 0.5, 1)
    assert "skipped 1 pairs with no label (first at line 4)" in caplog.text


def test_explain_shows_borrowed_weights(run):
    pair = ("The archdeacon sailed to qzxv.", "The bishop sailed.")
    [record] = run("explain", *pair, "--format=jsonl")
    units = {unit["unit"]: unit for unit in record["units_a"]}
    assert [units[word]["source"] for word in ("the", "archdeacon", "qzxv")] == [
        "training",
        "knn",
        "no vector",
    ]
    assert f"knn: {', '.join(units['archdeacon']['neighbours'])}" in run("explain", *pair)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["predict", "one"], "two sentences"),
        (["predict", A, B, "--input=x"], "not both"),
        (["predict", A, B, "--threshold=50"], "threshold"),
        (["predict", A, B, "--model=absent"], "no such folder"),
        (["predict", "--input=absent"], "no such file"),
        (["explain", A, "word " * 600], "longer than 500"),
        (["evaluate"], "missing --input"),
        (["mine", "--input=-", "--against=-"], "stdin"),
    ],
)
def test_mistakes_get_one_line(run, words, message):
    assert message in run(*words, status=2)


def test_predict_needs_no_label_and_writes_a_table(run, fast, tmp_path):
    (tmp_path / "in.csv").write_text(f"id,a,b,label\n7,{A},{B},?\n")
    assert run("predict", f"--input={tmp_path}/in.csv", f"--output={tmp_path}/out.tsv") == ""
    row = f"{A}\t{B}\t{fast.predict_proba([(A, B)])[0]}\ttrue\t7\n"
    assert (tmp_path / "out.tsv").read_text() == "a\tb\tprobability\tparaphrase\tid\n" + row
