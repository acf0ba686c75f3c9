"""Our side of the training and decoding benchmarks, in a process of its own so that its memory can be read.

usage: network_worker.py train|decode|pipeline|texts WORK.json; prints the seconds of each pass.
"""

import functools
import itertools
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp

from dge_jax import Paraphraser
from dge_jax.checks import meaning
from dge_jax.data.arrays import to_batch
from dge_jax.data.config import DataConfig
from dge_jax.data.examples import Example
from dge_jax.data.pipeline import WIDTHS, Batches
from dge_jax.data.preprocessor import Preprocessor
from dge_jax.data.store import Store
from dge_jax.data.usage import Usage
from dge_jax.data.vocabulary import EOS, WordVocabulary
from dge_jax.decoding.searcher import Searcher, SearchOptions
from dge_jax.model.config import ModelConfig
from dge_jax.model.generator import SETUP, Generator, open_setup, untrained
from dge_jax.model.pure import PureNetwork
from dge_jax.training.setup import EXAMPLES
from paracore.cli import runtime
from paracore.training import parallel
from paracore.training.config import LoopConfig
from paracore.training.schedule import bucket
from paracore.training.update import initial_state, make_update

Work = dict[str, Any]


def seq2seq(work: Work) -> Generator:
    vocabulary, data = WordVocabulary(work["words"]), DataConfig(tokens="words", entries=0)
    config = ModelConfig(**work["model"])
    params = PureNetwork(config, data, len(vocabulary)).initialize(0)
    return Generator(config, Preprocessor(data, vocabulary, Usage({}, frozenset(), ()), None), params)


def stepper(pure: PureNetwork, params: Any) -> Callable[[Any], jax.Array]:
    update, state = (
        make_update(LoopConfig(), pure.loss, {}),
        parallel.replicate(initial_state(LoopConfig(), params)),
    )

    def step(batch: Any) -> jax.Array:
        nonlocal state
        state, totals = update(state, batch)
        return totals

    return step


def train(work: Work, report: Work) -> Callable[[], None]:
    generator, batches = seq2seq(work), []
    vocabulary, data = generator.preprocessor.vocabulary, generator.preprocessor.config
    for pairs in work["batches"]:
        examples = [
            Example(tuple(vocabulary.decode(a)), target=tuple(vocabulary.decode(b))) for a, b in pairs
        ]
        width = bucket(max(len(side) for pair in pairs for side in pair), WIDTHS)
        batches.append(to_batch(examples, vocabulary, data, len(pairs), (width, width)))
    step = stepper(generator.pure, generator.params)
    # Each weight outside the embedding takes part in three products of two operations for each token.
    report["flops_per_token"] = 6 * sum(
        array.size for name, array in generator.params.items() if name != "embedding"
    )
    report["peak_flops"] = matmul_peak()
    return lambda: jax.block_until_ready([step(batch) for batch in batches])


def matmul_peak(size: int = 2048) -> float:
    square, multiply = jnp.ones((size, size)), jax.jit(jnp.dot)
    return 2 * size**3 / min(timed(lambda: multiply(square, square).block_until_ready()) for _ in range(8))


def decode(work: Work, report: Work) -> Callable[[], None]:
    generator = seq2seq(work)
    vocabulary, bias = generator.preprocessor.vocabulary, generator.params["output_bias"].copy()
    bias[EOS] = -100  # Every output runs to its limit, as the peer's is made to.
    options = SearchOptions(work["beam"], shortlist=work["shortlist"], batch_size=len(work["batches"][0]))
    searcher = Searcher(generator, options)
    searcher.use(generator.params | {"output_bias": bias})
    examples = [Example(tuple(vocabulary.decode(row))) for rows in work["batches"] for row in rows]

    def one_pass() -> None:
        lengths = {len(best.words) + 1 for [best] in searcher.search(examples, n_best=1)}
        assert lengths == set(work["output_lengths"])

    return one_pass


def pipeline(work: Work, report: Work) -> Callable[[], None]:
    """Real steps from stored retrievals, and the speed of the input pipeline alone.

    The workdirs take their steps in turn, so that a machine whose speed drifts slows them alike.
    """
    runs, size = [], LoopConfig.batch_size
    for name, workdir in work["workdirs"].items():
        generator, store = untrained(open_setup(Path(workdir))), Store(Path(workdir) / SETUP / EXAMPLES)
        batches = Batches(store, generator.preprocessor, size, 0, range(size))
        steps = batches.schedule.steps_per_epoch
        reading = timed(functools.partial(list, map(batches.at, range(steps))))
        report[name] = {
            "steps_per_epoch": steps,
            "input_pairs_per_s": len(store.rows) / reading,
            "seconds": [],
        }
        runs.append((report[name]["seconds"], batches, stepper(generator.pure, generator.pure.initialize(0))))

    def one_pass() -> None:
        for seconds, _, _ in runs:
            seconds.append(0.0)
        for number, (seconds, batches, step) in itertools.product(range(work["steps"]), runs):
            began = time.perf_counter()
            step(batches.at(number)).block_until_ready()
            seconds[-1] += time.perf_counter() - began

    return one_pass


def texts(work: Work, report: Work) -> Callable[[], None]:
    """From text to text, with a stored model."""
    meaning.REMEMBERED = 0  # Or every pass after the first would find its verdicts ready.
    paraphraser = Paraphraser.load(work["model"], **work["options"])

    def one_pass() -> None:
        results = paraphraser.paraphrase(work["texts"], n=1, raw=work["raw"])
        report["outputs"] = [found.text for result in results for found in result.paraphrases]

    return one_pass


def timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


if __name__ == "__main__":
    runtime.keep_freed_memory()
    description, figures = json.loads(Path(sys.argv[2]).read_text()), {}
    run = {"train": train, "decode": decode, "pipeline": pipeline, "texts": texts}[sys.argv[1]](
        description, figures
    )
    passes = [timed(run) for _ in range(description["passes"])]
    print(json.dumps({"seconds": passes, **figures}))
