"""Decoding a whole file, or one shard of it, so that a killed job loses one chunk at most."""

import collections
import dataclasses
import itertools
import json
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from dge_jax.jobs.stream import OutputRecord, paraphrase_chunks
from dge_jax.options import Options
from dge_jax.pipeline.editor import Editor
from dge_jax.results import Result, table_rows
from paracore.errors import UserError
from paracore.readers import ReadOptions, Sentence, read_sentences
from paracore.storage.files import atomic_file, exclusive, naming_a_full_disk, replacing, sidecar, suffix_of
from paracore.storage.writers import TABLES, compression_of, write_records

_log = logging.getLogger(__name__)


def read_shard(path: str, options: ReadOptions | None, index: int, count: int) -> Iterator[Sentence]:
    """The `index`-th of `count` consecutive blocks of a file's records."""
    if count == 1:
        return read_sentences(path, options)
    if path == "-" or (Path(path).exists() and not Path(path).is_file()):
        raise UserError("--shard reads its input twice, so it needs a file and not a pipe")
    total = sum(1 for _ in read_sentences(path, options))
    return itertools.islice(
        read_sentences(path, options), total * index // count, total * (index + 1) // count
    )


def decode(
    sentences: Iterator[Sentence], output: Path, editor: Editor, instructions: Options
) -> collections.Counter[str | None]:
    """Writes OUTPUT.partial as JSON Lines, or goes on with it, then makes it OUTPUT. Counts the reasons."""
    named, output = output, output.resolve()
    partial, job_file = output.with_name(f"{output.name}.partial"), sidecar(output, "job")
    job = {"model": editor.generator.digest, **dataclasses.asdict(editor.options), **instructions.description}
    with naming_a_full_disk(output), exclusive(output):
        _claim(partial, job_file, job)
        with partial.open("a+b") as stream:
            reasons = _skip_finished(stream, sentences, partial)
            with tqdm(initial=reasons.total(), unit=" sentences", disable=None) as bar:
                for records in paraphrase_chunks(sentences, editor, instructions):
                    stream.write(
                        "".join(record.to_line() for record in records).encode(errors="backslashreplace")
                    )
                    stream.flush()
                    reasons.update(record.result.reason for record in records)
                    bar.update(len(records))
            os.fsync(stream.fileno())
        if is_json_lines(named):
            partial.replace(output)
        else:
            with partial.open("rb") as lines, replacing(output) as final:
                done = map(json.loads, lines)
                rows = (row for record in done for row in table_rows(record))
                write_records(final, named, rows if suffix_of(named) in TABLES else done)
            partial.unlink()
        job_file.unlink()
    return reasons


def is_json_lines(output: Path) -> bool:
    """Whether `output` is written as it is decoded, with no other format and no compression."""
    return suffix_of(output) not in TABLES and not compression_of(output)


def _claim(partial: Path, job_file: Path, job: dict[str, Any]) -> None:
    if not partial.exists() or not partial.stat().st_size:
        with atomic_file(job_file) as stream:
            stream.write(json.dumps(job).encode())
        return
    try:
        earlier = json.loads(job_file.read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(
            f"{partial}: is in the way, and no job is known to have begun it; remove it"
        ) from error
    if changed := [
        f"--{name.replace('_', '-')}" for name, value in job.items() if earlier.get(name, value) != value
    ]:
        raise UserError(f"{partial}: was begun with another {', '.join(changed)}; remove it to start again")


def _skip_finished(
    stream: IO[bytes], sentences: Iterator[Sentence], partial: Path
) -> collections.Counter[str | None]:
    """Consumes the sentences that the stream already answers, and drops a torn last line."""
    reasons: collections.Counter[str | None] = collections.Counter()
    stream.seek(0)
    whole = 0
    for line in stream:
        try:
            done = json.loads(line) if line.endswith(b"\n") else None
        except ValueError:
            done = None
        if not isinstance(done, dict):
            break
        sentence = next(sentences, None)
        if sentence is None or not _answers(done, sentence):
            raise UserError(
                f"{partial}:{reasons.total() + 1}: answers another input; remove it to start again"
            )
        reasons[done["reason"]] += 1
        whole += len(line)
    stream.truncate(whole)
    if whole:
        _log.info("resuming after %d records", reasons.total())
    return reasons


def _answers(done: dict[str, Any], sentence: Sentence) -> bool:
    expected = json.loads(OutputRecord(sentence, Result(sentence.text, ())).to_line())
    return all(json.dumps(done.get(key)) == json.dumps(expected.get(key)) for key in ("source", "fields"))
