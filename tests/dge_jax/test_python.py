"""What users of pickle, NumPy and pandas expect."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from dge_jax import Paraphrase, Paraphraser, Result
from paracore.errors import UserError

TEXT = "Please pay the bill."


@pytest.fixture(scope="module")
def fast():
    return Paraphraser.load("fast", beam=np.int64(2))


def test_a_pickle_holds_how_to_load(fast):
    pickled = pickle.dumps(fast)
    assert len(pickled) < 600
    assert pickle.loads(pickled)._editor.options == fast._editor.options
    with pytest.raises(pickle.PicklingError, match="load"):
        pickle.dumps(Paraphraser(fast._editor))


FORKING = """
import os, jax
from dge_jax import Paraphraser

def in_a_fork():
    if not os.fork():
        try:
            print(fast.paraphrase([None])[0].reason, flush=True)
        except ValueError as error:
            print(error, flush=True)
        os._exit(0)
    os.wait()

fast = Paraphraser.load("fast")
in_a_fork()
jax.devices()
in_a_fork()
"""


def test_loading_leaves_a_process_free_to_fork_and_a_later_fork_is_told_to_spawn():
    before, after = subprocess.check_output([sys.executable, "-c", FORKING], text=True).splitlines()
    assert before == "empty" and '"spawn"' in after


def test_cells_that_hold_no_text_get_a_reason(fast):
    cells = np.array([None, TEXT, np.nan, 42], object)
    results = fast.paraphrase(
        cells, np.int32(1), change="none", keep=None, avoid=None, glossary={"bill": "fee"}
    )
    assert [result.reason for result in results] == ["empty", None, "empty", "not_text"]
    assert results[1].paraphrases[0].text == "Please pay the fee."
    with pytest.raises(UserError, match="not a table"):
        fast.paraphrase(np.array([[TEXT, TEXT]]))


def test_rows():
    answered = Result(TEXT, (Paraphrase("One.", -1.0, 0.9, ()), Paraphrase("Two.", -2.0, 0.8, ())))
    rows = answered.to_rows() + Result("", (), "empty").to_rows()
    assert list(rows[0]) == ["source", "paraphrase", "rank", "score", "probability", "reason"]
    assert [tuple(row.values()) for row in rows] == [
        (TEXT, "One.", 1, -1.0, 0.9, None),
        (TEXT, "Two.", 2, -2.0, 0.8, None),
        ("", None, None, None, None, "empty"),
    ]
