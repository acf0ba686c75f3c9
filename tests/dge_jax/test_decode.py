import csv
import errno
import gzip
import json
import os
import pickle
import random
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
import toy

from dge_jax import Paraphraser
from dge_jax.cli import main
from dge_jax.jobs import decode
from paracore.storage.files import exclusive

KILLS = int(os.environ.get("DGE_KILLS", 3))
LINES = [source for source, _ in toy.pairs()[:30]]
LINES[4:7] = ["", "word " * 300, "Zzz qqq, with no dictionary hit."]


@pytest.fixture(scope="module")
def flags(toy_model, tmp_path_factory):
    source = tmp_path_factory.mktemp("decode") / "in [é].txt"
    source.write_text("\n".join(LINES) + "\n")
    return ["decode", f"--input={source}", f"--model={toy_model}", "--raw", "--beam=3", "--batch-size=1"]


@pytest.fixture(scope="module")
def whole(flags, tmp_path_factory):
    output = tmp_path_factory.mktemp("whole") / "out.jsonl"
    assert main([*flags, f"--output={output}"]) == 0
    assert list(output.parent.iterdir()) == [output]
    return output.read_text()


def test_every_line_gets_a_record_in_its_place(whole):
    records = [json.loads(line) for line in whole.splitlines()]
    assert [record["source"] for record in records] == LINES
    assert [(record["reason"], len(record["paraphrases"])) for record in records[4:7]] == [
        ("empty", 0),
        ("too_long", 0),
        (None, 3),
    ]
    assert all(list(record) == ["source", "paraphrases", "reason"] for record in records)


def test_an_output_depends_on_neither_batch_nor_padding_nor_n_best(toy_model, whole):
    expected = [json.loads(line)["paraphrases"][:1] for line in whole.splitlines()][::-1]
    results = Paraphraser.load(toy_model, beam=3, batch_size=5).paraphrase(LINES[::-1], n=1, raw=True)
    for result, wanted in zip(results, expected, strict=True):
        assert [(p.text, p.score) for p in result.paraphrases] == [
            (p["text"], pytest.approx(p["score"], abs=1e-5)) for p in wanted
        ]


def test_joined_shards_equal_the_whole(flags, whole, tmp_path):
    for index in range(2):
        assert main([*flags, f"--shard={index}/2", f"--output={tmp_path}/{index}"]) == 0
    parts = [(tmp_path / str(index)).read_text() for index in range(2)]
    assert "".join(parts) == whole and all(parts)


def test_two_hosts_of_one_device_write_shards_that_equal_the_whole(flags, whole, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    for process in [
        toy.start_dge(*flags, f"--output={tmp_path}/out", f"--hosts={address},{i}/2") for i in range(2)
    ]:
        toy.finish(process)
    assert "".join((tmp_path / f"out-0000{i}-of-00002").read_text() for i in range(2)) == whole


@pytest.fixture
def stopped(flags, tmp_path, monkeypatch, capsys):
    """A job whose disk filled up after some records, the last one torn."""
    chunks = decode.paraphrase_chunks

    def filling_up(*arguments):
        yield next(chunks(*arguments))[:9]
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(decode, "paraphrase_chunks", filling_up)
        assert main([*flags, f"--output={tmp_path}/out"]) == 2
    assert f"{tmp_path}/out: No space left" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
    os.truncate(tmp_path / "out.partial", (tmp_path / "out.partial").stat().st_size - 20)
    return tmp_path / "out"


def test_a_stopped_job_goes_on_after_its_last_whole_record(flags, whole, stopped, capsys):
    assert main([*flags, f"--output={stopped}"]) == 0
    assert "resuming after 8 records" in capsys.readouterr().err
    assert stopped.read_text() == whole


def test_a_stopped_job_refuses_other_options_or_input(flags, stopped, capsys):
    for flag, named in (("--n=2", "another --n"), ("--shard=1/2", "answers another input")):
        assert main([*flags, flag, f"--output={stopped}"]) == 2
        assert named in capsys.readouterr().err


def test_a_job_killed_at_random_moments_ends_as_the_unbroken_one(flags, whole, tmp_path):
    source, partial, rng = tmp_path / "in.txt", tmp_path / "out.partial", random.Random(0)
    source.write_text(("\n".join(LINES) + "\n") * 12 * KILLS)
    command = [*flags, f"--input={source}", f"--output={tmp_path}/out"]

    def size():
        return partial.stat().st_size if partial.exists() else 0

    for kill in range(KILLS):
        process, before = toy.start_dge(*command), size()
        while process.poll() is None and size() <= before:
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.05))
        process.send_signal(signal.SIGINT if kill % 3 == 2 else signal.SIGKILL)
        _, log = process.communicate(timeout=120)
        assert process.returncode in (130, -signal.SIGKILL), log
        assert not (tmp_path / "out").exists()
    toy.finish(toy.start_dge(*command))
    assert (tmp_path / "out").read_text() == whole * 12 * KILLS


