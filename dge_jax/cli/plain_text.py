"""Records as lines for a person or a shell pipeline."""

import json
import os
import sys

from dge_jax.cli.highlight import highlight
from dge_jax.jobs.stream import OutputRecord


class PlainText:
    """An input with no paraphrase gets an empty line. Other columns follow each paraphrase, after tabs."""

    def __init__(self, n: int) -> None:
        self._between = "\n" if n > 1 else ""
        self._before = ""
        self._colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    def lines(self, record: OutputRecord) -> str:
        result = record.result
        texts = [highlight(result.source, paraphrase, self._colour) for paraphrase in result.paraphrases] or [
            ""
        ]
        fields = [
            value if isinstance(value, str) else json.dumps(value, default=str)
            for value in record.sentence.fields.values()
        ]
        before, self._before = self._before, self._between
        return before + "".join("\t".join(map(_one_cell, [text, *fields])) + "\n" for text in texts)


def _one_cell(text: str) -> str:
    return text.translate({ord("\t"): "\\t", ord("\n"): "\\n", ord("\r"): "\\r"})
