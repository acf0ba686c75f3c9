"""usage: dge prepare --input FILE... --output FOLDER [--preset clean|quora|coco]

Turns pairs or captions into train.jsonl.gz, dev.jsonl and test.jsonl, and reports what was
dropped and what the splits share.

example: dge prepare --input quora_duplicate_questions.tsv --output data/quora
"""

import contextlib
import dataclasses
import sys
from typing import Any

from absl import flags as absl_flags

from dge_jax.data.datasets.prepare import KIND, PRESETS, SPLITS, Recipe, prepare, write_prepared
from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.errors import UserError, import_extra, import_tensorflow
from paracore.readers import pair_files
from paracore.storage.artifacts import refuse_replacing
from paracore.storage.files import exclusive, refuse_overwriting

_NUMBERS = {
    "max_words": "Drop a record with a longer sentence; 0 keeps all.",
    "cut_words": "Cut longer sentences to this length; 0 cuts none.",
    "folds": f"One cluster or record in this many is dev, and one is test. [{Recipe.folds}]",
    "dev_size": "Records in dev, for a random split.",
    "test_size": "Records in test, for a random split.",
    "seed": f"Decides the split, except by Quora's qids, and the captions kept. [{Recipe.seed}]",
}


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_multi_string(
        "input", [], "Pairs, COCO captions, SOURCES,TARGETS or tfds:NAME:SPLIT.", flag_values=flags
    )
    absl_flags.DEFINE_string("output", None, "The folder to write.", flag_values=flags)
    absl_flags.DEFINE_enum(
        "preset",
        "clean",
        list(PRESETS),
        "clean: split by cluster; quora, coco: the paper's.",
        flag_values=flags,
    )
    absl_flags.DEFINE_enum("split", None, SPLITS, "cluster (leak-free) or random.", flag_values=flags)
    for name, text in _NUMBERS.items():
        absl_flags.DEFINE_integer(name, None, text, flag_values=flags)
    for name in ("dev", "test"):
        text = f"A file of the ids in {name}, to rebuild a published split."
        absl_flags.DEFINE_string(f"{name}_ids", None, text, flag_values=flags)
    absl_flags.DEFINE_bool(
        "tfds", False, "Build a TFDS data set; --output is its data_dir.", flag_values=flags
    )
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues, arguments: list[str]) -> None:
    flags["input"].value = [*flags.input, *arguments]  # `--input captions_*.json` arrives as both.
    require(flags, "input", "output")
    id_files: dict[str, Any] = {
        name: flags[f"{name}_ids"].value for name in ("dev", "test") if flags[f"{name}_ids"].value
    }
    recipe = _recipe(flags, by_ids=bool(id_files))
    if flags.tfds:
        report = _build_tfds(flags, recipe, id_files)
    else:
        refuse_overwriting(
            flags.output, [*(f for path in flags.input for f in pair_files(path)), *id_files.values()]
        )
        refuse_replacing(flags.output, KIND)
        prepared = prepare(flags.input, recipe, read_options(flags), id_files)
        write_prepared(prepared, flags.output)
        report = prepared.report
    _print_report(report)


def _recipe(flags: absl_flags.FlagValues, by_ids: bool) -> Recipe:
    given: dict[str, Any] = {
        name: flags[name].value for name in ("split", *_NUMBERS) if flags[name].value is not None
    }
    recipe = dataclasses.replace(PRESETS[flags.preset], **given)
    if by_ids and given.keys() & {"split", "folds", "dev_size", "test_size"}:
        raise UserError("--dev-ids and --test-ids decide the split; leave out --split, --folds and the sizes")
    if recipe.split == "cluster" and given.keys() & {"dev_size", "test_size"}:
        raise UserError("--dev-size and --test-size need --split=random; size a cluster split with --folds")
    if "folds" in given:  # It takes the place of a preset's sizes.
        return dataclasses.replace(recipe, dev_size=flags.dev_size, test_size=flags.test_size)
    return recipe


def _build_tfds(flags: absl_flags.FlagValues, recipe: Recipe, id_files: dict[str, str]) -> dict[str, Any]:
    import_tensorflow()
    if not sys.stderr.isatty():
        import_extra("tensorflow_datasets", "train").disable_progress_bar()
    builders = import_extra("dge_jax.data.tfds_builders", "train").BUILDERS
    with exclusive(flags.output), contextlib.redirect_stdout(sys.stderr):
        builder = builders[flags.preset](
            flags.input, recipe, read_options(flags), id_files, data_dir=flags.output
        )
        builder.download_and_prepare()
    print(
        f"built tfds:{builder.name}/{builder.builder_config.name}:SPLIT; set TFDS_DATA_DIR to {flags.output}"
    )
    return builder.prepared.report


def _print_report(report: dict[str, Any]) -> None:
    rows = [(report["records"], "records read")]
    for group in ("dropped", "changed"):
        rows += [(count, f"{group}: {cause.replace('_', ' ')}") for cause, count in report[group].items()]
    rows += [(count, f"{name} examples") for name, count in report["examples"].items()]
    for places, shared in report["overlap"].items():
        name, _, other = places.partition(" in ")
        share = shared["sources"] / max(1, report["examples"][name])
        text = (
            f"{name} sources in {other} ({share:.1%}); {shared['any_sentence']:,} examples share a sentence"
        )
        rows.append((shared["sources"], text))
    for count, text in rows:
        print(f"{count:>9,}  {text}")
    for name in (name for name, count in report["examples"].items() if not count):
        print(f"{name} is empty; see --folds, or the sizes of --split=random", file=sys.stderr)
