import bz2
import json

import pytest

from paracore.errors import UserError
from paracore.readers import corpus
from paracore.readers.corpus import read_corpus
from paracore.readers.phrases import read_phrases

PARAGRAPHS = ["Tea & cake is a café meal.", "It is served at four."]
TAGGED = (
    '<doc id="1" url="x" title="Tea &amp; cake">\nTea & cake\n\n{}\n</doc>\n'
    '<doc id="2" url="y" title="Four">\n{}\n\n</doc>\n'
).format(*PARAGRAPHS)
FORMS = {
    "plain": "\n\n".join(PARAGRAPHS).encode(),
    "utf16": "\r\n".join(PARAGRAPHS).encode("utf-16"),
    "tagged": TAGGED.encode(),
    "packed": bz2.compress(TAGGED.encode()),
    "json": json.dumps({"id": "1", "title": "Tea", "text": "\n".join(PARAGRAPHS)}).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_paragraphs(tmp_path, form):
    (tmp_path / "text").write_bytes(FORMS[form])
    assert list(read_corpus(tmp_path / "text")) == PARAGRAPHS


def test_a_folder_is_read_in_order_without_hidden_files(tmp_path):
    for name, text in {"AB/wiki_00": "two", "AA/wiki_00": "one", "AA/.notes": "hidden"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(read_corpus(tmp_path)) == ["one", "two"]


def test_a_broken_json_record_is_named(tmp_path):
    (tmp_path / "wiki").write_text('{"text": "whole"}\n{"text": "cut')
    with pytest.raises(UserError, match="wiki:2"):
        list(read_corpus(tmp_path / "wiki"))


def test_tfds_text_loses_its_markup(monkeypatch):
    text = "\n_START_ARTICLE_\nTea\n_START_SECTION_\nUse\n_START_PARAGRAPH_\n" + "_NEWLINE_".join(PARAGRAPHS)
    monkeypatch.setattr(corpus, "tfds_examples", lambda address: [{"text": text}, {"image": 1}])
    paragraphs = read_corpus("tfds:wiki40b/en:train")
    assert [next(paragraphs), next(paragraphs)] == PARAGRAPHS
    with pytest.raises(UserError, match="no text feature"):
        next(paragraphs)


@pytest.mark.parametrize(
    "content",
    [
        "pick off\ntea\nside effect\n",
        "\ufeffpick off\tv\r\ntea\tn\r\n\r\nside effect\tn\r\n",
        "page_title\npick_off\ntea\nside_effect\n",
        "page_namespace\tpage_title\n0\tpick_off\n1\ttalk_page\n0\tside_effect\n",
        '{"word": "pick off", "lang_code": "en"}\n{"word": "à la", "lang_code": "fr"}\n'
        '{"title": "a redirect"}\n{"word": "side effect", "lang_code": "en"}\n',
    ],
)
def test_every_list_of_phrases_gives_the_same(tmp_path, content):
    (tmp_path / "list").write_bytes(content.encode())
    assert list(read_phrases(tmp_path / "list")) == ["pick off", "side effect"]


def test_real_wiktionary_files(real_data):
    assert "Brownian motion" in read_phrases(real_data / "lexicons/enwiktionary-titles.sample.txt")
    assert "A major" in read_phrases(real_data / "lexicons/enwiktionary-2015.english-multiword.tsv")
