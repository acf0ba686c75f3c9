import csv
import itertools
import json

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from paracore.errors import UserError
from pid import Identifier
from pid.embeddings.vectors import unit_length
from pid.mining import search
from pid.mining.conflicts import Facts
from pid.mining.groups import dedupe
from pid.mining.linkage import agglomerate
from pid.mining.search import Space, neighbour_pairs

RESET, AGAIN, LATE = "How do I reset my password?", "How can I reset my password?", "The train was late."


def clouds(count, seed, width=16):
    rng = np.random.default_rng(seed)
    centres = rng.normal(size=(count // 5, width))[rng.integers(count // 5, size=count)]
    return unit_length(centres + 0.5 * rng.normal(size=(count, width))).astype(np.float32)


def grouped(texts, score, vectors=None, sure=-1):
    """Without `vectors`, every line is as near as can be to every other."""
    space = Space(lambda given: np.ones((len(given), 1)) if vectors is None else vectors, 0, 0.5, 1, sure)
    return dedupe(texts, space, lambda pairs: np.array([score(*pair) for pair in pairs]), 0.5)


@pytest.mark.parametrize("seed", range(4))
def test_with_a_judge_who_always_agrees_it_is_average_linkage(seed):
    vectors = clouds(80, seed)
    labels = fcluster(linkage(vectors, "average", "cosine"), 1 - 0.6, "distance")
    edges = np.array(list(itertools.combinations(range(80), 2)))
    found = agglomerate(vectors, edges, 0.6, lambda merges: [True] * len(merges))
    assert found == sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))


def test_neighbours_equal_brute_force_and_the_index_finds_nearly_all(monkeypatch):
    vectors, least = clouds(400, 0, width=64), [0.0, 0.0, 0.8, 0.8]
    cosines = vectors @ vectors.T - 9 * np.eye(400)
    expected = {
        tuple(sorted((row, column)))
        for row in range(400)
        for column, bound in zip(np.argsort(-cosines[row]), least, strict=False)
        if cosines[row, column] >= bound
    }
    assert set(map(tuple, neighbour_pairs(vectors, None, least))) == expected
    monkeypatch.setattr(search, "_MOST_EXACT_ROWS", 1)
    found = neighbour_pairs(vectors, None, least)
    assert len(expected & set(map(tuple, found))) > 0.95 * max(len(expected), len(found))
    assert np.array_equal(found, neighbour_pairs(vectors, None, least))
    assert neighbour_pairs(vectors[7:8], vectors, [0.0]).tolist() == [[0, 7]]


def test_a_chain_of_paraphrases_does_not_become_one_group():
    texts = list("bcdefghjklmn")
    angles = np.arange(12) * 0.02
    vectors = np.column_stack([np.cos(angles), np.sin(angles)])
    groups = grouped(texts, lambda a, b: float(abs(texts.index(a) - texts.index(b)) == 1), vectors).group
    assert max(map(groups.count, groups)) in (2, 3)


@pytest.mark.parametrize(
    ("cosine", "probability", "together"),
    [(0.86, 0.51, True), (0.7, 0.7, False), (0.7, 0.9, True), (0.999, 0.49, False)],
)
def test_distant_lines_need_a_surer_model_and_near_ones_get_no_favour(cosine, probability, together):
    vectors = np.array([[1, 0], [cosine, np.sqrt(1 - cosine**2)]])
    assert grouped(["b", "c"], lambda a, b: probability, vectors, 0.85).group == [1, 2 - together]


def test_the_model_is_asked_about_few_pairs_of_a_large_group():
    texts, asked = ["x" * size for size in range(1, 41)], []
    assert set(grouped(texts, lambda *pair: asked.append(pair) or 0.99).group) == {1}
    assert len(asked) == 39


def test_a_long_list_of_near_lines_costs_a_few_refusals_a_line(monkeypatch):
    texts, asked = ["x" * size for size in range(1, 61)], []
    vectors = unit_length(1 + 0.1 * clouds(60, 0))
    grouped(texts, lambda *pair: asked.append(pair) or 0.0, vectors)
    assert len(asked) >= 60 * 10
    asked.clear()
    monkeypatch.setattr("pid.mining.groups._REFUSALS", 60)
    grouped(texts, lambda *pair: asked.append(pair) or 0.0, vectors)
    assert len(asked) <= 60 * 2 and set(itertools.chain(*asked)) == set(texts)


def test_a_vague_line_does_not_bridge_two_numbers():
    groups = grouped(["order 12", "my order", "the order", "order 13"], lambda a, b: 1.0).group
    assert groups[0] != groups[3] and len(set(groups)) == 2


