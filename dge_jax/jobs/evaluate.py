"""Scores a file of paraphrases beside the copy baseline and, if given, another system."""

import dataclasses
import itertools
import json
import logging
import operator
import os
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paracore.errors import UserError
from paracore.lexicon.phrase_table import PhraseTable, open_compiled
from paracore.lexicon.wordnet import WordNet
from paracore.metrics.bleu import generation_statistics, split_words
from paracore.metrics.links import MAX_WORDS
from paracore.metrics.meteor import meteor_statistics, stages
from paracore.metrics.significance import bootstrap_interval, paired_test
from paracore.metrics.statistics import Statistics
from paracore.metrics.ter import ter_statistics
from paracore.readers import Pair, ReadOptions, pair_files, read_entries, read_lines, read_pairs
from paracore.readers.lines import PROBLEMS
from paracore.readers.streams import STDIN, display_name
from paracore.storage.files import PathLike, sha256
from paracore.text import tokens

TOKENIZERS = ("13a", "none")
# As `wordnet` or `meteor_table`: leave that stage of METEOR out.
NONE = "none"
RESAMPLES = 1000
TRIALS = 10_000
_MAX_PHRASE_WORDS = 7

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScoringConfig:
    """`wordnet` and `meteor_table` default to $DGE_WORDNET (or the system's copy) and $DGE_METEOR_TABLE."""

    tokenize: str = "13a"
    wordnet: str | None = None
    meteor_table: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.tokenize not in TOKENIZERS:
            raise UserError(f"--tokenize: choose {' or '.join(TOKENIZERS)}, not {self.tokenize!r}")
        if self.seed < 0:
            raise UserError(f"--seed: must be 0 or more, not {self.seed}")

    @property
    def split(self) -> Callable[[str], list[str]]:
        """METEOR's tokens. 13a leaves "don't" whole, where the paraphrase tables have "do n't"."""
        return tokens.words if self.tokenize == "13a" else lambda text: text.lower().split()


@dataclass(frozen=True)
class _Output:
    """One system's text for each source."""

    texts: list[str]
    abstentions: int = 0


def evaluate(
    hypotheses: PathLike,
    references: PathLike,
    baseline: PathLike | None = None,
    config: ScoringConfig | None = None,
    options: ReadOptions | None = None,
) -> dict[str, Any]:
    """The record that `dge evaluate --format=jsonl` prints; docs/scores.md lists its fields."""
    config, options = config or ScoringConfig(), options or ReadOptions()
    if [hypotheses, baseline, *pair_files(references)].count(STDIN) > 1:
        raise UserError("only one of --hypotheses, --references and --baseline can read stdin")
    pairs = _read_references(references, options, config)
    outputs = {
        name: _read_output(path, pairs, display_name(references), options, config)
        for name, path in (("system", hypotheses), ("baseline", baseline))
        if path is not None
    }
    outputs["copy"] = _Output([pair.a for pair in pairs])
    texts = itertools.chain(*(output.texts for output in outputs.values()), *(p.references for p in pairs))
    wordnet = _load_wordnet(config.wordnet)
    table, table_name = load_table(config, texts)
    scored = {
        name: _statistics(output.texts, pairs, config, wordnet, table) for name, output in outputs.items()
    }
    summaries = {name: _summary(scored[name], output, config.seed) for name, output in outputs.items()}
    signatures = {metric: statistics.signature for metric, statistics in scored["system"].items()}
    signatures["meteor"] += f"|table:{table_name}"
    report = {"sentences": len(pairs), **summaries.pop("system"), **summaries}
    if "baseline" in scored:
        report["p_values"] = {
            metric: paired_test(statistics, scored["baseline"][metric], TRIALS, config.seed)
            for metric, statistics in scored["system"].items()
        }
    return {**report, "meteor_stages": stages(wordnet, table), "signatures": signatures, "seed": config.seed}


def _statistics(
    texts: list[str],
    pairs: list[Pair],
    config: ScoringConfig,
    wordnet: WordNet | None,
    table: PhraseTable | None,
) -> dict[str, Statistics]:
    references, split = [pair.references for pair in pairs], config.split
    ter = ter_statistics(
        split_words(texts, config.tokenize), [split_words(group, config.tokenize) for group in references]
    )
    meteor = meteor_statistics(
        list(map(split, texts)), [list(map(split, group)) for group in references], wordnet, table
    )
    meteor_tokens = "dge" if config.tokenize == "13a" else config.tokenize
    return {
        **generation_statistics(texts, [pair.a for pair in pairs], references, config.tokenize),
        "ter": dataclasses.replace(ter, signature=f"{ter.signature}|case:lc|tok:{config.tokenize}"),
        "meteor": dataclasses.replace(meteor, signature=f"{meteor.signature}|case:lc|tok:{meteor_tokens}"),
    }


def _summary(scored: dict[str, Statistics], output: _Output, seed: int) -> dict[str, Any]:
    return {
        **{metric: statistics.score for metric, statistics in scored.items()},
        "intervals": {m: list(bootstrap_interval(each, RESAMPLES, seed=seed)) for m, each in scored.items()},
        "abstentions": output.abstentions,
        "empty": sum(not text.strip() for text in output.texts),
    }


