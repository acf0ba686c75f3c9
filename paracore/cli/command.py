"""The dispatcher behind `dge` and `pid`.

A job is a module whose docstring is its help (usage and an example), with
`define_flags(flags)` and `run(flags)`. One that takes positional arguments has
`run(flags, arguments)` instead. Flags named in its `ADVANCED` are left to --helpfull.
`run` may return an exit status, and `regrouped(words)` may rewrite the words before they are parsed.
Only the chosen job is imported.
"""

import importlib
import importlib.metadata
import inspect
import io
import logging
import os
import re
import signal
import sys
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType

from absl import flags as absl_flags

from paracore.cli.bucket_flags import use_local_copies
from paracore.cli.interrupts import repeating_lost_interrupts
from paracore.errors import Preempted, UserError
from paracore.storage import buckets

_PACKAGES = ("dge_jax", "pid", "paracore")
_HELP_WIDTH = 110


@dataclass(frozen=True)
class Job:
    module: str
    summary: str


def require(flags: absl_flags.FlagValues, *names: str) -> None:
    missing = [f"--{name.replace('_', '-')}" for name in names if not flags[name].value]
    if missing:
        raise UserError(f"missing {', '.join(missing)}; see --help")


def dispatch(program: str, jobs: Mapping[str, Job], argv: Sequence[str] | None = None) -> int:
    """Runs the job that `argv` names (one or two words) and returns the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    _set_up_streams()
    status = 0
    try:
        with repeating_lost_interrupts():
            status = _run(program, jobs, words) or 0
            buckets.publish_all()
        sys.stdout.flush()
    except BrokenPipeError:
        pass  # The reader has left, as `| head` does.
    except (UserError, absl_flags.Error) as error:
        return _fail(program, str(error), 2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(program, f"{place}{error.strerror or error}", 2)
    except Preempted as error:
        return _fail(program, str(error), 128 + signal.SIGTERM)
    except KeyboardInterrupt:
        return _fail(program, "interrupted", 128 + signal.SIGINT)
    finally:
        _settle_stdout()
    return status


def _settle_stdout() -> None:
    """Drops output that has nowhere to go, or Python would complain again at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run(program: str, jobs: Mapping[str, Job], words: list[str]) -> int | None:
    name = next((" ".join(words[:n]) for n in (2, 1) if " ".join(words[:n]) in jobs), None)
    if name is None:
        if words == ["--version"]:
            print(f"{program} {importlib.metadata.version('dge-jax')}")
        elif not words or words[-1] in ("help", "--help", "-h"):
            print(_overview(program, jobs))
        else:
            raise UserError(f"no job {words[0]!r}; choose from {', '.join(jobs)}")
        return None
    module = importlib.import_module(jobs[name].module)
    flags = _Flags()
    flags.set_gnu_getopt(True)
    module.define_flags(flags)
    words = words[len(name.split()) :]
    end = words.index("--") if "--" in words else len(words)
    if asked := {"--help", "-h", "--helpfull"} & set(words[:end]):
        print(_help(module, flags, full="--helpfull" in asked))
        return None
    expanded = getattr(module, "regrouped", list)(flags.read_flags_from_files(words[:end]))
    arguments = flags([program, *map(_with_underscores, expanded)])[1:] + words[end + 1 :]
    use_local_copies(flags)
    if len(inspect.signature(module.run).parameters) > 1:
        return module.run(flags, arguments)
    if arguments:
        raise UserError(f"unexpected argument {arguments[0]!r}; see --help")
    return module.run(flags)


class _Flags(absl_flags.FlagValues):
    """absl finds and expands flagfiles. Its own reading of one fails on a byte-order mark or `--beam 10`."""

    def _get_flag_file_lines(self, filename: str, parsed_file_stack: list[str] | None = None) -> list[str]:
        from paracore.readers import read_lines

        if filename in (within := parsed_file_stack or []):
            raise UserError(f"{filename}: the flagfile includes itself")
        words = []
        for number, line in enumerate(map(str.strip, read_lines(filename)), 1):
            word = re.sub(r"^([-\w]+)(\s*=\s*|\s+)", r"\1=", line)
            if self._is_flag_file_directive(word):
                words += self._get_flag_file_lines(self._extract_filename(word), [*within, filename])
            elif word.startswith("-"):
                words.append(word)
            elif word and not word.startswith(("#", "//")):
                raise UserError(f"{filename}:{number}: expected a flag, not {line[:40]!r}")
        return words


def _with_underscores(word: str) -> str:
    if not word.startswith("--"):
        return word
    name, equals, value = word[2:].partition("=")
    name = "no" + name[3:] if name.startswith("no-") else name
    return f"--{name.replace('-', '_')}{equals}{value}"


def _overview(program: str, jobs: Mapping[str, Job]) -> str:
    rows = [f"  {name:<20}{job.summary}" for name, job in jobs.items()]
    return "\n".join(
        [f"usage: {program} JOB [FLAGS]", "", *rows, "", f"{program} JOB --help shows a job's flags."]
    )


def _help(module: ModuleType, flags: absl_flags.FlagValues, full: bool) -> str:
    """absl's help takes three lines a flag, so --help has a list of its own that fits one screen."""
    hidden: set[str] = getattr(module, "ADVANCED", set())
    rows = [inspect.cleandoc(module.__doc__ or ""), ""]
    if full:
        return rows[0] + "\n" + flags.get_help()
    for name in (name for name in flags if name not in hidden):
        flag = flags[name]
        default = "" if flag.default in (None, "", [], False) else f" [{flag.default}]"
        text = (flag.help or "").split(";\n    repeat")[0] + default
        head = f"  --{name.replace('_', '-'):<18} "
        rows.append(textwrap.fill(text, _HELP_WIDTH, initial_indent=head, subsequent_indent=" " * 23))
    return "\n".join([*rows, *(["", "--helpfull lists the other flags."] if hidden else [])])


class _StderrHandler(logging.Handler):
    """Looks the stream up for each record, since callers may redirect it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(buckets.with_addresses(record.getMessage()), file=sys.stderr)


def _set_up_streams() -> None:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # TensorFlow only feeds data here, and announces oneDNN whatever the log level.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    for package in _PACKAGES:
        logger = logging.getLogger(package)
        if not logger.handlers:
            logger.addHandler(_StderrHandler())
        logger.setLevel(logging.INFO)
    # Without a handler on the root, absl installs one and our lines would appear twice.
    if not logging.root.handlers:
        logging.root.addHandler(logging.NullHandler())


def _fail(program: str, message: str, status: int) -> int:
    print(f"{program}: {' '.join(buckets.with_addresses(message).splitlines())}", file=sys.stderr)
    return status
