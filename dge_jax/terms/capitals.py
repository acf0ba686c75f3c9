"""What capitals say: which spellings an entry matches, which words are names, and a replacement's case."""

from dge_jax.terms.frames import NAME, bundled_frames
from dge_jax.terms.inflection import is_ordinary
from dge_jax.terms.phrases import phrase_key
from dge_jax.terms.prose import Prose
from paracore.markup import parse
from paracore.text.wordlists import STOP_WORDS

# A word in capitals that is no longer than this is an acronym, and not an ordinary word with emphasis.
_ACRONYM = 3


def is_capitalised(text: str) -> bool:
    return text[:1].isupper() and text[1:] == text[1:].lower()


def may_differ_in_case(written: str, phrase: str, new: str, is_shouted: bool) -> bool:
    """Whether `written` is the phrase in another case, and not another word, as "pin" is beside "PIN"."""
    if written.lower() == new.lower() or phrase.lower() == new.lower() or " " in phrase:
        return True
    is_acronym = phrase.removesuffix("s").isupper() and len(phrase) > 1
    is_name = written.islower() and phrase[0].isupper() and new[1:] != new[1:].lower()
    is_other = written.removesuffix("s").isupper() and 1 < len(written) <= _ACRONYM
    if is_acronym != is_other and is_shouted:
        return True
    return not ((is_acronym or is_name or is_other) and is_ordinary(phrase.lower()))


def name_chance(prose: Prose, first: int, last: int, phrase: str) -> float:
    """How likely it is that tokens which match an ordinary phrase are a name, or part of one."""
    written = [prose.word(at) for at in range(first, last)]
    capitals = [at for at, word in enumerate(written, first) if word[0].isupper() and word != "I"]
    is_plain = phrase[1:] == phrase[1:].lower() and (phrase[0].islower() or is_ordinary(phrase.lower()))
    if not capitals or not is_plain or all(map(str.isupper, written)):
        return 0
    counts, row = bundled_frames(), f"word {prose.keys[first]}"
    as_name = counts.count(row, NAME) / max(1, counts.count(row) + counts.count(row, NAME))
    if prose.is_title:
        neighbours = [key for key in (prose.key(first - 1), prose.key(last)) if key[:1].isalpha()]
        is_in_run = len(written) == 1 and any(key not in STOP_WORDS for key in neighbours)
        is_determined = prose.key(first - 1) in ("a", "an", "your", "my", "our", "each", "this")
        return 0.5 if is_in_run and as_name > 0.4 and not is_determined else 0
    if capitals != [first] or not prose.opens_sentence(first):
        # The entry's own capital asks for the name.
        return float(phrase[0].islower())
    if phrase[0].isupper() or len(written) > 1 or (counts.count(row) and as_name < 0.1):
        return 0
    chances = prose.chances(first)
    return float(
        chances["NNP"] + chances["NNPS"] > 0.5 and (as_name > 0.2 or is_capitalised(prose.word(last)))
    )


def carry_case(prose: Prose, first: int, last: int, phrase: str, new: str) -> str:
    """The replacement, changed in case as the text differs from the phrase. Code and "iPhone" keep theirs."""
    old = prose.plain[prose.starts[first] : prose.ends[last - 1]]
    if not new or (not new.replace(" ", "").isalpha() and parse(new).literals):
        return new
    if old.isupper() and (prose.is_shouted or (len(old) > 1 and not phrase.isupper())):
        return new.upper()
    if not new.islower() and phrase_key(phrase) == phrase_key(new):
        return new
    if old[0].isupper() and (phrase[0].islower() or prose.opens_sentence(first) or prose.is_title):
        is_title = prose.is_title or (" " in old and old.istitle() and not phrase.istitle())
        return " ".join(
            word[0].upper() + word[1:]
            if word.islower()
            and (not at or (is_title and (word not in STOP_WORDS or word.title() in old.split())))
            else word
            for at, word in enumerate(new.split())
        )
    if old.islower() and is_capitalised(phrase) and is_capitalised(new):
        return new.lower()
    return new
