"""Drawing, choosing and resuming with a scripted editor, and the command with `fast`."""

import dataclasses
import json
import random
from types import SimpleNamespace

import numpy as np
import pytest

from dge_jax import load_generator
from dge_jax.cli import main
from dge_jax.constraints.promises import copy_key
from dge_jax.decoding.searcher import SearchOptions
from dge_jax.jobs.augment.drawing import Drawn
from dge_jax.jobs.augment.files import open_training_file
from dge_jax.jobs.augment.job import augment
from dge_jax.jobs.augment.utterances import Utterance
from dge_jax.jobs.augment.variety import select
from dge_jax.options import Options, Search
from dge_jax.pipeline.candidates import from_edits
from dge_jax.pipeline.editor import Editor, Outcome
from dge_jax.pipeline.edits import find_edits
from dge_jax.results import Paraphrase, Result
from paracore.errors import UserError


class Scripted:
    """An editor that answers with `script(text, options)`."""

    options, searcher = SearchOptions(), SimpleNamespace(rows=1)
    generator = SimpleNamespace(
        digest="",
        config=SimpleNamespace(strict=True),
        preprocessor=SimpleNamespace(config=SimpleNamespace(trunk="")),
    )

    def __init__(self, script, chance=0.9):
        self._script, self._chance = script, chance

    def run(self, texts, options):
        found = [
            [Paraphrase(new, 0, self._chance, find_edits(text, new)) for new in self._script(text, options)]
            for text in texts
        ]
        return [
            Outcome(Result(t, tuple(f), None if f else "meaning")) for t, f in zip(texts, found, strict=True)
        ]


def run(folder, text, script, n=2, seed=0, chance=0.9):
    source, output = folder / "in.csv", folder / "out.csv"
    source.write_text(text)
    options = Options.of(n, sample=True, seed=seed)
    selection = augment(open_training_file(source, output), str(output), Scripted(script, chance), options)
    return output.read_text(), selection.missing


def test_every_missing_line_has_its_cause(tmp_path):
    script = {
        "lost my card": ["Lost my card!", "what is the balance", "my card is lost", "i mislaid my card"],
        "my card is gone": ["my card is lost"],
        "the balance in EUR": ["the balance in euros", "EUR is the balance I want"],
        "hm": [],
    }
    rows = "lost my card,card\nmy card is gone,card\nthe balance in [EUR](unit),balance\nhm,other\n"
    text, missing = run(tmp_path, f"text,label\n{rows}", lambda text, _: script[text], n=4)
    assert sorted(set(text.splitlines()) - set(rows.splitlines())) == [
        "[EUR](unit) is the balance I want,balance",
        "i mislaid my card,card",
        "my card is lost,card",
        "text,label",
    ]
    assert missing == {"repeat": 2, "other_label": 1, "entity": 1, "meaning": 4, "too_few": 5}


def test_each_sentence_is_told_to_keep_its_own_entities_alone(tmp_path):
    kept = {}

    def script(text, options):
        kept[text] = [text[span.start : span.end] for span in options.constraints.requirements(text).required]
        return []

    run(tmp_path, "text\nplay [jazz](genre) music\nstop jazz [music](item)\n", script)
    assert (kept["play jazz music"], kept["stop jazz music"]) == (["jazz"], ["music"])


def test_each_sentence_of_a_message_keeps_the_entities_that_lie_in_it(tmp_path):
    kept = {}

    def script(text, options):
        kept[text] = [text[span.start : span.end] for span in options.constraints.requirements(text).required]
        return []

    run(tmp_path, "text\nPlease play some [jazz](genre). Then dim the [hall](room) lamp.\n", script)
    assert kept == {"Please play some jazz.": ["jazz"], "Then dim the hall lamp.": ["hall"]}


@pytest.mark.parametrize(("chance", "both"), [(0.9, True), (0.7, False)])
def test_a_message_changes_in_one_sentence_or_in_all_while_their_joint_chance_is_enough(
    tmp_path, chance, both
):
    script = {"My card is lost.": ["My card is gone."], "Can you block it?": ["Can you freeze it?"]}
    message = " ".join(script)

    def rewrites(text, options):
        return [] if options.change == "none" else script[text]

    text, missing = run(tmp_path, f"text\n{message}\n", rewrites, n=3, chance=chance)
    singly = {"My card is gone. Can you block it?", "My card is lost. Can you freeze it?"}
    assert set(text.splitlines()[2:]) == singly | ({"My card is gone. Can you freeze it?"} if both else set())
    assert missing == ({} if both else {"meaning": 1})


