"""usage: pid train --train FILE... --workdir FOLDER [--preset NAME] [--embeddings PATH]

Trains an identifier on labelled pairs. A fifth of them choose the settings and calibrate it.

  pid train --train tickets.csv --workdir tickets-model
  pid train --train tickets.csv --preset entailment --workdir tickets-model
  pid train --train msr_paraphrase_train.txt --preset word+phrase --embeddings vectors --workdir msrp-model
"""

import logging
import math
from typing import TYPE_CHECKING, Any

from absl import flags as absl_flags

from paracore.cli import runtime
from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.cli.setting_flags import define_settings, given_settings
from paracore.errors import UserError
from paracore.storage.files import refuse_overwriting
from pid.entailment.settings import Tuning
from pid.presets import PRESETS
from pid.stored import ENTAILMENT
from pid.tfkld.weights import BACKOFFS, SCHEMES
from pid.training.labelled import read_labelled

if TYPE_CHECKING:
    from pid.training.cross_fitting import LabelledPair

_FOR_FEATURES = (
    "embeddings",
    "dictionary",
    "phrase_table",
    "parser",
    "weighting",
    "backoff",
    "k",
    "in_sample",
)
_FOR_ENTAILMENT = {"dev", *Tuning.__dataclass_fields__} - {"generated", "seed"}
ADVANCED = _FOR_ENTAILMENT - {"init", "dev", "steps"} | {"trunks"}
_LOG = logging.getLogger(__name__)


def define_flags(flags: absl_flags.FlagValues) -> None:
    string, strings = absl_flags.DEFINE_string, absl_flags.DEFINE_multi_string
    here: dict[str, Any] = {"flag_values": flags}
    strings("train", [], "A file of labelled pairs; repeat the flag for more.", **here)
    string("workdir", None, "The folder for the model.", **here)
    string("preset", "fast", f"{', '.join(PRESETS)}, {ENTAILMENT}.", **here)
    string("embeddings", None, "From pid embed, or word2vec, GloVe or fastText; else those of fast.", **here)
    absl_flags.DEFINE_multi_float("weight", [], "How much a pair counts: one for each --train.", **here)
    strings("dictionary", [], "Synonyms to add to WordNet's (fast, extended).", **here)
    strings("text", [], "More sentences, one a line, to edit into made-up pairs.", **here)
    string("phrase_table", None, "Paraphrases with probabilities, for METEOR and TERp.", **here)
    string("parser", None, "A spaCy pipeline for SEPIA, such as en_core_web_sm.", **here)
    absl_flags.DEFINE_enum("weighting", None, SCHEMES, "The units' weights.", **here)
    absl_flags.DEFINE_enum("backoff", None, BACKOFFS, "For unseen units.", **here)
    absl_flags.DEFINE_integer(
        "k", None, "Neighbours of an unseen unit, in place of the preset's choice.", **here
    )
    absl_flags.DEFINE_bool("in_sample", False, "Weigh training pairs by their own labels too.", **here)
    strings("dev", [], f"Held-out pairs, in place of a fifth of --train ({ENTAILMENT}).", **here)
    define_settings(flags, Tuning, defaults=False)
    runtime.define_flags(flags)
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues, arguments: list[str]) -> None:
    require(flags, "train", "workdir")
    paths = [*flags.train, *arguments]
    weights = flags.weight or [1.0] * len(paths)
    if len(weights) != len(paths) or not all(0 < weight < math.inf for weight in weights):
        raise UserError("give one --weight above 0 for each --train file, or none")
    refuse_overwriting(flags.workdir, [*paths, *flags.dev])
    preset = ENTAILMENT if flags.init and not flags["preset"].present else flags.preset.lower()
    for name in _FOR_FEATURES if preset == ENTAILMENT else sorted(_FOR_ENTAILMENT):
        if flags[name].present:
            raise UserError(f"the preset {preset} has no use for --{name.replace('_', '-')}")
    train = _tune if preset == ENTAILMENT else _fit
    train(flags, _read(flags, paths, weights))
    _LOG.info("wrote %s", flags.workdir)


def _read(flags: absl_flags.FlagValues, paths: list[str], weights: list[float]) -> list["LabelledPair"]:
    from pid.training.cross_fitting import LabelledPair

    return [
        LabelledPair(a, b, label, weight)
        for path, weight in zip(paths, weights, strict=True)
        for (a, b), label in zip(*read_labelled(path, read_options(flags)), strict=True)
    ]


def _fit(flags: absl_flags.FlagValues, examples: list["LabelledPair"]) -> None:
    from pid.training.recipe import Resources, choose_preset, train_and_store

    changes = {
        name: flags[name].value for name in ("backoff", "k", "in_sample", "generated", "parser", "seed")
    }
    preset = choose_preset(flags.preset, scheme=flags.weighting, **changes)
    sources = Resources(flags.embeddings, flags.dictionary, flags.text, flags.phrase_table)
    train_and_store(examples, preset, sources, flags.workdir)


def _tune(flags: absl_flags.FlagValues, examples: list["LabelledPair"]) -> None:
    from pid.training.stacking import Pairs, tune_and_store

    runtime.start(flags)
    dev = _read(flags, flags.dev, [1.0] * len(flags.dev))
    tune_and_store(Pairs(examples, dev, flags.text), Tuning(**given_settings(flags, Tuning)), flags.workdir)
