"""A trained network's raw outputs, with its own dictionary and with others."""

import dataclasses
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fixed_sentences import sentence_texts

from dge_jax.data.arrays import fitting_hints
from dge_jax.data.examples import Hint, Words, find
from dge_jax.data.lessons import replacements
from dge_jax.decoding.searcher import Searcher, SearchOptions
from dge_jax.editing.draft import Draft
from dge_jax.editing.instructions import Instructions
from dge_jax.editing.proposals import from_search
from dge_jax.model.generator import Generator, load_generator
from paracore.readers import read_pairs

_SAMPLES, _BATCH = 4, 32


def drafts_of(generator: Generator, texts: Sequence[str]) -> list[Draft]:
    plain, preprocessor = Instructions.of(raw=True), generator.preprocessor
    is_common = preprocessor.usage.common.__contains__
    return [Draft.of(plain.demands.brief(text, is_common), plain, preprocessor) for text in texts]


def tops(searcher: Searcher, drafts: Sequence[Draft]) -> list[str]:
    """What `dge decode --raw --n=1` gives."""
    found = from_search(searcher, drafts, [[()]] * len(drafts), 1, guarded=False)
    return [best[0].text if best else draft.brief.source for draft, best in zip(drafts, found, strict=True)]


def with_hints(draft: Draft, hints: Sequence[Hint]) -> Draft:
    placed = tuple(hint._replace(start=find(draft.example.source, hint.old)) for hint in hints)
    return dataclasses.replace(draft, example=draft.example._replace(hints=placed))


def other_dictionaries(drafts: list[Draft], references: list[list[Words]]) -> dict[str, list[Draft]]:
    own = [draft.example.hints for draft in drafts]
    oracle = [
        replacements(d.example.source, first) for d, (first, *_) in zip(drafts, references, strict=True)
    ]
    half = len(own) // 2
    choices = {
        "none": [()] * len(own),
        "another sentence's": own[half:] + own[:half],
        "oracle": [[hint._replace(marked=False) for hint in hints] for hints in oracle],
    }
    if drafts[0].preprocessor.config.steering:
        choices["oracle, marked"] = oracle
    return {name: list(map(with_hints, drafts, hints)) for name, hints in choices.items()}


def seen_hints(draft: Draft) -> list[Hint]:
    return fitting_hints(draft.example.hints, draft.preprocessor.vocabulary, draft.preprocessor.config)


def entry_use(drafts: list[Draft], references: list[list[Words]], texts: list[str]) -> dict[str, float]:
    """Percentages of the entries that the network saw. One occurs if its paraphrase does and is new."""
    occurrences = [
        [
            find(draft.example.source, hint.new) is None and any(find(w, hint.new) is not None for w in side)
            for side in (wanted, [draft.words_of(text)])
        ]
        for draft, wanted, text in zip(drafts, references, texts, strict=True)
        for hint in seen_hints(draft)
    ]
    reference, output = (100 * sum(column) / len(column) for column in zip(*occurrences, strict=True))
    return {"entries": len(occurrences) / len(drafts), "reference": reference, "output": output}


def samples(generator: Generator, searcher: Searcher, texts: list[str]) -> list[dict[str, Any]]:
    drafts = drafts_of(generator, random.Random(0).sample(texts, _SAMPLES))
    return [
        {
            "source": draft.brief.source,
            "output": output,
            "entries": [(" ".join(hint.old), " ".join(hint.new)) for hint in seen_hints(draft)],
        }
        for draft, output in zip(drafts, tops(searcher, drafts), strict=True)
    ]


def outputs(model: Path, test: Path, ablate: bool) -> dict[str, Any]:
    generator, pairs = load_generator(model), list(read_pairs(test))
    drafts = drafts_of(generator, [pair.a for pair in pairs])
    greedy, wide = (Searcher(generator, SearchOptions(beam, batch_size=_BATCH)) for beam in (1, 10))
    texts = {"1": tops(greedy, drafts), "10": tops(wide, drafts)}
    if not generator.preprocessor.config.entries:
        return {"texts": texts}
    references = [list(map(d.words_of, pair.references)) for d, pair in zip(drafts, pairs, strict=True)]
    use = {"1": entry_use(drafts, references, texts["1"])}
    for name, changed in other_dictionaries(drafts, references).items() if ablate else ():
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
