"""Rules of the source tree that the linters do not hold."""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for package in ("dge_jax", "pid", "paracore"):
        for file in (ROOT / package).rglob("*.py"):
            for name in re.findall(r"^ *class (\w+)[(:\[]", file.read_text(encoding="utf-8"), re.MULTILINE):
                homes[name].append(str(file.relative_to(ROOT)))
    assert {"Paraphraser", "Identifier", "UserError"} <= homes.keys()
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
