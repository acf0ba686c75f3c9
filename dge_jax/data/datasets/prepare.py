"""From a public data set to train, dev and test examples, with an account of what was dropped."""

import gzip
import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from dge_jax.data.datasets.splits import (
    InputRow,
    Splits,
    Unit,
    cluster_split,
    id_split,
    overlap,
    random_split,
)
from paracore.errors import UserError
from paracore.readers import Pair, ReadOptions, read_lines, read_pairs
from paracore.storage.artifacts import write_artifact
from paracore.storage.files import PathLike

KIND, VERSION = "prepared data set", 1
SPLITS = ("cluster", "random")
_CAPTIONS_KEPT = 4


@dataclass(frozen=True)
class Recipe:
    """Words are what white space separates, and a limit of 0 is no limit.

    `captions` pairs off four of each record's sentences. One record or cluster in `folds` is
    dev and one is test, unless a random split is given its sizes.
    """

    split: str = "cluster"
    max_words: int = 0
    cut_words: int = 0
    captions: bool = False
    folds: int = 25
    dev_size: int | None = None
    test_size: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.split not in SPLITS:
            raise UserError(f"--split: choose {' or '.join(SPLITS)}, not {self.split!r}")
        if self.folds < 3:
            raise UserError("--folds: must be at least 3, for train, dev and test")
        for name in ("max_words", "cut_words", "dev_size", "test_size"):
            if (getattr(self, name) or 0) < 0:
                raise UserError(f"--{name.replace('_', '-')}: must not be negative")


PRESETS = {
    "clean": Recipe(),
    "quora": Recipe(split="random", max_words=30, dev_size=5000, test_size=4000),
    "coco": Recipe(split="random", cut_words=15, captions=True),
}


@dataclass(frozen=True)
class Prepared:
    """In `splits`, a train example has one reference. `report` is ready for JSON."""

    splits: Splits
    report: dict[str, Any]


def prepare(
    inputs: Sequence[PathLike],
    recipe: Recipe,
    options: ReadOptions | None = None,
    id_files: Mapping[str, PathLike] | None = None,
) -> Prepared:
    """`id_files` maps `dev` and `test` to lists of ids, and replaces the recipe's split."""
    dropped: Counter[str] = Counter()
    changed: Counter[str] = Counter()
    generator, units, ids_read, records = random.Random(recipe.seed), [], Counter[str | None](), 0
    for path in inputs:
        for pair in read_pairs(path, options, skipped=dropped):
            records += 1
            if id_files:
                ids_read[_id(pair)] += 1
            if examples := _examples(pair, recipe, generator, dropped, changed):
                units.append(Unit(examples, _id(pair), _qids(pair)))
    if not units:
        causes = ", ".join(f"{count:,} {cause.replace('_', ' ')}" for cause, count in dropped.items())
        raise UserError(f"{', '.join(map(str, inputs))}: no paraphrase pairs ({causes or 'it is empty'})")
    if id_files:
        splits = id_split(units, _read_ids(id_files, ids_read))
    elif recipe.split == "random":
        sizes = (len(units) // recipe.folds if n is None else n for n in (recipe.dev_size, recipe.test_size))
        splits = random_split(units, next(sizes), next(sizes), recipe.seed)
    else:
        splits, dropped["held_out_but_seen"] = cluster_split(units, recipe.folds, recipe.seed)
    splits["train"] = [
        InputRow(source, (one,)) for source, references in splits["train"] for one in references
    ]
    report = {
        "recipe": asdict(recipe) | ({"split": "ids"} if id_files else {}),
        "records": records,
        "dropped": dict(+dropped),
        "changed": dict(+changed),
        "examples": {name: len(examples) for name, examples in splits.items()},
        "overlap": overlap(splits),
    }
    return Prepared(splits, report)


def _examples(
    pair: Pair, recipe: Recipe, generator: random.Random, dropped: Counter[str], changed: Counter[str]
) -> tuple[InputRow, ...]:
    if pair.label is False:
        dropped["not_a_paraphrase"] += 1
        return ()
    sentences = [text.split() for text in (pair.a, *pair.references)]
    if not all(sentences):
        dropped["empty_sentence"] += 1
        return ()
    if recipe.max_words and max(map(len, sentences)) > recipe.max_words:
        dropped["too_many_words"] += 1
        return ()
    if recipe.captions:
        kept = min(_CAPTIONS_KEPT, len(sentences) // 2 * 2)
        changed["captions_left_out"] += len(sentences) - kept
        sentences = generator.sample(sentences, kept)
    if recipe.cut_words:
        changed["sentences_cut"] += sum(len(words) > recipe.cut_words for words in sentences)
    texts = [" ".join(words[: recipe.cut_words or None]) for words in sentences]
    if recipe.captions:
        return tuple(InputRow(a, (b,)) for a, b in zip(texts[::2], texts[1::2], strict=True))
    return (InputRow(texts[0], tuple(texts[1:])),)


def _field(pair: Pair, *names: str) -> str | None:
    return next((str(value) for name, value in pair.fields.items() if name.lower() in names), None)


def _id(pair: Pair) -> str | None:
    return _field(pair, "id", "idx", "image_id")


def _qids(pair: Pair) -> tuple[int, ...]:
    qids = (_field(pair, "qid1"), _field(pair, "qid2"))
    return tuple(int(qid) for qid in qids if qid and qid.isdecimal())


def _read_ids(files: Mapping[str, PathLike], ids_read: Counter[str | None]) -> dict[str, list[str]]:
    if None in ids_read:
        raise UserError("--dev-ids and --test-ids need an input with a column id, idx or image_id")
    ids: dict[str, list[str]] = {name: [] for name in files}
    listed_in: dict[str, str] = {}
    for name, path in files.items():
        for number, id_ in enumerate(map(str.strip, read_lines(path)), 1):
            if not id_:
                continue
            if ids_read[id_] != 1:
                raise UserError(
                    f"{path}:{number}: {ids_read[id_]} records of the input have the id {id_[:40]!r}"
                )
            if id_ in listed_in:
                raise UserError(f"{path}:{number}: the id {id_!r} is already listed for {listed_in[id_]}")
            listed_in[id_] = name
            ids[name].append(id_)
    return ids


def write_prepared(prepared: Prepared, folder: PathLike) -> None:
    """`train.jsonl.gz` holds `{source, target}`; `dev.jsonl` and `test.jsonl`, `{source, references}`."""
    with write_artifact(folder, KIND, VERSION, prepared.report) as partial:
        # With no time stamp, the same input gives the same bytes.
        with gzip.GzipFile(partial / "train.jsonl.gz", "wb", compresslevel=6, mtime=0) as stream:
            train = ({"source": a, "target": b} for a, (b,) in prepared.splits["train"])
            stream.writelines(_json_lines(train))
        for name in ("dev", "test"):
            with (partial / f"{name}.jsonl").open("wb") as held_out:
                held_out.writelines(_json_lines(example._asdict() for example in prepared.splits[name]))


def _json_lines(records: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    encoder = json.JSONEncoder(ensure_ascii=False)
    return (f"{encoder.encode(record)}\n".encode() for record in records)
