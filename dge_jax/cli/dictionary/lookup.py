"""usage: dge dictionary lookup [TEXT...] [--input FILE] --dictionary SOURCE...

Shows the entries that the network is given for each sentence: the top 10 x M by BM25, then the
top M by equation 1. A dictionary is a compiled folder or a raw file.

  dge dictionary lookup "What are the best ways to overcome boredom?" --dictionary my-dictionary
"""

import itertools
import json
from typing import Any

from absl import flags as absl_flags

from dge_jax.data.config import RETRIEVALS
from dge_jax.dictionary import Dictionary, Entry
from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.errors import UserError
from paracore.readers import Sentence, read_sentences
from paracore.text.tokens import words


def define_flags(flags: absl_flags.FlagValues) -> None:
    define: dict[str, Any] = {"flag_values": flags}
    absl_flags.DEFINE_multi_string("dictionary", [], "A compiled folder or a raw file.", **define)
    absl_flags.DEFINE_string("input", None, "A file of sentences, or - for stdin.", **define)
    absl_flags.DEFINE_integer("m", 10, "How many entries to retrieve.", 1, **define)
    absl_flags.DEFINE_enum(
        "retrieval", "bm25", RETRIEVALS, "bm25, or contained: phrases that stand in the sentence.", **define
    )
    absl_flags.DEFINE_bool(
        "exact", False, "Show instead every entry whose phrase is in the sentence.", **define
    )
    absl_flags.DEFINE_enum("format", "text", ["text", "jsonl"], "text or jsonl.", **define)
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues, arguments: list[str]) -> None:
    require(flags, "dictionary")
    if not arguments and not flags.input:
        raise UserError("give a sentence or --input; see --help")
    dictionary = Dictionary.load(flags.dictionary)
    given = [Sentence(text, {}, line, None) for line, text in enumerate(arguments, 1)]
    read = read_sentences(flags.input, read_options(flags)) if flags.input else ()
    for sentence in itertools.chain(given, read):
        keys = words(sentence.text)
        if flags.exact:
            entries = [match.entry for match in dictionary.matches(keys)]
        else:
            entries = dictionary.best(keys, flags.m, flags.retrieval)
        print(_as_json(sentence, entries) if flags.format == "jsonl" else _as_text(sentence, entries))


def _as_json(sentence: Sentence, entries: list[Entry]) -> str:
    record = {
        "source": sentence.text,
        "entries": [entry._asdict() for entry in entries],
        "reason": sentence.problem,
    }
    return json.dumps(record | ({"fields": sentence.fields} if sentence.fields else {}), ensure_ascii=False)


def _as_text(sentence: Sentence, entries: list[Entry]) -> str:
    rows = [f"  {score:5.2f}  {phrase} -> {paraphrase}" for phrase, paraphrase, score in entries]
    return "\n".join([sentence.text, *(rows or [f"  ({sentence.problem or 'no entries'})"])])
