import random
import re

import pytest

from dge_jax.constraints.lexical import Constraints
from dge_jax.terms import entries as limits
from paracore.errors import UserError


def required(requirements):
    return [(requirements.base[start:end], kind) for start, end, kind in requirements.required]


@pytest.mark.parametrize(
    ("glossary", "source", "base"),
    [
        (
            {"user": "admin"},
            "A user, the users, a USER, the user's.",
            "An admin, the users, an ADMIN, the admin's.",
        ),
        ({"user": "admin"}, "User-friendly: `user` {user} x.com/user user_id", None),
        ({"log": "record", "log in": "sign in"}, "Log in to the log.", "Sign in to the record."),
        ({"cat": "dog", "dog": "cat"}, "a cat and a dog", "a dog and a cat"),
        ({"error": "fault"}, 'An error is an "error".', 'A fault is a "fault".'),
        ({"the": "a", "pear": "apple"}, "Eat the pear or the egg.", "Eat an apple or an egg."),
        ({"Okta": "the portal"}, "Okta is down, so skip Okta.", "The portal is down, so skip the portal."),
        ({"phone": "iPhone"}, "Phone or a phone?", "iPhone or an iPhone?"),
        ({"github": "GitHub"}, "Use github or Github.", "Use GitHub or GitHub."),
        ({"Reset": "Recover"}, "Reset it, then reset it.", "Recover it, then recover it."),
        ({"US": "United States"}, "Tell us about the US.", "Tell us about the United States."),
        ({"Apple": "Acme", "apple": "pear"}, "An apple from Apple.", "A pear from Acme."),
        ({"do": "make"}, "I don't do it.", "I don't make it."),
        ({"can't": "cannot"}, "I can’t.", "I cannot."),
        ({"café": "bar"}, "The cafe\u0301.", "The bar."),
        ({"{user}": "{name}", "a.txt": "b.txt"}, "Hi {user}, see a.txt.", "Hi {name}, see b.txt."),
        (
            {"guide": "manual"},
            "See [the guide](guide) or **guide**.",
            "See [the manual](guide) or **manual**.",
        ),
        ({"C++": "Rust"}, "Is C++ like C?", "Is Rust like C?"),
    ],
)
def test_the_glossary(glossary, source, base):
    assert Constraints(glossary=glossary).requirements(source).base == (base or source)


def test_the_glossary_equals_a_regular_expression_on_plain_words():
    rng = random.Random(0)
    vocabulary = ["red", "reds", "cat", "sat", "mat", "by"]

    def phrase(longest):
        return " ".join(rng.choices(vocabulary, k=rng.randint(1, longest)))

    for _ in range(300):
        glossary, source = {phrase(3): phrase(2) for _ in range(4)}, phrase(12)
        # A phrase within its own replacement may be right already, which has tests of its own.
        glossary = {old: new for old, new in glossary.items() if old not in new} or {"cat": "mat"}
        pattern = r"\b(?:" + "|".join(sorted(glossary, key=len, reverse=True)) + r")\b"
        requirements = Constraints(glossary=glossary).requirements(source)
        assert requirements.base == re.sub(
            pattern, lambda match, glossary=glossary: glossary[match.group()], source
        )
        assert required(requirements) == [(glossary[old], "glossary") for old in re.findall(pattern, source)]


def test_a_brief():
    constraints = Constraints(
        ["Gift Card", "absent"], ["cheap"], {"buy": "get", "token": "access token", "x": "y"}
    )
    requirements = constraints.requirements("Can I buy a cheap gift card and a token at Tesco for $5?")
    assert required(requirements) == [
        ("get", "glossary"),
        ("gift card", "keep"),
        ("access token", "glossary"),
        ("Tesco", "name"),
        ("$5", "amount"),
    ]
    assert requirements.applied == (("buy", "get"), ("token", "access token"))
    assert requirements.banned == ("cheap", "buy")


def test_demands_outrank_the_defaults():
    assert required(Constraints(avoid="google").requirements("I use Google Cloud at google.com.")) == [
        ("Cloud", "name"),
        ("google.com", "url"),
    ]
    assert required(Constraints(keep=["York is"]).requirements("So New York is big.")) == [
        ("New York is", "name")
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"keep": ["Free trial"], "avoid": ["free"]}, "--keep 'Free trial' contradicts --avoid"),
        ({"keep": ["user guide"], "glossary": {"user": "client"}}, "contradicts the glossary"),
        (
            {"avoid": ["client"], "glossary": {"user": "our client"}},
            "--avoid 'client' contradicts the glossary",
        ),
        ({"glossary": [("a", "b"), ("a", "c")]}, "both 'b' and 'c'"),
        ({"glossary": {"a": " "}}, "replacement for 'a' is empty"),
        ({"glossary": "terms.csv"}, "not a .* pair"),
        ({"keep": [""]}, "is empty"),
        ({"avoid": [3]}, "must be text"),
        ({"keep": ["x" * (limits.MAX_PHRASE_CHARACTERS + 1)]}, "characters"),
        ({"avoid": map(str, range(10**9))}, "at most"),
    ],
)
def test_bad_demands_are_refused(arguments, message):
    with pytest.raises(UserError, match=message):
        Constraints(**arguments)


def test_demands_that_clash_in_one_sentence_only():
    constraints = Constraints(keep=["user"], glossary={"user guide": "manual", "user name": "user id"})
    assert constraints.requirements("Read the user guide.").contradictory
    assert not constraints.requirements("Type the user name.").contradictory


def test_a_large_glossary():
    constraints = Constraints(avoid=["bad"], glossary=[(f"term{i} x", f"word{i}") for i in range(100_000)])
    assert constraints.requirements("Use term99999 x here.").base == "Use word99999 here."
