"""Collects what `dge explain` draws."""

from collections.abc import Sequence

import numpy as np

from dge_jax.data.arrays import fitting_hints
from dge_jax.editing.editor import Editor, Outcome
from dge_jax.editing.explanation import Explanation
from dge_jax.editing.instructions import Instructions


def explain(texts: Sequence[str], editor: Editor, instructions: Instructions) -> list[Explanation]:
    return [_explanation(outcome, editor) for outcome in editor.run(texts, instructions)]


def _explanation(outcome: Outcome, editor: Editor) -> Explanation:
    """The first paraphrase's attention, averaged over the pieces of each word."""
    vocabulary, config = editor.generator.preprocessor.vocabulary, editor.generator.preprocessor.config
    if not outcome.proposals or not config.entries:
        return Explanation(outcome.result, (), (), np.zeros((0, 0)), np.zeros((0, 0)))
    example = outcome.proposals[0].example
    hints = fitting_hints(example.hints, vocabulary, config)
    weights = editor.searcher.read([example])[0].weights
    assert weights
    pieces = [len(vocabulary.encode_word(word)) for word in example.target]
    averaging = np.repeat(np.eye(len(pieces)) / pieces, pieces, axis=0)
    delete, insert = (side[:-1, : len(hints)].T @ averaging for side in weights)
    entries = tuple((" ".join(hint.old), " ".join(hint.new)) for hint in hints)
    return Explanation(outcome.result, entries, example.target, delete, insert)
