"""usage: dge decode --input F --output F [--model M] [--beam 10] [--raw] [--shard I/N]

Paraphrases a file of any size to JSON Lines or a table. The same command again resumes it.

example: dge decode --input=questions.txt --output=paraphrases.jsonl --n=5
"""

import sys
from pathlib import Path

import jax
from absl import flags as absl_flags

from dge_jax.cli import hosts, steering
from dge_jax.cli.paraphrase import write_records
from dge_jax.jobs.decode import decode, is_json_lines, read_shard
from paracore.cli.command import require
from paracore.cli.reader_flags import read_options
from paracore.errors import UserError
from paracore.storage.buckets import publish
from paracore.storage.files import refuse_overwriting
from paracore.training import parallel

ADVANCED = steering.ADVANCED


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string("input", None, "Lines, a table or JSON Lines; - is stdin.", flag_values=flags)
    absl_flags.DEFINE_string(
        "output", None, "A .jsonl, .csv, .tsv, .xlsx or .parquet to write; - is stdout.", flag_values=flags
    )
    absl_flags.DEFINE_string("shard", None, "I/N: the I-th of N blocks, counted from 0.", flag_values=flags)
    steering.define_flags(flags)
    hosts.define_flags(flags)


def run(flags: absl_flags.FlagValues) -> None:
    require(flags, "input", "output")
    if flags.hosts and (flags.shard or flags.output == "-"):
        raise UserError("--hosts gives each host a shard and a file of its own: no --shard, no --output=-")
    index, count = hosts.parse_share("--shard=I/N", flags.shard or "0/1")
    hosts.join(flags)
    editor, instructions = steering.load(flags)
    output = Path(flags.output)
    if flags.hosts:
        index, count = jax.process_index(), jax.process_count()
        stem, dot, ending = (output.name, "", "") if is_json_lines(output) else output.name.partition(".")
        output = output.with_name(f"{stem}-{index:05d}-of-{count:05d}{dot}{ending}")
    if flags.output != "-":
        _check_output(output, [flags.input, flags.glossary, flags.dictionary, flags.model])
    sentences = read_shard(flags.input, read_options(flags), index, count)
    if flags.output == "-":
        write_records(sentences, editor, instructions, lambda record: sys.stdout.write(record.to_line()))
    else:
        with parallel.together("decoded"):
            steering.report(decode(sentences, output, editor, instructions))
            publish(output)


def _check_output(output: Path, inputs: list[str | None]) -> None:
    if output.exists() and not output.is_file():
        raise UserError(f"{output}: is no ordinary file; give a file name, or - for stdout")
    for written in (output, f"{output}.partial"):
        refuse_overwriting(written, inputs)
