import json
import random

import pytest
from saving import save

from dge_jax.cli import main
from dge_jax.data.datasets.prepare import KIND, PRESETS, VERSION, Recipe, prepare
from paracore.readers import read_lines, read_pairs, read_text
from paracore.storage.artifacts import open_artifact

HEADER = "id\tqid1\tqid2\tquestion1\tquestion2\tis_duplicate\n"


def quora(folder, rows):
    """Rows of (qid1, qid2, label), or those and the two questions."""
    lines = [
        "\t".join(map(str, [n, a, b, *(texts or (f"Is it {a}?", f"Is it {b}?")), label])) + "\n"
        for n, (a, b, label, *texts) in enumerate(rows)
    ]
    return save(folder, HEADER + "".join(lines), "quora.tsv")


def run(source, output, *flags):
    assert main(["prepare", f"--input={source}", f"--output={output}", *flags]) == 0
    names = {"train": "train.jsonl.gz", "dev": "dev.jsonl", "test": "test.jsonl"}
    splits = {name: [(p.a, *p.references) for p in read_pairs(output / file)] for name, file in names.items()}
    return splits, open_artifact(output, KIND, VERSION).meta


def test_the_cluster_rule(tmp_path, capsys):
    rows = [
        (56, 25, 1),
        *((56, q, 1) for q in (55, 54, 53, 52)),
        (26, 30, 1),
        (2, 3, 1, "Why  so?", "How so?"),
    ]
    rows += [(25, 2, 0), (50, 60, 1, "WHY so", "Other?"), (7, 8, 1, "Empty?", "")]
    splits, report = run(quora(tmp_path, rows), tmp_path / "out é [1]")
    assert splits == {
        "train": [("Why so?", "How so?")],
        "dev": [("Is it 26?", "Is it 30?")],
        "test": [tuple(f"Is it {q}?" for q in (25, 52, 53, 54, 55))],
    }
    assert report["dropped"] == {"not_a_paraphrase": 1, "empty_sentence": 1, "held_out_but_seen": 1}
    assert "1  dropped: not a paraphrase" in capsys.readouterr().out


@pytest.mark.parametrize("seed", range(10))
def test_without_qids_no_chain_crosses_splits_and_row_order_is_irrelevant(tmp_path, seed):
    rng = random.Random(seed)
    pairs = [tuple(f"Вопрос {word}" for word in rng.sample(range(600), 2)) for _ in range(200)]
    group = {text: {text} for pair in pairs for text in pair}
    for a, b in pairs:
        joined = group[a] | group[b]
        group.update(dict.fromkeys(joined, joined))

    def split(rows):
        path = save(tmp_path, "".join(f"{a}\t{b}\n" for a, b in rows))
        return prepare([path], Recipe(folds=5, seed=seed)).splits

    splits = split(pairs)
    train, dev, test = ({text for e in part for text in group[e.source]} for part in splits.values())
    assert dev and test and len(train) + len(dev) + len(test) == len(train | dev | test) == len(group)
    again = split(rng.sample(pairs, len(pairs)))
    assert {name: sorted(part) for name, part in again.items()} == {n: sorted(p) for n, p in splits.items()}


def test_the_papers_quora_pairs_and_their_overlap(tmp_path):
    rows = [(n % 7, 100 + n, 1) for n in range(40)] + [(n, n + 1, 1, "w " * n, "Short?") for n in (30, 31)]
    source, flags = quora(tmp_path, rows), ["--preset=quora", "--dev-size=15", "--test-size=20"]
    splits, report = run(source, tmp_path / "a", *flags)
    assert report["examples"] == {"train": 6, "dev": 15, "test": 20}
    assert report["dropped"] == {"too_many_words": 1}
    assert len({pair for part in splits.values() for pair in part}) == 41
    in_train = sum(any(a == b for b, _ in splits["train"]) for a, _ in splits["test"])
    assert 0 < report["overlap"]["test in train"]["sources"] == in_train < 20
    run(source, tmp_path / "b", *flags)
    assert read_text(tmp_path / "a/manifest.json") == read_text(tmp_path / "b/manifest.json")
    assert run(source, tmp_path / "b", *flags, "--seed=1")[0] != splits


