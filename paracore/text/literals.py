"""Patterns for text that is not prose: code, addresses, placeholders, markup and symbols.

Every pattern starts only at the head of a run and is possessive or bounded, so a scan takes linear time.
A repeated group is atomic instead, because Python before 3.11.5 matches possessive groups wrongly.
"""

import re
from typing import NamedTuple


class Span(NamedTuple):
    """Code points `start` to `end` of a text, and what stands there."""

    start: int
    end: int
    kind: str


def _nested(opener: str, closer: str, outside: str, depth: int) -> str:
    pattern = rf"\{opener}{outside}*+\{closer}"
    for _ in range(depth - 1):
        pattern = rf"\{opener}(?>(?:{outside}++|{pattern})*)\{closer}"
    return pattern


_BRACES = _nested("{", "}", r"[^{}\n]", 4)
_ARGUMENTS = _nested("(", ")", r"[^()\n]", 3)
_LINK_TEXT = _nested("[", "]", r"[^\[\]\n]", 2)
_LINK_TARGET = rf"(?:{_ARGUMENTS}|\[[^\[\]\n]*+\])"
# Punctuation belongs to an address only if more of the address follows it.
_ADDRESS = r"""(?:[^\s<>"“”`()\[\].,;:!?'’*…]++|[.,;:!?'*]++(?=[\w/#%=&])|\([^\s()]*+\)|\[\w*+\])"""
_SEGMENT = r"(?>(?:[\w*~@%$+{}-]++|\.++(?=[\w/\\*]))+)"
_DOMAINS = "com|org|net|edu|gov|io|dev|ai|app|info|co|uk|de|in|eu|ca|au|me|tv"
_EXTENSIONS = (
    "txt|md|rst|pdf|docx?|xlsx?|pptx?|[ct]sv|jsonl?|ya?ml|toml|ini|cfg|conf|xml|html?|css|[jt]sx?|py|rb|go|"
    "rs|java|cpp|[ch]|sh|sql|log|lock|env|exe|dll|zip|tar|gz|png|jpe?g|gif|svg|mp[34]"
)
_LITERALS = {
    "code": r"(?<!`)(?P<ticks>`++)(?s:.){1,2000}?(?<!`)(?P=ticks)(?!`)",
    "placeholder": (
        rf"[$%#]?{_BRACES}|(?<![\d%])%(?:\(\w++\)|\d\$)?[-+0#]?\d{{0,3}}(?:\.\d\d?)?l{{0,2}}[sdifrxgu@](?!\w)"
        r"|(?<!\w)%[A-Za-z_]\w*+%|(?<![\w$])\$[A-Za-z_]\w*+|\[\[[^\[\]\n]++\]\]|\[[A-Z][A-Z_ ]++\](?![(\[])"
    ),
    "markup": (
        r"<!--(?s:.){0,500}?-->|</?[A-Za-z][^<>\n]*+>|</?\d++/?>|&(?:[A-Za-z]\w{1,30}|#\w{1,7});"
        rf"|\[\^?\w{{1,3}}\](?![(\[])|\[\^[\w-]++\]|\]{_LINK_TARGET}|\\[^\w\s]"
    ),
    "url": rf"(?<![\w+-])(?:[A-Za-z][A-Za-z\d+-]*+://|www\.|mailto:)(?>{_ADDRESS}+)",
    "email": r"(?<![\w.+%-])[\w.+%-]++@[\w-]++(?>(?:\.[\w-]++)+)",
    "url_": rf"(?<![\w.-])(?:[\w-]++\.){{1,6}}(?:{_DOMAINS})(?![\w-]|\.\w)(?::\d++)?(?:/(?>{_ADDRESS}*))?",
    "path": (
        r"(?<![\w/\\.~*@%$+{})\]-])(?:~|\.\.?|[A-Za-z]:)?"
        rf"[/\\]{{1,2}}{_SEGMENT}(?>(?:[/\\]{_SEGMENT})*)[/\\]?"
    ),
    "path_": (
        r"(?<![\w/\\.*-])(?:(?>(?:[\w.-]++[/\\])*)(?:[\w*-]*+\.){1,6}"
        rf"(?:{_EXTENSIONS})(?![\w-]|\.\w)|(?>(?:[\w.-]++/)+)(?![\w{{]))"
    ),
    "code_": (
        r"(?<![\w-])--?[A-Za-z][\w-]*+(?:=(?>(?:[^\s.,;!?)]++|[.,]\w)+))?|(?<![\w@#])[@#][A-Za-z_][\w-]*+"
        rf"|(?<![\w.])(?<!::)[A-Za-z_]\w*+(?>(?:(?:\.|::)[A-Za-z_]\w*+)*)(?!\(e?s\))"
        rf"{_ARGUMENTS}(?<![a-z ]{{12}}\))"
        r"|(?<![\w.])[A-Za-z_]\w*+=[\w/-]++(?>(?:\.\w++)*)|(?<![\w.])\.[A-Za-z]\w++"
        r"|(?<![\w.])(?<!::)[A-Za-z_]\w++(?>(?:(?:\.(?=[a-z_]\w)|::)\w++)+)"
        r"|(?<!\w)(?!_[^\W_]++(?:_(?!\w)|\ ))(?=[^\W_]*+_++[^\W_])\w++"
    ),
}
_WRAPPED = (
    rf"!?{_LINK_TEXT}{_LINK_TARGET}"
    r"|(?<![\w*~\\])(?P<mark>\*{1,3}+|_{1,3}+|~~)(?=\S)[^\n]{1,200}?(?<=[^\s*])(?P=mark)(?![\w*])"
)
# Latin letters, their accents and ordinary punctuation are prose; other scripts and symbols are not.
_FOREIGN = r"[^\s\x00-\xa8\xaa-\xad\xaf-\u024f\u02b0-\u036f\u1e00-\u1eff\u2010-\u2027\ufeff]"


def any_of(patterns: dict[str, str]) -> re.Pattern[str]:
    """One pattern whose groups are named after kinds. At one position, an earlier kind wins."""
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items()))


_LITERAL = any_of(_LITERALS)
_OTHER = any_of({"markup": _WRAPPED, "symbol": rf"{_FOREIGN}++(?>(?: {_FOREIGN}++)*)"})


def scan(pattern: re.Pattern[str], text: str) -> list[Span]:
    # A trailing underscore only tells apart two patterns of one kind.
    return [Span(*match.span(), str(match.lastgroup).rstrip("_")) for match in pattern.finditer(text)]


def literal_spans(text: str) -> list[Span]:
    """What a machine reads: kinds code, placeholder, markup (tags and link targets), url, email and path."""
    return scan(_LITERAL, text)


def ornament_spans(text: str) -> list[Span]:
    """Kinds markup (whole Markdown links and emphasis) and symbol (other scripts, emoji, signs)."""
    return scan(_OTHER, text)


def blank_out(text: str, spans: list[Span], filler: str = "\x00") -> str:
    """`text` with the sorted, disjoint `spans` overwritten, so that offsets stay valid."""
    pieces, position = [], 0
    for start, end, _ in spans:
        pieces += [text[position:start], filler * (end - start)]
        position = end
    return "".join(pieces) + text[position:]
