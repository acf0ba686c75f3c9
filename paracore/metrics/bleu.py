"""Corpus BLEU as sacreBLEU counts it, and the scores that tell a paraphrase from a copy."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from paracore.metrics.statistics import Statistics, check_aligned, count_references, percentage, ratio

ORDER = 4
IBLEU_ALPHA = 0.8


def generation_scores(
    hypotheses: Sequence[str], sources: Sequence[str], references: Sequence[Sequence[str]]
) -> dict[str, float]:
    """`bleu`, `self_bleu`, `ibleu` and `copy_rate`, each on a scale of 100 (13a tokens, lower case).

    `references[i]` holds the references of sentence i; their number may vary.
    """
    statistics = generation_statistics(hypotheses, sources, references)
    return {name: metric.score for name, metric in statistics.items()}


def generation_statistics(
    hypotheses: Sequence[str],
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    tokenize: str = "13a",
) -> dict[str, Statistics]:
    check_aligned(hypotheses=hypotheses, sources=sources, references=references)
    bleu = bleu_statistics(hypotheses, references, tokenize)
    self_bleu = bleu_statistics(hypotheses, [[source] for source in sources], tokenize)
    pairs = zip(split_words(hypotheses, tokenize), split_words(sources, tokenize), strict=True)
    copies = np.array([(hypothesis == source, 1) for hypothesis, source in pairs], dtype=float)
    return {
        "bleu": bleu,
        "self_bleu": self_bleu,
        "ibleu": Statistics(
            np.hstack([bleu.rows, self_bleu.rows]), _ibleu, f"alpha:{IBLEU_ALPHA}|{bleu.signature}"
        ),
        "copy_rate": Statistics(copies, percentage, f"case:lc|tok:{tokenize}"),
    }


def bleu_statistics(
    hypotheses: Sequence[str], references: Sequence[Sequence[str]], tokenize: str = "13a"
) -> Statistics:
    """Rows hold the two lengths, then the matched and the total n-grams of each order."""
    import sacrebleu

    check_aligned(hypotheses=hypotheses, references=references)
    count = count_references(references)
    scores = map(_counter(tokenize).sentence_score, hypotheses, references)
    rows = np.array([(s.sys_len, s.ref_len, *s.counts, *s.totals) for s in scores], dtype=float)
    signature = f"nrefs:{count}|case:lc|eff:no|tok:{tokenize}|smooth:exp|version:{sacrebleu.__version__}"
    return Statistics(rows, _bleu, signature)


def split_words(texts: Sequence[str], tokenize: str = "13a") -> list[list[str]]:
    """The lower-case tokens that BLEU counts."""
    tokenizer = _counter(tokenize).tokenizer
    return [tokenizer(text.lower().rstrip()).split() for text in texts]


@functools.cache
def _counter(tokenize: str) -> Any:
    """Shared, since its tokeniser remembers the texts that it has split."""
    import sacrebleu

    # Only counts are read from it; without `effective_order` it logs advice for each sentence.
    return sacrebleu.BLEU(lowercase=True, tokenize=tokenize, effective_order=True)


def _bleu(totals: np.ndarray) -> np.ndarray:
    length, reference_length = totals[..., 0], totals[..., 1]
    matched, possible = totals[..., 2 : 2 + ORDER], totals[..., 2 + ORDER :]
    # mteval's smoothing: the k-th order without a match counts as 1 / 2^k matches.
    smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=-1))
    precision = ratio(smoothed, possible).prod(axis=-1) ** (1 / ORDER)
    brevity = np.exp(np.minimum(0, 1 - ratio(reference_length, length)))
    return np.where(matched[..., 0] > 0, 100 * brevity * precision, 0.0)


def _ibleu(totals: np.ndarray) -> np.ndarray:
    against_references, against_source = np.split(totals, 2, axis=-1)
    return IBLEU_ALPHA * _bleu(against_references) - (1 - IBLEU_ALPHA) * _bleu(against_source)
