"""Writes unchecked candidates that have no label yet, for the sentences in sources/.

python -m recipes.verifier.candidates MODEL OUTPUT.jsonl --split dev --sources 300 [--messages] [--sample]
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
from recipes.verifier.data import labelled, messages, split_of, written_sources

_TAKEN, _SWAP_SHARE = 4, 0.25
# A source, a candidate, and the way in which it was made.
Found = tuple[str, str, str]


def searched(model: Path, texts: list[str], sample: bool, draw: random.Random) -> Iterator[Found]:
    """The best of the beam, others at random, and now and then a dictionary's swap."""
    editor = Editor(load_generator(model), SearchOptions(batch_size=16))
    for change, own in (("heavy", texts[::3]), ("medium", texts[1::3] + texts[2::3])):
        options = Options.of(change=change, sample=sample)
        sources = editor.parsed(own, options)
        for parsed, found in zip(sources, editor.candidates(sources, options), strict=True):
            honest = [item.candidate for item in Pool(parsed).honest(found, options.constraints)]
            beams, swaps = ([c.text for c in honest if (c.score is None) == flag] for flag in (False, True))
            chosen = dict.fromkeys(beams[:1] + draw.sample(beams, len(beams)))
            yield from (
                (parsed.requirements.source, text, "sample" if sample else "beam")
                for text in list(chosen)[:_TAKEN]
            )
            if swaps and draw.random() < _SWAP_SHARE:
                yield parsed.requirements.source, draw.choice(swaps), "swap"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--split", nargs="+", choices=["train", "dev", "test"], default=["train"])
    parser.add_argument("--sources", type=int, required=True)
    parser.add_argument("--messages", action="store_true", help="users' messages alone")
    parser.add_argument("--sample", action="store_true")
    given, draw = parser.parse_args(), random.Random(0)
    keep_freed_memory()
    cache_compilations()
    done = {row.source for split in given.split for row in labelled(split)}
    sources = messages() if given.messages else written_sources()
    texts = [text for text in sources if split_of(text) in given.split and text not in done]
    texts = draw.sample(texts, min(given.sources, len(texts)))
    found = searched(given.model, texts, given.sample, draw)
    write_records(
        given.output, (dict(zip(("source", "candidate", "way"), row, strict=True)) for row in found)
    )


if __name__ == "__main__":
    main()
