"""usage: pid dedupe --input FILE --output FILE [--threshold P] [--drop]

Groups the rows that say the same, and writes every row with its group and whether it is that
group's representative. Rows that differ in a number or a name stay apart.

  pid dedupe --input tickets.csv --output grouped.csv
  pid dedupe --input questions.txt --output unique.txt --drop
"""

import logging
from typing import Any

from absl import flags as absl_flags

from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.readers.lines import Source
from paracore.readers.round_trip import Table, opened_output
from paracore.storage.files import refuse_overwriting
from pid.cli.common import define_model_flags, load_identifier
from pid.evaluation import check_threshold
from pid.limits import TOO_LONG, is_too_long

_LOG = logging.getLogger(__name__)


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string("input", None, "Lines, a table or JSON Lines; - is stdin.", flag_values=flags)
    absl_flags.DEFINE_string("output", None, "The file to write; - is stdout.", flag_values=flags)
    absl_flags.DEFINE_bool("drop", False, "Write the representatives alone.", flag_values=flags)
    define_model_flags(flags)
    del flags.format  # The output's extension chooses it.
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues) -> None:
    require(flags, "input", "output")
    check_threshold(flags.threshold)
    refuse_overwriting(flags.output, [flags.input])
    table = Table.read(Source(flags.input, read_options(flags)))
    if long := [row.line for row in table.rows if is_too_long(row.text)]:
        _LOG.warning(
            "%s: %d rows are %s, so they join only their copies (first at line %d)",
            *(flags.input, len(long), TOO_LONG, long[0]),
        )
    with opened_output(flags.output) as stream:
        found = load_identifier(flags).dedupe([row.text for row in table.rows], threshold=flags.threshold)
        records = [
            _with_columns(row.values, group=group, representative=representative)
            for row, group, representative in zip(table.rows, *found, strict=True)
            if representative or not flags.drop
        ]
        # Plain lines have no room for a column, so they become a table unless they are only thinned out.
        form = ".tsv" if table.form == ".txt" and not flags.drop else table.form
        table._replace(form=form).write(stream, flags.output, records)
    groups = sum(found.representative)
    _LOG.info("%d rows in %d groups: %d duplicates", len(table.rows), groups, len(table.rows) - groups)


def _with_columns(values: dict[str, Any], **added: Any) -> dict[str, Any]:
    """An input column of the same name is kept as `input_NAME`."""

    def free(name: str) -> str:
        return free(f"input_{name}") if name in values else name

    return {free(name) if name in added else name: value for name, value in values.items()} | added
