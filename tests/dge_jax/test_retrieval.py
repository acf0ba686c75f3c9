import math
import pickle
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from dge_jax.dictionary import Dictionary, Entry, Match, index
from paracore.errors import ArtifactError
from paracore.lexicon.phrase_table import PhraseTable
from paracore.readers import read_entries
from paracore.text.tokens import words

STORED = Path(__file__).parent / "stored_index"
ENTRIES = [
    Entry("overcome", "get rid of", 4.0),
    Entry("overcome", "beat", 4.5),
    Entry("the best ways", "the most suitable ways", 3.0),
    Entry("best", "finest", 3.5),
    Entry("café", "coffee shop", 5.0),
]
QUESTION = words("What are the best ways to overcome boredom?")


class Exhaustive:
    """Lucene's BM25 and equation 1 over every entry. Weights have single precision, as Lucene's do."""

    def __init__(self, entries):
        self.entries = sorted(entries, key=lambda entry: (entry.phrase, -entry.score, entry.paraphrase))
        self.documents = [entry.phrase.split() for entry in self.entries]
        self.average = sum(map(len, self.documents)) / len(self.documents)
        holding = Counter(word for document in self.documents for word in set(document))
        self.idf = {
            word: math.log(1 + (len(self.entries) - n + 0.5) / (n + 0.5)) for word, n in holding.items()
        }

    def bm25(self, query, document):
        norm = 1.2 * (0.25 + 0.75 * len(document) / self.average)
        counts = [(word, document.count(word)) for word in query if word in document]
        return sum(float(np.float32(self.idf[word] * tf / (tf + norm))) for word, tf in counts)

    def search(self, query, k):
        scored = zip(self.entries, (self.bm25(query, document) for document in self.documents), strict=True)
        return sorted((hit for hit in scored if hit[1]), key=lambda hit: -hit[1])[:k]

    def retrieve(self, query, m):
        def equation_1(entry):
            shared = [word for word in entry.phrase.split() if word in query]
            return sum(float(np.float32(self.idf[word])) for word in shared) + entry.score

        return sorted((entry for entry, _ in self.search(query, 10 * m)), key=equation_1, reverse=True)[:m]


def zipf_words(rng, most, vocabulary=60):
    weights = [1 / rank for rank in range(1, vocabulary + 1)]
    return [f"w{n}" for n in rng.choices(range(vocabulary), weights, k=rng.randint(1, most))]


def random_entries(rng, size):
    # Few words and few scores: many ties, repeated words, and phrases with many entries.
    return [Entry(" ".join(zipf_words(rng, 5)), f"p{n}", rng.choice([2.0, 3.5, 4.0])) for n in range(size)]


@pytest.mark.parametrize("few_postings", [0, 60, 10**9], ids=["pruned", "mixed", "unpruned"])
@pytest.mark.parametrize("size", [1, 40, 250, 900])
def test_retrieval_equals_brute_force(monkeypatch, few_postings, size):
    monkeypatch.setattr(index, "_FEW_POSTINGS", few_postings)
    rng = random.Random(size)
    entries = random_entries(rng, size)
    dictionary, exhaustive = Dictionary.from_entries(entries), Exhaustive(entries)
    for _ in range(30):
        query, m = zipf_words(rng, 14, vocabulary=70), rng.choice([1, 3, 10])
        assert dictionary.search(query, 10 * m) == exhaustive.search(query, 10 * m)
        assert dictionary.retrieve(query, m) == exhaustive.retrieve(query, m)


def test_retrieval_equals_brute_force_on_ppdb(real_data):
    dictionary = Dictionary.from_entries(read_entries(real_data / "ppdb/ppdb-l-lexical-equivalence.tsv"))
    exhaustive = Exhaustive(list(dictionary))
    for query in (QUESTION, words("The committee approved a large budget, but the people objected.")):
        assert dictionary.retrieve(query) == exhaustive.retrieve(query, 10) != []


