"""Flags made from the fields of a configuration class."""

import dataclasses
from typing import Any

from absl import flags as absl_flags

_DEFINERS: dict[Any, Any] = {
    bool: absl_flags.DEFINE_bool,
    int: absl_flags.DEFINE_integer,
    float: absl_flags.DEFINE_float,
    str: absl_flags.DEFINE_string,
}


def define_settings(flags: absl_flags.FlagValues, config: Any, *, defaults: bool) -> None:
    for field in dataclasses.fields(config):
        default = field.default if defaults else None
        _DEFINERS[field.type](field.name, default, field.metadata["help"], flag_values=flags)


def given_settings(flags: absl_flags.FlagValues, *configs: Any) -> dict[str, Any]:
    names = [field.name for config in configs for field in dataclasses.fields(config)]
    return {name: flags[name].value for name in names if flags[name].value is not None}
