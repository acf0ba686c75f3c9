"""A glossary over a tree of documents."""

import codecs
import gc
import os
import re
import signal
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from dge_jax.terms.glossary import Finding, Glossary
from paracore.errors import UserError
from paracore.markup import Document, syntax_of
from paracore.readers.lines import MAX_TEXT_CHARACTERS
from paracore.storage.files import PathLike, atomic_file

_TEXT = (".txt", ".text")
# Text files that programs read, and folders of other people's files.
_NOT_PROSE = re.compile(r"(?:.*requirements.*|constraints.*|CMakeLists|robots)\.txt")
_NOT_OURS = frozenset([".git", ".hg", ".svn", ".venv", "venv", ".tox", "node_modules", "site-packages"])
# These codecs keep the mark as a character, so that it is written back. UTF-32's begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# Less than this does not repay a worker's start.
_WORKER_BYTES = 500_000
_Rules = list[tuple[Path, GitIgnoreSpec]]


class FileReport(NamedTuple):
    """If fixes were asked for, `findings` are those left in `after`, whose bytes are `content`."""

    path: Path
    before: str = ""
    after: str = ""
    content: bytes = b""
    findings: Sequence[Finding] = ()
    fixed: int = 0
    error: str | None = None


def _rules(folder: Path, name: str = ".gitignore") -> _Rules:
    if not (folder / name).is_file():
        return []
    lines = (folder / name).read_text(encoding="utf-8-sig", errors="replace").splitlines()
    try:
        return [(folder, GitIgnoreSpec.from_lines(lines))]
    except ValueError as error:
        raise UserError(f"{folder / name}: {error}") from error


def _inherited_rules(folder: Path) -> _Rules:
    """Those of the folders above, up to the root of the repository."""
    root = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), Path.cwd())
    above = [parent for parent in reversed(folder.parents) if parent.is_relative_to(root)]
    return _rules(root, ".git/info/exclude") + [rule for parent in above for rule in _rules(parent)]


def _walk(folder: Path, rules: _Rules) -> Iterator[Path]:
    real = folder.resolve()
    rules = rules + _rules(real)
    for path in sorted(folder.iterdir()):
        is_wanted = syntax_of(path) or (path.suffix.lower() in _TEXT and not _NOT_PROSE.fullmatch(path.name))
        if path.is_symlink() or not (path.name not in _NOT_OURS if path.is_dir() else is_wanted):
            continue
        verdicts = (
            spec.check_file((real / path.name).relative_to(base).as_posix() + "/" * path.is_dir()).include
            for base, spec in reversed(rules)
            if real.is_relative_to(base)
        )
        if not next((verdict for verdict in verdicts if verdict is not None), False):
            yield from _walk(path, rules) if path.is_dir() else [path] * path.is_file()


def documents_in(paths: Iterable[PathLike], without: Iterable[PathLike] = ()) -> list[Path]:
    """Each file once. One that is named is taken even if git ignores it."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.is_dir() and not path.is_file():
            raise UserError(f"{path}: no such file or folder")
        if path.is_file() and not syntax_of(path) and path.suffix.lower() not in ("", *_TEXT):
            raise UserError(f"{path}: is not Markdown, MDX, HTML or text, by its name")
        for file in _walk(path, _inherited_rules(path.resolve())) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    lists = {Path(path).resolve() for path in without}
    return [file for real, file in found.items() if real not in lists]


def _read(path: Path, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that gives its bytes back."""
    if path.stat().st_size > MAX_TEXT_CHARACTERS:
        raise UserError(f"is larger than {MAX_TEXT_CHARACTERS:,} bytes; split it")
    content = path.read_bytes()
    encoding = next((name for mark, name in _MARKS.items() if content.startswith(mark)), encoding or "utf-8")
    text = content.decode(encoding)
    if "\0" in text or text.encode(encoding) != content:
        raise UserError(f"is binary, or not {encoding}; name its --encoding")
    return text, encoding


def _page(path: Path) -> str:
    """What a link calls a page, whether it points to the source or to the built site."""
    return (path.parent.name if path.stem.lower() in ("index", "readme") else path.stem).lower()


def _linked_anchors(files: Sequence[Path], encoding: str | None) -> dict[str, set[str]]:
    anchors = defaultdict(set)
    for file in files:
        try:
            links = Document(_read(file, encoding)[0], "text", ()).links
        except (ValueError, OSError):
            continue  # It is reported in its turn.
        for target, anchor in links:
            if target and "://" not in target:
                anchors[_page(Path(os.path.normpath(file.resolve().parent / target)))].add(anchor)
    return anchors


@dataclass(frozen=True)
class _Checker:
    glossary: Glossary
    linked: dict[str, set[str]]
    encoding: str | None
    fix: bool

    def __call__(self, path: Path) -> FileReport:
        try:
            before, encoding = _read(path, self.encoding)
            syntax, anchors = syntax_of(path) or "text", self.linked.get(_page(path.resolve()), ())
            if not self.fix:
                return FileReport(path, findings=self.glossary.find(before, syntax, anchors=anchors))
            after, fixed, left = self.glossary.fix(before, syntax, anchors=anchors)
            return FileReport(path, before, after, after.encode(encoding), left, len(fixed))
        except UnicodeDecodeError as error:
            return FileReport(
                path, error=f"is not {error.encoding} at byte {error.start}; name its --encoding"
            )
        except UnicodeEncodeError as error:
            return FileReport(path, error=f"its encoding has no {error.object[error.start]!r}")
        except (UserError, OSError) as error:
            return FileReport(path, error=getattr(error, "strerror", None) or str(error))


# A worker receives the glossary once, and not with each file.
_own_checker: list[_Checker] = []


def collect_seldom() -> None:
    """For a process of our own. Scanning makes many small objects, and hardly a cycle among them."""
    gc.set_threshold(50_000)


def _start_worker(checker: _Checker) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    _own_checker.append(checker)


def _check_in_worker(path: Path) -> FileReport:
    return _own_checker[0](path)


def check_files(
    files: Sequence[Path], glossary: Glossary, encoding: str | None = None, fix: bool = False, jobs: int = 1
) -> Iterator[FileReport]:
    """In order, by up to `jobs` processes. One file's fault does not stop the others. Nothing is written."""
    checker = _Checker(glossary, _linked_anchors(files, encoding), encoding, fix)
    workers = min(jobs, len(files), sum(file.stat().st_size for file in files) // _WORKER_BYTES)
    if workers < 2:
        yield from map(checker, files)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (checker,))
    try:
        yield from pool.map(_check_in_worker, files)
    finally:
        pool.shutdown(cancel_futures=True)


def written(report: FileReport) -> FileReport:
    """Replaces the file at once with its fixed content. The report that comes back names any fault."""
    if not report.fixed:
        return report
    try:
        if not os.access(report.path, os.W_OK):
            raise UserError("is read-only")
        with atomic_file(report.path) as stream:
            stream.write(report.content)
    except (UserError, OSError) as error:
        return FileReport(report.path, error=getattr(error, "strerror", None) or str(error))
    return report
