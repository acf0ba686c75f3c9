"""Paraphrasing that a dictionary steers."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dge_jax.checks import Check
    from dge_jax.dictionary import Dictionary
    from dge_jax.jobs.evaluate import evaluate
    from dge_jax.model.generator import load_generator
    from dge_jax.paraphraser import Paraphraser
    from dge_jax.results import Edit, Paraphrase, Result
    from dge_jax.terms.glossary import Finding, Glossary
    from dge_jax.training.job import train

__all__ = [
    "Check",
    "Dictionary",
    "Edit",
    "Finding",
    "Glossary",
    "Paraphrase",
    "Paraphraser",
    "Result",
    "evaluate",
    "load_generator",
    "train",
]
_HOMES = {
    "Check": "checks",
    "Dictionary": "dictionary",
    "Finding": "terms.glossary",
    "Glossary": "terms.glossary",
    "Paraphraser": "paraphraser",
    "evaluate": "jobs.evaluate",
    "load_generator": "model.generator",
    "train": "training.job",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that jobs which need no network do not wait for JAX.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'results')}"), name)