def _read_references(path: PathLike, options: ReadOptions, config: ScoringConfig) -> list[Pair]:
    name, pairs = display_name(path), list(read_pairs(path, options, keep_bad=True))
    if not pairs:
        raise UserError(f"{name}: holds no references")
    for pair in pairs:
        if pair.problem:  # Skipping it would put every later hypothesis beside the wrong reference.
            raise UserError(f"{name}:{pair.line}: {PROBLEMS.get(pair.problem, pair.problem)}")
        for text in (pair.a, *pair.references):
            _check_length(text, f"{name}:{pair.line}", config)
    if lines := [pair.line for pair in pairs if pair.label is False]:
        logger.warning(
            "%s:%d: %d pairs labelled as no paraphrase count as references", name, lines[0], len(lines)
        )
    if lines := [pair.line for pair in pairs if not pair.b.strip()]:
        logger.warning("%s:%d: %d sentences have only an empty reference", name, lines[0], len(lines))
    return [p._replace(a=_composed(p.a), references=tuple(map(_composed, p.references))) for p in pairs]


def _read_output(
    path: PathLike, pairs: Sequence[Pair], references: str, options: ReadOptions, config: ScoringConfig
) -> _Output:
    """Plain lines, or decode's records if the first line opens a JSON object."""
    name, lines = display_name(path), list(enumerate(read_lines(path, options), 1))
    filled = [(number, line) for number, line in lines if line.strip()]
    is_records = bool(filled) and "".join(filled[0][1][:40].split()).startswith('{"')
    # A blank line is an empty hypothesis, unless it follows the last one that is due.
    lines = filled if is_records else lines[: max(len(pairs), filled[-1][0] if filled else 0)]
    texts, abstentions = [], 0
    for (number, text), pair in zip(lines, pairs, strict=False):
        if is_records:
            source, best = _parse_record(text, f"{name}:{number}")
            if _composed(source).split() != pair.a.split():
                raise UserError(
                    f"{name}:{number}: the source is {_shown(source)}, "
                    f"but {references}:{pair.line} has {_shown(pair.a)}"
                )
            text, abstentions = source if best is None else best, abstentions + (best is None)
        _check_length(text, f"{name}:{number}", config)
        texts.append(_composed(text))
    if len(lines) != len(pairs):
        kind = "records" if is_records else "plain lines"
        raise UserError(f"{name} has {len(lines)} {kind}, but {references} has {len(pairs)} sources")
    return _Output(texts, abstentions)


def _parse_record(line: str, place: str) -> tuple[str, str | None]:
    """The source, and its best paraphrase if it has any."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{place}: {PROBLEMS['bad_json']}; the file may be cut short") from error
    match record:
        case {"source": str(source), "paraphrases": []}:
            return source, None
        case {"source": str(source), "paraphrases": [{"text": str(text)}, *_]}:
            return source, text
    raise UserError(
        f'{place}: expected plain lines, or records of dge decode with "source" and "paraphrases"'
    )


def _composed(text: str) -> str:
    """An accent may be saved as part of its letter or after it."""
    return unicodedata.normalize("NFC", text)


def _shown(text: str) -> str:
    return repr(text if len(text) <= 80 else text[:77] + "...")


def _check_length(text: str, place: str, config: ScoringConfig) -> None:
    if len(text) > MAX_WORDS:
        size = max(len(config.split(text)), len(split_words([text], config.tokenize)[0]))
        if size > MAX_WORDS:
            raise UserError(f"{place}: the text has {size} tokens; at most {MAX_WORDS} can be scored")


def _load_wordnet(path: str | None) -> WordNet | None:
    if path == NONE:
        return None
    try:
        return WordNet.load(path)
    except UserError:
        if path or os.environ.get("DGE_WORDNET"):
            raise
        logger.warning("METEOR runs without its synonym stage and reads low; give --wordnet")
        return None


def load_table(config: ScoringConfig, texts: Iterable[str]) -> tuple[PhraseTable | None, str]:
    """The table and its name for the signature. Of a raw file, only what the texts can use is kept."""
    path = config.meteor_table or os.environ.get("DGE_METEOR_TABLE")
    if not path:
        logger.warning("METEOR runs without its paraphrase stage and reads low; give --meteor-table")
    if not path or path == NONE:
        return None, NONE
    if Path(path).is_dir():
        artifact, arrays = open_compiled(path)
        return PhraseTable(arrays), artifact.digest[:8]
    # Without their spaces, phrases compare equal however they were tokenised.
    present = {
        tokens.normalize("".join(words[start : start + size]))
        for words in map(config.split, set(texts))
        for start in range(len(words))
        for size in range(1, _MAX_PHRASE_WORDS + 1)
    }
    entries: list[tuple[str, str, float | None]] = []
    for phrase, group in itertools.groupby(read_entries(path), key=operator.itemgetter(0)):
        if _squeezed(phrase) in present:
            entries += [entry for entry in group if _squeezed(entry.paraphrase) in present]
    table = PhraseTable.from_entries(entries, key=lambda phrase: " ".join(config.split(phrase)))
    return table, sha256(path)[:8] if Path(path).is_file() else "stream"


def _squeezed(phrase: str) -> str:
    return tokens.normalize("".join(phrase.split()))
