"""Writes an identifier's train.jsonl and dev.jsonl, from $DGE_DATA and the model-written pairs.

python -m recipes.pid_default.data --output WORK
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

from paracore.readers import Pair, read_pairs
from pid.features.relations import Relations
from pid.stored import load_embeddings, open_model
from pid.training.generated import Perturber, generate
from recipes.default.pairs import written_rows
from recipes.files import data_folder, write_records
from recipes.pid_default import written
from recipes.pid_default.written import Example
from recipes.pid_fast.data import (
    BIMPM_OPTIONS,
    fast_quora_pairs,
    generation_questions,
    text_key,
    wordnet_examples,
)
from recipes.verifier.data import labelled, split_of

_QUORA, _MADE_UP, _REPEATS = 64_000, 5_000, 3
_DEV_QUORA, _DEV_WRITTEN = 2_400, 600


def _examples(pairs: Iterable[Pair]) -> list[Example]:
    return [(pair.a, pair.b, bool(pair.label)) for pair in pairs]


def _written(held_out: bool, editor: Perturber) -> dict[str, list[Example]]:
    """A tenth of the sources is held out, with everything made from them."""
    rows, misses = (
        [row for row in own if row[1:] and (split_of(row[0]) == "dev") == held_out]
        for own in (written_rows("rewrites") + written_rows("close"), written.near_miss_rows())
    )
    return {
        "near misses": list(written.near_misses(misses)) * (1 if held_out else _REPEATS),
        "paraphrases": list(written.paraphrases(rows)),
        "one synonym": list(written.one_synonym(rows, editor.random)),
        "falsified": list(written.falsified(rows, editor)),
        "renamed": list(written.renamed(rows, editor.random)),
        "same topic": list(written.same_topic(rows[::3], editor.random)),
    }


def _train(data: Path, wordnet: Path, editor: Perturber) -> dict[str, list[Example]]:
    quora = _examples(fast_quora_pairs(data)[:_QUORA])
    duplicates = [(a, b) for a, b, label in quora if label]
    made_up = generate(editor, duplicates, list(wordnet_examples(wordnet)), _MADE_UP)
    return {
        "Quora": quora,
        "MSRP": _examples(read_pairs(data / "msrp/msr_paraphrase_train.txt")) * _REPEATS,
        "PAWS": _examples(read_pairs(data / "paws/train.tsv")) * 2,
        "made up": [example[:3] for example in made_up],
        "sound": [(row.source, row.candidate, True) for row in labelled("train") if row.label == "sound"],
        **_written(False, editor),
    }


def _dev(data: Path, editor: Perturber) -> dict[str, list[Example]]:
    """`fast` has seen none of these, so they show the stack how far to trust it."""
    reserved, own = generation_questions(data), _written(True, editor)
    quora = _examples(read_pairs(data / "quora/bimpm/dev.tsv", BIMPM_OPTIONS))
    quora = [example for example in quora if reserved.isdisjoint(map(text_key, example[:2]))]
    return {
        "Quora": editor.random.sample(quora, _DEV_QUORA),
        "near misses": own["near misses"],
        "paraphrases": editor.random.sample(own["paraphrases"], _DEV_WRITTEN // 2),
        "falsified": editor.random.sample(own["falsified"] + own["renamed"], _DEV_WRITTEN // 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    flags, data = parser.parse_args(), data_folder()
    editor = Perturber(load_embeddings(), Relations.read(open_model("fast").path), (), seed=0)
    for name, parts in (("train", _train(data, flags.wordnet, editor)), ("dev", _dev(data, editor))):
        records = (
            {"a": a, "b": b, "label": label, "part": part} for part in parts for a, b, label in parts[part]
        )
        write_records(flags.output / f"{name}.jsonl", records)
        print(name, {part: len(examples) for part, examples in parts.items()})


if __name__ == "__main__":
    main()
