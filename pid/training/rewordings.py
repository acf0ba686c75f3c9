"""Rules of English that reword a sentence, for made-up training pairs."""

import random
import re

from pid.wordlists import listed

POLAR_FUNCTION_WORDS = frozenset(
    listed("""
    before after above below over under up down against
""")
)

_EQUIVALENT_PHRASES = """
    because|since|as; because of|due to|owing to; approximately|roughly|about|around; but|yet;
    although|though; a lot of|lots of|many|plenty of; has to|needs to|must; have to|need to|must;
    will|is going to; can|is able to; if|provided that; before|prior to; after|following;
    now|at the moment|currently; very|really|extremely; also|as well; some|a few|several; each|every;
    on|upon; more than|over; less than|under; while|as; near|close to|next to;
    how do i|how can i|what is the way to; what is|what's; it is|it's; i am|i'm; do not|don't;
    did not|didn't; is not|isn't; cannot|can't; will not|won't; said that|said; please|kindly;
    can you|could you|would you; want to|would like to; maybe|perhaps; in order to|so as to
"""
_EQUIVALENTS = [group.strip().split("|") for group in _EQUIVALENT_PHRASES.split(";")]
_ALTERNATIVES = {
    phrase: [other for group in _EQUIVALENTS if phrase in group for other in group if other != phrase]
    for group in _EQUIVALENTS
    for phrase in group
    if phrase not in ("as", "about", "around", "over", "under", "yet", "following")
}
_EQUIVALENT = re.compile(rf"\b(?:{'|'.join(sorted(_ALTERNATIVES, key=len, reverse=True))})\b", re.IGNORECASE)
_OPENER = (
    "in|on|at|after|before|during|when|if|because|since|although|while|last|next|yesterday|today|tomorrow"
)
_MOVES = [
    (re.compile(rf"(?i)^((?:{_OPENER})\b[^,]*?) ?, (.+?) ?([.?!]?)$"), r"\2 \1\3"),
    (re.compile(rf"(?i)^((?:[^\s,]+ ){{2,}})((?:{_OPENER})\b[^,]*?) ?([.!])$"), r"\2, \1\3"),
    (re.compile(r"\b(\w+) (and|or) (?!the\b|an?\b)(\w+)\b"), r"\3 \2 \1"),
    (re.compile(r"(?i)\b((?:the|an?) \w+) (and|or) ((?:the|an?) \w+)\b"), r"\3 \2 \1"),
    (re.compile(r"(?i)\bthe (\w+) of (the \w+)\b"), r"\2's \1"),
    (re.compile(r"^([^,]{15,}?) ?, ([^,]{2,30} said) ?\.$"), r"\2 \1."),
    (re.compile(r"(?i)\b(?:just|really|very|also|currently|actually|please|that is|who is) "), ""),
]
_VERBS = listed("""
    called helped hired fired followed visited thanked blamed invited pushed chased attacked warned watched
    defeated replaced sued praised taught told caught found hit left sent bought acquired interviewed
    rescued
""")
_PARTICIPANTS = listed("""
    doctor nurse teacher student driver manager customer company bank dog cat boy girl lawyer judge team
    coach owner tenant government union editor author buyer seller
""")
_TAILS = (
    "",
    "",
    "",
    " yesterday",
    " last week",
    " in the morning",
    " at the station",
    " again",
    " after the game",
)


def reword(draw: random.Random, text: str) -> str | None:
    """Moves a clause, or exchanges a closed-class phrase for its equivalent."""
    moves = [pattern.sub(template, text, count=1) for pattern, template in _MOVES if pattern.search(text)]
    found = [match for match in _EQUIVALENT.finditer(text) if match[0].lower() in _ALTERNATIVES]
    if moves and (not found or draw.random() < 0.6):
        return draw.choice(moves)
    if not found:
        return None
    match = draw.choice(found)
    return text[: match.start()] + draw.choice(_ALTERNATIVES[match[0].lower()]) + text[match.end() :]


def clause_pair(draw: random.Random, names: list[str]) -> tuple[str, str, bool]:
    """An active clause, and one with its voice or its roles changed, or both."""
    agent, patient = (
        draw.choice(names) if draw.random() < 0.5 else f"the {noun}" for noun in draw.sample(_PARTICIPANTS, 2)
    )
    verb, tail = draw.choice(_VERBS), draw.choice(_TAILS)
    other, same = draw.choice(
        [
            (f"{patient} was {verb} by {agent}", True),
            (f"{patient} was {verb} by {agent}", True),
            (f"{agent} was {verb} by {patient}", agent == patient),
            (f"{patient} {verb} {agent}", agent == patient),
        ]
    )
    first, second = (
        f"{clause[0].upper()}{clause[1:]}{tail}." for clause in (f"{agent} {verb} {patient}", other)
    )
    return first, second, same
