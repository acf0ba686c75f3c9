"""The edits that put a replacement in its place: spaces, a full stop, a possessive, and a or an."""

import re
from collections.abc import Iterable

from dge_jax.terms.articles import article_for
from dge_jax.terms.prose import Prose
from paracore.text.sentences import sentence_spans
from paracore.text.wordlists import STOP_WORDS

# Code points `start` to `end` of the text, and what to write there.
Replacement = tuple[int, int, str]
_AFTER_STOP = re.compile(r"""(?P<closers>["'”’)\]\s]*+)(?P<word>["'“‘(\[]*+\w*+)""")
_OPENERS = frozenset("\"'([")


def _ends_sentence(prose: Prose, first: int, last: int) -> bool:
    """Whether an abbreviation's full stop is also the sentence's."""
    start, end = prose.starts[first], prose.ends[last - 1]
    after = _AFTER_STOP.match(prose.plain, end)
    if not after or after["closers"].startswith((")", "]")):
        return False
    if not after["word"]:
        is_last = prose.plain[after.end() : after.end() + 1] in ("", "\x02")
        return is_last and first > 0 and not prose.is_heading
    old, word = prose.plain[start:end], after["word"].lstrip("\"'“‘([")
    if not word[:1].isupper() or len(sentence_spans(f"So {old} The end")) == 1:
        return False
    if old.islower() or word.lower() in STOP_WORDS:
        return True
    chances = prose.chances(prose.tokens_in(after.end() - 1, after.end())[0])  # "U.S. Army"
    return chances["NNP"] + chances["NNPS"] < 0.5


def placed(prose: Prose, first: int, last: int, new: str, is_plural: bool) -> Replacement:
    text, start, end = prose.text, prose.starts[first], prose.ends[last - 1]
    old, touching = text[start:end], prose.key(last) if prose.starts[last : last + 1] == [end] else ""
    if "'" in new and "’" in text and "'" not in text:
        new = new.replace("'", "’")
    if not old[0].isalnum() and text[start - 1 : start].isalnum() and new[0].isalpha() and old[0] not in "'’":
        new = " " + new
    if not old[-1].isalnum() and text[end : end + 1].isalnum() and new[-1].isalpha():
        new += " "
    if old[-1] == "." != new[-1] and len(old) > 1 and _ends_sentence(prose, first, last):
        new += "."
    elif new[-1] == "." == touching and prose.key(last + 1) != ".":
        end += 1
    elif is_plural and touching == "'s" and new[-1] in "sS":
        new, end = new + text[end], end + 2
    elif is_plural and touching == "'" and new[-1] not in "sS" and end not in prose.closers:
        new, end = new + text[end] + ("S" if new.isupper() else "s"), end + 1
    return start, end, new


def deleted(prose: Prose, first: int, last: int) -> Replacement | None:
    """With its space and commas, and its capital passed on. None if a mark stands where they would."""
    text, start, end = prose.text, prose.starts[first], prose.ends[last - 1]
    opens = prose.opens_sentence(first)
    if prose.key(last) == "," and (opens or prose.key(first - 1) in (",", ";")):
        last += 1
    if prose.key(first - 1) == "," and (prose.key(last - 1) == "," or prose.key(last) in (".", "?", "!", "")):
        first -= 1
    if last < len(prose.keys) and prose.key(last) not in ".,;:?!)" and prose.keys[first] != ",":
        gap = text[prose.ends[last - 1] : prose.starts[last]]
        spaces = len(gap) - len(gap.lstrip())
        if not spaces or text[end : prose.ends[last - 1]].strip(" ,"):
            return None
        word, end = prose.word(last), prose.ends[last - 1] + spaces
        if (
            opens
            and text[start].isupper()
            and word.islower()
            and not prose.is_inside_opaque(prose.starts[last] + 1)
        ):
            return start, prose.starts[last] + 1, gap[spaces:] + word[0].upper()
        return start, end, ""
    left, right = prose.ends[first - 1], prose.ends[last - 1]
    return (left, right, "") if first and not (text[left:start] + text[end:right]).strip(" ,") else None


def _article(old: str, following: str, prose: Prose) -> str:
    article = article_for(following) or old.lower()
    if old.islower():
        return article
    return article.upper() if prose.is_shouted or old == "AN" else article.capitalize()


def with_last_article(new: str, following: str, prose: Prose) -> str:
    """A replacement may itself end in a or an."""
    head, space, word = new.rpartition(" ")
    is_article = word in ("a", "an", "An", "AN") or (word == "A" and not head)
    return head + space + _article(word, following, prose) if is_article else new


def article_before(prose: Prose, first: int, following: str) -> Replacement | None:
    """Mends the article before a token, across marks and quotes, to suit the text that now follows it."""
    at = first - 1
    while prose.key(at) in _OPENERS:
        at -= 1
    old = prose.word(at)
    if old.lower() not in ("a", "an") or not prose.plain[prose.ends[at]].isspace():
        return None
    start, end = prose.starts[at], prose.ends[at]
    is_letter = old == "A" and not (
        prose.is_title or prose.opens_sentence(at) or prose.key(at - 1) in _OPENERS
    )
    if is_letter or prose.is_inside_opaque(start) or prose.plain[start - 1 : start] in ("/", "&", "."):
        return None
    new = _article(old, following, prose)
    return (start, end, new) if new.lower() != old.lower() else None


def rewritten(text: str, edits: Iterable[Replacement]) -> str:
    """The text after edits that do not overlap."""
    pieces, position = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[position:start], new]
        position = end
    return "".join(pieces) + text[position:]