def test_a_duplicate_is_found_among_many_lines_of_one_template():
    texts = [f"How can I cancel my order {number}?" for number in range(100, 160)]
    vectors = unit_length(np.array([[1, 0.001 * at] for at in range(60)] + [[1, 0.9]]))
    groups = grouped([*texts, "Please cancel order 105"], lambda a, b: 1.0, vectors).group
    assert groups == [*range(1, 61), 6]


@pytest.mark.parametrize(
    ("a", "b", "apart"),
    [
        ("Refund order 1182", "Refund order 1183", True),
        ("I need two seats", "I need 3 seats", True),
        ("It is -5 outside", "It is 5 outside", True),
        ("Upgrade to v2.1", "Upgrade to v2.10", True),
        ("Do you ship to Austria?", "Do you ship to Australia?", True),
        ("Move money from savings to checking", "Send cash from my checking account into savings", True),
        ("The card works", "The card doesn't work", True),
        ("I need two seats for $1,200.00", "I need 2 seats for 1200 dollars", False),
        ("Pay five thousand at 9:00", "Pay 5000 at 9", False),
        ("Where is order 12?", "Where is my order?", False),
        ("Is it sold in Russia?", "Is it on the Russian market?", False),
        ("Who won the IPL?", "Who won the Indian Premier League?", False),
        ("Refund please", "Reimbursement please", False),
        ("Fly from Oslo to Rome", "Fly to Rome from Oslo", False),
        ("I cannot log in", "Login fails", False),
    ],
)
def test_conflicts(a, b, apart):
    assert Facts.of(a).conflict(Facts.of(b)) is Facts.of(b).conflict(Facts.of(a)) is apart


def test_the_representative_is_the_most_central_line_and_else_the_first():
    vectors = unit_length(np.array([[1, 0.3], [1, -0.3], [1, 0], [0, 1], [0.1, 1]]))
    assert grouped(list("bcdef"), lambda a, b: 1.0, vectors) == ([1, 1, 1, 2, 2], [0, 0, 1, 1, 0])


def test_copies_join_and_empty_lines_stand_alone(fast):
    long = "word " * 600
    found = fast.dedupe(iter([RESET, None, LATE, long, "", AGAIN, float("nan"), LATE.upper(), long]))
    assert found.group == [1, 2, 3, 4, 5, 1, 6, 3, 4]
    assert found.representative == [True] * 5 + [False, True, False, False]
    assert fast.dedupe([]) == ([], [])
    for wrong in ("one string", [RESET, 7]):
        with pytest.raises(UserError, match="expected"):
            fast.dedupe(wrong)


def test_the_command_keeps_every_row_and_column(run, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(f"id;question;group\n1;{RESET};web\n2;{LATE};\n3;{AGAIN};app\n4;;app\n")
    run("dedupe", "--input", source, "--output", output)
    assert list(csv.reader(output.read_text().splitlines(), delimiter=";")) == [
        ["id", "question", "input_group", "group", "representative"],
        ["1", RESET, "web", "1", "true"],
        ["2", LATE, "", "2", "true"],
        ["3", AGAIN, "app", "1", "false"],
        ["4", "", "app", "3", "true"],
    ]
    run("dedupe", "--input", source, "--output", tmp_path / "out.jsonl", "--drop")
    records = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [(r["id"], r["group"], r["representative"]) for r in records] == [
        ("1", 1, True),
        ("2", 2, True),
        ("4", 3, True),
    ]
    assert "overwrite" in run("dedupe", "--input", source, "--output", source, status=2)


def test_plain_lines_and_a_row_that_cannot_be_given_back(run, tmp_path):
    (source := tmp_path / "in.txt").write_text(f"{RESET}\n{AGAIN}\n{LATE}\n")
    assert run("dedupe", "--input", source, "--output=-", "--drop") == f"{RESET}\n{LATE}\n"
    assert run("dedupe", "--input", source, "--output=-").startswith(
        f"text\tgroup\trepresentative\n{RESET}\t1\ttrue\n"
    )
    (source := tmp_path / "in.jsonl").write_text('{"text": "One."}\n{"text": \n{"text": "Two."}\n')
    assert "in.jsonl:2: " in run("dedupe", "--input", source, "--output=-", status=2)


def test_the_default_joins_rewordings_and_keeps_near_misses_apart(trunks):
    groups = [
        ["I want to cancel my subscription.", "I'd like to end my subscription."],
        ["I want to renew my subscription."],
        ["Ann paid Bob.", "Bob was paid by Ann."],
        ["Bob paid Ann."],
    ]
    assert Identifier.load().dedupe(itertools.chain(*groups)).group == [1, 1, 2, 3, 3, 4]
