"""A small world: a few words with vectors, a WordNet of them, and pairs whose labels follow a rule."""

import json
import random

import numpy as np
import pytest

from pid import Identifier, cli

SYNONYMS = [("buy", "purchase"), ("sell",), ("car", "automobile"), ("shop", "store"), ("side_effect",)]
THINGS = ["car", "shop", "boat", "lamp", "desk", "kite", "drum", "coat", "bell", "rope"]


@pytest.fixture(scope="session")
def wordnet_folder(tmp_path_factory):
    """Each synset takes a line of 100 bytes; the first two are opposites."""
    folder = tmp_path_factory.mktemp("wordnet")
    for pos in ("noun", "verb", "adj", "adv"):
        for name in (f"index.{pos}", f"data.{pos}", f"{pos}.exc"):
            (folder / name).touch()
    data, index = [], []
    for at, lemmas in enumerate(SYNONYMS):
        pointers = f"001 ! {100 * (1 - at):08d} n 0101" if at < 2 else "000"
        line = f"{100 * at:08d} 03 n {len(lemmas):02x} {' 0 '.join(lemmas)} 0 {pointers} | gloss"
        data.append(line.ljust(99) + "\n")
        index += [f"{lemma} n 1 0 1 0 {100 * at:08d}\n" for lemma in lemmas]
    (folder / "data.noun").write_text("".join(data))
    (folder / "index.noun").write_text("".join(sorted(index)))
    return folder


@pytest.fixture
def wordnet(wordnet_folder, monkeypatch):
    monkeypatch.setenv("DGE_WORDNET", str(wordnet_folder))
    return wordnet_folder


@pytest.fixture(scope="session")
def toy_pairs():
    """Paraphrases differ in a synonym or an adverb; the other pairs in the thing bought."""
    draw, rows = random.Random(0), []
    for number in range(120):
        thing, other, place = draw.sample(THINGS, 3)
        verb, adverb = draw.choice(["buy", "purchase"]), draw.choice(["today", "soon", "now"])
        label = number % 3 > 0
        b = f"we {verb} a {thing if label else other} near the {place} {adverb}"
        rows.append((f"we buy a {thing} near the {place}", b, label))
    return rows


@pytest.fixture(scope="session")
def toy_files(tmp_path_factory, toy_pairs):
    folder = tmp_path_factory.mktemp("toy [é] files")
    rows = [f"{a}\t{b}\t{int(label)}\n" for a, b, label in toy_pairs]
    (folder / "train.tsv").write_text("a\tb\tlabel\n" + "".join(rows[:90]))
    (folder / "test.tsv").write_text("a\tb\tlabel\n" + "".join(rows[90:]))
    names = sorted({word for a, b, _ in toy_pairs for word in f"{a} {b} sell near_the".split()})
    vectors = np.random.default_rng(0).normal(size=(len(names), 8)).round(3)
    lines = [f"{name} {' '.join(map(str, vector))}\n" for name, vector in zip(names, vectors, strict=True)]
    (folder / "vectors.txt").write_text("".join(lines))
    return folder


@pytest.fixture(scope="session")
def fast():
    return Identifier.load("fast")


@pytest.fixture
def run(capsys):
    """Runs the command, and gives its output; JSON lines come parsed. A failure gives its message.

    A job that is given no model gets `fast`, which needs no download.
    """

    def run(job, *words, status=0):
        words = [job, *([] if job in ("train", "embed") else ["--model=fast"]), *words]
        assert cli.main([str(word) for word in words]) == status, capsys.readouterr().err
        out, err = capsys.readouterr()
        if status:
            assert err.splitlines()[-1].startswith("pid: ")
            return err.splitlines()[-1]
        return [json.loads(line) for line in out.splitlines()] if "--format=jsonl" in words else out

    return run
