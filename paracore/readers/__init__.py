"""One way in for every file. The accepted forms and the limits are in docs/files.md."""

from paracore.readers.entries import Entry, read_entries
from paracore.readers.lines import read_lines, read_text
from paracore.readers.options import ReadOptions
from paracore.readers.pairs import Pair, pair_files, read_pairs
from paracore.readers.sentences import Sentence, read_sentences

__all__ = [
    "Entry",
    "Pair",
    "ReadOptions",
    "Sentence",
    "pair_files",
    "read_entries",
    "read_lines",
    "read_pairs",
    "read_sentences",
    "read_text",
]
