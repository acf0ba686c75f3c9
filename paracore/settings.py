"""Validation shared by the frozen configuration classes."""

import dataclasses
from typing import Any

from paracore.errors import UserError


def setting(default: Any, help: str, low: float | None = None, high: float | None = None) -> Any:
    """A dataclass field with its help text and its range, both ends included."""
    return dataclasses.field(default=default, metadata={"help": help, "low": low, "high": high})


def choice(help: str, *choices: str) -> Any:
    """A field that takes one of `choices`, by default the first."""
    return dataclasses.field(default=choices[0], metadata={"help": help, "choices": choices})


def check_ranges(config: Any) -> None:
    for field in dataclasses.fields(config):
        value, low, high = getattr(config, field.name), field.metadata.get("low"), field.metadata.get("high")
        if value not in (choices := field.metadata.get("choices", [value])):
            raise UserError(f"{field.name.replace('_', '-')} must be {' or '.join(choices)}, not {value!r}")
        if low is None:
            continue
        if not (low <= value and (high is None or value <= high)):
            allowed = f"at least {low}" if high is None else f"from {low} to {high}"
            raise UserError(f"{field.name.replace('_', '-')} must be {allowed}, not {value}")
