import gzip
import io
import json
from pathlib import Path

import pytest
import sacrebleu

from dge_jax.cli import main
from dge_jax.dictionary import Dictionary
from paracore.lexicon import wordnet

SOURCES = ["How do I mend a flat tyre?", "Why is the sea salty?", "What should I cook tonight?"]
REFERENCES = [
    ["How can I fix a flat tyre?", "What is the way to mend a puncture?"],
    ["What makes the sea salty?"],
    ["What can I make for dinner tonight?"],
]
HYPOTHESES = ["How can I mend a flat tyre?", "Why is the sea salty?", "What shall I cook for dinner tonight?"]
TABLE = [("mend", "fix", 0.2), ("cook", "make", 0.1), ("why is", "what makes", 0.05), ("cat", "kitten", 0.3)]
FILES = ["evaluate", "--hypotheses=out.txt", "--references=test.jsonl"]


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def record(source, *texts):
    return json.dumps({"source": source, "paraphrases": [{"text": text} for text in texts], "reason": None})


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DGE_METEOR_TABLE", raising=False)
    monkeypatch.delenv("DGE_WORDNET", raising=False)
    monkeypatch.setattr(wordnet, "_SYSTEM_FOLDER", str(tmp_path / "no-wordnet"))
    write(
        "test.jsonl",
        (json.dumps({"source": s, "references": r}) for s, r in zip(SOURCES, REFERENCES, strict=True)),
    )
    write("out.txt", HYPOTHESES)


@pytest.fixture
def report(capsys):
    def run(*flags):
        assert main([*FILES, "--format=jsonl", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_the_system_and_the_copy_get_sacrebleus_scores(report):
    streams = [[group[0] for group in REFERENCES], [REFERENCES[0][1], None, None]]
    result = report()
    for scores, texts in ((result, HYPOTHESES), (result["copy"], SOURCES)):
        assert scores["bleu"] == pytest.approx(sacrebleu.corpus_bleu(texts, streams, lowercase=True).score)
        assert scores["self_bleu"] == pytest.approx(
            sacrebleu.corpus_bleu(texts, [SOURCES], lowercase=True).score
        )
        assert scores["ter"] == pytest.approx(sacrebleu.corpus_ter(texts, streams, normalized=True).score)
        assert all(
            low <= scores[name] + 1e-9 <= high + 2e-9 for name, (low, high) in scores["intervals"].items()
        )
    assert (result["copy_rate"], result["copy"]["copy_rate"]) == pytest.approx((100 / 3, 100))
    assert result["signatures"]["bleu"].startswith("nrefs:var|case:lc|eff:no|tok:13a|smooth:exp")


def test_records_score_as_their_best_paraphrase_or_else_their_source(report):
    records = [
        record(SOURCES[0], HYPOTHESES[0], "Worse."),
        record(SOURCES[1]),
        "",
        record(SOURCES[2], HYPOTHESES[2]),
    ]
    write("decoded", records)
    assert report("--hypotheses=decoded") == {**report(), "abstentions": 1}


def test_files_saved_in_other_ways_score_the_same(report, monkeypatch):
    expected = report()
    Path("windows.txt").write_bytes("\r\n".join([*HYPOTHESES, "", ""]).encode("utf-16"))
    assert report("--hypotheses=windows.txt") == expected
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("out.txt").read_bytes())))
    assert report("--hypotheses=-") == expected
    write("sources", SOURCES)
    write("first", [group[0] for group in REFERENCES])
    write("second", [REFERENCES[0][1], "", ""])
    assert report("--references=sources,first,second") == expected


def test_decomposed_accents_equal_composed_ones(report):
    write("pairs.tsv", ["source\ttarget", "Is the cafe\u0301 shut?\tHas the caf\u00e9 closed?"])
    write("out.txt", [record("Is the caf\u00e9 shut?", "Has the cafe\u0301 closed?")])
    assert report("--references=pairs.tsv")["bleu"] == pytest.approx(100)


def test_a_blank_line_is_an_empty_hypothesis(report):
    full = report()
    write("out.txt", ["", HYPOTHESES[1], ""])
    assert report()["empty"] == 2
    assert report()["meteor"] < full["meteor"]


