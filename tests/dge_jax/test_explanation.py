import io
from html.parser import HTMLParser

import numpy as np
import pytest
from matplotlib.image import imread

from dge_jax.cli.highlight import highlight
from dge_jax.explain.explanation import AttentionMaps
from dge_jax.explain.page import render_html
from dge_jax.explain.picture import MAX_EXPLANATIONS, render_png
from dge_jax.pipeline.edits import find_edits
from dge_jax.results import Paraphrase, Result
from paracore.errors import UserError

NOTHING = np.zeros((0, 0))
ABSTAINED = AttentionMaps(Result("Hm.", (), "no_candidate"), (), (), NOTHING, NOTHING)


def explained(source, old, new, delete=0.25, insert=0.75):
    text = source.replace(old, new)
    result = Result(source, (Paraphrase(text, -0.3, 0.9, find_edits(source, text, [(old, new)])),))
    shape = (1, len(text.split()))
    return AttentionMaps(
        result, ((old, new),), tuple(text.split()), np.full(shape, delete), np.full(shape, insert)
    )


class Page(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append((self.tags[-1][0] if self.tags else "", data))


def test_the_page_shows_edits_entries_and_both_maps():
    page = Page(render_html([explained("A big dog", "big", "large"), ABSTAINED]))
    assert {
        ("del", "big"),
        ("ins", "large"),
        ("td", "big → large"),
        ("p", "No paraphrase: no_candidate."),
    } <= set(page.texts)
    assert [attributes["title"] for _, attributes in page.tags if "title" in attributes] == ["0.25"] * 3 + [
        "0.75"
    ] * 3


def test_text_in_the_page_stays_text():
    source = 'Put <script> & <img src="x.png"> in {0} \ud800'
    html = render_html([explained(source, "<script>", "</table><a>")])
    page = Page(html.encode().decode())
    assert ("h2", source.replace("\ud800", "\\ud800")) in page.texts
    assert {tag for tag, _ in page.tags}.isdisjoint({"script", "img", "a", "link"})


def test_the_picture_draws_each_map_in_its_colour():
    def painted(delete, insert):
        pixels = imread(io.BytesIO(render_png([explained("A big dog", "big", "large", delete, insert)])))
        colours = [(179, 38, 30), (17, 99, 41)]
        return np.array(
            [np.all(np.abs(pixels[..., :3] * 255 - colour) < 2, axis=-1).sum() for colour in colours]
        )

    blank = painted(0, 0)
    assert list(painted(1, 0) - blank > 1500) == [True, False]
    assert list(painted(0, 1) - blank > 1500) == [False, True]


@pytest.mark.filterwarnings("error::UserWarning")
def test_awkward_text_and_empty_explanations_are_drawn():
    plain = AttentionMaps(
        explained("A b", "b", "c").result, (), ("a", "c"), np.zeros((0, 2)), np.zeros((0, 2))
    )
    explanations = [explained(r"Pay $\frac{$ 你好 now", "now", r"$\x$"), plain, ABSTAINED]
    assert render_png(explanations).startswith(b"\x89PNG")
    assert render_png([]).startswith(b"\x89PNG")
    assert render_html(explanations).count('<table class="map">') == 2


def test_limits():
    with pytest.raises(UserError, match="html"):
        render_png([ABSTAINED] * (MAX_EXPLANATIONS + 1))
    with pytest.raises(ValueError, match="entries, output"):
        AttentionMaps(ABSTAINED.result, (("a", "b"),), ("x", "y"), np.zeros((2, 1)), np.zeros((2, 1)))


def test_highlight_colours_new_words_and_escapes_controls():
    result = explained("A big\x1b[2J dog\r\u202e.", "big", "large").result
    assert highlight(result.source, result.paraphrases[0], False) == r"A large\x1b[2J dog\r\u202e."
    assert (
        highlight(result.source, result.paraphrases[0], True)
        == "A \x1b[1;32mlarge\x1b[0m" + r"\x1b[2J dog\r\u202e."
    )
