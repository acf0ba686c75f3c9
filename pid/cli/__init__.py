"""The `pid` command."""

from collections.abc import Sequence

from paracore.cli.command import Job, dispatch

JOBS = {
    "predict": Job("pid.cli.predict", "Tell whether pairs of sentences mean the same."),
    "explain": Job("pid.cli.explain", "Show the units, weights and features behind a decision."),
    "mine": Job("pid.cli.mine", "Find the paraphrases within one file or across two."),
    "dedupe": Job("pid.cli.dedupe", "Group a file's duplicates, and keep one of each."),
    "evaluate": Job("pid.cli.evaluate", "Score a model on labelled pairs."),
    "train": Job("pid.cli.train", "Train an identifier."),
    "embed": Job("pid.cli.embed", "Learn vectors of words and phrases from running text."),
}


def main(argv: Sequence[str] | None = None) -> int:
    return dispatch("pid", JOBS, argv)
