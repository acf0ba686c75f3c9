"""usage: dge explain TEXT... --output F.html|F.png [--model M] + the options of paraphrase

Draws each sentence's edits, the entries behind them, and the delete and insert attention maps.

example: dge explain "What are the best ways to overcome boredom?" --output=boredom.html
"""

from pathlib import Path

from absl import flags as absl_flags

from dge_jax.cli import steering
from dge_jax.explain.page import render_html
from dge_jax.explain.picture import render_png
from dge_jax.jobs.explain import explain
from paracore.cli.command import require
from paracore.errors import UserError
from paracore.storage.files import atomic_file, refuse_overwriting

ADVANCED = steering.ADVANCED


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string("output", None, "A self-contained .html page, or a .png.", flag_values=flags)
    steering.define_flags(flags)


def run(flags: absl_flags.FlagValues, texts: list[str]) -> None:
    require(flags, "output")
    suffix = Path(flags.output).suffix.lower()
    if suffix not in (".html", ".htm", ".png"):
        raise UserError(f"{flags.output}: the name must end in .html or .png")
    if not texts:
        raise UserError("give a sentence to explain; see --help")
    refuse_overwriting(flags.output, [flags.glossary, flags.dictionary])
    explanations = explain(texts, *steering.load(flags))
    content = (
        render_png(explanations) if suffix == ".png" else render_html(explanations).encode(errors="replace")
    )
    with atomic_file(flags.output) as stream:
        stream.write(content)
