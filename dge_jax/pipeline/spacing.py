"""Where spaces go between tokens that nobody has yet written side by side."""

from collections.abc import Sequence

CLITICS = frozenset(["n't", "'s", "'re", "'ve", "'ll", "'d", "'m"])
_CLOSING = frozenset([*".,;:!?)]}%/…»°", "..."]) | CLITICS
_OPENING = frozenset("([{/«¿¡")
_BEFORE_DIGITS = frozenset("$€£¥₹#")
# The Treebank's halves of one word.
_HALVES = frozenset([("gon", "na"), ("wan", "na"), ("got", "ta"), ("lem", "me"), ("gim", "me")])


def opening_quotes(keys: Sequence[str]) -> set[int]:
    """The positions of quotes that open. A lone single quote is an apostrophe: "the users' files"."""
    opening = set()
    for quote in "\"'":
        places = [i for i, key in enumerate(keys) if key == quote]
        is_open = False
        for i in places:
            may_be_apostrophe = quote == "'" and i > 0 and keys[i - 1].endswith("s") and keys[i - 1] != "is"
            is_open = not is_open and i != places[-1] and not (may_be_apostrophe and len(places) % 2)
            if is_open:
                opening.add(i)
    return opening


def _is_letter(key: str) -> bool:
    return len(key) == 1 and key.isalpha()


def needs_space(keys: Sequence[str], i: int, opening: set[int]) -> bool:
    """Whether a space goes before `keys[i]`."""
    before, key = keys[i - 1], keys[i]
    if key in _CLOSING or before in _OPENING or i - 1 in opening or (before, key) in _HALVES:
        return False
    if key in ('"', "'"):
        return i in opening
    if before in _BEFORE_DIGITS:
        return not key[0].isdigit()
    is_abbreviation = before == "." and i > 1 and _is_letter(keys[i - 2]) and _is_letter(key)
    return not (is_abbreviation and list(keys[i + 1 : i + 2]) == ["."])
