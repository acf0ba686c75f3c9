"""Python before 3.11.5 (Debian 12 has 3.11.2) matches a possessive group wrongly, so no pattern holds one."""

import importlib
import pkgutil
import re

import pytest


def repeats_a_group_possessively(node):
    if not isinstance(node, list | tuple | re._parser.SubPattern):
        return False
    if len(node) and node[0] is re._parser.POSSESSIVE_REPEAT and node[1][2].getwidth() != (1, 1):
        return True
    return any(map(repeats_a_group_possessively, node))


@pytest.mark.parametrize(("pattern", "found"), [(r"a|(b(?:\.\w)*+)", True), (r"[ab]++(?>(?:\.\w)*)", False)])
def test_the_search_tells_a_group_from_a_character(pattern, found):
    assert repeats_a_group_possessively(re._parser.parse(pattern)) == found


@pytest.mark.parametrize(
    "package",
    [
        "paracore.text",
        "paracore.markup",
        "paracore.readers",
        "dge_jax.pipeline",
        "dge_jax.terms",
        "dge_jax.constraints",
    ],
)
def test_no_pattern_repeats_a_group_possessively(package):
    modules = pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    values = [value for module in modules for value in vars(importlib.import_module(module.name)).values()]
    patterns = [value for value in values if isinstance(value, re.Pattern)]
    assert patterns
    assert [p for p in patterns if repeats_a_group_possessively(re._parser.parse(p.pattern, p.flags))] == []