def test_the_papers_coco_pairs(tmp_path):
    counts = [5] * 48 + [7, 3]
    captions = [
        {"image_id": i, "caption": f"{i} {n}" + " w" * 7 * n} for i, k in enumerate(counts) for n in range(k)
    ]
    prepared = prepare([save(tmp_path, json.dumps({"annotations": captions}))], PRESETS["coco"])
    used = [text.split() for part in prepared.splits.values() for e in part for text in e.sentences]
    assert len({tuple(words) for words in used}) == len(used) == 49 * 4 + 2
    assert all(len(words) == min(15, 2 + 7 * int(words[1])) for words in used)
    assert {words[1] for words in used} >= set("01234")
    assert all(a[0] == b[0] for a, b in zip(used[::2], used[1::2], strict=True))
    images = [{e.source.split()[0] for e in part} for part in prepared.splits.values()]
    assert list(map(len, images)) == [46, 2, 2]
    assert prepared.report["changed"] == {
        "captions_left_out": 52,
        "sentences_cut": sum(int(words[1]) > 1 for words in used),
    }


def test_a_published_split_from_its_ids(tmp_path):
    source = quora(tmp_path, [(n, n + 10, 1) for n in range(5)])
    flags = [
        f"--dev-ids={save(tmp_path, '3', 'dev')}",
        f"--test-ids={save(tmp_path, b'4 ' + bytes([13, 10]) + b'0', 'test')}",
    ]
    splits, _ = run(source, tmp_path / "out", *flags)
    assert {name: [a[6] for a, _ in part] for name, part in splits.items()} == {
        "train": ["1", "2"],
        "dev": ["3"],
        "test": ["4", "0"],
    }


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--preset=quora"], "too few for --dev-size=5000"),
        (["--dev-size=1"], "need --split=random"),
        (["--folds=2"], "at least 3"),
        (["--max-words=-1"], "--max-words: must not be negative"),
        (["--max-words=1"], "no paraphrase pairs (2 too many words)"),
        (["--dev-ids=unknown"], "unknown:2: 0 records of the input have the id '9'"),
        (["--dev-ids=one", "--test-ids=one"], "already listed for dev"),
        (["--dev-ids=one", "--split=random"], "decide the split"),
        (["--output=."], "would overwrite the input"),
        (["--output=one"], "exists and is no prepared data set"),
    ],
)
def test_mistakes_write_nothing(tmp_path, monkeypatch, capsys, flags, message):
    monkeypatch.chdir(tmp_path)
    quora(tmp_path, [(2, 3, 1), (4, 5, 1)])
    save(tmp_path, "1\n9\n", "unknown")
    save(tmp_path, "1\n", "one")
    assert main(["prepare", "--input=quora.tsv", "--output=out", *flags]) == 2
    assert message in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 3


def test_the_clean_quora_split_is_reproduced(real_data, tmp_path):
    run(real_data / "quora/quora_duplicate_questions.tsv.gz", tmp_path / "out")
    for name in ("train.jsonl.gz", "dev.jsonl", "test.jsonl"):
        assert list(read_lines(tmp_path / "out" / name)) == list(read_lines(real_data / "quora/clean" / name))


def test_the_diffuseq_split_is_reproduced(real_data, tmp_path):
    folder = real_data / "quora/diffuseq"
    flags = [f"--dev-ids={folder}/valid_ids.txt", f"--test-ids={folder}/test_ids.txt"]
    splits, _ = run(real_data / "quora/quora_duplicate_questions.tsv.gz", tmp_path / "out", *flags)
    for name, file in (("dev", "valid.jsonl"), ("test", "test.jsonl")):
        assert splits[name] == [
            (" ".join(p.a.split()), " ".join(p.b.split())) for p in read_pairs(folder / file)
        ]
    assert len(splits["train"]) == 149_263 - 2048 - 2500
