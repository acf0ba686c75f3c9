"""The flags that `paraphrase`, `decode` and `explain` share."""

import collections
import logging

from absl import flags as absl_flags

from dge_jax.data.config import RETRIEVALS
from dge_jax.decoding.searcher import SearchOptions
from dge_jax.model.generator import load_generator
from dge_jax.options import CHANGES, Options
from dge_jax.pipeline.editor import Editor
from paracore.cli import runtime
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.cli.setting_flags import define_settings, given_settings
from paracore.readers import ReadOptions

ADVANCED = {
    "length_penalty",
    "shortlist",
    "retrieval",
    "batch_size",
    "trunks",
    "encoding",
    "separator",
    "header",
    "quoting",
    "sheet",
}
_DEFAULT_N = 3
_log = logging.getLogger(__name__)


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string(
        "model", "default", "default, lite, fast, a workdir or an exported folder.", flag_values=flags
    )
    absl_flags.DEFINE_integer("n", None, f"Most paraphrases for a sentence [{_DEFAULT_N}]", flag_values=flags)
    absl_flags.DEFINE_enum("change", "medium", CHANGES, "none applies the glossary alone.", flag_values=flags)
    absl_flags.DEFINE_multi_string("keep", [], "A phrase to leave as it is; repeatable.", flag_values=flags)
    absl_flags.DEFINE_multi_string("avoid", [], "A phrase never to write; repeatable.", flag_values=flags)
    absl_flags.DEFINE_string("glossary", None, "Pairs that always apply.", flag_values=flags)
    absl_flags.DEFINE_bool("inflect", False, "Apply the glossary as dge terms does.", flag_values=flags)
    absl_flags.DEFINE_string("dictionary", None, "Pairs to prefer to the model's own.", flag_values=flags)
    absl_flags.DEFINE_bool(
        "raw", False, "The network's plain beam: no promise, check or ranking.", flag_values=flags
    )
    absl_flags.DEFINE_bool("sample", False, "Draw varied candidates in place of a beam.", flag_values=flags)
    absl_flags.DEFINE_integer("seed", 0, "Which draw --sample makes.", flag_values=flags)
    absl_flags.DEFINE_enum("retrieval", None, RETRIEVALS, "In place of the model's own.", flag_values=flags)
    define_settings(flags, SearchOptions, defaults=True)
    runtime.define_flags(flags)
    define_reader_flags(flags)


def load(flags: absl_flags.FlagValues) -> tuple[Editor, Options]:
    options = SearchOptions(**given_settings(flags, SearchOptions))
    usual = min(_DEFAULT_N, options.beam) if flags.raw else _DEFAULT_N
    n = usual if flags.n is None else flags.n
    # The reader flags describe --input where there is one, and otherwise the glossary and the dictionary.
    describes_input = "input" in flags and flags.input
    reading = ReadOptions() if describes_input else read_options(flags)
    instructions = Options.of(
        n,
        flags.change,
        flags.keep,
        flags.avoid,
        flags.glossary,
        flags.dictionary,
        flags.raw,
        reading,
        flags.sample,
        flags.seed,
        flags.inflect,
    )
    runtime.start(flags)
    return Editor(load_generator(flags.model).retrieving(flags.retrieval), options), instructions


def report(reasons: collections.Counter[str | None]) -> None:
    """Counts the inputs that got no paraphrase, by reason."""
    failed = {reason: count for reason, count in reasons.most_common() if reason}
    if failed:
        causes = ", ".join(f"{count} {reason}" for reason, count in failed.items())
        _log.warning("no paraphrase for %d of %d inputs: %s", sum(failed.values()), reasons.total(), causes)
