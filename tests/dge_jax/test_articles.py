import pytest

from dge_jax.terms.articles import article_for, mend_article

AN = "apple hour honest heir FAQ SSD MBA HTML mp3 x-ray 8 11 18th 80s 11,000 umbrella uninstaller "
AN += "unimportant éclair urgent onerous API usher iPhone $8 F"
A = "user house European one-off unit university URL UFO NATO REST 1 110 year U-turn useful "
A += "utility unique once CPU"


@pytest.mark.parametrize(
    ("word", "article"), [(word, "an") for word in AN.split()] + [(word, "a") for word in A.split()]
)
def test_the_article_follows_the_sound(word, article):
    assert article_for(word) == article


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("It is a ", "error", "It is an "),
        ("Done. An ", "user left", "Done. A "),
        ("A ", "hour", "An "),
        ('It is a "', "error", 'It is an "'),
        ("Take vitamin A ", "early", "Take vitamin A "),
        ("Pick a ", "or b", "Pick a "),
        ("It is an ", "{thing}", "It is an "),
        ("The data ", "error", "The data "),
    ],
)
def test_only_a_real_article_is_mended(before, after, expected):
    assert mend_article(before, after) == expected
