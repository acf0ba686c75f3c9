"""Collects what `dge explain` draws."""

from collections.abc import Sequence

import numpy as np

from dge_jax.data.arrays import fitting_pairs
from dge_jax.explain.explanation import AttentionMaps
from dge_jax.options import Options
from dge_jax.pipeline.editor import Editor, Outcome


def explain(texts: Sequence[str], editor: Editor, options: Options) -> list[AttentionMaps]:
    return [_explanation(outcome, editor) for outcome in editor.run(texts, options)]


def _explanation(outcome: Outcome, editor: Editor) -> AttentionMaps:
    """The first paraphrase's attention, averaged over the pieces of each word."""
    vocabulary, config = editor.generator.preprocessor.vocabulary, editor.generator.preprocessor.config
    if not outcome.candidates or not config.entries:
        return AttentionMaps(outcome.result, (), (), np.zeros((0, 0)), np.zeros((0, 0)))
    example = outcome.candidates[0].example
    phrase_pairs = fitting_pairs(example.phrase_pairs, vocabulary, config)
    weights = editor.searcher.read([example])[0].weights
    assert weights
    pieces = [len(vocabulary.encode_word(word)) for word in example.target]
    averaging = np.repeat(np.eye(len(pieces)) / pieces, pieces, axis=0)
    delete, insert = (side[:-1, : len(phrase_pairs)].T @ averaging for side in weights)
    entries = tuple((" ".join(phrase_pair.old), " ".join(phrase_pair.new)) for phrase_pair in phrase_pairs)
    return AttentionMaps(outcome.result, entries, example.target, delete, insert)
