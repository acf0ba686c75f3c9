"""The `dge` command."""

from collections.abc import Sequence

from paracore.cli.command import Job, dispatch

JOBS = {
    "paraphrase": Job("dge_jax.cli.paraphrase", "Paraphrase sentences, a table or a document."),
    "decode": Job("dge_jax.cli.decode", "Paraphrase a file of any size, resumably."),
    "terms": Job("dge_jax.cli.terms", "Find and fix a word list's terms in documents."),
    "augment": Job("dge_jax.cli.augment", "Add paraphrases to a file of training examples."),
    "explain": Job("dge_jax.cli.explain", "Draw a paraphrase's edits and attention maps."),
    "evaluate": Job("dge_jax.cli.evaluate", "Score paraphrases beside the copy baseline."),
    "prepare": Job("dge_jax.cli.prepare", "Turn a public data set into training, dev and test files."),
    "train": Job("dge_jax.cli.train", "Train a generator."),
    "export": Job("dge_jax.cli.export", "Write a self-contained model folder."),
    "dictionary build": Job("dge_jax.cli.dictionary.build", "Compile dictionaries to an index."),
    "dictionary mine": Job("dge_jax.cli.dictionary.mine", "Learn a dictionary from sentence pairs."),
    "dictionary lookup": Job("dge_jax.cli.dictionary.lookup", "Show the entries retrieved for a sentence."),
}


def main(argv: Sequence[str] | None = None) -> int:
    return dispatch("dge", JOBS, argv)
