import json
import random
from pathlib import Path

import pytest

from dge_jax.constraints.lexical import Constraints
from dge_jax.constraints.promises import broken_promise, copy_key, with_ending

TUNING = Path(__file__).parents[2] / "benchmarks/sentences/tuning.jsonl"


@pytest.mark.parametrize(
    ("source", "text", "code"),
    [
        ("How do I reset Okta in 5 days?", "In 5 days, how can one reset Okta?", None),
        ("Restart Apache now.", "Reboot it now, Apache.", None),
        ("Cancel my order.", "Rescind my order.", None),
        ("I can't log in.", "I am unable to log in.", None),
        ("Tell me whether or not it works.", "Tell me if it works.", None),
        ("is it open", "is it available", None),
        ("It grows.", "It grows more and more.", None),
        ("It works.", " . ", "empty"),
        ("It works.", "It <unk>.", "unknown"),
        ("Ask Okta.", "Ask okta now.", "lost"),
        ("Pay 5 now.", "Pay 5.5 now.", "lost"),
        ("Wait 5 days for 5 boxes.", "Wait 5 days for boxes.", "lost"),
        ("Say {a} and then {a}.", "Say {a} again.", "lost"),
        ("Ask Okta.", "Ask Okta about Okta.", "repeated"),
        ("See https://a.org/x now.", "See https://a.org/x/y.", "new_literal"),
        ("Good.", "Fine 🙂.", "new_literal"),
        ("Wait for days.", "Wait for three days.", "new_number"),
        ("In my teens.", "In my twenties.", "new_number"),
        ("Buy 5 apples.", "Buy $5 apples.", "new_number"),
        ("Open the mail.", "Open the Gmail.", "new_name"),
        ("I like Delhi.", "I like New Delhi.", "new_name"),
        ("I want to go.", "I want to go to go.", "loop"),
        ("It is cheap and small.", "It is cheap and cheap.", "loop"),
        ("It is (very) good.", "It is (very fine.", "lost"),
        ('Say "yes" now.', 'Say yes "now".', "lost"),
        ("Say 'yes' now.", "Say 'yes today.", "lost"),
        ("Go <b>up</b> now.", "Go up <b>now</b>.", "lost"),
        ("Pick the file(s) now.", "Pick the page (s) now.", "lost"),
        ('It is 5" wide.', "It is 5 across.", "structure"),
        ("It is good.", "It is (truly) good.", "structure"),
        ("Take %d from %.1f now.", "From %.1f take %d now.", "structure"),
        ("Move %1 to %2.", "To %2 move %1.", None),
        ("See a.org/b?c=d for more.", "For more, see a.org/b?c=d.", None),
        ("Wait for it...", "Hold on for it.", "ending"),
        ("Move %s to %d.", "To %d move %s.", "structure"),
        ("Is it good?", "It is fine.", "mood"),
        ("It is good.", "It is fine?", "mood"),
        ("The plan passed.", "What is the plan passed.", "mood"),
        ("It doesn't work.", "It does function.", "negation"),
        ("It works.", "It never fails.", "negation"),
        ("No, it does not work.", "No, it does function.", "negation"),
        ("Well, it works.", "well it works.", "copy"),
    ],
)
def test_default_promises(source, text, code):
    constraints = Constraints()
    assert broken_promise(constraints.requirements(source), text, constraints) == code


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Get an access token for the gift card.", None),
        ("Get an access token for the voucher.", "lost"),
        ("Get a token for the gift card.", "lost"),
        ("Get a dirt-cheap access token for the gift card.", "avoided"),
        ("Get an access token, a token for the gift card.", "glossary"),
        ("Purchase an access token for the gift card.", "glossary"),
        ("Buy an access token for the gift card.", "copy"),
    ],
)
def test_the_users_demands(text, code):
    constraints = Constraints(["gift card"], ["cheap"], {"token": "access token", "purchase": "order"})
    assert (
        broken_promise(constraints.requirements("Buy a token for the gift card."), text, constraints) == code
    )


def test_markup_hides_no_phrase_to_avoid():
    assert Constraints(avoid=["cheap"]).avoided_in("A _cheap_ one.\\nCheap, not `cheap x`.") == [
        "cheap",
        "Cheap",
    ]


def test_a_vocabulary_finds_a_new_name_at_the_front():
    constraints = Constraints()
    requirements = constraints.requirements("Mail is down.", {"mail", "email"}.__contains__)
    assert broken_promise(requirements, "Gmail is down.", constraints) == "new_name"
    assert broken_promise(requirements, "Email is down.", constraints) is None


def test_demands_that_clash_let_nothing_through():
    constraints = Constraints(keep=["user"], glossary={"user guide": "manual"})
    assert (
        broken_promise(constraints.requirements("Read the user guide."), "See the manual.", constraints)
        == "contradiction"
    )


def test_a_harmless_change_passes_and_damage_to_a_required_span_never_does():
    rng = random.Random(0)
    for row in map(json.loads, TUNING.read_text(encoding="utf-8").splitlines()):
        constraints = Constraints(glossary=row["glossary"])
        requirements = constraints.requirements(row["text"])
        assert broken_promise(requirements, requirements.base, constraints) == "copy"
        text = requirements.base[:-1] + " indeed" + requirements.base[-1]
        assert broken_promise(requirements, text, constraints) is None
        for start, end, _ in requirements.required:
            i = rng.randrange(start, end)
            assert broken_promise(requirements, text[:i] + "ø" + text[i + 1 :], constraints) == "lost"


@pytest.mark.parametrize(
    ("base", "text", "expected"),
    [
        ("Save the file", "Store the file.", "Store the file"),
        ("It works!", "It runs.", "It runs!"),
        ("how do i go", "how can i go?", "how can i go"),
        ("Go home", "Go home now?", "Go home now?"),
        ("Hi. Is it on?", "Is it on? Hi.", "Is it on? Hi."),
        ("So we won :tada:", "We won :tada:", "We won :tada:"),
    ],
)
def test_a_rewrite_takes_the_sources_ending_unless_its_mood_has_changed(base, text, expected):
    assert with_ending(base, text) == expected


def test_copy_key():
    assert copy_key("It’s an E-mail, no?") == copy_key("its an email no")
    assert copy_key("I like C++.") != copy_key("I like C.")
