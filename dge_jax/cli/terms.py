"""usage: dge terms PATH... --glossary F... [--diff | --write] [--no-inflect] [--format text|jsonl|github]

Finds a word list's terms in Markdown, MDX, HTML and text files, and in folders of them. It exits with 0 if
none is left, 1 if some are, and 2 on a mistake.

example: dge terms docs --glossary=terms.csv --glossary=styles/Microsoft --diff
"""

import difflib
import json
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from absl import flags as absl_flags

# Before NumPy loads. The tagger's products are too small for threads, which would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from dge_jax.jobs.terms import FileReport, check_files, collect_seldom, documents_in, written
from dge_jax.terms.glossary import Finding, Glossary
from dge_jax.terms.lists import read_terms
from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.errors import UserError

ADVANCED = {"encoding", "separator", "header", "quoting", "sheet", "jobs"}
_REASONS = {
    "choice": "choose one",
    "advice": "only advice",
    "grammar": "would break the grammar",
    "doubt": "may be another word",
    "markup": "markup is in the way",
    "anchor": "a link points to this heading",
}
# A path after --glossary with one of these endings is a further list.
_LISTS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".yml", ".yaml", ".tbx")
_log = logging.getLogger(__name__)


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_multi_string(
        "glossary", [], "A table, TBX file, Vale rule or style folder; repeatable.", flag_values=flags
    )
    absl_flags.DEFINE_bool("diff", False, "Show the fixes as a patch.", flag_values=flags)
    absl_flags.DEFINE_bool("write", False, "Write the fixes, and report what is left.", flag_values=flags)
    absl_flags.DEFINE_bool("inflect", True, "--no-inflect matches only the listed forms.", flag_values=flags)
    absl_flags.DEFINE_enum("format", "text", list(_FORMATS), "How findings are printed.", flag_values=flags)
    absl_flags.DEFINE_integer("jobs", None, "Most processes [one a core]", lower_bound=1, flag_values=flags)
    define_reader_flags(flags)


def regrouped(words: Iterable[str]) -> Iterator[str]:
    """`--glossary a.csv b.yml docs` names two lists and a folder to check."""
    last, follows_list = "", False
    for word in words:
        path = Path(word)
        is_list = follows_list and not word.startswith("-")
        is_list = is_list and (
            word.lower().endswith(_LISTS) or (any(path.glob("*.yml")) and not documents_in([path]))
        )
        yield f"--glossary={word}" if is_list else word
        last, follows_list = word, is_list or last == "--glossary" or word.startswith("--glossary=")


def _message(finding: Finding) -> str:
    news = finding.alternatives if finding.new is None else [finding.new]
    remarks = "; ".join(filter(None, [_REASONS.get(finding.reason or ""), " ".join(finding.note.split())]))
    shown = " | ".join(new or "(omit)" for new in news) or "?"
    return f"{finding.old} -> {shown}" + f" ({remarks})" * bool(remarks)


def _text(path: Path, finding: Finding) -> str:
    return f"{path}:{finding.line}:{finding.column}: {_message(finding)}"


def _jsonl(path: Path, finding: Finding) -> str:
    names = ["line", "column", "old", "new", "alternatives", "entry"] + ["note"] * bool(finding.note)
    return json.dumps(
        {"path": str(path)} | {name: getattr(finding, name) for name in names}, ensure_ascii=False
    )


def _github(path: Path, finding: Finding) -> str:
    def escaped(text: str, signs: str) -> str:
        return re.sub(f"[%\r\n{signs}]", lambda sign: f"%{ord(sign.group()):02X}", text)

    place = f"file={escaped(str(path), ':,')},line={finding.line},col={finding.column}"
    return f"::error {place},title=dge terms::{escaped(_message(finding), '')}"


_FORMATS = {"text": _text, "jsonl": _jsonl, "github": _github}


def _print_diff(report: FileReport) -> None:
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (report.before, report.after))
    for line in difflib.unified_diff(before, after, str(report.path), str(report.path)):
        sys.stdout.write(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n")


def _counted(number: int, what: str) -> str:
    return f"{number:,} {what}{'s' * (number != 1)}"


def run(flags: absl_flags.FlagValues, paths: list[str]) -> int:
    require(flags, "glossary")
    if not paths:
        raise UserError("name a file or folder to check; see --help")
    if flags.diff and flags.write:
        raise UserError("give --diff or --write, not both")
    collect_seldom()
    files, options = documents_in(paths, without=flags.glossary), read_options(flags)
    glossary = Glossary(*(read_terms(path, options) for path in flags.glossary), inflect=flags.inflect)
    if not glossary:
        _log.warning("the glossary has no entry")
    left = fixable = fixed = errors = 0
    reports = check_files(
        files, glossary, flags.encoding, flags.diff or flags.write, flags.jobs or os.cpu_count() or 1
    )
    for report in map(written, reports) if flags.write else reports:
        if report.error:
            errors += 1
            _log.error("dge: %s: %s", report.path, report.error)
        if flags.diff and report.fixed:
            _print_diff(report)
        for finding in () if flags.diff else report.findings:
            print(_FORMATS[flags.format](report.path, finding))
        fixed, left = fixed + report.fixed, left + len(report.findings)
        fixable += sum(finding.new is not None for finding in report.findings)
    if flags.diff or flags.write:
        summary = f"{fixed:,} {'fixed' if flags.write else 'to fix'}, {left:,} left for a person"
    else:
        summary = _counted(left, "finding") + f", of which --write fixes {fixable:,}" * bool(left)
    _log.info("%s: %s", _counted(len(files) - errors, "file"), summary)
    return 2 if errors else int(bool(left or (fixed and flags.diff)))
