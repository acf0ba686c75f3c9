"""Writes a generator's unchecked candidates for the sentences in sources/, to be labelled.

python -m recipes.verifier.candidates MODEL OUTPUT

Each part is a file of its own, so the same command resumes.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from dge_jax.constraints.promises import copy_key
from dge_jax.data.examples import Tag
from dge_jax.decoding.searcher import SearchOptions
from dge_jax.model.generator import load_generator
from dge_jax.options import Options
from dge_jax.pipeline.candidates import Candidate
from dge_jax.pipeline.editor import Editor
from dge_jax.pipeline.screening import Pool
from paracore.cli.runtime import cache_compilations, keep_freed_memory
from recipes.files import RECIPES, write_records

_PARTS, _HEAVY_PARTS, _SAMPLED = 16, 4, (1, 9)
_SWAP_SHARE = 0.35
# How many candidates a source gets, and how often the best light one is among them.
_TAKEN = {"heavy": (4, 0.4), "medium": (5, 1.0)}


def _picked(pool: Pool, change: str, draw: random.Random) -> list[Candidate]:
    """The best of each amount of change, which users will see, and others at random."""
    found, (count, light_share) = [item.candidate for item in pool.members], _TAKEN[change]
    by_tag = {tag: [candidate for candidate in found if candidate.example.tag == tag] for tag in Tag}
    light = by_tag[Tag.LIGHT][:1] if draw.random() < light_share else []
    others = [*(by_tag[Tag.HEAVY] if change == "heavy" else by_tag[Tag.LIGHT]), *by_tag[Tag.MEDIUM]]
    order = [*by_tag[Tag.HEAVY][:1], *by_tag[Tag.MEDIUM][:1], *light, *draw.sample(others, len(others))]
    searched = list({copy_key(candidate.text): candidate for candidate in order}.values())[:count]
    swaps = [c for c in by_tag[Tag.SUBSTITUTE] if all(c.text != other.text for other in searched)]
    return searched + (draw.sample(swaps, 1) if swaps and draw.random() < _SWAP_SHARE else [])


def _records(editor: Editor, texts: list[str], part: int) -> Iterator[dict[str, str]]:
    change, draw = "heavy" if part < _HEAVY_PARTS else "medium", random.Random(part)
    options = Options.of(change=change, sample=part in _SAMPLED, seed=part)
    for pool in editor.pools(editor.parsed(texts, options), options):
        for candidate in _picked(pool, change, draw):
            way = "swap" if candidate.score is None else "sample" if part in _SAMPLED else "beam"
            yield {"source": pool.parsed.requirements.source, "candidate": candidate.text, "way": way}


def main() -> None:
    keep_freed_memory()
    cache_compilations()
    editor, output = Editor(load_generator(sys.argv[1]), SearchOptions(batch_size=12)), Path(sys.argv[2])
    paths = sorted((RECIPES / "verifier" / "sources").glob("*.txt"))
    texts = [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    for part in range(_PARTS):
        if not (path := output / f"{part}.jsonl").exists():
            write_records(path, _records(editor, texts[part::_PARTS], part))
            print(path, flush=True)


if __name__ == "__main__":
    main()
