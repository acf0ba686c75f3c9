"""Paraphrasing that a dictionary steers."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dge_jax.checks import Check
    from dge_jax.paraphraser import Paraphraser
    from dge_jax.results import Edit, Paraphrase, Result

__all__ = ["Check", "Edit", "Paraphrase", "Paraphraser", "Result"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that jobs which need no network do not wait for JAX.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = {"Paraphraser": "paraphraser", "Check": "checks"}.get(name, "results")
    return getattr(importlib.import_module(f"{__name__}.{home}"), name)
