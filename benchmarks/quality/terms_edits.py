"""A random sample of the fixes that a list writes, each alone in its sentence, for a reader to judge.

python -m benchmarks.quality.terms_edits LIST PATH... [--count 100] [--seed 0]
"""

import argparse
import random
import sys

from dge_jax import Glossary
from dge_jax.jobs.terms import documents_in
from dge_jax.terms.matching import Matcher
from dge_jax.terms.mending import rewritten
from dge_jax.terms.prose import Prose
from paracore.markup import parse_document, syntax_of
from paracore.text.sentences import sentence_spans


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("list")
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    matcher = Matcher(Glossary(given.list), inflect=True, careful=True)
    # Documentation repeats itself, so a sentence counts once.
    edits: set[tuple[str, str]] = set()
    for file in documents_in(given.paths):
        for passage in parse_document(file.read_text(encoding="utf-8"), syntax_of(file) or "text").passages:
            for match in matcher.find(Prose(passage.markup, passage.is_heading)):
                for start, end in sentence_spans(passage.text) if match.edits else ():
                    if start <= match.start < end:
                        after = rewritten(passage.text, match.edits)
                        edits.add(
                            (passage.text[start:end], after[start : end + len(after) - len(passage.text)])
                        )
    print(f"{len(edits)} distinct fixes", file=sys.stderr)
    for number, (before, after) in enumerate(random.Random(given.seed).sample(sorted(edits), given.count), 1):
        print(f"{number}. BEFORE: {before}\tAFTER: {after}")


if __name__ == "__main__":
    main()
