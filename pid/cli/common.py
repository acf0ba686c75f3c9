"""The flags and the forms of output that the jobs share."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from absl import flags as absl_flags

from paracore.cli import runtime
from paracore.errors import UserError
from pid.evaluation import THRESHOLD
from pid.identifier import Identifier
from pid.stored import ENTAILMENT, VERIFIER, open_model


def define_model_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string(
        "model", "default", "default, fast, verifier, or a folder from pid train.", flag_values=flags
    )
    absl_flags.DEFINE_float(
        "threshold", THRESHOLD, "The least probability of a paraphrase.", flag_values=flags
    )
    absl_flags.DEFINE_enum("format", "text", ["text", "jsonl"], "The form of the output.", flag_values=flags)
    absl_flags.DEFINE_bool("strict", False, "Let no fact be added or dropped.", flag_values=flags)
    runtime.define_flags(flags)


def load_identifier(flags: absl_flags.FlagValues) -> Identifier:
    if open_model(flags.model).meta.get("family") in (ENTAILMENT, VERIFIER):
        runtime.start(flags)
    return Identifier.load(flags.model, strict=flags.strict)


def two_sentences(arguments: Sequence[str]) -> tuple[str, str]:
    if len(arguments) != 2:
        raise UserError(f"expected two sentences, each in quotes, not {len(arguments)}; see --help")
    return arguments[0], arguments[1]


def print_record(record: Mapping[str, Any]) -> None:
    print(json.dumps(record, ensure_ascii=False, default=str))


def print_row(*cells: object) -> None:
    """A line of tab-separated cells, whatever tabs and line breaks they hold."""
    print("\t".join(" ".join(str(cell).split()) for cell in cells))


def verdict(is_paraphrase: bool) -> str:
    return "paraphrase" if is_paraphrase else "different"
