"""usage: dge dictionary mine --train FILE... --output FILE.tsv

Learns phrase pairs from paraphrases, adds their inflected forms, and scores them from 1 to 5 by
how well they fit each other's place in running text. Pairs labelled false are not used.
--method=aligned keeps instead whatever the pairs exchange, scored by how often they do.

  dge dictionary mine --train quora/clean/train.jsonl.gz --wordnet system --output mined.tsv
"""

import itertools
import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

from absl import flags as absl_flags

from dge_jax.dictionary import Dictionary, Entry, inflected
from dge_jax.dictionary.build.aligned import MIN_CLUSTERS, Alignments
from dge_jax.dictionary.build.cleaning import best_per_phrase, report_dropped
from dge_jax.dictionary.build.counts import CorpusCounts
from dge_jax.dictionary.build.filtering import EntryFilter
from dge_jax.dictionary.build.mining import mined_entries
from dge_jax.dictionary.build.synonyms import named_wordnet, synonym_entries
from dge_jax.dictionary.dictionary import entries_of
from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.errors import UserError
from paracore.readers import pair_files, read_pairs
from paracore.readers.corpus import read_corpus
from paracore.storage.files import atomic_file, refuse_overwriting
from paracore.storage.writers import write_records

_FOR_VETTING = ("wordnet", "text", "evidence", "labels", "min_count", "min_score")
_LOG = logging.getLogger(__name__)


def define_flags(flags: absl_flags.FlagValues) -> None:
    define: dict[str, Any] = {"flag_values": flags}
    absl_flags.DEFINE_multi_string("train", [], "A file of sentence pairs.", **define)
    absl_flags.DEFINE_string("output", None, "The table to write.", **define)
    absl_flags.DEFINE_enum("method", "vetted", ["vetted", "aligned"], "vetted or aligned.", **define)
    absl_flags.DEFINE_string(
        "wordnet", None, "Join WordNet's synonyms: a folder, a tar file or 'system'.", **define
    )
    absl_flags.DEFINE_multi_string(
        "text", [], "More running text in which to count and compare phrases.", **define
    )
    absl_flags.DEFINE_multi_string("evidence", [], "A dictionary whose agreement raises a score.", **define)
    absl_flags.DEFINE_multi_string("labels", [], "A table of pairs whose given scores are final.", **define)
    absl_flags.DEFINE_integer(
        "min_clusters", 3, "The fewest clusters that show a swap; 2 if aligned.", 1, **define
    )
    absl_flags.DEFINE_integer(
        "min_count", 15, "The fewest uses of a paraphrase in all the text.", 0, **define
    )
    absl_flags.DEFINE_float("min_score", 3.0, "The lowest score kept.", 1, 5, **define)
    absl_flags.DEFINE_integer("per_phrase", 4, "The most paraphrases of a phrase.", 1, **define)
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues) -> None:
    require(flags, "train", "output")
    train_files = [file for path in flags.train for file in pair_files(path)]
    refuse_overwriting(
        flags.output, [*train_files, *flags.text, *flags.evidence, *flags.labels, flags.wordnet]
    )
    if flags.method == "aligned" and (unused := [name for name in _FOR_VETTING if flags[name].present]):
        raise UserError(f"--method=aligned has no use for --{unused[0].replace('_', '-')}")
    dropped: Counter[str] = Counter()
    with atomic_file(flags.output) as stream:
        found = _aligned(flags) if flags.method == "aligned" else _vetted(flags, dropped)
        entries = list(best_per_phrase(found, flags.per_phrase, dropped))
        report_dropped(dropped)
        if not entries:
            raise UserError(
                "no entry passed; give more pairs, or lower --min-clusters, --min-count or --min-score"
            )
        write_records(stream, flags.output, map(Entry._asdict, entries), default=".tsv", guard=False)
    _LOG.info("%s: %s entries", flags.output, f"{len(entries):,}")


def _pairs(flags: absl_flags.FlagValues) -> list[tuple[str, str]]:
    read = (pair for path in flags.train for pair in read_pairs(path, read_options(flags)))
    return [(pair.a, other) for pair in read if pair.label is not False for other in pair.references]


def _aligned(flags: absl_flags.FlagValues) -> Iterator[Entry]:
    least = flags.min_clusters if flags["min_clusters"].present else MIN_CLUSTERS
    return Alignments(_pairs(flags), least).entries()


def _vetted(flags: absl_flags.FlagValues, dropped: Counter[str]) -> Iterator[Entry]:
    wordnet = named_wordnet(flags.wordnet) if flags.wordnet else None
    labels = [entry for path in flags.labels for entry in entries_of(path)]
    evidence = [Dictionary.load(path) for path in flags.evidence]
    pairs = _pairs(flags)
    sentences = sorted({sentence for pair in pairs for sentence in pair})
    usage = CorpusCounts(itertools.chain(sentences, *map(read_corpus, flags.text)))
    sources = [
        inflected(mined_entries(pairs, flags.min_clusters)),
        synonym_entries(wordnet) if wordnet else (),
    ]
    vetting = EntryFilter(usage, wordnet, evidence, flags.min_count, flags.min_score)
    return vetting.entries(sources, labels, dropped)
