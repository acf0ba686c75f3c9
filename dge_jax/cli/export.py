"""usage: dge export --model M --output D [--half] [--fluency-text F]...

Writes a workdir's best checkpoint, with its vocabulary and dictionary, as a folder that runs anywhere.

example: dge export --model=run --output=my-model
"""

from absl import flags as absl_flags

from dge_jax.jobs.export import export
from dge_jax.model.generator import load_generator, model_folder
from paracore.cli.command import require
from paracore.storage.files import refuse_overwriting


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string("model", None, "A training workdir, or a model.", flag_values=flags)
    absl_flags.DEFINE_string("output", None, "The folder to write.", flag_values=flags)
    absl_flags.DEFINE_bool("half", False, "Store the weights in 16 bits.", flag_values=flags)
    absl_flags.DEFINE_multi_string(
        "fluency_text",
        [],
        "Running text for a fluency check of its own, in place of fast's.",
        flag_values=flags,
    )


def run(flags: absl_flags.FlagValues) -> None:
    require(flags, "model", "output")
    refuse_overwriting(flags.output, [model_folder(flags.model), *flags.fluency_text])
    export(load_generator(flags.model), flags.output, flags.half, flags.fluency_text)
