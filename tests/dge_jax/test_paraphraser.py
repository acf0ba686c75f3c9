"""The bundled models' promises, checked by code that shares nothing with the product's checks."""

import json
import random
import re
import shutil

import jax
import pytest
import sacrebleu

from dge_jax import Paraphraser
from dge_jax.cli import main
from dge_jax.constraints.lexical import Constraints
from dge_jax.constraints.promises import broken_promise
from dge_jax.model.generator import load_generator, model_folder
from dge_jax.pipeline.surface import restore_surface
from paracore.text.tokens import tokenize, words

FRAMES = [
    "How do I {verb} the {noun} {tail}?",
    "What is the best way to {verb} a {noun} {tail}?",
    "Why can't I {verb} my {noun} {tail}?",
    "Please {verb} the big {noun} {tail}.",
    "We did not {verb} a {noun} {tail}, because it was difficult.",
    "the team will {verb} every {noun} {tail} and  begin again",
]
VERBS = ["buy", "fix", "delete", "choose", "check", "change"]
NOUNS = ["account", "car", "photo", "password", "movie", "report"]
LITERALS = [
    "$1,250.50", "2027-03-14", "v2.10.3", "https://example.com/a?b=1", "help@example.org", "{user_name}",
    "`git rebase -i`", "Okta", "New Delhi", "iPhone", "naïve", "東京", "🙂", "42",
]  # fmt: skip
REPLACEMENTS = ["invoice", "unit", "hourly plan", "Zorblax", "e-ticket"]


@pytest.fixture(scope="module")
def paraphraser():
    return Paraphraser.load("fast", batch_size=2)


@pytest.fixture(scope="module")
def default(trunks):
    return Paraphraser.load(batch_size=1)


@pytest.fixture(scope="module")
def lite(trunks):
    return Paraphraser.load("lite", batch_size=1)


def random_case(rng):
    verb, noun, literals = rng.choice(VERBS), rng.choice(NOUNS), rng.sample(LITERALS, rng.randint(1, 2))
    text = rng.choice(FRAMES).format(verb=verb, noun=noun, tail="with " + " or ".join(literals))
    constraints = {
        "change": rng.choice(["light", "medium", "heavy"]),
        "avoid": rng.sample(["can you", "should", "good"], 1),
    }
    if (choice := rng.random()) < 0.3:
        constraints["keep"] = [verb]
    elif choice < 0.5:
        constraints["avoid"].append(verb)
    if rng.random() < 0.5:
        constraints["glossary"] = {noun: rng.choice(REPLACEMENTS)}
    return text, literals, constraints


def has(text, phrase):
    return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE) is not None


def letters(text):
    return re.sub(r"\W", "", text.lower())


def applied(source, edits):
    for edit in reversed(edits):
        assert source[edit.start : edit.end] == edit.old
        source = source[: edit.start] + edit.new + source[edit.end :]
    return source


def is_negated(text):
    return re.search(r"not\b|n't\b|\b(never|no|unable)\b", text, re.IGNORECASE) is not None


@pytest.mark.parametrize(
    ("model", "cases", "least_answered"), [("paraphraser", 150, 111), ("default", 4, 2), ("lite", 4, 1)]
)
def test_no_promise_is_broken(request, model, cases, least_answered):
    paraphraser, rng, answered = request.getfixturevalue(model), random.Random(0), 0
    for _ in range(cases):
        source, literals, constraints = random_case(rng)
        [result] = paraphraser.paraphrase([source], n=4, **constraints)
        texts, glossary = (
            [paraphrase.text for paraphrase in result.paraphrases],
            constraints.get("glossary", {}),
        )
        answered += bool(texts)
        assert bool(texts) != bool(result.reason) and len(texts) <= 4
        assert len({letters(text) for text in [source, *texts]}) == len(texts) + 1
        known = " ".join([source, *glossary.values(), "I"])
        for paraphrase, text in zip(result.paraphrases, texts, strict=True):
            case = (source, constraints, text)
            assert applied(source, paraphrase.edits) == text, case
            assert all(text.count(kept) == 1 for kept in literals), case
            assert all(kept in text for kept in [*constraints.get("keep", []), *glossary.values()]), case
            assert not any(has(text, phrase) for phrase in [*constraints["avoid"], *glossary]), case
            assert all(found in known for found in re.findall(r"\d+|(?<=[\w,] )[A-Z]\w*", text)), case
            assert not re.search(
                r"<unk>|<slot|\b(\w+) \1\b|\ba (invoice|hourly|e-)|\ban (unit|Zorb)", text
            ), case
            assert (text.endswith("?"), is_negated(text)) == (source.endswith("?"), is_negated(source)), case
            assert 0 <= paraphrase.probability <= 1 and paraphrase.score <= 0
    assert answered >= least_answered


def test_the_default_changes_more_as_the_dial_turns(default):
    sources = [
        "You can change your delivery address before the order ships.",
        "The meeting was postponed because the manager was sick.",
        "How can I get rid of a bad habit?",
    ]
    likeness = [
        sacrebleu.corpus_bleu(
            [result.paraphrases[0].text for result in default.paraphrase(sources, n=1, change=change)],
            [sources],
        ).score
        for change in ("light", "medium", "heavy")
    ]
    assert likeness == sorted(likeness, reverse=True) and likeness[0] > likeness[-1]


