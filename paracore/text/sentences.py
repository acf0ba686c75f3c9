"""Where sentences begin and end."""

import re

from paracore.markup import blank_out, parse
from paracore.markup.spans import outermost
from paracore.text.wordlists import STOP_WORDS

_BREAK = re.compile(r"""(?<![.!?…])(?P<stop>[.!?…]++)["'”’)\]*_]*+(?=\s)|(?<=[。！？])|\n[^\S\n]*+\n""")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NEXT_WORD = re.compile(r"""\s*+["'“‘(\[*_]{0,4}(\w++|\S)(\.?)""")
_NEVER_LAST = re.compile(
    r"mrs?|ms|dr|prof|gen|gov|sen|rep|rev|lt|col|sgt|capt|mt|vs|cf|e\.g|i\.e|approx", re.I
)
_SOMETIMES_LAST = re.compile(
    r"(?:[a-z]{1,2}\.)*[a-z]|etc|inc|ltd|corp|co|jr|sr|st|ave|dept|al|jan|feb|mar|apr|aug|sept?|oct|nov|dec",
    re.I,
)
_BEFORE_NUMBER = re.compile(r"nos?|figs?|eq|vol|pp|ch|sec|rs|ver", re.I)


def _ends_sentence(text: str, start: int, mark: re.Match[str]) -> bool:
    following = _NEXT_WORD.match(text, mark.end()) if mark["stop"] else None
    if not following:
        return True
    after = following[1]
    if mark["stop"] != ".":
        # People who type no capitals still end their questions; a quoted question may run on.
        return not after.islower() or (mark["stop"][-1] in "?!" and mark.end("stop") == mark.end())
    last = _LAST_WORD.search(text, max(start, mark.start() - 12), mark.start())
    before = last.group() if last else ""
    if _NEVER_LAST.fullmatch(before) or (after[0].isdigit() and _BEFORE_NUMBER.fullmatch(before)):
        return False
    if _SOMETIMES_LAST.fullmatch(before):
        is_initial = len(after) == 1 and following[2]
        return after.istitle() and after.lower() in STOP_WORDS and not is_initial
    is_list_number = before.isdigit() and mark.start() - start <= 3 and len(before) <= 2
    return not is_list_number and not after.islower()


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each sentence. Only white space lies outside them, and a blank line ends one."""
    markup = parse(text)
    links = [pair.whole for pair in markup.pairs if pair.kind in ("link", "annotation")]
    marks = [mark for mark in markup.marks if mark.kind != "emphasis"]
    masked = blank_out(text, outermost([*markup.opaque, *links, *marks]), "#")
    cuts = [0]
    for mark in _BREAK.finditer(masked):
        if _ends_sentence(masked, cuts[-1], mark):
            cuts.append(mark.end())
    spans = []
    for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True):
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans
