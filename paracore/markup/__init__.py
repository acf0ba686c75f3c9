"""What in a text is prose, and what is structure.

`parse` takes a string apart into opaque spans, paired marks and prose. `parse_document` finds the passages
of a Markdown, MDX, HTML or plain-text document, each of which is such a string.
"""

from paracore.markup.documents import SYNTAXES, Document, parse_document, syntax_of
from paracore.markup.inline import Markup, Piece, parse
from paracore.markup.pairing import MarkPair
from paracore.markup.passages import Passage
from paracore.markup.spans import Span, blank_out

__all__ = [
    "SYNTAXES",
    "Document",
    "MarkPair",
    "Markup",
    "Passage",
    "Piece",
    "Span",
    "blank_out",
    "parse",
    "parse_document",
    "syntax_of",
]
