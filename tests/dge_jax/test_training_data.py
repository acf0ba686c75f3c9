import dataclasses
import random

import jax
import numpy as np
import pytest
import toy

from dge_jax.data.arrays import fitting_pairs, length_of, to_batch
from dge_jax.data.config import DataConfig
from dge_jax.data.examples import Example, PhrasePair, Tag
from dge_jax.data.pipeline import WIDTHS, Batches
from dge_jax.data.preprocessor import Preprocessor, fit_vocabulary
from dge_jax.data.retrievals import write_retrievals
from dge_jax.data.sampling import sampler_for
from dge_jax.data.store import Store, write_store
from dge_jax.data.usage import Usage
from dge_jax.data.vocabulary import BOS, SLOTS, UNK, WordVocabulary
from dge_jax.dictionary import Dictionary
from dge_jax.dictionary.build.aligned import Alignments
from paracore.errors import UserError
from paracore.training.schedule import Schedule

SENTENCES = [text for pair in toy.pairs() for text in pair]


@pytest.fixture(scope="module")
def preprocessor():
    config = DataConfig(vocabulary_size=120, steering=True)
    dictionary = Dictionary.from_entries((old, new, 4.0) for old, new in (toy.VERBS | toy.NOUNS).items())
    return Preprocessor(config, fit_vocabulary(config, SENTENCES), Usage.fit(SENTENCES), dictionary)


def test_the_papers_vocabulary_keeps_nltk_tokens_seen_more_than_ten_times(tmp_path):
    WordVocabulary.fit(["Cats can't"] * 11 + ["dogs"] * 10, size=100).save(tmp_path)
    vocabulary = WordVocabulary.load(tmp_path)
    assert vocabulary.decode(vocabulary.encode(vocabulary.words("cats can't, Dogs"))) == [
        "cats",
        "ca",
        "n't",
        "<unk>",
        "<unk>",
    ]


def test_pieces_spell_unseen_words_and_mark_unseen_characters(preprocessor):
    vocabulary = preprocessor.vocabulary
    assert vocabulary.decode(vocabulary.encode(["horse", SLOTS[3], "?"])) == ["horse", SLOTS[3], "?"]
    assert UNK in vocabulary.encode(["naïve"])


def test_usage_knows_names_from_common_words(preprocessor):
    usage = preprocessor.usage
    assert (usage.cased, usage.forms) == ({"i": "I", "paris": "Paris"}, ("question",))
    assert "car" in usage.common


def test_numbers_and_unspellable_words_become_slots_on_both_sides(preprocessor):
    example = preprocessor.example("Fix 12 naïve cars in Paris", "In Paris, repair 12 or 13 naïve cars")
    assert example.source == ("fix", SLOTS[0], SLOTS[1], "cars", "in", "paris")
    assert example.target == ("in", "paris", ",", "repair", SLOTS[0], "or", "13", SLOTS[1], "cars")


def test_marked_entries_lead_from_a_substitution_example_back_to_its_sentence(preprocessor):
    lesson, marks = sampler_for(preprocessor), 0
    for seed, sentence in enumerate(SENTENCES):
        room = length_of(preprocessor.vocabulary.words(sentence), preprocessor.vocabulary) + 2
        example = lesson(sentence, None, room, random.Random(seed))
        words = list(example.source)
        for phrase_pair in sorted(
            (phrase_pair for phrase_pair in example.phrase_pairs if phrase_pair.marked),
            key=lambda phrase_pair: -phrase_pair.start,
        ):
            assert (
                tuple(words[phrase_pair.start : phrase_pair.start + len(phrase_pair.old)]) == phrase_pair.old
            )
            words[phrase_pair.start : phrase_pair.start + len(phrase_pair.old)] = phrase_pair.new
            marks += 1
        assert (tuple(words), example.tag) == (example.target, Tag.SUBSTITUTE)
        assert length_of(example.source, preprocessor.vocabulary) <= room
    assert marks > len(SENTENCES)


def test_the_pointers_contexts_follow_the_marked_path():
    vocabulary, config = toy.letters_vocabulary(), DataConfig(steering=True, entry_tokens=3)
    example = Example(tuple("abca"), (PhrasePair(("b",), ("k", "l"), 1, marked=True),))
    steering = to_batch([example], vocabulary, config, 1, (5, 5)).inputs.steering
    a, c, k, el = vocabulary.encode("ackl")
    assert steering.preceding[0, [2, 3, 5, 6]].tolist() == [
        [a, k, el],
        [k, el, c],
        [BOS, BOS, a],
        [BOS, a, k],
    ]
    assert steering.marked[0].nonzero()[0].tolist() == [1, 5, 6]
    assert steering.earlier[0].nonzero()[0].tolist() == [3]


