"""Training examples, and how their entities follow their words into a paraphrase."""

import re
from collections.abc import Callable, Sequence
from typing import IO, NamedTuple, Protocol

from paracore.storage.files import PathLike
from paracore.text.tokens import words

Offsets = tuple[int, int]


class Utterance(NamedTuple):
    """`entities` are code point offsets. A paraphrase lists them in the order of its source's."""

    text: str
    label: str | None = None
    entities: tuple[Offsets, ...] = ()


class TrainingFile(Protocol):
    @property
    def utterances(self) -> Sequence[Utterance]: ...

    def write(self, stream: IO[bytes], path: PathLike, added: Sequence[Sequence[Utterance]]) -> None:
        """Writes the file again, with `added[i]` after its i-th utterance."""


def carried_over(source: Utterance, text: str) -> Utterance | None:
    """`text` with the label and entities of `source`, or None if an entity is lost, repeated or in doubt."""
    shifts: dict[Offsets, int] = {}
    regions = _regions(source)
    before, after = source.text, text
    # The longest go first and are blanked out, so that "York" is not sought in "New York".
    for value in sorted({source.text[start:end] for start, end in regions}, key=lambda v: (-len(v), v)):
        own = [region for region in regions if source.text[slice(*region)] == value]
        pattern = _pattern(source.text, own)
        old, new = ([found.span() for found in pattern.finditer(side)] for side in (before, after))
        if len(new) > len(old):
            return None
        for region in own:
            place = _likeliest(source.text, region, text, new, certain=len(old) == 1)
            if place is None:
                return None
            new.remove(place)
            shifts[region] = place[0] - region[0]
            before, after = _blanked(before, region), _blanked(after, place)
    entities = []
    for start, end in (_trimmed(source.text, entity) for entity in source.entities):
        shift = next(by for (first, last), by in shifts.items() if first <= start and end <= last)
        entities.append((start + shift, end + shift))
    return Utterance(text, source.label, tuple(entities))


def _trimmed(text: str, entity: Offsets) -> Offsets:
    value = text[slice(*entity)]
    start = entity[0] + len(value) - len(value.lstrip())
    return (start, start + len(value.strip())) if value.strip() else entity


def _regions(source: Utterance) -> list[Offsets]:
    """Entities that overlap move as one."""
    regions: list[Offsets] = []
    for start, end in sorted(_trimmed(source.text, entity) for entity in source.entities):
        if regions and start < regions[-1][1]:
            regions[-1] = (regions[-1][0], max(end, regions[-1][1]))
        else:
            regions.append((start, end))
    return regions


def _pattern(text: str, places: Sequence[Offsets]) -> re.Pattern[str]:
    """The value as whole words, unless the source itself marks part of one, as in "5kg"."""
    opens = "" if any(text[:start][-1:].isalnum() for start, _ in places) else r"(?<![^\W_])"
    closes = "" if any(text[end:][:1].isalnum() for _, end in places) else r"(?![^\W_])"
    return re.compile(opens + re.escape(text[slice(*places[0])]) + closes)


def _likeliest(
    source: str, region: Offsets, text: str, places: list[Offsets], certain: bool
) -> Offsets | None:
    """Where the source holds a value twice, the words beside each tell them apart."""
    if certain or not places:
        return next(iter(places), None)

    def beside(whole: str, span: Offsets) -> tuple[list[str], list[str]]:
        return words(whole[: span[0]])[-1:], words(whole[span[1] :])[:1]

    ours = beside(source, region)
    shared = [sum(a == b for a, b in zip(ours, beside(text, place), strict=True)) for place in places]
    return places[shared.index(max(shared))] if max(shared) and shared.count(max(shared)) == 1 else None


def _blanked(text: str, span: Offsets) -> str:
    return text[: span[0]] + "\0" * (span[1] - span[0]) + text[span[1] :]


class Inline(NamedTuple):
    """A way to mark entities within a line. `pattern` names the entity's words `value`."""

    pattern: re.Pattern[str]

    def parse(self, line: str, label: str | None) -> tuple[Utterance, Callable[[Utterance], str]]:
        """The plain utterance, and a function that puts the same marks into a paraphrase of it."""
        text, done, entities, marks = "", 0, [], []
        for found in self.pattern.finditer(line):
            text += line[done : found.start()]
            entities.append((len(text), len(text) + len(found["value"])))
            text, done = text + found["value"], found.end()
            marks.append((line[found.start() : found.start("value")], line[found.end("value") : done]))

        def marked(new: Utterance) -> str:
            written = new.text
            for (start, end), (opening, closing) in sorted(
                zip(new.entities, marks, strict=True), reverse=True
            ):
                written = written[:start] + opening + written[start:end] + closing + written[end:]
            return written

        return Utterance(text + line[done:], label, tuple(entities)), marked


# [Paris](city), [Paris]{"entity": "city"} and [Paris][{"entity": "city"}, {"entity": "goal"}].
RASA_MARKS = Inline(re.compile(r"\[(?P<value>[^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\[\]]*\])"))
# [destination:city](Paris).
SNIPS_MARKS = Inline(re.compile(r"\[[^\[\]]+\]\((?P<value>[^()]+)\)"))
