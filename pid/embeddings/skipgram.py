"""Learning the vectors of words and phrases from running text (section 3), resumably."""

import contextlib
import hashlib
import json
import logging
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from paracore.errors import UserError, import_extra
from paracore.readers import ReadOptions
from paracore.readers.corpus import corpus_files, read_corpus
from paracore.storage.artifacts import write_artifact
from paracore.storage.files import PathLike, atomic_file, sidecar
from paracore.text.tokens import words
from pid.embeddings.phrases import Bigram, Phrases, lexicon_phrases, statistical_phrases
from pid.embeddings.vectors import KIND, VERSION, Embeddings

PHRASE_SOURCES = ("lexicon", "statistical", "none")

_LOG = logging.getLogger(__name__)
_FIRST_RATE, _LAST_RATE = 0.05, 1e-4
_NEGATIVES = 5
_WORD2PHRASE_THRESHOLD = 100
# While counting, gensim drops the rarest units whenever it holds this many.
_MAX_COUNTED_UNITS = 10_000_000


@dataclass(frozen=True)
class SkipGram:
    phrases: str = "lexicon"
    width: int = 200
    window: int = 5
    epochs: int = 3
    min_count: int = 5
    max_units: int = 1_000_000
    subsample: float = 3e-5
    seed: int = 0

    def __post_init__(self) -> None:
        if self.phrases not in PHRASE_SOURCES:
            raise UserError(f"--phrases: choose from {', '.join(PHRASE_SOURCES)}")
        for name in ("width", "window", "epochs", "min_count", "max_units"):
            if getattr(self, name) < 1:
                raise UserError(f"--{name.replace('_', '-')} must be at least 1")
        if not 0 <= self.subsample < 1 or not 0 <= self.seed < 2**31 or self.width > 4096:
            raise UserError(
                "--subsample must be from 0 to 1, --seed from 0 to 2^31, and --width at most 4096"
            )


def two_word_phrases(headwords: Iterable[str]) -> list[Bigram]:
    """Section 3.1: the headwords that are two words, and two tokens."""
    split = (words(headword) for headword in headwords if headword.count(" ") == 1)
    return sorted({(parts[0], parts[1]) for parts in split if len(parts) == 2})


def embed(
    corpora: Sequence[PathLike],
    output: PathLike,
    config: SkipGram,
    lexicon: Sequence[Bigram] = (),
    options: ReadOptions | None = None,
    threads: int = 1,
) -> Embeddings:
    """Writes a folder of embeddings. The text waits on disk, so memory grows with the vocabulary alone.

    Each finished stage and epoch is kept beside `output` until the end, and the same call goes on from there.
    """
    meta = asdict(config)
    with write_artifact(output, KIND, VERSION, meta) as folder, _dropping_work_on_mistakes(output):
        work = _work_folder(output, [meta, list(lexicon), repr(options), [_stamp(path) for path in corpora]])
        paragraphs = (words(text) for path in corpora for text in read_corpus(path, options))
        text = _write_once(
            work / "words.txt", lambda: tqdm(paragraphs, "reading", unit=" lines", disable=None)
        )
        phrases = _find_phrases(text, config, lexicon, work / "phrases.json")
        if len(phrases):
            text = _write_once(work / "units.txt", lambda: map(phrases.reformat, _lines(work / "words.txt")))
        names, vectors = _train(text, config, work / "epoch.npz", threads)
        embeddings = Embeddings(names, vectors.astype(np.float16), phrases, config.phrases)
        embeddings.write(folder)
    shutil.rmtree(work.parent, ignore_errors=True)
    return embeddings


@contextlib.contextmanager
def _dropping_work_on_mistakes(output: PathLike) -> Iterator[None]:
    """Mending a mistake changes the input or the flags, so its work could never be resumed."""
    try:
        yield
    except UserError:
        shutil.rmtree(sidecar(output, "work"), ignore_errors=True)
        raise


def _stamp(path: PathLike) -> list[object]:
    """What changes when an input does. A pipe can never be known to be the same."""
    if str(path).startswith("tfds:"):
        return [str(path)]
    files = corpus_files(path) if Path(path).is_dir() else [Path(path)]
    return [
        (str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns)
        if file.is_file()
        else str(uuid.uuid4())
        for file in files
    ]


def _work_folder(output: PathLike, job: object) -> Path:
    work = sidecar(output, "work") / hashlib.sha256(json.dumps(job).encode()).hexdigest()[:16]
    if work.is_dir():
        _LOG.info("going on from the work saved in %s", work.parent)
    else:
        shutil.rmtree(work.parent, ignore_errors=True)
    work.mkdir(parents=True, exist_ok=True)
    return work


def _write_once(path: Path, sentences: Callable[[], Iterable[Sequence[str]]]) -> Path:
    if not path.exists():
        with atomic_file(path) as stream:
            stream.writelines(f"{' '.join(units)}\n".encode(errors="replace") for units in sentences())
    return path


def _lines(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8") as stream:
        yield from map(str.split, stream)


def _find_phrases(text: Path, config: SkipGram, lexicon: Sequence[Bigram], saved: Path) -> Phrases:
    if saved.exists():
        return Phrases.from_rows(json.loads(saved.read_bytes()))
    if config.phrases == "none":
        return Phrases()
    if config.phrases == "lexicon":
        phrases = lexicon_phrases(_lines(text), lexicon, config.min_count)
    else:
        phrases = statistical_phrases(_lines(text), config.min_count, _WORD2PHRASE_THRESHOLD)
    _LOG.info("%d phrases, %d of them continuous", len(phrases), sum(phrases.continuity.values()))
    with atomic_file(saved) as stream:
        stream.write(json.dumps(phrases.rows()).encode())
    return phrases


def _train(text: Path, config: SkipGram, saved: Path, threads: int) -> tuple[list[str], np.ndarray]:
    model = import_extra("gensim.models", "embed").Word2Vec(
        sg=1,
        vector_size=config.width,
        window=config.window,
        negative=_NEGATIVES,
        sample=config.subsample,
        min_count=config.min_count,
        max_vocab_size=_MAX_COUNTED_UNITS,
        max_final_vocab=config.max_units,
        alpha=_FIRST_RATE,
        seed=config.seed,
        workers=threads,
    )
    model.build_vocab(_lines(text))
    if not len(model.wv):
        raise UserError(
            f"no word occurs {config.min_count} times in the corpus; give more text or lower --min-count"
        )
    done = 0
    if saved.exists():
        with np.load(saved) as arrays:
            done, model.wv.vectors[:], model.syn1neg[:] = (
                int(arrays["done"]),
                arrays["inputs"],
                arrays["outputs"],
            )
    rates = np.linspace(_FIRST_RATE, _LAST_RATE, config.epochs + 1)
    for epoch in range(done, config.epochs):
        _LOG.info("epoch %d of %d: %d units", epoch + 1, config.epochs, len(model.wv))
        model.random.seed([config.seed, epoch])  # So that a resumed run draws what an unbroken one does.
        model.train(
            corpus_file=str(text),
            total_words=model.corpus_total_words,
            epochs=1,
            start_alpha=rates[epoch],
            end_alpha=rates[epoch + 1],
        )
        with atomic_file(saved) as stream:
            np.savez(stream, done=epoch + 1, inputs=model.wv.vectors, outputs=model.syn1neg)
    return model.wv.index_to_key, model.wv.vectors
