"""Patterns for what a machine reads: code, formulas, escapes, placeholders, tags and addresses.

Every pattern starts only at the head of a run and is possessive or bounded, so a scan takes linear time.
A repeated group is atomic instead, because Python before 3.11.5 matches possessive groups wrongly.
"""

import re

from paracore.markup.spans import any_of


def _nested(opener: str, closer: str, outside: str, depth: int) -> str:
    pattern = rf"\{opener}{outside}*+\{closer}"
    for _ in range(depth - 1):
        pattern = rf"\{opener}(?>(?:{outside}++|{pattern})*)\{closer}"
    return pattern


def _enclosed(opener: str, closer: str) -> str:
    """Gives up at the next opener, so that many unclosed ones cost no more than one."""
    return rf"{opener}(?>(?:(?!{opener}|{closer})(?s:.))*){closer}"


BRACES = _nested("{", "}", r"[^{}]", 6)
COMMENT = _enclosed("<!--", "-->")
# An attribute's value may hold ">", in quotes or in JSX's braces.
TAG = (
    rf"""</?[A-Za-z](?>(?:=\s?"[^"]{{0,2000}}+"|=\s?'[^']{{0,2000}}+'|{BRACES}|<[%?][^<>]*+>|[^<>])*)>"""
    r"|</?\d*+/?>"
)
_JSON = r'\{(?=\s*+")(?>(?:"[^"]{0,500}+"|[^{}"]++){1,200})\}'
_ARGUMENTS = _nested("(", ")", r"[^()\n]", 3)
# Punctuation belongs to an address only if more of the address follows it.
_ADDRESS = r"""(?:[^\s<>"“”«»`()\[\].,;:!?'’*…]++|[.,;:!?'*]++(?=[\w/#%=&${])|\([^\s()]*+\)|\[\w*+\])"""
_SEGMENT = r"(?>(?:[\w~@%$+{}-]++|\.++(?=[\w/\\*])|\*++(?=[\w/\\]|\.\w)|(?<=[/\\.])\*)+)"
_DOMAINS = "com|org|net|edu|gov|io|dev|ai|app|info|co|uk|de|in|eu|ca|au|me|tv"
_EXTENSIONS = (
    "txt|mdx?|rst|pdf|docx?|xlsx?|pptx?|[ct]sv|jsonl?|ya?ml|toml|ini|cfg|conf|xml|html?|css|[jt]sx?|py|rb|go|"
    "rs|java|cpp|[ch]|sh|sql|log|lock|env|exe|dll|zip|tar|gz|png|jpe?g|gif|svg|mp[34]"
)
_HEX = "[0-9A-Fa-f]"
_PRINTF = (
    r"%(?:#@\w++@|[A-Za-z_]\w\w++%(?![\w%])|(?:\(\w++\)|<\w++>|\d\d?\$)?[-+0#',]{0,2}(?:\d{1,3}|\*)?"
    r"(?:\.(?:\d\d?|\*))?(?:@|[A-Za-z][A-Za-z\d]*+)|L?\d\d?|%)"
)
# Passed over in one step, which spares each of their letters every other pattern.
_PLAIN_WORDS = r"(?<![A-Za-z])(?>(?:[A-Za-z]++[,.]?[ ])+)"

