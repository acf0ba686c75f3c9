"""Inflection, cleaning, WordNet's senses, mining and vetting."""

from collections import Counter

import pytest
from tiny_wordnet import write_wordnet

from dge_jax.dictionary import Dictionary, Entry, inflected
from dge_jax.dictionary.build.cleaning import fault
from dge_jax.dictionary.build.counts import CorpusCounts
from dge_jax.dictionary.build.filtering import EntryFilter
from dge_jax.dictionary.build.mining import mined_entries, swaps
from dge_jax.dictionary.build.synonyms import synonym_entries
from paracore.lexicon.wordnet import WordNet
from paracore.text.tokens import words


@pytest.fixture(scope="module")
def wordnet(tmp_path_factory):
    return WordNet.load(write_wordnet(tmp_path_factory.mktemp("wordnet")))


def scores(entries):
    return {f"{phrase}>{paraphrase}": score for phrase, paraphrase, score in entries}


@pytest.mark.parametrize(
    ("pair", "added"),
    [
        ("Buy>purchase", "buys>purchases, bought>purchased, buying>purchasing"),
        ("choose>select", "chooses>selects, chose>selected, chosen>selected, choosing>selecting"),
        ("select>choose", "selects>chooses, selecting>choosing"),
        ("car>automobile", "cars>automobiles"),
        ("child>kid", "children>kids"),
        ("big>large", "bigger>larger, biggest>largest"),
        ("ensure>make sure", "ensures>makes sure, ensured>made sure, ensuring>making sure"),
        ("log in>sign in", "logs in>signs in, logged in>signed in, logging in>signing in"),
        ("credit card>charge card", "credit cards>charge cards"),
        ("point of view>opinion", "points of view>opinions"),
        ("project>workspace", "projects>workspaces"),
        ("enroll>onboard", "enrolls>onboards, enrolled>onboarded, enrolling>onboarding"),
        ("help>assistance", ""),
        ("bought>purchased", ""),
        ("can>be able to", ""),
        ("quickly>fast", ""),
        ("v2.0>{version}", ""),
        (">", ""),
    ],
)
def test_inflected_forms(pair, added):
    entry = Entry(*pair.split(">"), 4.0)
    first, *others = inflected([entry])
    assert first == entry
    assert scores(others) == dict.fromkeys(filter(None, added.split(", ")), 4.0)


@pytest.mark.parametrize(
    ("pair", "reason"),
    [
        ("encrypt>encrypted", "mere inflection"),
        ("the mouse>mice", "mere inflection"),
        ("e-mail>email", "mere inflection"),
        ("two years>three years", "changed number"),
        ("1990>1991", "digits or punctuation"),
        ("my job>your work", "changed person"),
        ("is n't>is", "changed negation"),
        ("legal>illegal", "changed negation"),
        ("solve the>fix", "broken edge"),
        ("overcome>get rid of", None),
        ("car>care", None),
        ("do n't need>do not require", None),
    ],
)
def test_faults(pair, reason):
    assert fault(*pair.split(">")) == reason


def test_wordnet_gives_common_senses_in_every_form(wordnet):
    found = scores(synonym_entries(wordnet))
    assert min(found[pair] for pair in ("bought>purchased", "children>kids", "bigger>larger")) > 4.5
    assert found["car>automobile"] > 4.5
    # A rare sense, a form that is mostly another word, an ambiguous form, and names.
    assert not {"car>railcar", "saw>handsaw", "selected>chose", "paris>city of light"} & set(found)


def test_swaps_are_aligned_and_function_words_keep_their_setting():
    a, b = words("How can I get rid of my old car"), words("How do I discard my old car")
    assert list(swaps(a, b)) == [("how can i", "how do i"), ("get rid of", "discard")]
    assert list(swaps(a, words("What is an old song"))) == []


def test_mining_counts_clusters_not_pairs():
    spread = [(f"Where to buy {thing}?", f"Where to purchase {thing}?") for thing in ("tea", "ink", "rope")]
    hub = [
        (f"Why is the sky blue {when}?", f"Why is the sky green {when}?") for when in ("now", "today", "here")
    ]
    links = [(hub[0][0], hub[1][0]), (hub[1][0], hub[2][0])]
    assert set(scores(mined_entries(spread + hub + links))) == {"buy>purchase", "purchase>buy"}
    assert "blue>green" in scores(mined_entries(spread + hub))


@pytest.fixture(scope="module")
def usage():
    frames = {
        "We want to {} the house.": "buy purchase sell rent",
        "They {} the house.": "bought purchased rented",
        "That {} of mine left.": "friend pal Frank colour color car railcar",
        "She ran {} , and won.": "quickly",
    }
    return CorpusCounts(
        [frame.format(word) for frame, fillers in frames.items() for word in fillers.split()] * 40
    )


def test_usage_counts_phrases_and_tells_slots_apart(usage):
    assert [usage.count(phrase) for phrase in ("the house", "house the", "buy", "absent")] == [280, 0, 40, 0]
    assert usage.is_name("frank")
    assert not usage.is_name("they")
    assert usage.fit("buy", "purchase") == 1
    assert usage.fit("buy", "friend") < 0.1


@pytest.mark.parametrize(
    ("pair", "reason"),
    [
        ("buy>sell", "antonym"),
        ("friend>frank", "changed name"),
        ("friend>comrade", "rare in the text"),
        ("color>colour", "mere respelling"),
        ("friend>colour", "mere respelling"),
        ("buy>bought", "mere inflection"),
        ("house>the house", "mere inflection"),
        ("buy>quickly", "low score"),
    ],
)
def test_vetting_says_why_it_drops_a_pair(usage, wordnet, pair, reason):
    dropped = Counter()
    assert list(EntryFilter(usage, wordnet).entries([[Entry(*pair.split(">"), 5.0)]], [], dropped)) == []
    assert dropped == {reason: 1}


def test_agreement_raises_a_score_and_evidence_adds_no_entry(usage):
    source = [Entry("friend", "pal", 5.0)]
    other = Dictionary.from_entries([*source, Entry("buy", "purchase", 5.0)])
    alone = scores(EntryFilter(usage).entries([source], [], Counter()))
    twice = scores(EntryFilter(usage).entries([source, source], [], Counter()))
    backed = scores(EntryFilter(usage, evidence=[other]).entries([source], [], Counter()))
    assert list(alone) == list(twice) == list(backed) == ["friend>pal"]
    assert alone["friend>pal"] < backed["friend>pal"] < twice["friend>pal"] < 5


def test_labels_settle_a_pair_in_all_its_forms(usage):
    source = list(inflected([Entry("buy", "rent", 5.0)]))
    assert "bought>rented" in scores(EntryFilter(usage).entries([source], [], Counter()))
    labels = [Entry("buy", "rent", 1.0), Entry("Buy", "purchase", 4.5)]
    found = scores(EntryFilter(usage).entries([source], labels, Counter()))
    assert found == {"buy>purchase": 4.5, "bought>purchased": 4.5}
