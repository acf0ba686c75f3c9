"""The runs, as flags of `dge train`."""

from pathlib import Path
from typing import NamedTuple

from benchmarks.papers.generation.side_by_side import tenth

SEEDS = (0, 1, 2)
_CONFIGS = Path(__file__).resolve().parents[4] / "launch" / "configs"
_SAMPLED = "--sampled-softmax=1024"
_QUICKLY = ("--batch-size=256", "--learning-rate=0.002", "--warmup-steps=100", "--decay")
# Four epochs. Most of the network is its output layer, whose softmax is therefore sampled.
_QUORA = (*_QUICKLY, "--widths=32", "--max-length=32", "--steps=2128", "--eval-every=1064", _SAMPLED)
_COCO = (*_QUICKLY, "--max-length=20", "--widths=20", "--steps=1400", "--eval-every=200", "--both-directions")
_TENTH = ("--steps=400", "--eval-every=100")


class System(NamedTuple):
    """`like` names the run whose set-up this one copies, since they differ in their seed alone."""

    corpus: str
    config: str
    flags: tuple[str, ...]
    workers: int = 1
    like: str | None = None
    seed: int = 0
    train: Path | None = None

    @property
    def arguments(self) -> list[str]:
        return [f"--flagfile={_CONFIGS / self.config}", *self.flags, f"--seed={self.seed}"]


def _given(dictionary: Path) -> tuple[str, ...]:
    return "--mine-folds=0", f"--dictionary={dictionary}"


def _seeded(name: str, flags: tuple[str, ...], train: Path | None = None) -> dict[str, System]:
    first = System("quora", "quora_mined.cfg", flags, 3, train=train)
    return {
        f"{name}-{seed}": first._replace(workers=2, like=f"{name}-0", seed=seed) if seed else first
        for seed in SEEDS
    }


def systems(dictionary: Path, empty: Path, trunk: str, workdir: Path) -> dict[str, System]:
    """`dictionary` is the paper's, and `empty` one that has nothing for any sentence."""
    found = _seeded("editor-mined", ()) | _seeded("editor-none", _given(empty))
    for name, given in {"richer": workdir / tenth.DICTIONARY, "none": empty}.items():
        found |= _seeded(f"tenth-{name}", (*_given(given), *_TENTH), workdir / tenth.PAIRS)
    for corpus, flags in {"quora": _QUORA, "coco": _COCO}.items():
        config = f"{corpus}_paper.cfg"
        found[f"{corpus}-paper"] = System(corpus, config, (*flags, f"--dictionary={dictionary}"), 2)
        found[f"{corpus}-seq2seq"] = System(corpus, config, (*flags, "--entries=0"))
    mined = (*_QUORA, "--mine-folds=5", "--retrieval=contained")
    found["quora-mined"] = System("quora", "quora_paper.cfg", mined, 3)
    found["t5"] = System("quora", "quora_t5.cfg", (f"--trunk={trunk}",), 4)
    return found


def baseline_of(run: str) -> str:
    """The same network with no dictionary."""
    family, *rest = run.split("-")
    return "-".join([family, "seq2seq" if family in ("quora", "coco") else "none", *rest[1:]])


def held_out(data: Path, corpus: str, split: str) -> Path:
    return data / (f"quora/clean/{split}.jsonl" if corpus == "quora" else f"captions/coco_{split}.jsonl")
