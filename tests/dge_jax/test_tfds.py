import json
import re

import pytest
from saving import save

from dge_jax.cli import main
from dge_jax.data.datasets.prepare import PRESETS, prepare
from paracore.errors import UserError
from paracore.readers import ReadOptions, read_pairs

tfds = pytest.importorskip("tensorflow_datasets")


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    monkeypatch.setattr(tfds.core.utils.gcs_utils, "_is_gcs_disabled", True)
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


def test_coco(tmp_path, data_dir, capsys):
    captions = [{"image_id": n // 5, "caption": f"Caption {n}"} for n in range(150)]
    source = save(tmp_path, json.dumps({"annotations": captions}))
    name = build(source, data_dir, capsys, "--preset=coco")
    for split, examples in prepare([source], PRESETS["coco"]).splits.items():
        assert [(pair.a, pair.references) for pair in read_pairs(f"{name}:{split}")] == examples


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
