import json
import random
from pathlib import Path

import pytest

from dge_jax.constraints.lexical import Constraints
from dge_jax.constraints.promises import broken_promise, copy_key

TUNING = Path(__file__).parents[2] / "benchmarks/sentences/tuning.jsonl"


@pytest.mark.parametrize(
    ("source", "text", "code"),
    [
        ("How do I reset Okta in 5 days?", "In 5 days, how can one reset Okta?", None),
        ("Restart Apache now.", "Reboot it now, Apache.", None),
        ("Cancel my order.", "Rescind my order.", None),
        ("I can't log in.", "I am unable to log in.", None),
        ("Tell me whether or not it works.", "Tell me if it works.", None),
        ("is it open", "Is it available?", None),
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
        ("It is (very) good.", "It is (very fine.", "unbalanced"),
        ('Say "yes" now.', 'Say "yes today.', "unbalanced"),
        ("Say 'yes' now.", "Say 'yes today.", "unbalanced"),
        ("Move %s to %d.", "To %d move %s.", "unbalanced"),
        ("Is it good?", "It is fine.", "mood"),
        ("It is good.", "It is fine?", "mood"),
        ("The plan passed.", "What is the plan passed.", "mood"),
        ("It doesn't work.", "It does function.", "negation"),
        ("It works.", "It never fails.", "negation"),
        ("No, it does not work.", "No, it does function.", "negation"),
        ("Well, it works.", "well it works!", "copy"),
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


def test_copy_key():
    assert copy_key("It’s an E-mail, no?") == copy_key("its an email no")
    assert copy_key("I like C++.") != copy_key("I like C.")
