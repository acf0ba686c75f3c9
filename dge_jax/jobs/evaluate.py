"""Scores paraphrases beside the copy baseline and, if given, another system."""

import functools
import itertools
import json
import logging
import operator
import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dge_jax.data.pairs import PairSource, load_pairs
from dge_jax.results import Result
from paracore.errors import UserError
from paracore.lexicon.phrase_table import PhraseTable, open_compiled
from paracore.lexicon.wordnet import WordNet
from paracore.metrics.bleu import split_words
from paracore.metrics.links import MAX_WORDS
from paracore.metrics.meteor import stages
from paracore.metrics.significance import bootstrap_interval, paired_test
from paracore.metrics.statistics import Statistics
from paracore.metrics.table import METRICS, Texts, meteor_words
from paracore.readers import Pair, ReadOptions, pair_files, read_entries, read_lines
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

Hypotheses = PathLike | Iterable[str | Result]
# Its line, its source if that is known, and its text, which is None for an abstention.
_Hypothesis = tuple[int, str | None, str | None]
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _System:
    """One system's text for each source."""

    texts: list[str]
    abstentions: int = 0


def evaluate(
    hypotheses: Hypotheses,
    references: PairSource,
    baseline: Hypotheses | None = None,
    *,
    tokenize: str = "13a",
    wordnet: PathLike | None = None,
    meteor_table: PathLike | None = None,
    seed: int = 0,
    options: ReadOptions | None = None,
) -> dict[str, Any]:
    """The record that `dge evaluate --format=jsonl` prints; docs/scores.md lists its fields.

    `hypotheses` and `baseline` are each a file, or a list of texts or of `Result`s. `references` is a file,
    or a list of (source, references). The other arguments are the command's flags.
    """
    if tokenize not in TOKENIZERS:
        raise UserError(f"--tokenize: choose {' or '.join(TOKENIZERS)}, not {tokenize!r}")
    if seed < 0:
        raise UserError(f"--seed: must be 0 or more, not {seed}")
    files = [hypotheses, baseline, *(pair_files(references) if isinstance(references, str) else ())]
    if sum(isinstance(file, str) and file == STDIN for file in files) > 1:
        raise UserError("only one of --hypotheses, --references and --baseline can read stdin")
    name, pairs = _read_references(references, options, tokenize)
    sources, groups = [pair.a for pair in pairs], [pair.references for pair in pairs]
    systems = {
        key: _aligned(*_read_hypotheses(given, argument, len(pairs), options), pairs, name, tokenize)
        for key, argument, given in (("system", "hypotheses", hypotheses), ("baseline", "baseline", baseline))
        if given is not None
    } | {"copy": _System(sources)}
    synonyms = _load_wordnet(wordnet)
    every_text = itertools.chain(*(system.texts for system in systems.values()), *groups)
    table, table_name = load_table(meteor_table, every_text, tokenize)
    scored = {}
    for key, system in systems.items():
        texts = Texts(system.texts, sources, groups, tokenize, synonyms, table, table_name)
        scored[key] = {metric: entry.statistics(texts) for metric, entry in METRICS.items()}
    summaries = {key: _summary(scored[key], system, seed) for key, system in systems.items()}
    signatures = {metric: statistics.signature for metric, statistics in scored["system"].items()}
    report = {"sentences": len(pairs), **summaries.pop("system"), **summaries}
    if "baseline" in scored:
        report["p_values"] = {
            metric: paired_test(statistics, scored["baseline"][metric], TRIALS, seed)
            for metric, statistics in scored["system"].items()
        }
    return {**report, "meteor_stages": stages(synonyms, table), "signatures": signatures, "seed": seed}


def _summary(scored: dict[str, Statistics], output: _System, seed: int) -> dict[str, Any]:
    return {
        **{metric: statistics.score for metric, statistics in scored.items()},
        "intervals": {m: list(bootstrap_interval(each, RESAMPLES, seed=seed)) for m, each in scored.items()},
        "abstentions": output.abstentions,
        "empty": sum(not text.strip() for text in output.texts),
    }


