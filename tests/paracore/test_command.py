import subprocess
import sys
from pathlib import Path

import pytest

from paracore.cli.command import Job, dispatch

JOB = '''"""usage: tool say [WORD...]"""
import logging, signal, time, weakref
from pathlib import Path
from absl import flags as absl_flags
from paracore.cli.command import require
from paracore.errors import UserError

def define_flags(flags):
    absl_flags.DEFINE_integer("beam_size", 4, "How wide.", flag_values=flags)
    absl_flags.DEFINE_bool("dry_run", True, "Do nothing.", flag_values=flags)
    absl_flags.DEFINE_multi_string("keep", [], "A phrase.", flag_values=flags)

def run(flags, arguments):
    match arguments:
        case ["refuse"]: raise UserError("in.txt:3: bad\\nrow")
        case ["open"]: Path("absent file").read_text()
        case ["interrupt"]: raise KeyboardInterrupt
        case ["finalize", wait]:
            weakref.finalize(set(), signal.raise_signal, signal.SIGINT)
            time.sleep(int(wait))
        case ["require"]: require(flags, "keep")
        case ["log"]: logging.getLogger("paracore.job").info("working")
        case ["many"]: [print(n) for n in range(1_000_000)]
    print(flags.beam_size, flags.dry_run, flags.keep, arguments)
'''
MAIN = "from paracore.cli.command import *; sys.exit(dispatch('tool', {'say': Job('say_job', '')}))"
JOBS = {
    "say": Job("say_job", "Says it."),
    "word count": Job("count_job", "Counts."),
    "heavy": Job("never_imported", "Is slow to import."),
}


@pytest.fixture
def tool(tmp_path, monkeypatch, capsys):
    (tmp_path / "say_job.py").write_text(JOB)
    (tmp_path / "count_job.py").write_text("def define_flags(flags): pass\ndef run(flags): print('counted')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    return lambda *words: (dispatch("tool", JOBS, words), *capsys.readouterr())


@pytest.mark.parametrize(
    ("words", "output"),
    [
        (["--beam-size=2"], "2 True [] []"),
        (["a", "--beam_size", "2", "b"], "2 True [] ['a', 'b']"),
        (["--no-dry-run"], "4 False [] []"),
        (["--nodry_run"], "4 False [] []"),
        (["--keep=a-b=c", "--keep", "é, f"], "4 True ['a-b=c', 'é, f'] []"),
        (["-", "--", "--help", "--flagfile=x"], "4 True [] ['-', '--help', '--flagfile=x']"),
    ],
)
def test_flags_and_arguments(tool, words, output):
    assert tool("say", *words) == (0, output + "\n", "")


def test_flags_start_afresh_and_logs_go_to_stderr_once(tool):
    tool("say", "--keep=x")
    assert tool("say", "log") == (0, "4 True [] ['log']\n", "working\n")
    assert tool("word", "count") == (0, "counted\n", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_flagfiles_nest_and_later_flags_win(tool, encoding):
    Path("base [1].cfg").write_text(
        "--beam-size 9\r\n\r\n# why\r\n  --keep=café au lait\r\n", encoding=encoding
    )
    Path("run.cfg").write_text("--flagfile=base [1].cfg\n--no-dry-run")
    assert tool("say", "--beam-size=1", "--flagfile", "run.cfg")[1] == "9 False ['café au lait'] []\n"
    assert tool("say", "--flagfile=run.cfg", "--beam-size=1")[1].startswith("1 ")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["sing"], "no job 'sing'; choose from say, word count"),
        (["word", "count", "extra"], "unexpected argument 'extra'"),
        (["say", "--colour=red"], "colour"),
        (["say", "--beam-size=wide"], "wide"),
        (["say", "refuse"], "in.txt:3: bad row"),
        (["say", "open"], "absent file: No such file"),
        (["say", "require"], "missing --keep"),
        (["say", "--flagfile=absent"], "absent: no such file"),
        (["say", "--flagfile"], "no argument"),
        (["say", "--flagfile=loop"], "includes itself"),
        (["say", "--flagfile=prose"], "prose:2: expected a flag"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(tool, words, cause):
    Path("loop").write_text("--flagfile=./loop")
    Path("prose").write_text("\nbeam_size=3")
    status, output, errors = tool(*words)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert errors.startswith("tool: ") and cause in errors


def test_ctrl_c(tool):
    assert tool("say", "interrupt") == (130, "", "tool: interrupted\n")


def test_ctrl_c_in_a_finalizer_still_stops_the_job(tool):
    assert tool("say", "finalize", "20") == (130, "", "tool: interrupted\n")


def test_ctrl_c_in_a_finalizer_is_reported_by_a_job_that_ends_at_once(tool):
    assert tool("say", "finalize", "0")[::2] == (130, "tool: interrupted\n")


def test_help_imports_only_the_chosen_job(tool):
    assert "heavy               Is slow to import." in tool("--help")[1]
    assert tool()[1] == tool("word", "-h")[1]
    assert tool("--version")[1].startswith("tool 0.")
    status, output, _ = tool("say", "--colour", "--help")
    assert (status, output.splitlines()[0]) == (0, "usage: tool say [WORD...]")
    assert "--beam-size          How wide. [4]" in output and "repeat" not in output
    assert "--[no]dry_run: Do nothing." in tool("say", "--helpfull")[1]


def start(*words, **kwargs):
    return subprocess.Popen([sys.executable, "-c", MAIN, "say", *words], stderr=subprocess.PIPE, **kwargs)


def test_piping_into_head_is_quiet(tool):
    with start("many", stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"0\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("word", ["one", "many"])
def test_stdout_on_a_full_disk_is_one_line(tool, word):
    with Path("/dev/full").open("w") as full, start(word, stdout=full) as process:
        assert (process.stderr.read(), process.wait()) == (b"tool: No space left on device\n", 2)


def test_output_is_utf8_whatever_the_terminal(tool, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "['é']" in start("é", stdout=subprocess.PIPE).communicate()[0].decode()