def test_matches_are_every_run_of_words_that_is_a_phrase():
    rng = random.Random(0)
    entries = random_entries(rng, 400)
    dictionary = Dictionary.from_entries(entries)
    for _ in range(20):
        query = zipf_words(rng, 12)
        expected = [
            Match(start, start + len(phrase), entry)
            for start in range(len(query))
            for entry in entries
            if query[start : start + len(phrase := entry.phrase.split())] == phrase
        ]
        expected.sort(key=lambda match: (match.start, match.end, -match.entry.score, match.entry.paraphrase))
        assert dictionary.matches(query) == expected


def test_nothing_to_find():
    for dictionary in (Dictionary.from_entries([]), Dictionary.from_entries(ENTRIES)):
        for query in ([], ["unknown"], ["\ud800"]):
            assert dictionary.retrieve(query) == dictionary.matches(query) == dictionary.search(query) == []
    assert Dictionary.from_entries(ENTRIES).retrieve(QUESTION, m=0) == []


def test_entries_become_keys_and_a_repeated_pair_keeps_its_best_score():
    entries = [("Can’t  Log in", "cannot sign in", 2.0), ("ca n't log in", "Cannot sign in", 3.0)]
    dictionary = Dictionary.from_entries([*entries, ("Same", "same", 4.0), ("app", "program", None)])
    assert list(dictionary) == [("app", "program", 5.0), ("ca n't log in", "cannot sign in", 3.0)]
    assert [match[:2] for match in dictionary.matches(words("I can't log in."))] == [(1, 5)]


def test_digest_follows_content_alone(tmp_path):
    dictionary = Dictionary.from_entries(ENTRIES)
    dictionary.save(tmp_path / "d [1] é")
    assert Dictionary.load(tmp_path / "d [1] é").digest == dictionary.digest
    assert (
        Dictionary.from_entries([*reversed(ENTRIES), ENTRIES[0], ("x", "x", 1.0)]).digest == dictionary.digest
    )
    assert Dictionary.from_entries([*ENTRIES[1:], ENTRIES[0]._replace(score=4.1)]).digest != dictionary.digest


def test_folders_and_raw_files_load_together(tmp_path):
    Dictionary.from_entries(ENTRIES[:3]).save(tmp_path / "compiled")
    (tmp_path / "more.csv").write_text(
        "phrase,paraphrase,score\nbest,finest,3.5\ncafé,coffee shop,\n", "utf-8"
    )
    joined = Dictionary.load([tmp_path / "compiled", tmp_path / "more.csv"])
    assert joined.digest == Dictionary.from_entries(ENTRIES).digest


def test_an_empty_dictionary_can_be_stored(tmp_path):
    Dictionary.from_entries([]).save(tmp_path / "empty")
    assert len(Dictionary.load(tmp_path / "empty")) == 0


def test_a_dictionary_can_be_sent_to_a_worker_process():
    dictionary = Dictionary.load(STORED)
    assert pickle.loads(pickle.dumps(dictionary)).retrieve(QUESTION) == dictionary.retrieve(QUESTION)


def test_the_stored_format_still_opens():
    assert Dictionary.load(STORED).retrieve(QUESTION) == Exhaustive(ENTRIES).retrieve(QUESTION, 10)
    assert PhraseTable.open(STORED).paraphrases("café") == [("coffee shop", 5.0)]


def test_damage_is_named(tmp_path):
    Dictionary.from_entries(ENTRIES).save(tmp_path / "d")
    scores = tmp_path / "d" / "entry_scores.npy"
    scores.write_bytes(scores.read_bytes()[:-1] + b"\x01")
    with pytest.raises(ArtifactError, match="damaged dictionary"):
        Dictionary.load(tmp_path / "d")


def test_importing_needs_only_numpy():
    code = (
        "import sys, numpy; before = set(sys.modules); import dge_jax.dictionary;"
        "print(*sorted({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert set(printed.split()) <= {"dge_jax", "paracore", "numpy"}
