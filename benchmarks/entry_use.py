"""When a text counts as using a dictionary's entry."""

from collections.abc import Iterable

from dge_jax.data.examples import Words, find


def is_used(paraphrase: Words, source: Words, texts: Iterable[Words]) -> bool:
    """Whether one of the texts holds the paraphrase and the source does not."""
    return find(source, paraphrase) is None and any(find(text, paraphrase) is not None for text in texts)
