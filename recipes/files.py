"""Where the recipes read, and how they write."""

import gzip
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

RECIPES = Path(__file__).parent


def data_folder() -> Path:
    if not os.environ.get("DGE_DATA"):
        raise SystemExit("set DGE_DATA to the folder of public data")
    return Path(os.environ["DGE_DATA"])


def read_rows(path: Path) -> list[list[str]]:
    """A table of ours, less its header. Quotation marks are text."""
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def read_records(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_records(path: Path, records: Iterable[Mapping[str, Any]]) -> None:
    write_lines(path, map(json.dumps, records))
