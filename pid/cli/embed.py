"""usage: pid embed --corpus PATH... --output FOLDER [--phrases lexicon|statistical|none]

Learns skip-gram vectors of words and two-word phrases. The same command resumes a stopped run.
It needs free disk beside the output for two unpacked copies of the corpus.

  pid embed --corpus wiki/ --lexicon enwiktionary-latest-all-titles-in-ns0.gz --output vectors
"""

import itertools
import logging
import os
from typing import Any

from absl import flags as absl_flags

from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.errors import UserError, import_extra
from paracore.lexicon.wordnet import WordNet
from paracore.readers.phrases import read_phrases
from paracore.storage.files import refuse_overwriting
from pid.embeddings.phrases import Bigram
from pid.embeddings.skipgram import PHRASE_SOURCES, SkipGram, embed, two_word_phrases

_LOG = logging.getLogger(__name__)
_COUNTS = {
    "width": "Numbers in a vector.",
    "window": "Units of context on each side.",
    "epochs": "Passes over the corpus.",
    "min_count": "Rarer words and phrases get no vector.",
    "max_units": "The most vectors to learn.",
    "seed": "With one thread, a seed fixes the result.",
}


def define_flags(flags: absl_flags.FlagValues) -> None:
    strings = absl_flags.DEFINE_multi_string
    here: dict[str, Any] = {"flag_values": flags}
    strings("corpus", [], "Plain text, WikiExtractor's files or folder, or tfds:NAME:SPLIT.", **here)
    absl_flags.DEFINE_string("output", None, "The folder for the vectors.", **here)
    absl_flags.DEFINE_enum("phrases", SkipGram.phrases, PHRASE_SOURCES, "Which phrases are units.", **here)
    strings("lexicon", [], "Phrases: Wiktionary's titles, wiktextract's JSON lines, or a list.", **here)
    absl_flags.DEFINE_bool("wordnet", True, "Add WordNet's phrases; --no-wordnet leaves them out.", **here)
    for name, text in _COUNTS.items():
        absl_flags.DEFINE_integer(name, getattr(SkipGram, name), text, **here)
    absl_flags.DEFINE_float("subsample", SkipGram.subsample, "Units commoner than this are thinned.", **here)
    absl_flags.DEFINE_integer("threads", os.cpu_count() or 1, "Threads that train.", 1, 256, **here)
    define_reader_flags(flags, tables=False)


def run(flags: absl_flags.FlagValues, arguments: list[str]) -> None:
    require(flags, "corpus", "output")
    import_extra("gensim", "embed")  # Before the long read of the corpus.
    corpora = [*flags.corpus, *arguments]
    config = SkipGram(**{name: getattr(flags, name) for name in ("phrases", "subsample", *_COUNTS)})
    refuse_overwriting(flags.output, [*corpora, *flags.lexicon])
    embeddings = embed(corpora, flags.output, config, _lexicon(flags), read_options(flags), flags.threads)
    _LOG.info("wrote %d vectors to %s", len(embeddings.names), flags.output)


def _lexicon(flags: absl_flags.FlagValues) -> list[Bigram]:
    if flags.phrases != "lexicon":
        if flags.lexicon:
            raise UserError(f"--phrases={flags.phrases} has no use for --lexicon")
        return []
    lemmas = WordNet.load().lemmas() if flags.wordnet else []
    lexicon = two_word_phrases(itertools.chain(lemmas, *(read_phrases(path) for path in flags.lexicon)))
    if not lexicon:
        raise UserError("there is no two-word phrase to look for; give --lexicon, or --phrases=none")
    return lexicon