# These hide other syntax, or hold backslashes that mean nothing else, so they are found first.
VERBATIM = any_of(
    {
        "_": _PLAIN_WORDS,
        "code": (
            r"(?::[a-z][a-z:]{1,20}:|\{[a-z:-]{2,20}\})?"
            r"(?<!`)(?P<ticks>`++)(?s:.){1,2000}?(?<!`)(?P=ticks)(?!`)"
        ),
        "comment": rf"{COMMENT}|" + _enclosed(r"\{/\*", r"\*/\}"),
        "code_": "|".join(
            _enclosed(rf"\{{%-? ?{name}\b", rf"\{{%-? ?end{name} ?-?%\}}")
            for name in ("raw", "comment", "highlight")
        ),
        "formula": (
            r"\$\$[^$]++\$\$|(?<![\w$])\$(?![\s),.]|\d[^$\\^_=+]{0,200}+(?![\\^_=+]))[^$\n`]{1,200}+(?<![\s(])\$(?![\w{(])"
            r"|\\\((?>(?:[^\\\n]|\\[^()\n]){1,200})\\\)"
        ),
        "path": (
            rf"(?<![\w\\])(?:[A-Za-z]:(?!\\n[^a-z])|\.\.?(?<![^\s\"'(.]\.)(?<!\.\.\.)(?=\\[^n]|\\n[a-z])|~|%\w++%|\\(?=\\\w++\\\w)|HK[A-Z_]++)"
            rf"(?>(?:\\\\?{_SEGMENT})+)\\?"
            rf"|(?<![\w.\\-])(?>(?:[\w-]++\\)+)[\w-]++\.(?:{_EXTENSIONS})\b"
        ),
        "placeholder": r"\\\([\w.]++\)",
        "escape": (rf"\\(?:[A-Za-z]{{2,20}}+(?>(?:{BRACES})+)|[nrt]|u{_HEX}{{4}}|x{_HEX}{{2}}|\w++|[^\w\s])"),
    }
)
LITERAL = any_of(
    {
        "_": _PLAIN_WORDS,
        "target": rf"""\](?:{_ARGUMENTS}|\[[^\[\]\n]*+\]|{_JSON}|(?=\{{\s*+["'.#]){BRACES})""",
        # A template's sections, unlike its values, open and close as tags do.
        "tag_": (
            r"(?=\{%-?\s*+(?:end\w*+|if|unless|for|case|with|block\w*+|els?e?if|else|when|plural|empty)\b"
            rf"|\{{\{{~?\s*+(?:[#/^]|else\b)){BRACES}"
        ),
        "placeholder_": r"(?<=\d)%(?:%|[sd]\b)",
        "placeholder": (
            rf"[$%#@]?{BRACES}|(?<!\d)(?>(?:{_PRINTF}){{1,20}})(?![\d])|(?<![\w$])\$t?{_ARGUMENTS}"
            r"|(?<![\w$])\$[A-Za-z_]\w*+(?>(?:\.[a-z_]\w++)*)|\[\[[^\[\]\n]++\]\]|\(\(\w[\w ?]*+\)\)"
            r"|<[%?][^<>]*+>|<[@#!][^<>\s]++>|<<[\w ]++>>|\*\|[\w:]++\|\*|(?<!\w)@:[\w.]*\w"
            r"|(?<![\w:]):(?:[\w+-]++:(?!\w)|[A-Za-z_]\w++)"
        ),
        "tag": (
            rf"{TAG}|\[/[\w ]*+\]"
            r"|\[(?P<name>\w++)(?:[= ][^\[\]]*+)?\](?=.{0,300}?\[/(?P=name)\])"
        ),
        "markup": r"&(?:[A-Za-z]\w{1,30}|#\w{1,7});|\[\^[\w-]++\]",
        "url": rf"(?<![\w+-])(?:[A-Za-z][A-Za-z\d+-]*+://|www\.|mailto:|tel:(?=[+\d]))(?>{_ADDRESS}+)",
        "email": r"(?<![\w.+%-])[\w.+%-]++@[\w-]++(?>(?:\.[\w-]++)+)",
        "url_": (
            rf"(?<![\w.-])(?:[\w-]++\.){{1,6}}(?:{_DOMAINS})(?![\w-]|\.\w)(?::\d++)?"
            rf"(?:(?:/|\?(?=\w++=))(?>{_ADDRESS}*))?"
        ),
        "path": (
            r"(?<![\w/\\.~@%$+{})\]-])(?<![\w/]\*)(?<![\w/]\*\*)(?:~|\.\.?|[A-Za-z]:)?"
            rf"//?{_SEGMENT}(?>(?:/{_SEGMENT})*)/?(?:\?(?=\w++=)(?>{_ADDRESS}+))?"
        ),
        "path_": (
            r"(?<![\w/\\.-])(?<![\w*/.-]\*\*\*)(?<![\w/.-]\*\*)(?<![\w/.-]\*)(?!\*++\w)"
            r"(?:(?>(?:[\w.-]++/)*)(?:[\w*-]*+\.){1,6}"
            rf"(?:{_EXTENSIONS})(?![\w-]|\.\w)(?:\?(?=\w++=)(?>{_ADDRESS}+))?|(?>(?:[\w.-]++/)+)(?![\w{{]))"
        ),
        # Hardware and IPv6 addresses, and UUIDs.
        "code": (
            rf"(?<![\w:-])(?:{_HEX}{{2}}(?:[:-]{_HEX}{{2}}){{5,19}}|{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}"
            rf"|(?=[\w:]{{0,34}}::|(?:\w{{1,4}}:){{7}}){_HEX}{{0,4}}(?::{_HEX}{{0,4}}){{1,6}}:{_HEX}{{1,4}})(?!\w)"
        ),
        "code_": (
            r"(?<![\w-])--?[A-Za-z][\w-]*+(?:=(?>(?:[^\s.,;!?)<\"”*]++|[.,]\w)+))?|(?<![\w@#])[@#][A-Za-z_][\w-]*+"
            rf"|(?<![\w.])(?<!::)[A-Za-z_]\w*+(?>(?:(?:\.|::)[A-Za-z_]\w*+)*)(?!\(e?s\))"
            rf"{_ARGUMENTS}(?<![a-z ]{{12}}\))"
            r"""|(?<![\w.])[A-Za-z_]\w*+(?>(?:\[[A-Za-z_'"][^\[\]\s]*+\])+)(?![({])"""
            r"|(?<![\w.])[A-Za-z_]\w*+=[\w/-]++(?>(?:\.\w++)*)|(?<![\w.])\.[A-Za-z]\w++"
            r"|(?<![\w.])(?<!::)[A-Za-z_]\w++(?>(?:(?:\.(?=[a-z_]\w)|::)\w++)+)"
            r"|(?<!\w)(?:(?=_*+[^\W_]++_++[^\W_])\w++|__[^\W_]++__(?!\w))"
        ),
        # Operators, key combinations, and words with a menu's mnemonic.
        "code__": (
            r"[=!]==?|[<>+]=|[-=]>|&&|\|\||\b(?:Ctrl|Cmd|Alt|Shift|Win|Option)(?>(?:\+\w++)+)"
            r"|(?<![\w&])(?:[A-Z]?[a-z]++|[A-Z](?=&[a-z]{2}))?&[A-Za-z][a-z]*+(?![\w;])"
        ),
    }
)
# Filled in the order in which they stand: "%s", "%5.2f" and "{}", but neither "%1" nor "%(name)s".
_POSITIONAL = re.compile(r"%[-+#',.*\d]*+[A-Za-z@](?!\d)|\{(?:[:!][^{}]*+)?\}")


def is_positional(placeholder: str) -> bool:
    return bool(_POSITIONAL.search(placeholder))
