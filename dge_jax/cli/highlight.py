"""A paraphrase for the terminal."""

from dge_jax.explain.explanation import marked_pieces, printable
from dge_jax.results import Paraphrase

_NEW, _RESET = "\x1b[1;32m", "\x1b[0m"


def highlight(source: str, paraphrase: Paraphrase, colour: bool) -> str:
    """The paraphrase's text, with control characters escaped and, if `colour`, its new words in green."""
    if not colour:
        return printable(paraphrase.text)
    return "".join(
        f"{_NEW}{printable(text)}{_RESET}" if kind == "new" else printable(text)
        for kind, text in marked_pieces(source, paraphrase.edits)
        if kind != "old"
    )
