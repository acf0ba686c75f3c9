"""usage: pid evaluate --input FILE

Scores a model on labelled pairs, beside the accuracy of always giving the commoner label.

  pid evaluate --input msr_paraphrase_test.txt --model fast
"""

from dataclasses import asdict

from absl import flags as absl_flags

from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from pid.cli.common import define_model_flags, load_identifier, print_record
from pid.training.labelled import read_labelled


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string("input", None, "A file of labelled pairs, or - for stdin.", flag_values=flags)
    define_model_flags(flags)
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues) -> None:
    require(flags, "input")
    identifier = load_identifier(flags)
    scores = asdict(identifier.evaluate(*read_labelled(flags.input, read_options(flags)), flags.threshold))
    if flags.format == "jsonl":
        print_record(scores)
        return
    for name, value in scores.items():
        print(f"{name.replace('_', ' '):<18}{value:{',' if name == 'pairs' else '.1%'}}")
