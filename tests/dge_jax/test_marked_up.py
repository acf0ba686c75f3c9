"""Marked-up input through a real model and the command."""

import pytest

from dge_jax import Paraphraser
from dge_jax.cli import main


@pytest.fixture(scope="module")
def paraphraser():
    return Paraphraser.load("fast", batch_size=2)


def test_an_address_of_any_length_costs_neither_its_row_nor_the_batch(paraphraser):
    addresses = ["https://example.com/" + "a/" * count for count in (1, 600, 20_000)]
    results = paraphraser.paraphrase([f"How do I open {address} in a big browser?" for address in addresses])
    for address, result in zip(addresses, results, strict=True):
        assert result.paraphrases and all(f" {address} " in found.text for found in result.paraphrases)


def test_a_question_mark_in_an_address_makes_no_question(paraphraser):
    [result] = paraphraser.paraphrase(["Open https://example.com/a?b=1 to buy a big car."])
    assert result.paraphrases and all(found.text.startswith("Open ") for found in result.paraphrases)


@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [("a.html", [], "fee"), ("a.txt", ["--document"], "fee"), ("a.txt", ["--syntax=markdown"], "bill")],
)
def test_a_documents_syntax_follows_its_name_unless_it_is_given(tmp_path, capsys, name, flags, expected):
    (tmp_path / "terms.csv").write_text("phrase,paraphrase\nbill,fee\n")
    (tmp_path / name).write_text("    Pay the bill.\n")
    files = [f"--glossary={tmp_path}/terms.csv", f"--input={tmp_path / name}"]
    assert main(["paraphrase", "--model=fast", "--change=none", *files, *flags]) == 0
    assert capsys.readouterr().out == f"    Pay the {expected}.\n"
