"""What a workdir fixes before the first step: settings, vocabulary, dictionary and examples."""

import dataclasses
import hashlib
import itertools
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dge_jax.data.config import DataConfig
from dge_jax.data.pairs import PairSource, load_pairs
from dge_jax.data.preprocessor import Preprocessor, fit_vocabulary
from dge_jax.data.retrievals import write_retrievals
from dge_jax.data.store import Store, write_store
from dge_jax.data.usage import Usage
from dge_jax.dictionary import Dictionary
from dge_jax.dictionary.build.aligned import Alignments
from dge_jax.model.config import ModelConfig
from dge_jax.model.generator import SETUP, SETUP_KIND, VERSION, Generator, open_setup
from dge_jax.training.presets import Preset
from paracore.errors import UserError
from paracore.readers import Pair, ReadOptions
from paracore.readers.corpus import read_corpus
from paracore.storage.artifacts import write_artifact
from paracore.storage.files import PathLike
from paracore.text.sentences import sentence_spans

EXAMPLES = "examples"
_TEXT_SENTENCE_WORDS = range(4, 25)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingData:
    """`text` is running text for substitution examples; each file gives `text_sentences` sentences."""

    train: Sequence[PairSource]
    dictionary: Dictionary | PathLike | Sequence[PathLike] = ()
    text: Sequence[PathLike] = ()
    text_sentences: int = 15_000
    options: ReadOptions | None = None
    workers: int = 1
    tf_data: bool = False

    def __post_init__(self) -> None:
        if self.workers < 1:
            raise UserError(f"workers must be at least 1, not {self.workers}")


def paraphrase_pairs(given: PairSource, name: str, options: ReadOptions | None) -> list[Pair]:
    name, pairs = load_pairs(given, name, options)
    usable = [pair for pair in pairs if pair.label is not False and pair.a.strip() and pair.b.strip()]
    if len(usable) < len(pairs):
        _log.warning(
            "%s: skipped %d of %d pairs that are labelled as different or have an empty side",
            name,
            len(pairs) - len(usable),
            len(pairs),
        )
    if not usable:
        raise UserError(f"{name}: holds no pair of paraphrases")
    return usable


def ensure_setup(
    workdir: Path, preset: Preset, sources: TrainingData, dev: Sequence[Pair], initial: Generator | None
) -> None:
    """Writes the setup of a new run, or refuses a resumed run whose settings or data have changed."""
    if sources.text and not preset.data.steering:
        raise UserError("--text gives substitution examples, which need --preset=editor or --steering")
    dictionary = _dictionary(preset, sources, initial)
    pairs = [
        (pair.a, b)
        for given in sources.train
        for pair in paraphrase_pairs(given, "pairs", sources.options)
        for b in pair.references
    ]
    running = [
        text for path in sources.text for text in itertools.islice(_sentences(path), sources.text_sentences)
    ]
    meta = dataclasses.asdict(preset) | {
        "model": preset.model.stored(),
        "inputs": {
            "train": _digest(pairs),
            "dev": _digest((pair.a, *pair.references) for pair in dev),
            "text": _digest(running),
            "dictionary": None if dictionary is None else dictionary.digest,
            "init": initial.digest if initial else None,
        },
    }
    if (workdir / SETUP).exists():
        _refuse_changes(
            workdir, _in_full(open_setup(workdir).meta), _in_full(meta), preset.loop.free_on_resume
        )
        return
    paired = list(dict.fromkeys(itertools.chain.from_iterable(pairs)))
    if initial:
        vocabulary = initial.preprocessor.vocabulary
    else:
        vocabulary = fit_vocabulary(preset.data, itertools.chain(*pairs, running))
    usage = Usage.fit(paired, running)
    if alignments := Alignments(pairs) if preset.data.mine_folds and preset.data.entries else None:
        dictionary = alignments.dictionary()
        _log.info("mined %d entries", len(dictionary))
    preprocessor = Preprocessor(
        preset.data, vocabulary, usage | initial.preprocessor.usage if initial else usage, dictionary
    )
    with write_artifact(workdir / SETUP, SETUP_KIND, VERSION, meta) as folder:
        preprocessor.save(folder)
        write_store(folder / EXAMPLES, pairs, running, preprocessor, alignments)
        if not sources.tf_data:
            write_retrievals(Store(folder / EXAMPLES), preprocessor, sources.workers)


def _dictionary(preset: Preset, sources: TrainingData, initial: Generator | None) -> Dictionary | None:
    if not preset.data.entries:
        if sources.dictionary:
            _log.warning("this network takes no entries, so --dictionary is not used")
        return None
    if preset.data.mine_folds:
        if sources.dictionary:
            raise UserError("--mine-folds makes the dictionary, so it takes no --dictionary")
        return None
    if isinstance(sources.dictionary, Dictionary):
        return sources.dictionary
    if sources.dictionary:
        return Dictionary.load(sources.dictionary)
    if initial:
        return initial.preprocessor.dictionary
    raise UserError("this network needs --dictionary; --preset=seq2seq trains without one")


def _sentences(path: PathLike) -> Iterator[str]:
    for paragraph in read_corpus(path):
        for start, end in sentence_spans(paragraph):
            if len(paragraph[start:end].split()) in _TEXT_SENTENCE_WORDS:
                yield paragraph[start:end]


def _digest(records: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for record in records:
        digest.update(json.dumps(record).encode())
    return digest.hexdigest()


def _in_full(meta: dict[str, Any]) -> dict[str, Any]:
    """A setting that is not stored has its default."""
    defaults = {"model": vars(ModelConfig()), "data": vars(DataConfig())}
    return {group: defaults.get(group, {}) | settings for group, settings in meta.items()}


def _refuse_changes(
    workdir: Path, stored: dict[str, Any], wanted: dict[str, Any], free: Sequence[str]
) -> None:
    changes = [
        f"the content of --{name}"
        if group == "inputs"
        else f"--{name.replace('_', '-')} ({stored[group][name]}, now {value})"
        for group, settings in wanted.items()
        for name, value in settings.items()
        if name not in free and stored[group].get(name, value) != value
    ]
    if changes:
        raise UserError(
            f"{workdir}: this run began otherwise, in {' and '.join(changes)}; "
            "use a new --workdir, with --init to start from this one's weights"
        )
