import json
import os
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from dge_jax import Glossary
from dge_jax.cli import main
from dge_jax.terms.lists import read_terms
from paracore.errors import UserError
from paracore.readers import ReadOptions

TERMS = """phrase,replacement,pos,match_case,except,note
bill,invoice,noun,,bill of sale; billing,
commence,"begin, start",,,,"Say 100%, plainly"
Git,Mercurial,,yes,,
very,(omit),,,,
"""
RULE = r"""extends: substitution
ignorecase: true
exceptions: [mobile phones]
swap:
  (?:utilize|make use of): use
  (?:mobile|smart) ?phones?: phone(s)
  'it is(?!\.)': it's
  within the (\w+) folder: in $1
  no: nay|never
  '\p{L}+ly': x
"""
TBX = """<martif><text><body><termEntry>
<langSet xml:lang="en-US">
<tig><term>flash drive</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig>
<tig><term>USB drive</term><termNote type="administrativeStatus">admittedTerm-admn-sts</termNote></tig>
<tig><term>thumb drive</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>
<termNote type="partOfSpeech">noun</termNote></tig></langSet>
<langSet xml:lang="de">
<tig><term>Stick</term><termNote type="administrativeStatus">deprecatedTerm</termNote></tig>
</langSet></termEntry></body></text></martif>"""
GUIDE = """# Plain words

**Don’t say** | **Say**
--- | ---
**aid, assist** | **help**
at present | (omit), now
time span | (either one)
such as \\_\\_\\_\\_ etc. | such as
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("terms.csv", TERMS)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.fixture
def terms(capsys):
    def run(*words):
        status = main(["terms", *words, "--glossary=terms.csv"])
        return status, *capsys.readouterr()

    return run


def test_the_three_formats(terms):
    write("a,b.md", "# Title\n\nPay a bill.\n> Work commenced.\n")
    assert terms("a,b.md")[:2] == (
        1,
        "a,b.md:3:7: bill -> invoice\n"
        "a,b.md:4:8: commenced -> began | started (choose one; Say 100%, plainly)\n",
    )
    first, second = map(json.loads, terms("a,b.md", "--format=jsonl")[1].splitlines())
    place = {"path": "a,b.md", "line": 3, "column": 7}
    assert first == place | {
        "old": "bill",
        "new": "invoice",
        "alternatives": [],
        "entry": ["bill", "invoice"],
    }
    assert (second["new"], second["alternatives"]) == (None, ["began", "started"])
    last = terms("a,b.md", "--format=github")[1].splitlines()[1]
    assert last.startswith("::error file=a%2Cb.md,line=4,col=8,") and "100%25" in last


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_writing_changes_no_other_byte(terms, encoding):
    page = "---\r\ntitle: bill\r\n---\r\nCafé  {}\t\r\n\r\n```\r\nbill\r\n```"
    Path(write("a.md", page.format("has a bill").encode(encoding))).chmod(0o640)
    flags = ["--encoding=cp1252"] * (encoding == "cp1252")
    assert terms("a.md", "--write", *flags)[:2] == (0, "")
    assert Path("a.md").read_bytes() == page.format("has an invoice").encode(encoding)
    assert Path("a.md").stat().st_mode & 0o777 == 0o640
    assert terms("a.md", *flags)[:2] == (0, "")
    assert sorted(os.listdir()) == ["a.md", "terms.csv"]  # noqa: PTH208


def test_what_is_left_is_reported_at_its_new_place(terms):
    write("a.txt", "A very old bill commenced it.")
    assert terms("a.txt", "--write")[0] == 1
    assert terms("a.txt", "--write")[1].startswith("a.txt:1:16: commenced")


def test_the_diff_is_the_patch_that_write_applies(terms):
    write("docs/a.md", "One\r\nPay a bill.")
    status, patch, _ = terms("docs", "--diff")
    assert (status, Path("docs/a.md").read_bytes()) == (1, b"One\r\nPay a bill.")
    subprocess.run(["git", "apply", "-p0"], input=patch.encode(), check=True)
    assert Path("docs/a.md").read_bytes() == b"One\r\nPay an invoice."


def test_a_folder_honours_gitignore(terms):
    Path(".git").mkdir()
    write(".gitignore", "build/\n*.txt\n/top.md\n")
    write("docs/.gitignore", "!keep.txt\ndraft*\n")
    checked = ["docs/a.HTML", "docs/keep.txt", "docs/sub/b.mdx", "docs/top.md"]
    for name in [*checked, "top.md", "docs/x.txt", "docs/build/a.md", "docs/sub/draft.md", "docs/a.py"]:
        write(name, "Pay the bill.")
    Path("docs/loop").symlink_to(".")
    for paths in (["."], ["docs", "docs/top.md"]):
        assert [line.split(":")[0] for line in terms(*paths)[1].splitlines()] == checked
    assert terms("top.md")[0] == 1


def test_a_heading_that_another_page_links_to_is_not_rewritten(terms):
    write("docs/pay.md", "# The bill\n\n# A bill\n")
    write("docs/index.md", "See [this](pay.md#the-bill).")
    assert "a link points to this heading" in terms("docs", "--write")[1]
    assert Path("docs/pay.md").read_text() == "# The bill\n\n# An invoice\n"


def test_mistakes_exit_with_2_and_one_bad_file_does_not_stop_the_rest(terms):
    write("docs/a.md", b"caf\xe9 bill")
    write("docs/b.md", "Pay the bill.")
    status, out, err = terms("docs")
    assert (status, out) == (2, "docs/b.md:1:9: bill -> invoice\n")
    assert "docs/a.md: is not utf-8" in err
    for words in (["absent"], [], ["docs", "--diff", "--write"], [write("a.py", "bill")]):
        assert terms(*words)[:2] == (2, "")


def test_several_processes_give_what_one_does(terms, monkeypatch):
    monkeypatch.setattr("dge_jax.jobs.terms._WORKER_BYTES", 1)
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    for number in range(5):
        write(f"docs/{number}.md", "Pay the bills. " * number)
    assert terms("docs", "--diff", "--jobs=2") == terms("docs", "--diff", "--jobs=1")


def test_several_lists_after_one_flag(terms):
    write("style/Words.yml", RULE)
    write("a.md", "We utilize thumb drives.")
    out = terms("--glossary", write("base.tbx", TBX), "style", "a.md")[1]
    assert out == "a.md:1:4: utilize -> use\na.md:1:12: thumb drives -> flash drives\n"


def test_neither_the_command_nor_the_class_imports_jax():
    write("a.md", "Pay the bills.")
    code = "import sys, dge_jax.cli; dge_jax.Glossary"
    code += "; dge_jax.cli.main(['terms', 'a.md', '--glossary=terms.csv'])"
    code += "; print({'jax', 'huggingface_hub'} & set(sys.modules))"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=environment)
    assert done.stdout == "a.md:1:9: bills -> invoices\nset()\n"


def test_the_manual_shows_what_happens(capsys):
    manual = (Path(__file__).parents[2] / "docs" / "terms.md").read_text(encoding="utf-8")
    *setup, last = re.search(r"```console\n\$ (.*?)```", manual, re.DOTALL)[1].split("$ ")
    subprocess.run("".join(setup), shell=True, check=True)
    command, shown = last.split("\n", 1)
    assert (main(command.split()[1:]), capsys.readouterr().out) == (1, shown)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    table = manual.split("## What is written")[1].split("\n\n")[1]
    for entry, before, after in (row[2:-2].split(" | ") for row in table.splitlines()[2:]):
        assert Glossary([entry.replace("(omit)", "").split(", ")]).apply(before) == after


def test_the_columns_of_a_table():
    text = "The bill of sale, a very old bill, git and Git."
    assert Glossary("terms.csv").apply(text) == "The bill of sale, an old invoice, git and Mercurial."
    [term] = read_terms(write("a.csv", 'avoid,use\nDC,"Washington, D.C."\n'))
    assert term.replacements == ("Washington, D.C.",)
    for column, cell in (("pos", "thing"), ("match_case", "maybe")):
        with pytest.raises(UserError, match=rf"a\.csv:2: {column} is .* not '{cell}'"):
            read_terms(write("a.csv", f"phrase,replacement,{column}\na,b,{cell}\n"))


def test_a_spreadsheet_equals_its_csv():
    book = openpyxl.Workbook()
    for row in (
        ["Our terms"],
        [],
        ["Avoid", "Use", "Part of speech", "Match case"],
        ["bill", "invoice", "N.", True],
    ):
        book.active.append(row)
    book.save("a.xlsx")
    assert read_terms("a.xlsx") == read_terms(
        write("a.csv", "phrase,replacement,pos,match_case\nbill,invoice,noun,1")
    )


def test_a_spelling_list_runs_either_way_and_trusts_only_checked_rows():
    write(
        "a.tsv",
        "us\tuk\tlevel\tverified\tsense_dependent\ncolor\tcolour\t1\t1\t0\ncheck\tcheque\t1\t1\t1\ngray\tgrey\t1\t0\t0\n",
    )
    after, _, left = Glossary("a.tsv").fix("The gray check has two colors.")
    assert (after, [finding.reason for finding in left]) == (
        "The gray check has two colours.",
        ["advice"] * 2,
    )
    assert read_terms("a.tsv", ReadOptions(columns=("uk", "us")))[0][:2] == ("colour", ("color",))


def test_a_vale_style(caplog):
    write("style/Words.yml", RULE)
    write("style/Oxford.yml", "extends: existence\ntokens: [a]\n")
    glossary = Glossary("style")
    text = "It is how she made use of a smart phone, two smartphones and mobile phones within the src folder."
    assert glossary.apply(text) == "It's how she used a phone, two phones and mobile phones in src."
    assert glossary.find("Say no.")[0].alternatives == ("nay", "never")
    assert "2 rules not honoured: Oxford.yml (extends existence); Words.yml, \\p{L}+ly" in caplog.text


def test_a_termbase(caplog):
    [term] = read_terms(write("a.tbx", TBX))
    assert term[:3] == ("thumb drive", ("flash drive",), ("noun",))
    assert "Stick" in caplog.text


def test_a_plain_language_table(caplog):
    assert [(term.phrase, term.replacements, term.advice) for term in read_terms(write("a.md", GUIDE))] == [
        ("aid", ("help",), False),
        ("assist", ("help",), False),
        ("at present", ("", "now"), False),
        ("time span", (), True),
    ]
    assert "line 8" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yml", "swap: [", "not valid YAML"),
        ("a.tbx", "<tbx>", "not valid XML"),
        ("a.xml", "<html/>", "not TBX"),
        ("a.md", "No table.", "holds no table"),
        ("a.md", "x | y\n--|--\na | b\n", "cannot tell which columns"),
    ],
)
def test_a_list_that_cannot_be_read_is_refused(name, content, message):
    with pytest.raises(UserError, match=message):
        Glossary(write(name, content))
