"""Training a generator: joins the data, the network and the dev scores to the loop."""

import contextlib
import functools
import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax

from dge_jax.data.arrays import length_of
from dge_jax.data.config import MAX_TOKENS
from dge_jax.data.pairs import PairSource
from dge_jax.data.pipeline import Batches
from dge_jax.data.store import Store
from dge_jax.decoding.searcher import Searcher, SearchOptions
from dge_jax.dictionary import Dictionary
from dge_jax.model.generator import SETUP, Generator, load_generator, open_setup, untrained
from dge_jax.pipeline.surface import restore_surface
from dge_jax.training.presets import PRESETS, Preset
from dge_jax.training.setup import EXAMPLES, TrainingData, ensure_setup, paraphrase_pairs
from paracore.errors import UserError, import_extra
from paracore.metrics.bleu import generation_scores
from paracore.pure import Params
from paracore.readers import Pair, ReadOptions
from paracore.storage.buckets import fetch, local_copy
from paracore.storage.files import PathLike, exclusive
from paracore.training import loop, parallel

_DEV_EXAMPLES = 2500
# Without a length penalty, the score of a known output is its log-probability.
_DEV_SEARCH = SearchOptions(beam=1, length_penalty=0, shortlist=0, batch_size=32)
_log = logging.getLogger(__name__)


def train(
    pairs: PairSource | Sequence[PathLike],
    workdir: PathLike,
    *,
    dev: PairSource,
    preset: str | None = None,
    dictionary: Dictionary | PathLike | Sequence[PathLike] = (),
    init: PathLike | None = None,
    text: PathLike | Sequence[PathLike] = (),
    text_sentences: int = TrainingData.text_sentences,
    options: ReadOptions | None = None,
    workers: int = 1,
    tf_data: bool = False,
    **settings: Any,
) -> dict[str, float]:
    """Trains a generator or resumes its training, and returns the dev scores of the best checkpoint.

    `pairs` and `dev` are each a file or a list of (source, target); `pairs` may be several files. The other
    arguments, and `settings` such as `steps`, are the flags of `dge train`. With `workers` above 1, a
    script must call this under `if __name__ == "__main__"`.
    """
    for module in ("tensorboardX", *["tensorflow"] * tf_data):
        import_extra(module, "train")
    workdir, pairs, dev, dictionary, text = map(_local, (workdir, pairs, dev, dictionary, text))
    initial, given = load_generator(init) if init else None, _listed(pairs)
    are_files = given and all(isinstance(item, str | os.PathLike) for item in given)
    sources = TrainingData(
        given if are_files else [given], dictionary, _listed(text), text_sentences, options, workers, tf_data
    )
    chosen = _preset(preset, initial).changed(settings)
    return _train(chosen, sources, paraphrase_pairs(dev, "dev", options), Path(workdir), initial)


def _local(given: Any) -> Any:
    return list(map(local_copy, given)) if isinstance(given, list | tuple) else local_copy(given)


def _listed(given: PathLike | Iterable[Any]) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _preset(name: str | None, initial: Generator | None) -> Preset:
    """A model to fine-tune keeps its network, its data settings and its dictionary."""
    data = initial.preprocessor.config if initial else PRESETS["small"].data
    name = name or ("rewriter" if data.cased else "t5" if data.trunk else "small")
    if name not in PRESETS:
        raise UserError(f"no preset {name!r}; choose from {', '.join(PRESETS)}")
    if initial is None:
        return PRESETS[name]
    return Preset(initial.config, data, PRESETS[name].loop).changed({"mine_folds": 0})


def _train(
    preset: Preset, sources: TrainingData, dev: Sequence[Pair], workdir: Path, initial: Generator | None
) -> dict[str, float]:
    with contextlib.ExitStack() as held:
        with parallel.together("setup"):
            if parallel.is_leader():
                held.enter_context(exclusive(workdir / "training"))
                fetch(workdir)  # The last holder may have saved in the meantime.
                ensure_setup(workdir, preset, sources, dev, initial)
        if not parallel.is_leader():
            fetch(workdir)
        generator = untrained(open_setup(workdir))
        params = _starting_params(generator, preset.loop.seed, initial)
        store, share = Store(workdir / SETUP / EXAMPLES), parallel.own_rows(preset.loop.batch_size)
        batches = Batches(
            store, generator.preprocessor, preset.loop.batch_size, preset.loop.seed, share, sources.tf_data
        )
        stream = (
            batches.through_tf_data
            if sources.tf_data
            else functools.partial(batches.stream, workers=sources.workers)
        )
        _log.info(
            "%d parameters, %d examples, %d steps an epoch",
            sum(array.size for array in params.values()),
            len(store.lengths),
            batches.schedule.steps_per_epoch,
        )
        scores = DevScores(generator, dev, len(share) // jax.local_device_count())
        task = loop.Task(params, generator.pure.loss, stream, scores, "ibleu", generator.frozen())
        return loop.train(task, preset.loop, workdir)


def _starting_params(generator: Generator, seed: int, initial: Generator | None) -> Params:
    if initial is None:
        return generator.pure.initialize(seed)
    shapes = [
        {name: leaf.shape for name, leaf in tree.items()} for tree in (generator.pure.shapes, initial.params)
    ]
    if shapes[0] != shapes[1]:
        raise UserError("--init fixes the network's sizes; leave out the flags that change them")
    return initial.params


class DevScores:
    """Loss for each token of the first reference, and the scores of greedy outputs.

    If the batches' widths are set, it compiles for the widest alone, with a training batch's `rows`.
    """

    def __init__(self, generator: Generator, dev: Sequence[Pair], rows: int = 1) -> None:
        self._preprocessor = preprocessor = generator.preprocessor
        longest = max(preprocessor.config.ladder, default=MAX_TOKENS)
        if preprocessor.config.ladder:
            self._searcher = Searcher(
                generator, replace(_DEV_SEARCH, batch_size=min(max(rows, 1), _DEV_EXAMPLES)), (longest,)
            )
        else:
            self._searcher = Searcher(generator, _DEV_SEARCH)
        vocabulary = preprocessor.vocabulary
        self._pairs = [
            pair
            for pair in dev[:: len(dev) // (_DEV_EXAMPLES + 1) + 1]
            if max(length_of(vocabulary.words(text), vocabulary) for text in (pair.a, pair.b)) <= longest
        ]
        if not self._pairs:
            raise UserError(f"no dev pair is at most {longest} tokens long")
        if len(self._pairs) < len(dev):
            _log.info("scoring on %d of the %d dev pairs", len(self._pairs), len(dev))
        self._examples = [preprocessor.example(pair.a, pair.b) for pair in self._pairs]

    def __call__(self, params: Params) -> dict[str, float]:
        vocabulary, cased = self._preprocessor.vocabulary, self._preprocessor.usage.cased
        self._searcher.use(params)
        total = sum(reading.score for reading in self._searcher.read(self._examples))
        tokens = sum(length_of(example.target, vocabulary) for example in self._examples)
        found = self._searcher.search([example._replace(target=()) for example in self._examples], n_best=1)
        sources = [pair.a for pair in self._pairs]
        outputs = [
            restore_surface(source, self._preprocessor.tokens(source), best[0].words if best else (), cased)
            for source, best in zip(sources, found, strict=True)
        ]
        scores = generation_scores(outputs, sources, [pair.references for pair in self._pairs])
        return {"loss": -total / tokens, **{name: float(score) for name, score in scores.items()}}