def _read_references(given: PairSource, options: ReadOptions | None, tokenize: str) -> tuple[str, list[Pair]]:
    name, pairs = load_pairs(given, "references", options, keep_bad=True)
    if not pairs:
        raise UserError(f"{name}: holds no references")
    for pair in pairs:
        if pair.problem:  # Skipping it would put every later hypothesis beside the wrong reference.
            raise UserError(f"{name}:{pair.line}: {PROBLEMS.get(pair.problem, pair.problem)}")
        for text in (pair.a, *pair.references):
            _check_length(text, f"{name}:{pair.line}", tokenize)
    if lines := [pair.line for pair in pairs if pair.label is False]:
        logger.warning(
            "%s:%d: %d pairs labelled as no paraphrase count as references", name, lines[0], len(lines)
        )
    if lines := [pair.line for pair in pairs if not pair.b.strip()]:
        logger.warning("%s:%d: %d sentences have only an empty reference", name, lines[0], len(lines))
    return name, [p._replace(a=_composed(p.a), references=tuple(map(_composed, p.references))) for p in pairs]


def _read_hypotheses(
    given: Hypotheses, name: str, due: int, options: ReadOptions | None
) -> tuple[str, str, list[_Hypothesis]]:
    """Their name and kind for a message, and each one. A file holds records if it opens a JSON object."""
    if not isinstance(given, str | os.PathLike):
        return name, "items", [_listed(item, name, number) for number, item in enumerate(given, 1)]
    name, lines = display_name(given), list(enumerate(read_lines(given, options), 1))
    filled = [(number, line) for number, line in lines if line.strip()]
    if filled and "".join(filled[0][1][:40].split()).startswith('{"'):
        return name, "records", [(n, *_parse_record(line, f"{name}:{n}")) for n, line in filled]
    # A blank line is an empty hypothesis, unless it follows the last one that is due.
    return (
        name,
        "plain lines",
        [(n, None, line) for n, line in lines[: max(due, filled[-1][0] if filled else 0)]],
    )


def _listed(item: object, name: str, number: int) -> _Hypothesis:
    if isinstance(item, Result):
        return number, item.source, item.paraphrases[0].text if item.paraphrases else None
    if not isinstance(item, str):
        raise UserError(f"{name}:{number}: expected a text or a Result, not {item!r:.60}")
    return number, None, item


def _aligned(
    name: str, kind: str, found: list[_Hypothesis], pairs: Sequence[Pair], references: str, tokenize: str
) -> _System:
    texts = []
    for (number, source, best), pair in zip(found, pairs, strict=False):
        if source is not None and _composed(source).split() != pair.a.split():
            raise UserError(
                f"{name}:{number}: the source is {_shown(source)}, "
                f"but {references}:{pair.line} has {_shown(pair.a)}"
            )
        texts.append(pair.a if best is None else _composed(best))
        _check_length(texts[-1], f"{name}:{number}", tokenize)
    if len(found) != len(pairs):
        raise UserError(f"{name} has {len(found)} {kind}, but {references} has {len(pairs)} sources")
    return _System(texts, sum(best is None for _, _, best in found))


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


def _check_length(text: str, place: str, tokenize: str) -> None:
    if len(text) > MAX_WORDS:
        size = max(len(meteor_words(text, tokenize)), len(split_words([text], tokenize)[0]))
        if size > MAX_WORDS:
            raise UserError(f"{place}: the text has {size} tokens; at most {MAX_WORDS} can be scored")


def _load_wordnet(path: PathLike | None) -> WordNet | None:
    if path == NONE:
        return None
    try:
        return WordNet.load(path)
    except UserError:
        if path or os.environ.get("DGE_WORDNET"):
            raise
        logger.warning("METEOR runs without its synonym stage and reads low; give --wordnet")
        return None


def load_table(
    path: PathLike | None, texts: Iterable[str], tokenize: str = "13a"
) -> tuple[PhraseTable | None, str]:
    """The table and its name for the signature. Of a raw file, only what the texts can use is kept."""
    path, split = (
        path or os.environ.get("DGE_METEOR_TABLE"),
        functools.partial(meteor_words, tokenize=tokenize),
    )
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
        for words in map(split, set(texts))
        for start in range(len(words))
        for size in range(1, _MAX_PHRASE_WORDS + 1)
    }
    entries: list[tuple[str, str, float | None]] = []
    for phrase, group in itertools.groupby(read_entries(path), key=operator.itemgetter(0)):
        if _squeezed(phrase) in present:
            entries += [entry for entry in group if _squeezed(entry.paraphrase) in present]
    table = PhraseTable.from_entries(entries, key=lambda phrase: " ".join(split(phrase)))
    return table, sha256(path)[:8] if Path(path).is_file() else "stream"


def _squeezed(phrase: str) -> str:
    return tokens.normalize("".join(phrase.split()))
