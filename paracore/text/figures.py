"""Numbers, amounts, dates, times and versions."""

import re

from paracore.markup.spans import Span, any_of, scan

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DIGITS = r"\d++(?>(?:[.,:/–'’\u202f-]\d++)*)"
_SCALE = "(?:hundred|thousand|million|billion|trillion|lakh|crore|dozen)s?"
_COUNT = (
    "(?:zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    "|(?:thir|four|fif|six|seven|eigh|nine)teen"
    f"|(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ies|ieth)|{_SCALE})"
)
_ORDINAL = (
    "(?:second|(?:third|fourth|fifth|sixth|seventh|eighth|ninth|tenth)s?|eleventh|twelfth|half|twice|thrice)"
)
_CURRENCY = r"(?:(?:US|[ACR])?[$€£¥₹₩₽]|(?:USD|EUR|GBP|INR|[Rr]s\.?) ?)"
_UNIT = (
    "(?:per ?cent|percentage points?|(?:dollar|euro|pound|rupee|cent|(?:milli)?second|minute|hour|day"
    "|week|month|year|mile|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re))|ton(?:ne)?|degree"
    "|(?:kilo|mega|giga)?byte)s?|inch(?:es)?|feet|foot|yen|usd|eur|gbp|inr|rs"
    "|[kmgt]i?b(?:ps)?|[kmg]?hz|[kmg]wh?|[kcm]m|[km]g|ml|ms|lbs?|oz|mph)"
)
# "One" and "first" are mostly not numbers ("how does one", "at first"), so they count only in company.
_SPELLED = rf"(?i:(?:{_COUNT}|one(?=[ -](?:{_SCALE}|{_UNIT}|{_ORDINAL})\b))(?:[ -](?:{_COUNT}|one)\b){{0,8}})"
_FIGURES = {
    "date": (
        rf"\b(?:{_MONTH}\.? {_DAY}(?:, \d{{4}})?|{_DAY} (?:of )?{_MONTH}(?:,? \d{{4}})?|{_MONTH} \d{{4}}"
        r"|\d{4}-\d\d-\d\d(?:T[\d:]{5,8}Z?)?|\d\d?/\d\d?/\d{2,4})\b"
    ),
    "time": (
        r"\b\d\d?(?:(?:[:.]\d\d){0,2} ?(?i:[ap]\.m\.|[ap]m\b)|(?::\d\d){1,2}\b)"
        r"(?: (?:UTC|GMT|[A-Z]{1,3}T)\b)?"
    ),
    "version": (
        r"\b(?:[vV]\d++(?>(?:\.(?:\d++|x))*)|\d++\.(?:\d++\.\d++|(?:\d++\.)?x\b)(?>(?:\.\d++)*))"
        r"(?:[-+]\w++(?:\.\d++)?)?"
    ),
    "amount": (
        rf"(?<!\w)[-−+]?{_CURRENCY}{_DIGITS}(?: {_SCALE}\b)?"
        rf"|(?<!\w)(?:[-−+]?{_DIGITS}(?: {_SCALE})?|{_SPELLED})"
        rf"(?: ?(?:[%€£¢]|\$(?!\w)|°[CF]?)|[ -]?(?i:{_UNIT})\b)"
    ),
    "number": (
        rf"(?<!\w)(?:\+\d{{1,3}} )?\(\d{{3}}\) {_DIGITS}|(?<!\w)\+\d++(?>(?: {_DIGITS})+)"
        rf"|(?:(?<![\w.])[-−+#.~])?{_DIGITS}(?:\+| {_SCALE}\b)?|\b(?:{_SPELLED}|(?i:{_ORDINAL}))\b|[¼-¾⅐-⅞²³]"
    ),
}
_FIGURE = any_of(_FIGURES)
_IN_WORDS = re.compile(rf"(?i:one|{_COUNT}|{_ORDINAL})\b")


def figure_spans(text: str) -> list[Span]:
    """Kinds date, time, version, amount (with its currency or unit) and number, in digits or in words."""
    return scan(_FIGURE, text)


def is_spelled(text: str, span: Span) -> bool:
    """Whether it is a figure in words, which takes a capital at the start of a sentence and nowhere else."""
    return span.kind in ("number", "amount") and bool(_IN_WORDS.match(text, span.start))
