"""usage: pid predict A B | --input FILE

Tells whether two sentences mean the same: one line of output for each pair, in order.

  pid predict "The meeting was postponed." "The meeting was delayed."
  pid predict --input pairs.csv --format jsonl
"""

import itertools
import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

from absl import flags as absl_flags

from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.errors import UserError
from paracore.readers import Pair, pair_files, read_pairs
from paracore.storage.files import atomic_file, refuse_overwriting
from paracore.storage.writers import write_records
from pid.cli.common import (
    define_model_flags,
    load_identifier,
    print_record,
    print_row,
    two_sentences,
    verdict,
)
from pid.evaluation import check_threshold
from pid.identifier import Identifier
from pid.limits import checked_pairs, problem_of

_LOG = logging.getLogger(__name__)
_BATCH = 512


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string("input", None, "A file of pairs, or - for stdin.", flag_values=flags)
    absl_flags.DEFINE_string(
        "output", None, "A .jsonl, .csv, .tsv, .xlsx or .parquet to write.", flag_values=flags
    )
    define_model_flags(flags)
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues, arguments: list[str]) -> None:
    check_threshold(flags.threshold)
    pairs = _pairs(flags, arguments)
    identifier = load_identifier(flags)
    records = _records(pairs, identifier, flags)
    if flags.output not in (None, "-"):
        refuse_overwriting(flags.output, pair_files(flags.input or "-"))
        with atomic_file(flags.output) as stream:
            write_records(stream, flags.output, records)
        return
    for record in records:
        if flags.format == "text":
            texts = (record["a"], record["b"]) if flags.input else ()
            outcome = record.get("reason") or verdict(record["paraphrase"])
            print_row(outcome, f"{record['probability']:.3f}", *texts)
        else:
            print_record(record)


def _records(
    pairs: Iterator[Pair], identifier: Identifier, flags: absl_flags.FlagValues
) -> Iterator[dict[str, Any]]:
    reasons: Counter[str | None] = Counter()
    while batch := list(itertools.islice(pairs, _BATCH)):
        problems = [pair.problem or problem_of(pair.a, pair.b) for pair in batch]
        usable = [
            ("", "") if problem else (pair.a, pair.b) for pair, problem in zip(batch, problems, strict=True)
        ]
        probabilities = identifier.predict_proba(usable).tolist()
        for pair, problem, probability in zip(batch, problems, probabilities, strict=True):
            accepted = probability >= flags.threshold
            record = {"a": pair.a, "b": pair.b, "probability": probability, "paraphrase": accepted}
            optional = {"reason": problem, "fields": pair.fields}
            yield record | {key: value for key, value in optional.items() if value}
        reasons.update(filter(None, problems))
    for reason, count in reasons.items():
        _LOG.warning("%s: not scored, with the reason %s: %d", flags.input or "arguments", reason, count)


def _pairs(flags: absl_flags.FlagValues, arguments: list[str]) -> Iterator[Pair]:
    if flags.input is None:
        [(a, b)] = checked_pairs([two_sentences(arguments)])
        return iter([Pair(a, b, None, (b,), {}, 1)])
    if arguments:
        raise UserError("give two sentences or --input, not both")
    return read_pairs(flags.input, read_options(flags), keep_bad=True, labels=False)
