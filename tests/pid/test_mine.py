import itertools

import pytest

from paracore.errors import UserError

SENTENCES = [
    "How do I reset my password?",
    "The train was late.",
    "",
    "How can I reset my password?",
    "Ann paid Bob.",
    "Bob paid Ann.",
    "the train was late .",
    "The train was not late.",
    "How should I reset my password?",
]


def test_with_every_neighbour_it_equals_scoring_all_pairs(fast):
    places = list(itertools.combinations(range(len(SENTENCES)), 2))
    accepted = fast.predict([(SENTENCES[a], SENTENCES[b]) for a, b in places])
    mined = fast.mine(SENTENCES, neighbours=20)
    assert {match[:2] for match in mined.pairs} == set(itertools.compress(places, accepted))
    assert mined.groups == ((0, 3, 8), (1, 6))
    assert [match.probability for match in mined.pairs] == sorted(
        (m.probability for m in mined.pairs), reverse=True
    )


def test_one_neighbour_is_enough_among_many_copies(fast):
    mined = fast.mine(SENTENCES + SENTENCES[:1] * 500, neighbours=1)
    assert {0, 3, 9, 508} <= set(mined.groups[0])
    assert len(mined.pairs) < 510


def test_across_two_lists(fast):
    mined = fast.mine([SENTENCES[0], SENTENCES[4], SENTENCES[0]], [SENTENCES[5], SENTENCES[3], SENTENCES[3]])
    assert sorted(match[:2] for match in mined.pairs) == [(0, 1), (0, 2), (2, 1)]
    assert mined.groups == ((0, 2, 4, 5),)


@pytest.mark.parametrize("lists", [([],), (["", " "],), (["One."],), (["One."], []), ([], ["One."])])
def test_nothing_to_find(fast, lists):
    assert fast.mine(*lists).pairs == ()


def test_refusals(fast):
    with pytest.raises(UserError, match="list of sentences"):
        fast.mine("one string")
    with pytest.raises(UserError, match="--neighbours"):
        fast.mine(SENTENCES, neighbours=0)


def test_the_command_gives_lines_and_fields(run, tmp_path, caplog):
    (tmp_path / "new.txt").write_text("\n".join([*SENTENCES, "word " * 600]))
    (tmp_path / "faq.csv").write_text("id;question\nA7;How could I reset my password?\n")
    groups = run("mine", "--input", tmp_path / "new.txt", "--groups", "--format=jsonl")
    assert [[member["line"] for member in group["sentences"]] for group in groups] == [[1, 4, 9], [2, 7]]
    assert "skipped 1 with the reason too_long (first at line 10)" in caplog.text
    found = run("mine", "--input", tmp_path / "new.txt", "--against", tmp_path / "faq.csv", "--format=jsonl")
    assert {(pair["a_line"], pair["b_fields"]["id"]) for pair in found} == {(1, "A7"), (4, "A7"), (9, "A7")}
    assert run("mine", "--input", tmp_path / "new.txt").startswith("1.000\t2\t7\tThe train was late.\t")
