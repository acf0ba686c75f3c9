"""Chooses from each sentence's candidates: the best first, then good ones unlike those before."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from dge_jax.constraints.promises import copy_key
from dge_jax.pipeline.candidates import Candidate
from dge_jax.pipeline.screening import Pool, Scored, Stage, screen
from paracore.metrics.ngrams import bleu
from paracore.text.tokens import words

_VARIETY = 2.0
_Bigrams = set[tuple[str, str]]
# The self-BLEU that each amount of change aims at, and how hard. Boldness costs soundness.
_AIMS = {"light": (0.65, 1), "medium": (0.3, 1), "heavy": (0.1, 3)}


class Weights(NamedTuple):
    """A candidate's merit before any check. `lattice_score` stands in for a score that it lacks."""

    score: float
    lattice_score: float
    novelty: float
    aim: float
    demanded: float

    def merit(self, base: Sequence[str], candidate: Candidate, change: str) -> float:
        keys = words(candidate.text)
        likeness = bleu(keys, base) if self.aim else 0.0
        wanted, pull = _AIMS[change]
        return (
            self.score * (self.lattice_score if candidate.score is None else candidate.score)
            + self.novelty * (1 - _overlap(_bigrams(keys), _bigrams(base)))
            - self.aim * pull * abs(likeness - wanted)
            + self.demanded * sum(swap.demanded for swap in candidate.obeyed)
        )


def choose(pools: Sequence[Pool], n: int, stages: Sequence[Stage], first_step: int = 0) -> list[list[Scored]]:
    """A check can only lower a merit, so it need see only the candidates that come to the top.

    Each round, the checks get one batch: the next such candidate of every sentence that still wants one.
    """
    chosen: list[list[Scored]] = [[] for _ in pools]
    choosers = [(pool, _choosing(pool, n, own)) for pool, own in zip(pools, chosen, strict=True)]
    asking = [(pool, chooser, item) for pool, chooser in choosers if (item := next(chooser))]
    while asking:
        verdicts = screen([(pool, item) for pool, _, item in asking], stages, first_step)
        asking = [
            (pool, chooser, item)
            for (pool, chooser, _), passed in zip(asking, verdicts, strict=True)
            if (item := chooser.send(passed))
        ]
    return chosen


def _choosing(pool: Pool, n: int, chosen: list[Scored]) -> Generator[Scored | None, bool, None]:
    """Yields each candidate that must be checked, and is sent whether it passed. None ends it."""
    base = _bigrams(words(pool.parsed.requirements.base))
    changes = {item.candidate.text: _bigrams(words(item.candidate.text)) ^ base for item in pool.members}

    def worth(item: Scored) -> float:
        change = changes[item.candidate.text]
        likeness = (_overlap(change, changes[other.candidate.text]) for other in chosen)
        return item.merit - _VARIETY * max(likeness, default=0)

    waiting = pool.members
    while len(chosen) < n:
        # The same text from another search would get the same verdict.
        waiting = [item for item in waiting if pool.verdicts.get(item.key, item) is item]
        if not waiting:
            break
        best = max(waiting, key=worth)
        if best.key in pool.verdicts:
            chosen.append(best)
            waiting = [
                item for item in waiting if copy_key(item.candidate.text) != copy_key(best.candidate.text)
            ]
        elif (yield best):
            pool.verdicts[best.key] = best
        else:
            pool.verdicts[best.key] = None
    yield None


def _bigrams(keys: Sequence[str]) -> _Bigrams:
    return set(zip(["", *keys], [*keys, ""], strict=True))


def _overlap(one: _Bigrams, other: _Bigrams) -> float:
    return len(one & other) / max(1, len(one | other))
