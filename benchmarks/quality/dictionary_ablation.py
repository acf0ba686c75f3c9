"""A model's top results on Quora, with its dictionary and with none, beside copying.

    DGE_DATA=data python -m benchmarks.quality.dictionary_ablation --workdir ablation [--split test]

The source is scored where the model abstains. The same command again resumes.
"""

import argparse
import dataclasses
import json
from pathlib import Path

from dge_jax.decoding.searcher import SearchOptions
from dge_jax.jobs.decode import decode
from dge_jax.jobs.evaluate import TRIALS
from dge_jax.model.generator import load_generator
from dge_jax.options import Options
from dge_jax.pipeline.editor import Editor
from paracore.cli import runtime
from paracore.metrics.bleu import generation_statistics
from paracore.metrics.significance import paired_test
from paracore.readers import read_lines, read_pairs, read_sentences
from recipes.files import data_folder

SYSTEMS = ("with", "without")


def write_results(model: str, system: str, questions: Path, output: Path) -> None:
    generator = load_generator(model)
    if system == "without":
        preprocessor = dataclasses.replace(generator.preprocessor, dictionary=None)
        generator = dataclasses.replace(generator, preprocessor=preprocessor)
    decode(read_sentences(questions), output, Editor(generator, SearchOptions()), Options.of(n=1))


def top_results(path: Path) -> list[str]:
    records = map(json.loads, read_lines(path))
    return [
        record["paraphrases"][0]["text"] if record["paraphrases"] else record["source"] for record in records
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--workdir", type=Path, required=True)
    parser.add_argument("--model", default="default")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    given = parser.parse_args()
    runtime.keep_freed_memory()
    questions = data_folder() / "quora" / "clean" / f"{given.split}.jsonl"
    pairs = list(read_pairs(questions))
    sources, references = [pair.a for pair in pairs], [pair.references for pair in pairs]
    found = {"copy": generation_statistics(sources, sources, references)}
    given.workdir.mkdir(parents=True, exist_ok=True)
    for system in SYSTEMS:
        output = given.workdir / f"{Path(given.model).name}-{given.split}-{system}.jsonl"
        if not output.exists():
            write_results(given.model, system, questions, output)
        found[system] = generation_statistics(top_results(output), sources, references)
    for system, metrics in found.items():
        print(
            json.dumps({"system": system, **{name: round(each.score, 2) for name, each in metrics.items()}})
        )
    tests = {
        name: paired_test(*(found[s][name] for s in SYSTEMS), TRIALS)
        for name in ("bleu", "self_bleu", "ibleu")
    }
    print(json.dumps({"p": tests}))


if __name__ == "__main__":
    main()
