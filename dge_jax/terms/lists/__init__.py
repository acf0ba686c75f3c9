"""Word lists as people keep them."""

from pathlib import Path

from dge_jax.terms.entries import Term
from dge_jax.terms.lists.tables import read_table
from dge_jax.terms.lists.tbx import read_tbx
from dge_jax.terms.lists.vale import read_vale
from paracore.readers import ReadOptions
from paracore.storage.files import PathLike, suffix_of


def read_terms(path: PathLike, options: ReadOptions | None = None) -> list[Term]:
    """A Vale rule or style folder, a TBX file, or a table. What cannot be honoured is logged by name."""
    if Path(path).is_dir() or suffix_of(path) in (".yml", ".yaml"):
        return read_vale(Path(path), options)
    return (read_tbx if suffix_of(path) in (".tbx", ".xml") else read_table)(path, options)
