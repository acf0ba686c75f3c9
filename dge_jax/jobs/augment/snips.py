"""Training examples in SNIPS's JSON, where an utterance is a list of plain and annotated chunks."""

import copy
import itertools
import json
from collections.abc import Sequence
from typing import IO, Any

from dge_jax.jobs.augment.utterances import Utterance
from paracore.readers.round_trip import write_text
from paracore.storage.files import PathLike


def intents_of(document: Any) -> dict[str, list[Any]]:
    """Each intent's utterances, in a Snips NLU data set or a file of the benchmark. Empty for other JSON."""
    try:
        intents = document
        if "intents" in document:
            intents = {name: intent["utterances"] for name, intent in document["intents"].items()}
        chunks = [chunk for items in intents.values() for item in items for chunk in item["data"]]
        return intents if chunks and all(isinstance(chunk["text"], str) for chunk in chunks) else {}
    except (AttributeError, KeyError, TypeError):
        return {}


class SnipsFile:
    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document
        self.utterances = [
            _utterance(item["data"], name) for name, items in intents_of(document).items() for item in items
        ]

    def write(self, stream: IO[bytes], path: PathLike, added: Sequence[Sequence[Utterance]]) -> None:
        document, remaining = copy.deepcopy(self._document), iter(added)
        for items in intents_of(document).values():
            items[:] = [
                one
                for item in items
                for one in (item, *(item | {"data": _chunks(item["data"], new)} for new in next(remaining)))
            ]
        write_text(stream, path, json.dumps(document, ensure_ascii=False, indent=2) + "\n")


def _is_slot(chunk: dict[str, Any]) -> bool:
    return bool(chunk["text"]) and ("entity" in chunk or "slot_name" in chunk)


def _utterance(chunks: list[dict[str, Any]], label: str) -> Utterance:
    bounds = itertools.pairwise(itertools.accumulate((len(chunk["text"]) for chunk in chunks), initial=0))
    entities = tuple(itertools.compress(bounds, map(_is_slot, chunks)))
    return Utterance("".join(chunk["text"] for chunk in chunks), label, entities)


def _chunks(source: list[dict[str, Any]], new: Utterance) -> list[dict[str, Any]]:
    chunks, done = [], 0
    slots = zip(new.entities, filter(_is_slot, source), strict=True)
    for (start, end), slot in sorted(slots, key=lambda pair: pair[0]):
        chunks += [{"text": new.text[done:start]}, slot | {"text": new.text[start:end]}]
        done = end
    return [chunk for chunk in (*chunks, {"text": new.text[done:]}) if chunk["text"]]
