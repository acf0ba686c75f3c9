import csv
import gzip
import json

import openpyxl
import pyarrow.parquet as pq
import pytest

from paracore.errors import UserError
from paracore.readers import read_sentences
from paracore.storage import writers
from paracore.storage.files import atomic_file

TEXTS = ['Café, "so"\tthere', "two\nlines", "a\rb", "bell \x07 here", "日本語 😀", "007"]
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =A1", '=HYPERLINK("x")']


def written(path, records):
    with atomic_file(path) as stream:
        writers.write_records(stream, path, records)
    return path


@pytest.mark.parametrize(
    "name", ["a.csv", "a.TSV", "a.jsonl", "a.xlsx", "a.parquet", "a.csv.gz", "a.xz", "a.tsv.zst"]
)
def test_texts_come_back(tmp_path, name):
    path = written(tmp_path / name, ({"id": n, "text": text} for n, text in enumerate(TEXTS)))
    assert [(int(row.fields["id"]), row.text) for row in read_sentences(path)] == list(enumerate(TEXTS))


def test_the_extension_chooses_the_format(tmp_path):
    records = [{"a": "x", "fields": {"a": 1}}, {"a": None, "fields": {"late": [True]}}]
    assert written(tmp_path / "a.csv", records).read_text() == "a,input_a,late\nx,1,\n,,[true]\n"
    assert gzip.decompress(written(tmp_path / "a.tsv.gz", records).read_bytes()).startswith(b"a\tinput_a\t")
    assert list(map(json.loads, written(tmp_path / "a.out", records).read_text().splitlines())) == records
    assert pq.read_table(written(tmp_path / "a.parquet", records)).to_pydict() == {
        "a": ["x", None],
        "input_a": [1, None],
        "late": [None, "[true]"],
    }


def test_text_never_becomes_a_formula(tmp_path, caplog):
    records = [{"=name": text, "score": -1.5, "id": 2**60} for text in FORMULAS]
    sheet = openpyxl.load_workbook(written(tmp_path / "a.xlsx", records)).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [(t, "s") for t in ["=name", *FORMULAS]]
    assert (sheet["B2"].value, sheet["C2"].value) == (-1.5, str(2**60))
    _, *rows = csv.reader(written(tmp_path / "a.csv", records).read_text().splitlines())
    assert [row[:2] for row in rows] == [[f"'{text}", "-1.5"] for text in FORMULAS]
    assert "before 7 cells" in caplog.text


def test_what_a_sheet_cannot_hold_is_refused_not_cut(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="32,767 characters"):
        written(tmp_path / "a.xlsx", [{"text": "x" * 32_768}])
    monkeypatch.setattr(writers, "MAX_SHEET_ROWS", 2)
    with pytest.raises(UserError, match="2 rows"):
        written(tmp_path / "a.xlsx", [{"text": "x"}] * 2)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.jsonl.gz"])
def test_no_records_make_a_file_of_none(tmp_path, name):
    assert list(read_sentences(written(tmp_path / name, []))) == []
