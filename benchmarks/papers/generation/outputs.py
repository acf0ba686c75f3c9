"""A trained network's raw outputs, with its own dictionary and with others."""

import dataclasses
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.data import sentence_texts
from benchmarks.entry_use import is_used
from dge_jax.data.arrays import fitting_pairs
from dge_jax.data.examples import PhrasePair, Words, find
from dge_jax.data.sampling import replacements
from dge_jax.decoding.searcher import Searcher, SearchOptions
from dge_jax.model.generator import Generator, load_generator
from dge_jax.options import Options
from dge_jax.pipeline.candidates import from_search
from dge_jax.pipeline.source import ParsedSource
from paracore.readers import read_pairs

_SAMPLES, _BATCH = 4, 32


def parse_all(generator: Generator, texts: Sequence[str]) -> list[ParsedSource]:
    plain, preprocessor = Options.of(raw=True), generator.preprocessor
    is_common = preprocessor.usage.common.__contains__
    return [
        ParsedSource.of(plain.constraints.requirements(text, is_common), plain, preprocessor)
        for text in texts
    ]


def tops(searcher: Searcher, sources: Sequence[ParsedSource]) -> list[str]:
    """What `dge decode --raw --n=1` gives."""
    found = from_search(searcher, sources, [[()]] * len(sources), 1, guarded=False)
    return [
        best[0].text if best else parsed.requirements.source
        for parsed, best in zip(sources, found, strict=True)
    ]


def with_pairs(parsed: ParsedSource, phrase_pairs: Sequence[PhrasePair]) -> ParsedSource:
    placed = tuple(
        phrase_pair._replace(start=find(parsed.example.source, phrase_pair.old))
        for phrase_pair in phrase_pairs
    )
    return dataclasses.replace(parsed, example=parsed.example._replace(phrase_pairs=placed))


def other_dictionaries(
    sources: list[ParsedSource], references: list[list[Words]]
) -> dict[str, list[ParsedSource]]:
    own = [parsed.example.phrase_pairs for parsed in sources]
    oracle = [
        replacements(d.example.source, first) for d, (first, *_) in zip(sources, references, strict=True)
    ]
    half = len(own) // 2
    choices = {
        "none": [()] * len(own),
        "another sentence's": own[half:] + own[:half],
        "oracle": [
            [phrase_pair._replace(marked=False) for phrase_pair in phrase_pairs] for phrase_pairs in oracle
        ],
    }
    if sources[0].preprocessor.config.steering:
        choices["oracle, marked"] = oracle
    return {name: list(map(with_pairs, sources, phrase_pairs)) for name, phrase_pairs in choices.items()}


def seen_pairs(parsed: ParsedSource) -> list[PhrasePair]:
    return fitting_pairs(
        parsed.example.phrase_pairs, parsed.preprocessor.vocabulary, parsed.preprocessor.config
    )


def entry_use(
    sources: list[ParsedSource], references: list[list[Words]], texts: list[str]
) -> dict[str, float]:
    """Percentages of the entries that the network saw which a reference uses, and which the output does."""
    occurrences = [
        [is_used(phrase_pair.new, parsed.example.source, side) for side in (wanted, [parsed.words_of(text)])]
        for parsed, wanted, text in zip(sources, references, texts, strict=True)
        for phrase_pair in seen_pairs(parsed)
    ]
    reference, output = (100 * sum(column) / len(column) for column in zip(*occurrences, strict=True))
    return {"entries": len(occurrences) / len(sources), "reference": reference, "output": output}


def samples(generator: Generator, searcher: Searcher, texts: list[str]) -> list[dict[str, Any]]:
    sources = parse_all(generator, random.Random(0).sample(texts, _SAMPLES))
    return [
        {
            "source": parsed.requirements.source,
            "output": output,
            "entries": [
                (" ".join(phrase_pair.old), " ".join(phrase_pair.new)) for phrase_pair in seen_pairs(parsed)
            ],
        }
        for parsed, output in zip(sources, tops(searcher, sources), strict=True)
    ]


def outputs(model: Path, test: Path, ablate: bool) -> dict[str, Any]:
    generator, pairs = load_generator(model), list(read_pairs(test))
    sources = parse_all(generator, [pair.a for pair in pairs])
    greedy, wide = (Searcher(generator, SearchOptions(beam, batch_size=_BATCH)) for beam in (1, 10))
    texts = {"1": tops(greedy, sources), "10": tops(wide, sources)}
    if not generator.preprocessor.config.entries:
        return {"texts": texts}
    references = [list(map(d.words_of, pair.references)) for d, pair in zip(sources, pairs, strict=True)]
    use = {"1": entry_use(sources, references, texts["1"])}
    for name, changed in other_dictionaries(sources, references).items() if ablate else ():
        texts[name] = tops(greedy, changed)
        if name != "none":
            use[name] = entry_use(changed, references, texts[name])
    questions = [text for text in sentence_texts("dev") if text.endswith("?")]
    drawn = {"test": [pair.a for pair in pairs], "written": questions}
    return {
        "texts": texts,
        "use": use,
        "samples": {name: samples(generator, wide, sources) for name, sources in drawn.items()},
    }
