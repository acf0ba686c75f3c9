import numpy as np
import pytest

from paracore.pretrained.sentence_encoder import SentenceEncoder


def test_it_gives_the_cosines_that_sentence_transformers_publishes(trunks):
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    encoder = SentenceEncoder()
    vectors = encoder(texts)
    assert (vectors @ vectors.T)[np.triu_indices(3, 1)] == pytest.approx([0.6660, 0.1046, 0.1411], abs=3e-3)
    among_others = encoder(["", "[SEP] \ud800", *texts[::-1]])
    assert np.array_equal(among_others[:1:-1], vectors) and np.isfinite(among_others).all()