def test_a_baseline_gets_its_own_scores_and_a_paired_test(report):
    assert set(report("--baseline=out.txt")["p_values"].values()) == {1}
    write("copies.txt", SOURCES)
    result = report("--baseline=copies.txt")
    assert result["baseline"] == result["copy"]
    # The systems differ on two sentences, and two of the four swaps keep the gap.
    assert result["p_values"]["copy_rate"] == pytest.approx(0.5, abs=0.02)


def test_the_paraphrase_table_counts_the_same_raw_and_compiled(report, monkeypatch):
    without = report()
    Path("table.gz").write_bytes(gzip.compress("".join(f"{p}\n{a}\n{b}\n" for a, b, p in TABLE).encode()))
    Dictionary.from_entries(TABLE).save("compiled")
    raw = report("--meteor-table=table.gz")
    assert raw["meteor"] == report("--meteor-table=compiled")["meteor"] > without["meteor"]
    assert (without["meteor_stages"], raw["meteor_stages"]) == (
        ["exact", "stem"],
        ["exact", "stem", "paraphrase"],
    )
    monkeypatch.setenv("DGE_METEOR_TABLE", "table.gz")
    assert (report(), report("--meteor-table=none")) == (raw, without)


def test_a_raw_table_is_tokenised_as_the_texts_are(report):
    write("pairs.tsv", ["source\ttarget", "It is locked.\tIt won’t open."])
    write("out.txt", ["It is stuck."])
    write("table.tsv", ["phrase\tparaphrase", "Won't open\tis stuck"])
    precision, recall = (0.5 + 0.6 * 1.0) / 1.5, (0.5 + 0.6 * 1.75) / 2.25
    result = report("--references=pairs.tsv", "--meteor-table=table.tsv")
    assert result["meteor"] == pytest.approx(100 / (0.15 / precision + 0.85 / recall))


def test_wordnet_adds_the_synonym_stage(report, real_data):
    result = report(f"--wordnet={real_data}/lexicons/wordnet-3.0.tar.xz")
    assert result["meteor_stages"] == ["exact", "stem", "synonym"]
    assert result["meteor"] > report()["meteor"]


def test_the_table_shows_the_records_figures_and_the_missing_stages(report, capsys):
    result = report("--baseline=out.txt")
    assert main([*FILES, "--baseline=out.txt"]) == 0
    out, err = capsys.readouterr()
    header, bleu, *_ = (line.split() for line in out.splitlines())
    assert header == ["system", "baseline", "p", "copy"]
    assert [bleu[1], bleu[7], bleu[8]] == [f"{result['bleu']:.2f}", "1.0000", f"{result['copy']['bleu']:.2f}"]
    assert "stages:exact+stem|" in out
    assert "--wordnet" in err and "--meteor-table" in err


@pytest.mark.parametrize(
    ("flag", "content", "message"),
    [
        ("hypotheses", HYPOTHESES[:2], "bad has 2 plain lines, but test.jsonl has 3 sources"),
        ("baseline", [*HYPOTHESES, "", "More."], "bad has 5 plain lines"),
        ("hypotheses", [], "bad has 0 plain lines"),
        (
            "hypotheses",
            [record(SOURCES[0]), record(SOURCES[2])],
            "bad:2: the source is 'What should I cook tonight?', but test.jsonl:2",
        ),
        ("hypotheses", [record(SOURCES[0]), record(SOURCES[1])[:20]], "bad:2: the line is not a JSON record"),
        ("hypotheses", ['{"source": "a", "target": "b"}'], "bad:1: expected plain lines, or records"),
        ("hypotheses", ["Fine.", "word " * 600, "Fine."], "bad:2: the text has 600 tokens"),
        ("references", ['{"source": "a", "target": "b"}', "{cut"], "bad:2: the line is not a JSON record"),
        ("references", [], "bad"),
        ("wordnet", ["text"], "bad: neither a WordNet folder"),
    ],
)
def test_a_mistake_is_named_in_one_line(flag, content, message, capsys):
    write("bad", content)
    assert main([*FILES, f"--{flag}=bad"]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert message in err.splitlines()[-1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--hypotheses=-", "--baseline=-"], "stdin"),
        (["--seed=-1"], "--seed"),
        (["--meteor-table=gone"], "gone"),
    ],
)
def test_bad_flags_are_named(flags, message, capsys):
    assert main([*FILES, *flags]) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]
