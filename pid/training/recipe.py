"""From labelled pairs and files of resources to a stored model."""

import itertools
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from paracore.errors import UserError
from paracore.lexicon.phrase_table import PhraseTable
from paracore.lexicon.wordnet import WordNet
from paracore.readers import read_entries
from paracore.readers.corpus import read_corpus
from paracore.storage.artifacts import write_artifact
from paracore.storage.files import PathLike, refuse_overwriting
from paracore.text.tokens import words
from pid.embeddings.vectors import Embeddings
from pid.features.featurizer import Featurizer
from pid.features.mt import MtMetrics
from pid.features.relations import Relations, build_relations
from pid.limits import is_too_long
from pid.presets import PRESETS, FeaturePreset
from pid.stored import ENTAILMENT, KIND, VERSION, load_embeddings, open_model
from pid.training.cross_fitting import LabelledPair, check_labels, train
from pid.training.generated import Perturber, generate

MAX_VECTORS = 500_000

_LOG = logging.getLogger(__name__)
_COMPACT_UNITS, _COMPACT_WIDTH = 50_000, 128
_MAX_SENTENCES_A_FILE = 300_000


@dataclass(frozen=True)
class Resources:
    """Without `embeddings`, the vectors and word relations are those of the bundled `fast`.

    `dictionaries` give synonyms, `texts` more sentences to edit into made-up pairs, and
    `phrase_table` the paraphrase stage of METEOR and TERp.
    """

    embeddings: PathLike | None = None
    dictionaries: Sequence[PathLike] = ()
    texts: Sequence[PathLike] = ()
    phrase_table: PathLike | None = None


def choose_preset(name: str, **changes: Any) -> FeaturePreset:
    """The preset of that name, with the `changes` to it or to its weighting that are not None."""
    if name.lower() not in PRESETS:
        raise UserError(f"no preset {name!r}; choose from {', '.join(PRESETS)}, {ENTAILMENT}")
    preset = PRESETS[name.lower()]
    changes = {key: value for key, value in changes.items() if value is not None}
    weighting = {key: changes.pop(key) for key in ("scheme", "backoff", "k") if key in changes}
    if "k" in weighting:
        changes["k_choices"] = ()
    return replace(preset, weighting=replace(preset.weighting, **weighting), **changes)


def train_and_store(
    examples: list[LabelledPair], preset: FeaturePreset, sources: Resources, workdir: PathLike
) -> None:
    check_labels([example.label for example in examples])
    refuse_overwriting(
        workdir, [sources.embeddings, sources.phrase_table, *sources.dictionaries, *sources.texts]
    )
    meta: dict[str, Any] = {}
    with write_artifact(workdir, KIND, VERSION, meta) as folder:
        examples, featurizer = prepare(examples, preset, sources)
        meta.update(train(examples, preset, featurizer).write(folder))


def prepare(
    examples: list[LabelledPair], preset: FeaturePreset, sources: Resources
) -> tuple[list[LabelledPair], Featurizer]:
    """The examples with the preset's made-up ones added, and what computes their features."""
    _refuse_unused(preset, sources)
    sentences = [text for example in examples for text in (example.a, example.b)]
    metrics = None
    if "mt" in preset.groups:
        metrics = MtMetrics(WordNet.load(), load_phrase_table(sources.phrase_table), preset.parser)
    if not preset.needs_embeddings:
        return examples, Featurizer(preset.groups, None, None, metrics)
    texts = [_sentences(path) for path in sources.texts]
    embeddings, relations = _embeddings(preset, sources, sentences), None
    entries = [entry for path in sources.dictionaries for entry in read_dictionary(path)]
    if "extended" in preset.groups:
        if sources.embeddings is None and not entries:
            relations = Relations.read(open_model("fast").path)
        else:
            relations = build_relations(
                embeddings.names, WordNet.load(), entries, itertools.chain(sentences, *texts)
            )
    if preset.generated and relations:
        editor = Perturber(embeddings, relations, entries, preset.seed)
        examples = examples + _made_up(examples, editor, [sentences, *texts], preset.generated)
    return examples, Featurizer(preset.groups, embeddings, relations, metrics)


def read_dictionary(path: PathLike) -> list[tuple[str, str]]:
    """The entries of a file or a compiled table, as tokens with spaces between."""
    entries = PhraseTable.open(path) if Path(path).is_dir() else read_entries(path)
    return [(" ".join(words(phrase)), " ".join(words(paraphrase))) for phrase, paraphrase, _ in entries]


def load_phrase_table(path: PathLike | None) -> PhraseTable | None:
    if path is None:
        return None
    return PhraseTable.open(path) if Path(path).is_dir() else PhraseTable.from_entries(read_entries(path))


def _refuse_unused(preset: FeaturePreset, sources: Resources) -> None:
    for flag, given, used in (
        ("embeddings", sources.embeddings, preset.needs_embeddings),
        ("dictionary", sources.dictionaries, "extended" in preset.groups),
        ("text", sources.texts, "extended" in preset.groups),
        ("phrase-table", sources.phrase_table, "mt" in preset.groups),
        ("parser", preset.parser, "mt" in preset.groups),
    ):
        if given and not used:
            raise UserError(f"the preset {preset.name} has no use for --{flag}; choose another --preset")


def _embeddings(preset: FeaturePreset, sources: Resources, sentences: list[str]) -> Embeddings:
    embeddings = load_embeddings(sources.embeddings, MAX_VECTORS)
    if preset.phrases == "none":
        embeddings = embeddings.without_phrases()
    elif preset.phrases not in (None, embeddings.phrase_source):
        raise UserError(
            f"the preset {preset.name} needs --embeddings from pid embed --phrases={preset.phrases}; "
            f"these have --phrases={embeddings.phrase_source}"
        )
    counts = Counter(unit for text in sentences for unit in embeddings.units(text))
    covered = sum(count for unit, count in counts.items() if unit in embeddings.rows)
    if not covered:
        raise UserError("no word of the training pairs has a vector; see --embeddings")
    _LOG.info(
        "%d vectors cover %.1f%% of the training text", len(embeddings.names), 100 * covered / counts.total()
    )
    if preset.compact and sources.embeddings is not None:
        wanted = {unit for unit, count in counts.items() if count > 1}
        return embeddings.compressed(wanted, _COMPACT_UNITS, _COMPACT_WIDTH)
    return embeddings


def _sentences(path: PathLike) -> list[str]:
    sentences = list(
        itertools.islice((t for t in read_corpus(path) if not is_too_long(t)), _MAX_SENTENCES_A_FILE)
    )
    if not sentences:
        raise UserError(f"{path}: holds no sentence")
    _LOG.info("%s: using its first %d sentences", path, len(sentences))
    return sentences


def _made_up(
    examples: list[LabelledPair], editor: Perturber, texts: list[list[str]], share: float
) -> list[LabelledPair]:
    """Each text gives an equal part."""
    parents = [at for at, example in enumerate(examples) if example.label]
    paraphrases = [(examples[at].a, examples[at].b) for at in parents]
    count = round(share * len(examples) / len(texts))
    return [
        LabelledPair(a, b, label, real=False, parent=None if parent is None else parents[parent])
        for sentences in texts
        for a, b, label, parent in generate(editor, paraphrases, sentences, count)
        if not is_too_long(a) and not is_too_long(b)
    ]
