"""usage: dge paraphrase [TEXT...] [--input F] [--n 3] [--change C] [--keep T] [--avoid T] [--glossary F]

Prints paraphrases, best first, with a blank line between inputs. --n=1 gives one line for each input.

example: dge paraphrase "How do I reset my password?" --keep=password
"""

import collections
import sys
from collections.abc import Callable, Iterable

from absl import flags as absl_flags

from dge_jax.cli import steering
from dge_jax.cli.plain_text import PlainText
from dge_jax.jobs.stream import OutputRecord, paraphrase_chunks
from dge_jax.options import Options
from dge_jax.pipeline.editor import Editor
from dge_jax.pipeline.paragraphs import paraphrase_texts
from paracore.cli.reader_flags import read_options
from paracore.errors import UserError
from paracore.markup import SYNTAXES, syntax_of
from paracore.readers import Sentence, read_sentences, read_text

ADVANCED = steering.ADVANCED


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string(
        "input", None, "Lines, a table, JSON Lines or a document; - is stdin.", flag_values=flags
    )
    absl_flags.DEFINE_bool(
        "document", None, "Rewrite a document's prose; assumed for .md, .mdx and .html.", flag_values=flags
    )
    absl_flags.DEFINE_enum(
        "syntax", None, SYNTAXES, "A document's syntax, if its file's name does not say.", flag_values=flags
    )
    absl_flags.DEFINE_enum(
        "format", "text", ["text", "jsonl"], "jsonl adds scores and edits.", flag_values=flags
    )
    steering.define_flags(flags)


def run(flags: absl_flags.FlagValues, texts: list[str]) -> None:
    if bool(texts) == bool(flags.input):
        raise UserError("give either sentences or --input; see --help")
    editor, instructions = steering.load(flags)
    syntax = flags.syntax or syntax_of(flags.input or "")
    if syntax if flags.document is None else flags.document:
        syntax = syntax or ("text" if str(flags.input).lower().endswith(".txt") else "markdown")
        for text in texts or [read_text(flags.input, read_options(flags))]:
            _write_document(text + "\n" * bool(texts), syntax, editor, instructions, flags.format)
        return
    sentences = [Sentence(text, {}, 0) for text in texts] or read_sentences(flags.input, read_options(flags))
    show = PlainText(instructions.n).lines if flags.format == "text" else OutputRecord.to_line
    write_records(sentences, editor, instructions, lambda record: sys.stdout.write(show(record)))


def write_records(
    sentences: Iterable[Sentence],
    editor: Editor,
    instructions: Options,
    write: Callable[[OutputRecord], object],
) -> None:
    reasons: collections.Counter[str | None] = collections.Counter()
    for records in paraphrase_chunks(sentences, editor, instructions):
        for record in records:
            write(record)
            reasons[record.result.reason] += 1
        sys.stdout.flush()
    steering.report(reasons)


def _write_document(text: str, syntax: str, editor: Editor, instructions: Options, form: str) -> None:
    [result] = paraphrase_texts([text], editor, instructions, syntax)
    if form == "jsonl":
        sys.stdout.write(OutputRecord(Sentence(text, {}, 0), result).to_line())
    elif result.paraphrases:
        sys.stdout.write(result.paraphrases[0].text)
    elif any(instructions.constraints.avoided_in(text)) or instructions.constraints.glossary.matches(text):
        raise UserError(f"no rewrite of the document meets the demands ({result.reason})")
    else:
        sys.stdout.write(text)
    steering.report(collections.Counter([result.reason]))
