import gzip
import io
import random
import subprocess
import sys
import tarfile
import tracemalloc

import pytest
from saving import PACKERS, as_bytes, save, sentence, zipped

from paracore.errors import UserError
from paracore.readers import (
    ReadOptions,
    lines,
    read_entries,
    read_lines,
    read_pairs,
    read_sentences,
    read_text,
    streams,
)

READERS = [read_lines, read_text, read_pairs, read_sentences, read_entries]


@pytest.mark.parametrize("seed", range(60))
def test_any_encoding_line_end_and_packing_gives_the_same_lines(tmp_path, seed):
    rng = random.Random(seed)
    expected = [sentence(rng) if rng.random() < 0.8 else "" for _ in range(30)] + ["The end."]
    assert list(read_lines(save(tmp_path, as_bytes("\n".join(expected) + "\n", rng)))) == expected


@pytest.mark.parametrize("seed", range(20))
def test_chunk_boundaries_change_nothing(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    expected = ["An ordinary line."] * 5 + [sentence(rng) if rng.random() < 0.8 else "" for _ in range(60)]
    data = "".join(line + "\r\n" for line in expected).encode(rng.choice(["utf-8", "utf-16", "cp1252"]))
    monkeypatch.setattr(streams, "CHUNK_BYTES", 4 * rng.randint(30, 60))
    assert list(read_lines(save(tmp_path, data))) == expected


def test_only_line_ends_end_a_line(tmp_path):
    expected = ["a\rb", "c\u2028d\x85e\x0cf", "g"]
    assert list(read_lines(save(tmp_path, "\n".join(expected) + "\n"))) == expected


def test_read_text_keeps_line_ends(tmp_path):
    text = "Café\r\n\r\nnext\nlast"
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert read_text(save(tmp_path, text.encode(encoding))) == text


def test_windows_1252_far_into_the_file_is_read_and_noted(tmp_path, caplog):
    caplog.set_level("INFO", "paracore")
    path = save(tmp_path, b"plain\n" * 50_000 + "café\n".encode("cp1252"))
    assert list(read_lines(path))[-1] == "café"
    assert "data: not UTF-8" in caplog.text


@pytest.mark.parametrize(("text", "encoding"), [("Привет мир", "cp1251"), ("你好世界你好", "gbk")])
def test_another_code_page_needs_its_flag(tmp_path, text, encoding):
    path = save(tmp_path, f"first\n{text}\n".encode(encoding))
    with pytest.raises(UserError, match="--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, ReadOptions(encoding=encoding))) == ["first", text]


def test_damaged_utf8_is_not_taken_for_windows_1252(tmp_path):
    with pytest.raises(UserError, match="data:1"):
        list(read_lines(save(tmp_path, "café naïve".encode() + b"\xe9\n")))


@pytest.mark.parametrize("pack", PACKERS)
def test_stdin_may_be_packed(monkeypatch, pack):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack("é\nb\n".encode()))))
    assert list(read_lines("-")) == ["é", "b"]


@pytest.mark.parametrize("pack", PACKERS[1:])
def test_a_download_cut_short_is_named(tmp_path, pack):
    data = pack("".join(f"line {n}\n" for n in range(5000)).encode())
    with pytest.raises(UserError, match="damaged or cut short"):
        list(read_lines(save(tmp_path, data[: len(data) // 2])))


def tarred():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return buffer.getvalue()


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (random.Random(0).randbytes(100_000), "is binary"),
        (bytes(100_000), "is binary"),
        (b"%PDF-1.7\n", "a PDF"),
        (zipped(b"x", ["[Content_Types].xml", "word/document.xml"]), "save it as xlsx, CSV"),
        (zipped(b"x", ["a", "b"]), "holds 2 files"),
        (tarred(), "tar archive"),
    ],
    ids=["random", "zeros", "pdf", "docx", "two members", "tar"],
)
def test_what_is_not_text_is_named(tmp_path, reader, content, cause):
    with pytest.raises(UserError, match=cause):
        list(reader(save(tmp_path, content)))


@pytest.mark.parametrize("reader", READERS)
def test_a_missing_file_a_folder_and_an_empty_file(tmp_path, reader):
    with pytest.raises(UserError, match="absent: no such file"):
        list(reader(tmp_path / "absent"))
    with pytest.raises(UserError, match="is a folder"):
        list(reader(tmp_path))
    assert list(reader(save(tmp_path, ""))) == []


@pytest.mark.parametrize("reader", [read_lines, read_pairs, read_sentences, read_entries])
def test_a_100_mb_line_is_refused_in_bounded_memory(tmp_path, reader):
    path = save(tmp_path, gzip.compress(b"word " * 200_000) * 100)
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match="data:1: the line is longer than 1,000,000"):
            list(reader(path))
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_the_limits_are_exact(tmp_path, monkeypatch):
    longest = "x" * lines.MAX_LINE_CHARACTERS
    assert list(read_lines(save(tmp_path, f"a\r\n{longest}\r\nb"))) == ["a", longest, "b"]
    with pytest.raises(UserError, match="data:2: the line is longer"):
        list(read_lines(save(tmp_path, f"a\n{longest}x\nb")))
    monkeypatch.setattr(lines, "MAX_TEXT_CHARACTERS", 5)
    assert read_text(save(tmp_path, "12345")) == "12345"
    with pytest.raises(UserError, match="longer than 5 characters"):
        read_text(save(tmp_path, "123456"))


@pytest.mark.parametrize("seed", range(40))
def test_damaged_files_give_a_result_or_a_user_error(tmp_path, seed):
    rng = random.Random(seed)
    pieces = [
        *'",;\t\n\n\r{}[]:|1 ',
        "text",
        "a,b\n",
        "phrase\tparaphrase\n",
        " ||| ",
        "0.5\n",
        '{"source": ',
        "é",
    ]
    for _ in range(25):
        content = "".join(rng.choices(pieces, k=rng.randint(1, 30)))
        path = save(tmp_path, content, rng.choice(["a", "a.csv", "a.json", "a.jsonl"]))
        options = ReadOptions(
            header=rng.choice([None, None, True, False]), columns=rng.choice([(), (), ("2",), ("1", "b")])
        )
        for reader in READERS:
            try:
                list(reader(path, options))
            except UserError as error:
                assert str(error).startswith((str(path), "--columns"))


@pytest.mark.parametrize(
    "wrong",
    [{"encoding": "klingon"}, {"encoding": "hex"}, {"separator": ""}, {"quoting": "all"}, {"columns": "ab"}],
)
def test_wrong_options_name_their_flag(wrong):
    with pytest.raises(UserError, match=f"--{next(iter(wrong))}"):
        ReadOptions(**wrong)


def test_the_import_is_light():
    code = "import sys, paracore.readers; print({'numpy', 'pandas', 'tensorflow', 'absl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
