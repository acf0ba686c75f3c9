import gzip

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from paracore.errors import UserError
from paracore.readers.vectors import read_vectors


def written_by_gensim(path, seed, count, width, **form):
    names = ["café", "New_York", "7", *(f"w{number}" for number in range(count))]
    vectors = KeyedVectors(width)
    vectors.add_vectors(names, np.random.default_rng(seed).normal(size=(len(names), width)))
    vectors.save_word2vec_format(str(path), **form)
    return names, vectors.vectors


@pytest.mark.parametrize("form", [{"binary": True}, {}, {"write_header": False}])
@pytest.mark.parametrize(("seed", "count", "width"), [(0, 0, 2), (1, 5, 3), (2, 900, 50)])
def test_what_gensim_writes_comes_back(tmp_path, form, seed, count, width):
    names, vectors = written_by_gensim(tmp_path / "v", seed, count, width, **form)
    (tmp_path / "v.gz").write_bytes(gzip.compress((tmp_path / "v").read_bytes()))
    (tmp_path / "packed").write_bytes((tmp_path / "v.gz").read_bytes())
    for name in ("v", "v.gz", "packed"):
        found = read_vectors(tmp_path / name)
        assert found[0] == names
        np.testing.assert_array_equal(found[1], vectors)
    assert read_vectors(tmp_path / "v", limit=2)[0] == names[:2]


def test_a_fasttext_model(tmp_path):
    model = FastText([["red", "tea", "pot"]], vector_size=4, min_count=1, bucket=20, epochs=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    names, vectors = read_vectors(tmp_path / "model.bin")
    np.testing.assert_allclose(vectors[names.index("tea")], model.wv["tea"], atol=1e-6)


def test_windows_text_and_words_with_spaces(tmp_path):
    (tmp_path / "v").write_bytes("\ufefftea 1 2 \r\n\r\n. . . 3 4e-1\r\ncup\t5\t6\r\n".encode())
    names, vectors = read_vectors(tmp_path / "v")
    assert names == ["tea", ". . .", "cup"]
    np.testing.assert_allclose(vectors, [[1, 2], [3, 0.4], [5, 6]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no vectors"),
        ("tea 1 2\ncup 3\n", "v:2"),
        ("tea 1 2\ncup 0.3 0.4 0.5\n", "v:2"),
        ("tea 1 nan\n", "NaN"),
        ("3 2\ntea 1 2\n", "cut short after 1 of 3"),
        ("This is prose.\n", "v:1"),
    ],
)
def test_bad_text_is_named(tmp_path, content, message):
    (tmp_path / "v").write_text(content)
    with pytest.raises(UserError, match=message):
        read_vectors(tmp_path / "v")


def test_a_cut_binary_file_is_named(tmp_path):
    written_by_gensim(tmp_path / "v", 0, 5, 8, binary=True)
    (tmp_path / "v").write_bytes((tmp_path / "v").read_bytes()[:-9])
    with pytest.raises(UserError, match="cut short"):
        read_vectors(tmp_path / "v")
