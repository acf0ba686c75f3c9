"""usage: dge train --train F... --dev F --dictionary F... --workdir D [--preset P] [--steps N] [--seed N]

Trains a generator on all devices. The same command again resumes it. Every setting of a preset has
a flag. Prints the best checkpoint's dev scores.

example: dge train --preset=small --train=train.tsv --dev=dev.tsv --dictionary=terms.tsv --workdir=run
"""

import json
import os

from absl import flags as absl_flags

from dge_jax.cli import hosts
from dge_jax.data.config import DataConfig
from dge_jax.model.config import ModelConfig
from dge_jax.training.job import train
from dge_jax.training.presets import PRESETS
from dge_jax.training.setup import TrainingData
from paracore.cli import runtime
from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.cli.setting_flags import define_settings, given_settings
from paracore.training import parallel
from paracore.training.config import LoopConfig

_MOST_WORKERS = 8
_CONFIGS = (LoopConfig, ModelConfig, DataConfig)
ADVANCED = {"trunks", "tf_data", *(name for config in _CONFIGS for name in config.__dataclass_fields__)} - {
    "steps",
    "seed",
    "batch_size",
    "learning_rate",
}


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_multi_string(
        "train", [], "Training pairs; repeat for several files.", flag_values=flags
    )
    absl_flags.DEFINE_string("dev", None, "Pairs that choose the best checkpoint.", flag_values=flags)
    absl_flags.DEFINE_multi_string(
        "dictionary", [], "A dictionary file or compiled folder.", flag_values=flags
    )
    absl_flags.DEFINE_string("workdir", None, "Folder for checkpoints and curves.", flag_values=flags)
    absl_flags.DEFINE_enum("preset", "small", list(PRESETS), "The network and its recipe.", flag_values=flags)
    absl_flags.DEFINE_string(
        "init", None, "Fine-tune this model: default, lite, fast or a folder.", flag_values=flags
    )
    absl_flags.DEFINE_multi_string("text", [], "Running text for substitution examples.", flag_values=flags)
    absl_flags.DEFINE_integer(
        "text_sentences",
        TrainingData.text_sentences,
        "Sentences taken from each --text.",
        1,
        flag_values=flags,
    )
    absl_flags.DEFINE_integer(
        "workers",
        max(1, min(_MOST_WORKERS, (os.cpu_count() or 1) // 2)),
        "Processes that retrieve at set-up and make steered batches; by default half the cores, at most 8.",
        1,
        flag_values=flags,
    )
    absl_flags.DEFINE_bool(
        "tf_data", False, "Retrieve inside tf.data at each step, not once at set-up.", flag_values=flags
    )
    for config in _CONFIGS:
        define_settings(flags, config, defaults=False)
    runtime.define_flags(flags)
    hosts.define_flags(flags)
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues) -> None:
    require(flags, "train", "dev", "workdir")
    runtime.start(flags)
    hosts.join(flags)
    given = {
        name: getattr(flags, name)
        for name in ("dev", "dictionary", "init", "text", "text_sentences", "workers", "tf_data")
    }
    given |= given_settings(flags, *_CONFIGS)
    preset = flags.preset if flags["preset"].present else None
    best = train(flags.train, flags.workdir, preset=preset, options=read_options(flags), **given)
    if parallel.is_leader():
        print(json.dumps(best))