def test_stdin_to_a_reader_that_leaves_early_is_quiet(flags):
    process = toy.start_dge(*flags, "--input=-", "--output=-", stdin=subprocess.PIPE)
    process.stdin.write("How do I fix a car?\n" * 1000)
    process.stdin.close()
    assert json.loads(process.stdout.readline())["source"] == "How do I fix a car?"
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def test_a_tables_other_columns_and_a_bad_record_come_through(flags, tmp_path, capsys):
    source = tmp_path / "in.jsonl"
    source.write_text(
        '{"text": "How do I fix a car?", "intent": "repair"}\n{"text": broken\n{"text": "Hi", "id": 7}\n'
    )
    assert main([*flags, f"--input={source}", "--output=-"]) == 0
    good, bad, last = map(json.loads, capsys.readouterr().out.splitlines())
    assert (good["fields"], last["fields"]) == ({"intent": "repair"}, {"id": 7})
    assert bad["reason"] and not bad["paraphrases"]


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--output={input}", "overwrite the input"),
        ("--shard=2/2", "I from 0 to N-1"),
        ("--beam=129", "beam must be from 1 to 128"),
        ("--n=4", "holds no 4 results"),
        ("--keep=car", "--raw keeps no promise"),
        ("--model=missing", "not a generator"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(flags, tmp_path, capsys, flag, cause):
    assert (
        main([*flags, f"--output={tmp_path}/out", flag.format(input=flags[1].removeprefix("--input="))]) == 2
    )
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_second_job_on_an_output_is_refused(flags, tmp_path, capsys):
    with exclusive(tmp_path / "out"):
        assert main([*flags, f"--output={tmp_path}/out"]) == 2
    assert "another job" in capsys.readouterr().err


def test_a_table_has_a_row_for_each_paraphrase_or_reason(flags, whole, tmp_path):
    assert main([*flags, f"--output={tmp_path}/out.csv.gz"]) == 0
    with gzip.open(tmp_path / "out.csv.gz", "rt", newline="") as stream:
        rows = [(row["source"], row["paraphrase"], row["reason"]) for row in csv.DictReader(stream)]
    assert rows == [
        (record["source"], paraphrase["text"], record["reason"] or "")
        for record in map(json.loads, whole.splitlines())
        for paraphrase in record["paraphrases"] or [{"text": ""}]
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv.gz"]


def test_the_model_the_input_and_the_output_may_be_in_a_bucket(flags, toy_model, whole, bucket, capsys):
    [source] = [flag.removeprefix("--input=") for flag in flags if flag.startswith("--input=")]
    bucket.pipe("gs://b/in.txt", Path(source).read_bytes())
    assert main(["export", f"--model={toy_model}", "--output=gs://b/model"]) == 0
    job = [*flags, "--model=gs://b/model", "--input=gs://b/in.txt"]
    assert main([*job, "--output=gs://b/out/all.jsonl"]) == 0
    assert bucket.cat_file("gs://b/out/all.jsonl") == whole.encode()
    for mistake, message in (
        ("--output=gs://b/in.txt", "overwrite the input gs://b/in.txt"),
        ("--input=gs://b/no", "gs://b/no: no such file"),
    ):
        assert main([*job, "--output=gs://b/other.jsonl", mistake]) == 2
        assert message in capsys.readouterr().err
    assert [key for key in bucket.names() if "model/" not in key] == ["b/in.txt", "b/out/all.jsonl"]
    assert pickle.loads(pickle.dumps(Paraphraser.load("gs://b/model")))._origin.model == "gs://b/model"