def test_caution_trades_new_words_for_sureness():
    drawn = [Drawn({"settle this invoice now": 0.7, "pay the bill now": 0.95})]
    first = [
        select([Utterance("pay the bill today")], drawn, 1, caution).added[0][0].text for caution in (1, 30)
    ]
    assert first == ["settle this invoice now", "pay the bill now"]


def test_the_edits_that_bring_a_new_word_are_tried_singly_and_the_most_agreed_first():
    editor = Editor(load_generator("fast"), SearchOptions())
    [parsed] = editor.parsed(["I want to buy a big car today"], Options.of())
    rewrites = [
        ("I wish to buy a large car today", 0.5),
        ("I want to purchase a large car", 0.4),
        ("I want to buy a huge car today", 0.9),
    ]
    assert [candidate.text for candidate in from_edits(parsed, rewrites, 9)] == [
        "I want to buy a large car today",
        "I wish to buy a big car today",
        "I want to purchase a big car today",
    ]


def test_new_words_come_before_new_orders_and_one_order_is_enough():
    orders = ["today pay the bill", "the bill pay today", "pay today the bill"]
    drawn = [Drawn(dict.fromkeys([*orders, "settle the bill today", "settle this invoice now"], 0.9))]
    [added], missing = select([Utterance("pay the bill today")], drawn, 5)
    assert added[0].text == "settle this invoice now"
    assert sum(new.text in orders for new in added) == 1 and missing == {"reordering": 2}


LINES = "text\n" + "".join(f"line {number}\n" for number in range(12))


def varied(text, options):
    return [f"{text} {random.Random(f'{text} {options.seed}').random()}"]


def test_rounds_fill_the_order_and_the_seed_decides(tmp_path):
    text, missing = run(tmp_path, LINES, varied)
    assert len(set(text.splitlines())) == 1 + 3 * 12 and not missing
    assert run(tmp_path, LINES, varied)[0] == text != run(tmp_path, LINES, varied, seed=1)[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_it_resumes_where_it_was_stopped_and_only_the_same_job(tmp_path):
    whole, asked = run(tmp_path, LINES, varied)[0], set()

    def stopping(text, options):
        if text == "line 9":
            raise KeyboardInterrupt
        return varied(text, options)

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, LINES, stopping)
    journal = tmp_path / "out.csv.partial"
    journal.write_bytes(journal.read_bytes()[:-9])
    with pytest.raises(UserError, match="another --input, --seed"):
        run(tmp_path, LINES + "more\n", varied, seed=1)
    assert run(tmp_path, LINES, lambda text, options: asked.add(text) or varied(text, options))[0] == whole
    assert asked == {f"line {number}" for number in range(7, 12)}


def test_the_command(tmp_path, caplog):
    slots = [{"start": 13, "end": 16}]
    rows = [
        {"text": "How do I buy big cars?", "label": "buy", "slots": slots},
        {"text": "How can I learn a language quickly?", "label": "learn", "slots": []},
        {"text": "", "label": "learn", "slots": []},
    ]
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert main(["augment", f"--input={source}", f"--output={output}", "--model=fast", "--n=2"]) == 0
    written = list(map(json.loads, output.read_text().splitlines()))
    assert written[::3] == rows and len({copy_key(row["text"]) for row in written}) == 7
    assert [row["text"][s["start"] : s["end"]] for row in written for s in row["slots"]] == ["big"] * 3
    assert "added 4 of the 6 lines asked for, to 3 examples; missing: 2 empty" in caplog.text
    assert main(["augment", f"--input={source}", f"--output={source}"]) == 2


def test_a_pool_holds_what_every_search_found_the_surest_first(trunks):
    editor, text = Editor(load_generator("lite"), SearchOptions(4, batch_size=1)), "How do I buy a big car?"

    def pool(*searches):
        options = dataclasses.replace(Options.of(100, keep=["car"]), pooled=searches)
        return {new.text: new.probability for new in editor.run([text], options)[0].result.paraphrases}

    plain, costly = Search("light"), Search("light", word_cost=5)
    first, second, both = pool(plain), pool(costly), pool(plain, costly)
    assert set(first) - set(second) and set(both) & (set(first) - set(second)) and set(both) - set(first)
    assert list(both.values()) == sorted(both.values(), reverse=True) and all("car" in new for new in both)
    kept = [np.mean(["buy" in new for new in found]) for found in (first, second)]
    assert kept[1] < kept[0]
