import shutil
from pathlib import Path

import pytest
from tiny_wordnet import write_wordnet

from paracore.errors import UserError
from paracore.lexicon.wordnet import WordNet


@pytest.fixture
def folder(tmp_path):
    return write_wordnet(tmp_path / "wordnet")


@pytest.mark.parametrize(
    ("word", "bases"),
    [
        ("Cars", {"car"}),
        ("children", {"child"}),
        ("purchasing", {"purchase"}),
        ("larger", {"large"}),
        ("saw", {"saw", "see"}),
        ("glass", {"glass"}),
        ("coffee_shops", {"coffee shop"}),
        ("unheard", set()),
        ("", set()),
    ],
)
def test_base_forms(folder, word, bases):
    assert WordNet.load(folder).base_forms(word) == bases


def test_synonyms_antonyms_and_senses(folder):
    wordnet = WordNet.load(folder)
    assert wordnet.synset_ids("bought") == wordnet.synset_ids("purchases") != frozenset()
    # The first noun and the first verb lie at the same offset of their files.
    assert not wordnet.synset_ids("buy") & wordnet.synset_ids("car")
    assert wordnet.antonyms("bought") == {"sell"}
    assert wordnet.antonyms("purchase") == set()
    senses = [(wordnet.synset(sense.synset).words, sense.tagged) for sense in wordnet.senses("car", "noun")]
    assert senses == [(("car", "automobile"), 50), (("railcar", "car"), 0)]
    assert wordnet.synset(wordnet.senses("buy", "verb")[0].synset).frames == ({8}, {2, 8})
    assert {"city of light", "large"} < set(wordnet.lemmas())


def test_an_archive_a_crlf_copy_and_the_environment_give_the_same(folder, tmp_path, monkeypatch):
    expected = WordNet.load(folder).lemmas()
    monkeypatch.setenv(
        "DGE_WORDNET", shutil.make_archive(str(tmp_path / "wn"), "xztar", tmp_path, folder.name)
    )
    for file in folder.iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    for wordnet in (WordNet.load(), WordNet.load(folder)):
        assert (wordnet.lemmas(), wordnet.antonyms("small")) == (expected, {"big"})


def test_faults_are_named(folder, tmp_path):
    with pytest.raises(UserError, match="no WordNet here"):
        WordNet.load(tmp_path / "absent")
    archive = Path(shutil.make_archive(str(tmp_path / "wn"), "gztar", folder))
    archive.write_bytes(archive.read_bytes()[:400])
    with pytest.raises(UserError, match="whole tar archive"):
        WordNet.load(archive)
    (folder / "data.adj").write_text("cut short")
    with pytest.raises(UserError, match="damaged WordNet"):
        WordNet.load(folder).antonyms("big")
    (folder / "verb.exc").unlink()
    with pytest.raises(UserError, match=r"verb\.exc is missing"):
        WordNet.load(folder)


def test_the_real_database_has_its_published_size(real_data):
    wordnet = WordNet.load(real_data / "lexicons/wordnet-3.0.tar.xz")
    assert len(wordnet.lemmas()) == 147_306
    assert wordnet.antonyms("bought") == {"sell"}
