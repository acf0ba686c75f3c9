"""The runs, as flags of `dge train`."""

from pathlib import Path
from typing import NamedTuple

SEEDS = (0, 1, 2)
_CONFIGS = Path(__file__).resolve().parents[4] / "launch" / "configs"
_QUICKLY = ("--batch-size=256", "--learning-rate=0.002", "--warmup-steps=100", "--decay")
_QUORA = (*_QUICKLY, "--max-length=32", "--widths=32", "--steps=2200", "--eval-every=550")
_COCO = (*_QUICKLY, "--max-length=20", "--widths=20", "--steps=1400", "--eval-every=200", "--both-directions")


class System(NamedTuple):
    """`like` names the run whose set-up this one copies, since they differ in their seed alone."""

    corpus: str
    config: str
    flags: tuple[str, ...]
    workers: int = 1
    like: str | None = None
    seed: int = 0

    @property
    def arguments(self) -> list[str]:
        return [f"--flagfile={_CONFIGS / self.config}", *self.flags, f"--seed={self.seed}"]


def systems(dictionary: Path, empty: Path, trunk: str) -> dict[str, System]:
    """`dictionary` is the paper's, and `empty` one that has nothing for any sentence."""
    found = {}
    for name, flags in {"mined": (), "none": ("--mine-folds=0", f"--dictionary={empty}")}.items():
        for seed in SEEDS:
            like = f"editor-{name}-0" if seed else None
            found[f"editor-{name}-{seed}"] = System(
                "quora", "quora_mined.cfg", flags, 2 if seed else 3, like, seed
            )
    for corpus, flags in {"quora": _QUORA, "coco": _COCO}.items():
        config = f"{corpus}_paper.cfg"
        found[f"{corpus}-paper"] = System(corpus, config, (*flags, f"--dictionary={dictionary}"), 2)
        found[f"{corpus}-seq2seq"] = System(corpus, config, (*flags, "--entries=0"))
    mined = (*_QUORA, "--mine-folds=5", "--retrieval=contained")
    found["quora-mined"] = System("quora", "quora_paper.cfg", mined, 3)
    found["t5"] = System("quora", "quora_t5.cfg", (f"--trunk={trunk}",), 4)
    return found


def held_out(data: Path, corpus: str, split: str) -> Path:
    return data / (f"quora/clean/{split}.jsonl" if corpus == "quora" else f"captions/coco_{split}.jsonl")
