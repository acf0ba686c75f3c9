"""Draws checked paraphrases of each utterance, in rounds, until it has some to spare."""

import dataclasses
import itertools
import math
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from dge_jax.constraints.lexical import Constraints, Requirements
from dge_jax.constraints.promises import copy_key
from dge_jax.decoding.searcher import MAX_BEAM
from dge_jax.jobs.augment.labels import LabelGuard
from dge_jax.jobs.augment.utterances import Utterance, carried_over
from dge_jax.options import Options, Search
from dge_jax.pipeline.documents import string_excerpts
from dge_jax.pipeline.editor import Editor
from dge_jax.pipeline.paragraphs import paraphrase_texts
from paracore.text.protected import Span, merge_spans

# Bold samples bring most of the new words, and the beams most of the sure lines. Later rounds only sample.
_FIRST = (Search("heavy", 0.3, 2.0, 0.06), Search("heavy", 0.4, 0.7, None), Search("light", 0.0, 2.0, None))
_LATER = (Search("light", 0.0, 3.0, 0.04),), (Search("heavy", 0.0, 1.0, 0.1),)
# Chances of being sound: the least that is usable, and that of a line which needs no better.
_LEAST, _SURE = 0.6, 0.85


@dataclasses.dataclass
class Drawn:
    """One utterance's usable texts with their probabilities, and the reason for each that was turned down.

    `reason` is the editor's, if it never gave anything.
    """

    usable: dict[str, float] = dataclasses.field(default_factory=dict)
    refused: list[str] = dataclasses.field(default_factory=list)
    reason: str | None = None

    @property
    def sure(self) -> int:
        return sum(chance >= _SURE for chance in self.usable.values())


def _sentences(utterance: Utterance) -> Iterator[Utterance]:
    """The stretches that the editor is given, each with as much of the entities as lies in it."""
    for excerpt in string_excerpts(utterance.text, by_sentence=True):
        first, last = map(excerpt.passage.place, excerpt.segment[:2])
        inside = [(max(start, first) - first, min(end, last) - first) for start, end in utterance.entities]
        yield Utterance(utterance.text[first:last], None, tuple(span for span in inside if span[0] < span[1]))


class _KeepingEntities(Constraints):
    """The user's constraints, and for each sentence its own entities as spans that must come through."""

    def __init__(self, constraints: Constraints, utterances: Sequence[Utterance]) -> None:
        vars(self).update(vars(constraints))
        self._by_text = defaultdict(list)
        for utterance in utterances:
            for part in (utterance, *_sentences(utterance)) if utterance.entities else ():
                self._by_text[part.text].append(part)

    def requirements(self, source: str, *rest: Any, **named: Any) -> Requirements:
        task = super().requirements(source, *rest, **named)
        placed = (carried_over(utterance, task.base) for utterance in self._by_text.get(source, ()))
        spans = [Span(start, end, "keep") for one in placed if one for start, end in one.entities]
        return dataclasses.replace(task, required=tuple(merge_spans(task.base, [*task.required, *spans])))


class Drawer:
    """What an utterance gets depends on the file and the seed, and not on which others are drawn with it."""

    def __init__(self, utterances: Sequence[Utterance], editor: Editor, options: Options) -> None:
        self._editor, self._known = editor, {copy_key(one.text) for one in utterances}
        self._guard = LabelGuard(utterances, pretrained=bool(editor.generator.preprocessor.config.trunk))
        self._least = _LEAST if editor.generator.config.strict else 0.0
        self._wanted, beam = options.n, editor.options.beam
        asked = dataclasses.replace(options, n=beam if options.raw else MAX_BEAM)
        if any(one.entities for one in utterances):
            asked = dataclasses.replace(asked, constraints=_KeepingEntities(options.constraints, utterances))
        rounds = range(1 + 2 * math.ceil(self._wanted / beam))
        seeds = (
            [None] if options.seed is None else [zlib.crc32(f"{options.seed} {n}".encode()) for n in rounds]
        )
        searches = (
            itertools.chain([_FIRST], itertools.cycle(_LATER))
            if options.change == "heavy"
            else itertools.repeat((Search(options.change),))
        )
        self._rounds = [
            dataclasses.replace(asked, seed=seed, pooled=own)
            for seed, own in zip(seeds, searches, strict=False)
        ]

    def __call__(self, utterances: Sequence[Utterance]) -> list[Drawn]:
        """An utterance is given up when a round after the first brings it nothing new."""
        drawn, seen = [Drawn() for _ in utterances], [set[str]() for _ in utterances]
        waiting = list(range(len(utterances)))
        for number, options in enumerate(self._rounds):
            fresh: list[tuple[int, Utterance, float]] = []
            results = paraphrase_texts([utterances[at].text for at in waiting], self._editor, options)
            for at, result in zip(waiting, results, strict=True):
                drawn[at].reason = None if seen[at] else result.reason
                for paraphrase in result.paraphrases:
                    if (key := copy_key(paraphrase.text)) in seen[at]:
                        continue
                    seen[at].add(key)
                    if key in self._known:
                        drawn[at].refused.append("repeat")
                    elif (chance := paraphrase.probability or 1.0) < self._least:
                        drawn[at].refused.append("meaning")
                    elif new := carried_over(utterances[at], paraphrase.text):
                        fresh.append((at, new, chance))
                    else:
                        drawn[at].refused.append("entity")
            for (at, new, chance), stays in zip(
                fresh, self._guard([new for _, new, _ in fresh]), strict=True
            ):
                if stays:
                    drawn[at].usable[new.text] = chance
                else:
                    drawn[at].refused.append("other_label")
            hopeful = {at for at, _, _ in fresh} if number else set(waiting)
            if not (waiting := [at for at in sorted(hopeful) if drawn[at].sure < self._wanted]):
                break
        return drawn
