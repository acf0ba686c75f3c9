"""Dividing examples into train, dev and test, and measuring what the parts share."""

import hashlib
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from paracore.errors import UserError

MAX_REFERENCES = 4
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class InputRow(NamedTuple):
    source: str
    references: tuple[str, ...]

    @property
    def sentences(self) -> tuple[str, ...]:
        return (self.source, *self.references)


class Unit(NamedTuple):
    """What one input record gave. It stays in one split. `qids` are Quora's question numbers."""

    examples: tuple[InputRow, ...]
    id: str | None = None
    qids: tuple[int, ...] = ()


Splits = dict[str, list[InputRow]]


def sentence_key(sentence: str) -> str:
    """Sentences are the same if their letters and digits are, whatever the case."""
    return _NOT_ALPHANUMERIC.sub("", sentence.lower())


def _examples(units: Iterable[Unit]) -> list[InputRow]:
    return [example for unit in units for example in unit.examples]


def _keys(examples: Iterable[InputRow]) -> set[str]:
    return set(map(sentence_key, {sentence for example in examples for sentence in example.sentences}))


def random_split(units: Sequence[Unit], dev_size: int, test_size: int, seed: int) -> Splits:
    """The sizes count records. Each part keeps the input's order."""
    if dev_size + test_size > len(units):
        raise UserError(
            f"{len(units):,} records are too few for --dev-size={dev_size} and --test-size={test_size}"
        )
    order = random.Random(seed).sample(range(len(units)), len(units))
    held = dev_size + test_size
    parts = {"train": order[held:], "dev": order[test_size:held], "test": order[:test_size]}
    return {name: _examples(units[index] for index in sorted(part)) for name, part in parts.items()}


def id_split(units: Sequence[Unit], ids: Mapping[str, Sequence[str]]) -> Splits:
    """`ids` lists dev and test in their published order; every other record is train."""
    by_id = {unit.id: unit for unit in units}
    held = {id_ for listed in ids.values() for id_ in listed}
    splits = {"train": _examples(unit for unit in units if unit.id not in held)}
    for name in ("dev", "test"):
        splits[name] = _examples(by_id[id_] for id_ in ids.get(name, ()) if id_ in by_id)
    return splits


def cluster_split(units: Sequence[Unit], folds: int, seed: int) -> tuple[Splits, int]:
    """A split with no sentence of dev or test in train, and how many examples that cost.

    Chains of paraphrases form a cluster, named by its lowest sentence number. Modulo `folds`,
    cluster 0 is test and 1 is dev. Each gives one example: its lowest sentence is the source
    and the next four are the references.
    """
    numbered, texts = _number_sentences(units, seed)
    cluster_of = _clusters(numbered)
    members: dict[int, list[str]] = {}
    for number in sorted(texts):
        members.setdefault(cluster_of[number], []).append(texts[number])
    train = _examples(u for u, own in zip(units, numbered, strict=True) if cluster_of[own[0]] % folds > 1)
    splits, seen, leaking = {"train": train, "dev": [], "test": []}, _keys(train), 0
    for cluster, (source, *others) in members.items():
        if cluster % folds > 1:
            continue
        example = InputRow(source, tuple(others[:MAX_REFERENCES]))
        # Quora gives one question several numbers; and a cluster may be one sentence twice.
        if not others or not seen.isdisjoint(_keys([example])):
            leaking += 1
        else:
            splits["dev" if cluster % folds else "test"].append(example)
    return splits, leaking


def _number_sentences(units: Sequence[Unit], seed: int) -> tuple[list[tuple[int, ...]], dict[int, str]]:
    """Each unit's sentence numbers, and each number's text.

    The numbers are the qids if they can be trusted, or else hashes, which the order of the rows
    does not change.
    """
    sentences = [[text for example in unit.examples for text in example.sentences] for unit in units]
    texts: dict[int, str] = {}
    if all(
        len(unit.qids) == len(own)
        and all(texts.setdefault(q, s) == s for q, s in zip(unit.qids, own, strict=True))
        for unit, own in zip(units, sentences, strict=True)
    ):
        return [unit.qids for unit in units], texts
    texts, numbered = {}, []
    for own in sentences:
        numbered.append(tuple(_hash(sentence, seed) for sentence in own))
        for number, sentence in zip(numbered[-1], own, strict=True):
            texts.setdefault(number, sentence)
    return numbered, texts


def _hash(sentence: str, seed: int) -> int:
    return int.from_bytes(
        hashlib.blake2b(f"{seed} {sentence_key(sentence)}".encode(), digest_size=8).digest()
    )


def _clusters(groups: Iterable[Sequence[int]]) -> dict[int, int]:
    """Union-find: the lowest number that each number is linked to."""
    parent: dict[int, int] = {}

    def root(number: int) -> int:
        while parent.setdefault(number, number) != number:
            parent[number] = parent[parent[number]]
            number = parent[number]
        return number

    for group in groups:
        roots = [root(number) for number in group]
        parent.update(dict.fromkeys(roots, min(roots)))
    return {number: root(number) for number in parent}


def overlap(splits: Splits) -> dict[str, dict[str, int]]:
    """How many held-out examples have their source, or any sentence, in another split."""
    keys = {name: _keys(splits[name]) for name in ("train", "dev")}
    return {
        f"{name} in {other}": {
            "sources": sum(sentence_key(example.source) in keys[other] for example in splits[name]),
            "any_sentence": sum(not keys[other].isdisjoint(_keys([example])) for example in splits[name]),
        }
        for name, other in (("dev", "train"), ("test", "train"), ("test", "dev"))
    }
