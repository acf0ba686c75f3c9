import json
import re

import numpy as np
import pytest
from saving import save

from dge_jax.cli import main
from dge_jax.data.datasets.prepare import PRESETS, prepare
from paracore.errors import UserError
from paracore.readers import ReadOptions, read_pairs

tfds = pytest.importorskip("tensorflow_datasets")


@pytest.fixture
def asked():
    """What would have been asked of Google's bucket."""
    return []


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch, asked):
    for name in ("gcs_dataset_info_files", "is_dataset_on_gcs", "exists"):
        monkeypatch.setattr(tfds.core.utils.gcs_utils, name, lambda path: asked.append(path))
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "tfds"))
    return tmp_path / "tfds"


def build(source, data_dir, capsys, *flags):
    assert main(["prepare", f"--input={source}", f"--output={data_dir}", "--tfds", *flags]) == 0
    return re.match(r"built (\S+):SPLIT", capsys.readouterr().out)[1]


def test_a_changed_file_is_never_served_stale(tmp_path, data_dir, capsys):
    for word in ("café", "bar"):
        pairs = [(f"Is {word} {n} open?", f"Is number {n} open?") for n in range(12)]
        source = save(tmp_path, "".join(f"{a}\t{b}\n" for a, b in pairs))
        name = build(source, data_dir, capsys, "--preset=quora", "--dev-size=0", "--test-size=0")
        assert name.startswith("tfds:dge_quora/")
        assert [pair[:2] for pair in read_pairs(f"{name}:train")] == pairs
    assert [pair[:2] for pair in read_pairs(f"{name}:1.0.0:train[2:5]")] == pairs[2:5]
    with pytest.raises(UserError, match="Unknown split"):
        list(read_pairs(f"{name}:valid"))


def test_coco(tmp_path, data_dir, capsys, asked):
    captions = [{"image_id": n // 5, "caption": f"Caption {n}"} for n in range(150)]
    source = save(tmp_path, json.dumps({"annotations": captions}))
    name = build(source, data_dir, capsys, "--preset=coco")
    for split, examples in prepare([source], PRESETS["coco"]).splits.items():
        assert [(pair.a, pair.references) for pair in read_pairs(f"{name}:{split}")] == examples
    assert not asked


def served(monkeypatch, builder, examples):
    """Has `tfds.load` give examples under the features that TFDS's own builder declares."""
    features = builder.info.features
    decoded = [features.deserialize_example(features.serialize_example(example)) for example in examples]
    monkeypatch.setattr(tfds, "load", lambda *_, **__: (decoded, builder.info))


@pytest.mark.parametrize(
    ("task", "keys", "labels"),
    [
        ("rte", "sentence1 sentence2", {"entailment": True, "not_entailment": False, -1: None}),
        ("wnli", "sentence1 sentence2", {"entailment": True, "not_entailment": False}),
        ("mnli", "premise hypothesis", {"entailment": True, "neutral": False, "contradiction": False}),
        ("mrpc", "sentence1 sentence2", {"equivalent": True, "not_equivalent": False}),
        ("qqp", "question1 question2", {"duplicate": True, "not_duplicate": False}),
    ],
)
def test_glue_labels_go_by_their_names(monkeypatch, data_dir, task, keys, labels):
    texts = dict(zip(keys.split(), ("One.", "Two."), strict=True))
    builder = tfds.text.Glue(config=task, data_dir=data_dir)
    served(monkeypatch, builder, [texts | {"idx": 0, "label": label} for label in labels])
    pairs = read_pairs(f"tfds:glue/{task}:train")
    assert [pair[:3] for pair in pairs] == [("One.", "Two.", truth) for truth in labels.values()]


def test_coco_captions_gives_one_pair_an_image(monkeypatch, data_dir):
    example = {
        "image": np.zeros((2, 2, 3), np.uint8),
        "image/filename": "a.jpg",
        "image/id": 1,
        "objects": [],
        "captions": [{"id": n, "text": f"Caption {n}"} for n in range(3)],
    }
    served(monkeypatch, tfds.object_detection.CocoCaptions(data_dir=data_dir), [example])
    [pair] = read_pairs("tfds:coco_captions:train")
    assert (pair.a, pair.references) == ("Caption 0", ("Caption 1", "Caption 2"))


def test_any_data_set_by_its_fields(data_dir):
    class NestedToy(tfds.core.GeneratorBasedBuilder):
        VERSION = tfds.core.Version("1.0.0")

        def _info(self):
            text, label = tfds.features.Text(), tfds.features.ClassLabel(num_classes=2)
            features = tfds.features.FeaturesDict({"left": text, "right": {"text": text}, "label": label})
            return tfds.core.DatasetInfo(builder=self, features=features, disable_shuffling=True)

        def _split_generators(self, dl_manager):
            return {"train": self._generate_examples()}

        def _generate_examples(self):
            for label in (-1, 0, 1):
                yield label + 1, {"left": "é", "right": {"text": "b"}, "label": label}

    pairs = read_pairs("tfds:nested_toy:train", ReadOptions(columns=("left", "right/text")))
    assert [pair[:3] for pair in pairs] == [("é", "b", None), ("é", "b", False), ("é", "b", True)]
    with pytest.raises(UserError, match="choose from label, left, right/text"):
        list(read_pairs("tfds:nested_toy:train"))
    with pytest.raises(UserError, match="expected tfds:NAME:SPLIT"):
        list(read_pairs("tfds:nested_toy"))
