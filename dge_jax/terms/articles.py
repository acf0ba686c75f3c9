"""Choosing between "a" and "an", which follow a word's sound and not its spelling."""

import re
import unicodedata

_FIRST_WORD = re.compile(r"""\s*+["'“‘(\[*_$€£]{0,4}([^\W_]++)""")
_LAST_ARTICLE = re.compile(
    r"""(?:(?<![^\s"“(\[*_])(?:an?|A[nN])|(?:\A|(?<=[.?!:]\s)|(?<=["“(]))A)"""
    r"""(?P<gap>\s*["'“‘(\[*_]{0,4})\Z"""
)
_SILENT_H = re.compile("hour|honest|hono(?!l)|heir")
_CONSONANT_SOUND = re.compile(
    r"eu|ewe|once|one$|ones|oneness|ouija|ubi|uk|uga|unanim|unary|uni(?![nm]|d(?!ir)|ss|ron)"
    r"|u[rst][aeiou]|uv|ufo"
)
_LETTERS_WITH_VOWEL_SOUND = "aefhilmnorsx"
# Capitals are spelled out ("an FAQ", "an SSD") unless they can be read as a word ("a REST API").
_READ_AS_WORD = re.compile(
    r"(?:[FHLMNRS]|S[CHKLMNPTW]|FL|FR)[AEIOUY][A-Z]{2,}|RAM|ROM|LAN|SIM|MAC|NEW|U[NP][A-Z]{3,}"
)
_SPELLED_IN_LOWER_CASE = re.compile(r"[^aeiouy]+|faqs?|mba|fbi|mri|sla|seo|suv|sdk|url|uri|usb|ui|ux")
# After these, "a" is a letter or a label: "a or b", "plan a is".
_NO_NOUN_PHRASE = frozenset(["and", "or", "is", "are", "in", "of", "on", "as", "at", "if"])


def _starts_with_vowel_sound(word: str) -> bool:
    if digits := re.match(r"\d+", word):
        number = digits.group()
        # Eleven and eighteen, also as thousands (11000) and as years (1800).
        return number[0] == "8" or (number[:2] in ("11", "18") and (len(number) % 3 == 2 or len(number) == 4))
    letters = re.split(r"\d", word)[0]
    key = unicodedata.normalize("NFD", letters.lower())
    if _SILENT_H.match(key):
        return True
    is_initialism = letters[:2].isupper() and not _READ_AS_WORD.match(letters)
    if len(letters) == 1 or is_initialism or _SPELLED_IN_LOWER_CASE.fullmatch(key):
        return key[0] in _LETTERS_WITH_VOWEL_SOUND and not (letters.isupper() and key == "one")
    return key[0] in "aeiou" and not _CONSONANT_SOUND.match(key)


def article_for(text: str) -> str | None:
    """The article that goes before `text`, or None if that cannot be known, as before a placeholder."""
    word = _FIRST_WORD.match(text)
    if not word or word[1].lower() in _NO_NOUN_PHRASE:
        return None
    return "an" if _starts_with_vowel_sound(word[1]) else "a"


def mend_article(before: str, after: str) -> str:
    """`before`, with the "a" or "an" that it may end in made to suit `after`, the text that follows it."""
    found = _LAST_ARTICLE.search(before, max(0, len(before) - 16))
    if not found or not (found["gap"] + after)[:1].isspace() or not (article := article_for(after)):
        return before
    old = before[found.start() : found.start("gap")]
    if old.lower() == article:
        return before
    if old[0] == "A":
        article = article.upper() if after.isupper() and " " in after.strip() else article.capitalize()
    return before[: found.start()] + article + found["gap"]
