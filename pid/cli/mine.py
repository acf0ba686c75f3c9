"""usage: pid mine --input FILE [--against FILE]

Finds the paraphrases among a file's sentences, or between two files'. Each pair comes with
its probability and line numbers, likeliest first; --groups joins the pairs into sets, which can chain
(pid dedupe makes groups that do not).

  pid mine --input questions.txt --groups
  pid mine --input new_tickets.csv --against faq.csv --format jsonl
"""

import logging
from typing import Any

from absl import flags as absl_flags

from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.errors import UserError
from paracore.readers import ReadOptions, Sentence, read_sentences
from pid.cli.common import define_model_flags, load_identifier, print_record, print_row
from pid.limits import is_too_long
from pid.mining.pairs import MinedPair

_LOG = logging.getLogger(__name__)


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string("input", None, "A file of sentences, or - for stdin.", flag_values=flags)
    absl_flags.DEFINE_string("against", None, "A second file, in which to seek them.", flag_values=flags)
    absl_flags.DEFINE_bool("groups", False, "Write the sets that the pairs connect.", flag_values=flags)
    absl_flags.DEFINE_integer(
        "neighbours",
        None,
        "Candidates for each sentence; else 5, and up to 50 close ones.",
        flag_values=flags,
    )
    define_model_flags(flags)
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues) -> None:
    require(flags, "input")
    if flags.input == flags.against == "-":
        raise UserError("only one of --input and --against can be stdin")
    identifier, options = load_identifier(flags), read_options(flags)
    first = _read(flags.input, options)
    second = None if flags.against is None else _read(flags.against, options)
    mined = identifier.mine(
        [sentence.text for sentence in first],
        None if second is None else [sentence.text for sentence in second],
        neighbours=flags.neighbours,
        threshold=flags.threshold,
    )
    if flags.groups:
        members = [("input", sentence) for sentence in first] + [
            ("against", sentence) for sentence in second or ()
        ]
        for number, group in enumerate(mined.groups, 1):
            _print_group(number, [members[at] for at in group], flags)
    else:
        for match in mined.pairs:
            _print_pair(match, first[match.a], (second or first)[match.b], flags.format)


def _read(path: str, options: ReadOptions) -> list[Sentence]:
    usable = []
    skipped: dict[str, list[int]] = {}
    for sentence in read_sentences(path, options):
        if problem := sentence.problem or ("too_long" if is_too_long(sentence.text) else None):
            skipped.setdefault(problem, []).append(sentence.line)
        else:
            usable.append(sentence)
    for problem, lines in skipped.items():
        _LOG.warning(
            "%s: skipped %d with the reason %s (first at line %d)", path, len(lines), problem, lines[0]
        )
    return usable


def _print_pair(match: MinedPair, a: Sentence, b: Sentence, form: str) -> None:
    if form == "text":
        print_row(f"{match.probability:.3f}", a.line, b.line, a.text, b.text)
        return
    record = {"a": a.text, "b": b.text, "probability": match.probability, "a_line": a.line, "b_line": b.line}
    print_record(record | ({"a_fields": a.fields, "b_fields": b.fields} if a.fields or b.fields else {}))


def _print_group(number: int, members: list[tuple[str, Sentence]], flags: absl_flags.FlagValues) -> None:
    if flags.format == "text":
        for side, sentence in members:
            print_row(number, f"{side}:{sentence.line}" if flags.against else sentence.line, sentence.text)
        return
    records: list[dict[str, Any]] = [
        {"text": sentence.text, "file": side, "line": sentence.line, "fields": sentence.fields}
        for side, sentence in members
    ]
    print_record({"group": number, "sentences": records})