def test_what_the_strict_check_fails_is_dropped_unless_the_user_asked_for_it(default, monkeypatch):
    monkeypatch.setattr(
        "pid.entailment.verifier.Verifier.probabilities", lambda self, pairs: [0.1] * len(pairs)
    )
    [result] = default.paraphrase(["Please send me the bill."])
    assert (result.paraphrases, result.reason) == ((), "meaning")
    [result] = default.paraphrase(["Please send me the bill."], glossary={"bill": "invoice"})
    assert [found.text for found in result.paraphrases] == ["Please send me the invoice."]


def test_a_folder_wins_over_the_name_lite(trunks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_generator("lite").preprocessor.config.trunk == "google/flan-t5-small"
    shutil.copytree(model_folder("fast"), "lite")
    assert load_generator("lite").digest == load_generator("fast").digest


def test_sampling_makes_no_search_twice(default, monkeypatch):
    asked = []

    def search(self, examples, n_best, rules, *rest):
        asked.extend(zip(examples, rules, strict=True))
        return [[] for _ in examples]

    monkeypatch.setattr("dge_jax.decoding.searcher.Searcher.search", search)
    monkeypatch.setattr("dge_jax.pipeline.editor.from_lattice", lambda *given: [])
    default.paraphrase(["Please send me the bill."], change="heavy", sample=True)
    assert len(asked) == len(set(asked)) == 3


def test_offline_the_default_names_the_ways_out(tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("DGE_TRUNKS", raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert main(["paraphrase", "Is it far?"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "--model=fast" in line and "--trunks" in line


def test_a_result_is_the_same_whatever_else_is_in_the_batch(paraphraser):
    rng = random.Random(1)
    texts = [random_case(rng)[0] for _ in range(20)] + ["", "Is it " + "very " * 40 + "far?"]
    together = paraphraser.paraphrase(texts)
    assert paraphraser.paraphrase(texts[::-1]) == together[::-1]
    assert [paraphraser.paraphrase([text])[0] for text in texts[:6]] == together[:6]


@pytest.mark.parametrize(
    ("source", "glossary", "expected"),
    [
        ("Send a bill to Okta.", {"bill": "invoice", "Okta": "Auth0"}, "Send an invoice to Auth0."),
        (
            "Log in, then LOG IN again;  catalog in stock",
            {"log in": "sign in"},
            "Sign in, then SIGN IN again;  catalog in stock",
        ),
        ("Nothing applies here.", {"bill": "invoice"}, "Nothing applies here."),
    ],
)
def test_no_change_applies_the_glossary_alone(paraphraser, source, glossary, expected):
    [result] = paraphraser.paraphrase([source], change="none", glossary=glossary)
    assert [paraphrase.text for paraphrase in result.paraphrases] == [expected]
    assert all(edit.entry for edit in result.paraphrases[0].edits if edit.old not in ("a", "an"))


@pytest.mark.parametrize(
    "source", ["How do I cancel my subscriptions?", "She wants to cancel both subscriptions."]
)
def test_a_dictionary_steers_without_retraining_and_is_inflected(paraphraser, source):
    [result] = paraphraser.paraphrase([source], dictionary={"subscription": "membership"})
    best = result.paraphrases[0]
    assert "memberships" in best.text
    assert ("subscriptions", "memberships") in [edit.entry for edit in best.edits]


def test_more_change_is_more_change(paraphraser):
    rng = random.Random(2)
    texts = [random_case(rng)[0] for _ in range(40)]

    def changed(change):
        results = paraphraser.paraphrase(texts, n=1, change=change)
        return sum(len(edit.old) + len(edit.new) for r in results for p in r.paraphrases for edit in p.edits)

    assert changed("light") < changed("medium") < changed("heavy")


@pytest.mark.parametrize(
    ("text", "constraints", "reason"),
    [
        ("  ", {}, "empty"),
        ("word " * 300, {}, "too_long"),
        ("x" * 20_000, {}, "too_long"),
        ("Zorblax 42.", {}, "no_candidate"),
        ("Pay the bill.", {"avoid": ["bill"], "change": "none"}, "promise"),
        (
            "Open a new bank account.",
            {"keep": ["new bank"], "glossary": {"bank account": "wallet"}},
            "contradiction",
        ),
    ],
)
def test_an_empty_list_has_its_reason(paraphraser, text, constraints, reason):
    [result] = paraphraser.paraphrase([text], **constraints)
    assert (result.source, result.paraphrases, result.reason) == (text, (), reason)


@pytest.mark.parametrize(
    "arguments",
    [
        {"keep": ["bill"], "avoid": ["bill"]},
        {"n": 0},
        {"change": "total"},
        {"dictionary": ["bill"]},
        {"raw": True, "avoid": ["a"]},
    ],
)
def test_senseless_arguments_are_refused(paraphraser, arguments):
    with pytest.raises(ValueError, match=r"contradicts|must be|entry is|no promise"):
        paraphraser.paraphrase(["Pay the bill."], **arguments)


def test_a_document_keeps_its_frame_and_its_promises(paraphraser):
    frame = "# Zorblax\n\n{}\n\n```\nbuy a bill\n```\n\n- Zorblax {}.\n"
    document = frame.format("It is difficult to buy a big car.", "bill")
    [result] = paraphraser.paraphrase([document], glossary={"bill": "invoice"}, documents=True)
    [rewrite] = result.paraphrases
    rewritten = rewrite.text.splitlines()[2]
    assert rewrite.text == frame.format(rewritten, "invoice") == applied(document, rewrite.edits)
    assert rewritten not in document
    [refused] = paraphraser.paraphrase([document], avoid=["Zorblax"], documents=True)
    assert refused.reason and not refused.paraphrases


def test_the_command_keeps_each_lines_place_and_columns(tmp_path, capsys):
    (tmp_path / "terms.csv").write_text("Phrase;Paraphrase\nbill;invoice\n")
    (tmp_path / "in.txt").write_text("Pay a bill.\n\nPay it, now.\n")
    (tmp_path / "in.csv").write_text("intent,text\npay,Pay a bill.\n")
    flags = ["paraphrase", "--model=fast", "--change=none", "--n=1", f"--glossary={tmp_path}/terms.csv"]
    assert main([*flags, f"--input={tmp_path}/in.txt"]) == 0
    assert capsys.readouterr() == (
        "Pay an invoice.\n\nPay it, now.\n",
        "no paraphrase for 1 of 3 inputs: 1 empty\n",
    )
    assert main([*flags, f"--input={tmp_path}/in.csv"]) == 0
    assert capsys.readouterr().out == "Pay an invoice.\tpay\n"
    assert main([*flags, f"--input={tmp_path}/in.csv", "--format=jsonl"]) == 0
    assert json.loads(capsys.readouterr().out)["fields"] == {"intent": "pay"}


def test_explain_draws_a_page_in_which_text_stays_text(tmp_path):
    flags = ["explain", "--model=fast", "--batch-size=2", "How can I buy a <script>x</script> car?", ""]
    assert (
        main([*flags, f"--output={tmp_path}/page.html"])
        == main([*flags, f"--output={tmp_path}/map.png"])
        == 0
    )
    page = (tmp_path / "page.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


class Shorter:
    name = "length"

    def __call__(self, sources, candidates):
        return [float(len(new) < len(old)) for old, new in zip(sources, candidates, strict=True)]


def test_a_users_check_rejects_by_name_and_lets_lower_candidates_up(paraphraser):
    texts = ["What is the best way to purchase a big automobile?", "Please fix it."]
    everything = paraphraser.paraphrase(texts, n=50)
    checked = Paraphraser.load("fast", batch_size=2, checks=[Shorter()]).paraphrase(texts, n=50)
    for plain, result in zip(everything, checked, strict=True):
        shorter = {found.text for found in plain.paraphrases if len(found.text) < len(plain.source)}
        assert {found.text for found in result.paraphrases} == shorter
    assert [result.reason for result in checked] == [None, "length"]


@pytest.mark.parametrize("scores", [[], [2.0], [float("nan")]])
def test_a_check_that_breaks_the_protocol_is_named(scores):
    check = type("Broken", (), {"name": "broken", "__call__": lambda self, sources, candidates: scores})
    with pytest.raises(ValueError, match="'broken' must return"):
        Paraphraser.load("fast", batch_size=2, checks=[check()]).paraphrase(["How can I buy a big car?"])
    with pytest.raises(ValueError, match="needs a name"):
        Paraphraser.load("fast", checks=[len])


def test_samples_depend_on_the_seed_and_not_on_the_batch(paraphraser):
    rng = random.Random(3)
    texts = [random_case(rng)[0] for _ in range(8)]
    first, other = (paraphraser.paraphrase(texts, sample=True, seed=seed) for seed in (1, 2))
    assert first != other
    assert [paraphraser.paraphrase([text], sample=True, seed=1)[0] for text in texts] == first


def test_after_a_warm_up_nothing_compiles(caplog):
    paraphraser = Paraphraser.load("fast", batch_size=2)
    paraphraser.warm_up()
    with jax.log_compiles():
        results = paraphraser.paraphrase(
            [
                "Why?",
                "How do I buy a car?",
                " ".join(FRAMES[3:5]).format(verb="buy", noun="car", tail="in Paris"),
            ]
        )
        assert results[1].paraphrases and "Compiling" not in caplog.text
        jax.jit(lambda x: x + 1)(1)
        assert "Compiling" in caplog.text


def test_a_number_in_words_has_a_capital_only_at_the_front():
    base, none = "Three members were absent today.", Constraints()
    moved = restore_surface(base, tokenize(base), words("today, three members were absent."), {})
    assert moved == "Today, three members were absent."
    assert restore_surface(moved, tokenize(moved), words(base), {}) == base
    assert broken_promise(none.requirements(base), moved, none) is None
    assert broken_promise(none.requirements(base), moved.replace("three", "Three"), none) == "lost"
