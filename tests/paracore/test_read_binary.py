import gzip
import io
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from saving import save

from paracore.errors import UserError
from paracore.readers import ReadOptions, read_entries, read_lines, read_pairs, read_sentences

A, B = 'The café, "Tom\'s", is shut.', "It has\nclosed."


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_sheet_is_a_table_with_its_own_row_numbers(tmp_path):
    rows = [["March"], [], [None, "Label", "B", "A", "id"], [None, True, B, A, 7], [], [None, 0, None, 12]]
    pairs = read_pairs(save(tmp_path, workbook(Pairs=rows, Hidden=[["a", "b"]])))
    assert [(*pair[:3], pair.fields, pair.line) for pair in pairs] == [
        (A, B, True, {"id": "7"}, 4),
        ("12", "", False, {"id": ""}, 6),
    ]


@pytest.mark.parametrize("header", [[], [["Text"]]])
@pytest.mark.parametrize("margin", [[], [None]])
def test_a_sheet_of_one_column(tmp_path, header, margin):
    path = save(tmp_path, workbook(Rows=[margin + row for row in [*header, [A], [B]]]))
    assert [row.text for row in read_sentences(path)] == [A, B]


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    path = save(tmp_path, workbook(Read_me=[["Our terms"]], Terms=[["lorry", "truck"], ["lift", "elevator"]]))
    for wrong in (None, "Words"):
        with pytest.raises(UserError, match="Read_me, Terms; choose one with --sheet"):
            list(read_entries(path, ReadOptions(sheet=wrong)))
    assert [entry[:2] for entry in read_entries(path, ReadOptions(sheet="terms"))] == [
        ("lorry", "truck"),
        ("lift", "elevator"),
    ]


def test_the_only_sheet_with_a_known_header_is_read_and_named(tmp_path, caplog):
    path = save(tmp_path, workbook(Notes=[["About this file"]], Rows=[["text"], [A]]))
    assert [row.text for row in read_sentences(path)] == [A]
    assert "only the sheet 'Rows' of 2" in caplog.text


def test_parquet_keeps_its_types_and_its_empty_cells(tmp_path):
    path = save(tmp_path, parquet(text=[A, None], references=[[B, A], []], weight=[0.5, float("nan")]))
    assert [(pair.a, pair.references, pair.fields) for pair in read_pairs(path)] == [
        (A, (B, A), {"weight": 0.5}),
        ("", ("",), {"weight": None}),
    ]


@pytest.mark.parametrize(
    "content", [workbook(Rows=[["text"], [A]]), parquet(text=[A])], ids=["xlsx", "parquet"]
)
def test_packed_piped_cut_or_given_for_plain_text(tmp_path, monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(content))))
    assert [row.text for row in read_sentences("-")] == [A]
    with pytest.raises(UserError, match="damaged or cut short"):
        read_sentences(save(tmp_path, content[:-20]))
    with pytest.raises(UserError, match="plain text is needed"):
        list(read_lines(save(tmp_path, content)))
