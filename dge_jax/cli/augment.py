"""usage: dge augment --input F --output F [--n 5] [--seed N]

Writes a file of training examples again, with up to N varied paraphrases after each: a table, JSON Lines,
Rasa YAML or a SNIPS data set. Labels and entities are carried over. The same command again resumes it.

example: dge augment --input=nlu.yml --output=nlu-augmented.yml --n=8
"""

import logging

from absl import flags as absl_flags

from dge_jax.cli import steering
from dge_jax.jobs.augment.files import open_training_file
from dge_jax.jobs.augment.job import augment, journal_of
from dge_jax.jobs.augment.variety import CAUTION
from paracore.cli.command import require
from paracore.cli.reader_flags import read_options
from paracore.storage.files import refuse_overwriting

ADVANCED = steering.ADVANCED | {"raw", "sample"}
_LOG = logging.getLogger(__name__)


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string("input", None, "The training file; - is stdin.", flag_values=flags)
    absl_flags.DEFINE_string("output", None, "The file to write; - is stdout.", flag_values=flags)
    absl_flags.DEFINE_string("label", None, "The column of labels, or none.", flag_values=flags)
    absl_flags.DEFINE_float(
        "caution", CAUTION, "Higher chooses surer lines, with fewer new words.", 0, 1000, flag_values=flags
    )
    steering.define_flags(flags)
    for name, value in {"n": 5, "sample": True, "change": "heavy"}.items():
        flags.set_default(name, value)
    flags["n"].help, flags["seed"].help = "New lines for each example.", "Another seed gives other lines."


def run(flags: absl_flags.FlagValues) -> None:
    require(flags, "input", "output")
    for written in (flags.output, journal_of(flags.output)):
        refuse_overwriting(written, [flags.input, flags.glossary, flags.dictionary, flags.model])
    file = open_training_file(flags.input, flags.output, read_options(flags), flags.label)
    added, missing = augment(file, flags.output, *steering.load(flags), flags.caution)
    causes = ", ".join(f"{count} {reason}" for reason, count in missing.most_common())
    _LOG.info(
        "added %d of the %d lines asked for, to %d examples%s",
        *(sum(map(len, added)), flags.n * len(added), len(added), causes and f"; missing: {causes}"),
    )
