"""usage: dge dictionary build [SOURCE...] --output FOLDER

Compiles PPDB packs, `phrase paraphrase [score]` tables, Meteor's table, WordNet and compiled
folders to one memory-mapped index. Scores are on PPDB's scale, 1 to 5; no score counts as 5.

  dge dictionary build ppdb-2.0-l-all.gz terms.csv --output my-dictionary
"""

import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

from absl import flags as absl_flags
from tqdm import tqdm

from dge_jax.dictionary import Dictionary, Entry, inflected
from dge_jax.dictionary.build.cleaning import best_per_phrase, cleaned, report_dropped
from dge_jax.dictionary.build.pivoting import mutual_entries
from dge_jax.dictionary.build.synonyms import named_wordnet, synonym_entries
from dge_jax.dictionary.dictionary import entries_of
from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.errors import UserError
from paracore.storage.files import refuse_overwriting

_LOG = logging.getLogger(__name__)


def define_flags(flags: absl_flags.FlagValues) -> None:
    define: dict[str, Any] = {"flag_values": flags}
    absl_flags.DEFINE_string("output", None, "The folder to write.", **define)
    absl_flags.DEFINE_string(
        "wordnet", None, "Add WordNet's synonyms: a folder, a tar file or 'system'.", **define
    )
    absl_flags.DEFINE_multi_string(
        "pivoted", [], "A source scored in probabilities, as Meteor's is: filtered, then rescaled.", **define
    )
    absl_flags.DEFINE_float(
        "min_probability", 0.03, "For --pivoted: the least mean of a pair's two directions.", 0, 1, **define
    )
    absl_flags.DEFINE_list("relations", ["Equivalence"], "The PPDB 2.0 relations to keep.", **define)
    absl_flags.DEFINE_integer("max_words", 7, "The most words on either side in a raw file.", 1, **define)
    absl_flags.DEFINE_bool("inflect", False, "Add each SOURCE entry's inflected forms.", **define)
    absl_flags.DEFINE_bool(
        "clean", False, "Drop mere inflections and changed numbers, persons and negations.", **define
    )
    absl_flags.DEFINE_integer("per_phrase", None, "Keep only this many paraphrases of a phrase.", 1, **define)
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues, arguments: list[str]) -> None:
    require(flags, "output")
    if not (arguments or flags.pivoted or flags.wordnet):
        raise UserError("give at least one SOURCE, --pivoted or --wordnet; see --help")
    refuse_overwriting(flags.output, [*arguments, *flags.pivoted, flags.wordnet])
    dropped: Counter[str] = Counter()
    entries = _entries(flags, arguments, dropped)
    if flags.clean:
        entries = cleaned(entries, dropped)
    if flags.per_phrase:
        entries = best_per_phrase(entries, flags.per_phrase, dropped)
    try:
        dictionary = Dictionary.build(entries, flags.output)
    finally:
        report_dropped(dropped)
    _LOG.info("%s: %s entries", flags.output, f"{len(dictionary):,}")


def _entries(flags: absl_flags.FlagValues, sources: list[str], dropped: Counter[str]) -> Iterator[Entry]:
    def read(path: str) -> Iterator[Entry]:
        entries = entries_of(path, read_options(flags), relations=flags.relations, max_words=flags.max_words)
        return iter(tqdm(entries, path, unit=" entries", unit_scale=True, disable=None))

    for path in sources:
        yield from inflected(read(path)) if flags.inflect else read(path)
    for path in flags.pivoted:
        yield from mutual_entries(read(path), flags.min_probability, dropped)
    if flags.wordnet:
        yield from synonym_entries(named_wordnet(flags.wordnet))