def test_entries_are_taken_whole_and_in_order_while_they_fit():
    phrase_pairs = [PhrasePair(("a",), tuple(new)) for new in ("bcd", "efg", "h", "i")]
    assert fitting_pairs(phrase_pairs, toy.letters_vocabulary(), DataConfig(entry_tokens=4)) == [
        phrase_pairs[0],
        phrase_pairs[2],
    ]


def test_each_epoch_deals_every_example_once_in_a_new_order():
    lengths = np.random.default_rng(0).integers(2, 60, 203)
    schedule = Schedule(lengths, batch_size=8, seed=0, widths=WIDTHS)
    dealt = [schedule[step] for step in range(2 * schedule.steps_per_epoch)]
    first, second = np.split(np.concatenate([rows for rows, _ in dealt]), 2)
    assert sorted(first) == sorted(second) == list(range(203)) and list(first) != list(second)
    assert all(lengths[rows].max() <= width for rows, width in dealt)


def test_hosts_shares_join_into_the_batch_that_tf_data_streams(preprocessor, tmp_path):
    write_store(tmp_path / "store", toy.pairs(), SENTENCES[:20], preprocessor)
    whole, *halves = (
        Batches(Store(tmp_path / "store"), preprocessor, 8, 0, share)
        for share in (range(8), range(4), range(4, 8))
    )
    with whole.through_tf_data(range(3, 30)) as stream:
        for step, batch in enumerate(stream, 3):
            parts = [half.at(step) for half in halves]
            np.testing.assert_array_equal(batch.target, np.concatenate([part.target for part in parts]))
            np.testing.assert_array_equal(
                batch.inputs.entries.new, np.concatenate([p.inputs.entries.new for p in parts])
            )
    assert step == 29


@pytest.mark.parametrize(
    ("settings", "workers"),
    [
        ({"mine_folds": 2, "retrieval": "contained"}, 2),
        ({}, 1),
        ({"steering": False, "entry_tokens": 8}, 1),
        ({"steering": False, "mine_folds": 2}, 1),
        ({"steering": False, "entries": 0}, 1),
    ],
)
def test_stored_retrievals_give_the_batches_of_tf_data(
    preprocessor, tmp_path, monkeypatch, settings, workers
):
    monkeypatch.setattr("dge_jax.data.retrievals._SENTENCES_PER_WORKER", 1)
    monkeypatch.setattr("dge_jax.data.retrievals._CHUNK", 7)
    config = dataclasses.replace(preprocessor.config, **settings)
    preprocessor = dataclasses.replace(preprocessor, config=config)
    pairs = [*toy.pairs(), ("Fix 12 naïve cars in Paris", "In Paris, repair 12 naïve cars")]
    running, alignments = SENTENCES[:9] * config.steering, Alignments(pairs) if config.mine_folds else None
    write_store(tmp_path / "store", pairs, running, preprocessor, alignments)
    store = Store(tmp_path / "store")
    live = Batches(store, preprocessor, 48, 1, range(48))
    write_retrievals(store, preprocessor, workers)
    steps = range(2, live.schedule.steps_per_epoch + 3)
    with live.through_tf_data(steps) as stream:
        wanted = list(stream)
    if not config.steering:
        monkeypatch.delattr(Dictionary, "best")
    with Batches(store, preprocessor, 48, 1, range(48)).stream(steps, workers) as stream:
        found = list(stream)
    assert jax.tree.structure(found) == jax.tree.structure(wanted)
    for ours, theirs in zip(jax.tree.leaves(found), jax.tree.leaves(wanted), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)
    assert not config.entries or any(batch.inputs.entries.new.any() for batch in found)


def test_batches_have_only_the_widths_asked_for(preprocessor, tmp_path):
    config = dataclasses.replace(preprocessor.config, widths="40, 24", max_length=40)
    preprocessor = dataclasses.replace(preprocessor, config=config)
    write_store(tmp_path / "store", toy.pairs(), [" ".join(SENTENCES[:2])], preprocessor)
    schedule = Batches(Store(tmp_path / "store"), preprocessor, 2, 0, range(2)).schedule
    assert {schedule[step][1] for step in range(schedule.steps_per_epoch)} == {24, 40}


@pytest.mark.parametrize("widths", ["20", "wide", "0,64", "300"])
def test_widths_that_cannot_hold_the_examples_are_refused(widths):
    with pytest.raises(UserError, match="widths"):
        DataConfig(widths=widths)
