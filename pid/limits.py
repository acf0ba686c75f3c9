"""What a sentence must be for the identifier to read it."""

from collections.abc import Iterable, Mapping, Sequence, Sized

from paracore.errors import UserError
from paracore.text.tokens import words
from paracore.values import is_missing

MAX_TOKENS = 500
MAX_CHARACTERS = 10_000
TOO_LONG = f"longer than {MAX_TOKENS} tokens or {MAX_CHARACTERS:,} characters"


def is_too_long(text: str) -> bool:
    return len(text) > MAX_TOKENS and (len(text) > MAX_CHARACTERS or len(words(text)) > MAX_TOKENS)


def checked_sentence(text: object, place: str) -> str:
    if not isinstance(text, str):
        if is_missing(text):
            return ""
        raise UserError(f"{place}: expected text, not {type(text).__name__}")
    if is_too_long(text):
        raise UserError(f"{place}: the text is {TOO_LONG}; split it into sentences")
    return text


def checked_pairs(pairs: Iterable[Sequence[str]]) -> list[tuple[str, str]]:
    checked = []
    # A DataFrame iterates over the names of its columns.
    rows: Iterable[Sequence[str]] = pairs.to_numpy() if hasattr(pairs, "to_numpy") else pairs
    for number, pair in enumerate(rows, 1):
        if isinstance(pair, str | Mapping) or not isinstance(pair, Sized) or len(pair) != 2:
            raise UserError(f'pair {number}: expected two sentences, as in [("first", "second")]')
        a, b = pair
        checked.append((checked_sentence(a, f"pair {number}"), checked_sentence(b, f"pair {number}")))
    return checked


def checked_labels(labels: Iterable[object], count: int) -> list[bool]:
    labels = list(labels)
    if len(labels) != count or any(label not in (0, 1) for label in labels):
        raise UserError(f"expected {count} labels, one for each pair, each true or false (1 or 0)")
    return list(map(bool, labels))


def problem_of(*texts: str) -> str | None:
    """The code with which a batch job passes over a record, or None."""
    if any(map(is_too_long, texts)):
        return "too_long"
    return None if all(map(str.strip, texts)) else "empty"
