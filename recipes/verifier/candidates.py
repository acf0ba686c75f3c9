"""Writes unchecked candidates that have no label yet, for the sentences in sources/.

python -m recipes.verifier.candidates MODEL OUTPUT.jsonl --split dev --sources 300
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

from dge_jax.decoding.searcher import SearchOptions
from dge_jax.model.generator import load_generator
from dge_jax.options import Options
from dge_jax.pipeline.editor import Editor
from dge_jax.pipeline.screening import Pool
from paracore.cli.runtime import cache_compilations, keep_freed_memory
from recipes.files import write_records
from recipes.verifier.data import labelled, split_of, written_sources

_TAKEN, _SWAP_SHARE = 4, 0.25
# A source, a candidate, and the way in which it was made.
Found = tuple[str, str, str]


def searched(model: Path, texts: list[str], draw: random.Random) -> Iterator[Found]:
    """The best of the beam, others at random, and now and then a dictionary's swap."""
    editor = Editor(load_generator(model), SearchOptions())
    for change, own in (("heavy", texts[::3]), ("medium", texts[1::3] + texts[2::3])):
        options = Options.of(change=change)
        sources = editor.parsed(own, options)
        for parsed, found in zip(sources, editor.candidates(sources, options), strict=True):
            honest = [item.candidate for item in Pool(parsed).honest(found, options.constraints)]
            beams, swaps = ([c.text for c in honest if (c.score is None) == flag] for flag in (False, True))
            chosen = dict.fromkeys(beams[:1] + draw.sample(beams, len(beams)))
            yield from ((parsed.requirements.source, text, "beam") for text in list(chosen)[:_TAKEN])
            if swaps and draw.random() < _SWAP_SHARE:
                yield parsed.requirements.source, draw.choice(swaps), "swap"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--split", choices=["train", "dev", "test"], default="train")
    parser.add_argument("--sources", type=int, required=True)
    given, draw = parser.parse_args(), random.Random(0)
    keep_freed_memory()
    cache_compilations()
    done = {row.source for row in labelled(given.split)}
    texts = [text for text in written_sources() if split_of(text) == given.split and text not in done]
    texts = draw.sample(texts, min(given.sources, len(texts)))
    found = searched(given.model, texts, draw)
    write_records(
        given.output, (dict(zip(("source", "candidate", "way"), row, strict=True)) for row in found)
    )


if __name__ == "__main__":
    main()
