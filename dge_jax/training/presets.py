"""Named starting points for training; any setting can be changed by its flag."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from dge_jax.data.config import DataConfig
from dge_jax.model.config import ModelConfig
from dge_jax.model.trunks import find_trunk
from paracore.errors import UserError
from paracore.training.config import LoopConfig


@dataclass(frozen=True)
class Preset:
    model: ModelConfig
    data: DataConfig
    loop: LoopConfig

    def __post_init__(self) -> None:
        find_trunk(self.model, self.data)

    def changed(self, settings: Mapping[str, Any]) -> "Preset":
        configs: list[Any] = []
        left = dict(settings)
        for config in (self.model, self.data, self.loop):
            configs.append(replace(config, **{name: left.pop(name) for name in vars(config) if name in left}))
        if left:
            raise UserError(f"no setting is named {' or '.join(left)}")
        return Preset(*configs)


_SMALL = Preset(
    ModelConfig(), DataConfig(), LoopConfig(steps=8000, learning_rate=4e-3, warmup_steps=200, decay=True)
)
_SEQ2SEQ = _SMALL.changed({"entries": 0})

PRESETS = {
    "paper": Preset(
        ModelConfig(
            embedding_size=300,
            hidden_size=512,
            attention_size=512,
            layers=2,
            narrow_output=False,
            dropout=0.5,
        ),
        # Ten entries of seven words always fit.
        DataConfig(tokens="words", vocabulary_size=1_000_000, entry_tokens=70, both_directions=False),
        LoopConfig(steps=50_000),
    ),
    "small": _SMALL,
    "seq2seq": _SEQ2SEQ,
    "residual": _SEQ2SEQ.changed({"layers": 2, "residual": True}),
    "vae-svg": _SEQ2SEQ.changed({"latent_size": 128}),
    "vae-svg-eq": _SEQ2SEQ.changed({"latent_size": 128, "shared_encoder": True}),
    "editor": _SMALL.changed(
        {"steering": True, "entry_tokens": 24, "learning_rate": 3e-3, "targets_per_source": 2}
    ),
    "t5": Preset(
        ModelConfig(dropout=0, strict=True),
        DataConfig(
            trunk="google/flan-t5-small", steering=True, entries=6, entry_tokens=16, targets_per_source=1
        ),
        LoopConfig(
            steps=1500, batch_size=16, learning_rate=2e-3, warmup_steps=50, decay=True, eval_every=500
        ),
    ),
    "rewriter": Preset(
        ModelConfig(adapter_rank=16, dropout=0, strict=True, dtype="bfloat16"),
        DataConfig(
            trunk="google/flan-t5-base",
            cased=True,
            entries=6,
            entry_tokens=16,
            retrieval="contained",
            steering=True,
            glosses=True,
            overlap="bleu",
            substitutions=0.03,
            both_directions=False,
            max_length=96,
        ),
        LoopConfig(
            steps=1500,
            batch_size=16,
            learning_rate=1.5e-3,
            warmup_steps=50,
            decay=True,
            clip_norm=1.0,
            eval_every=500,
        ),
    ),
    "tiny": Preset(
        ModelConfig(embedding_size=16, hidden_size=32, attention_size=8),
        DataConfig(vocabulary_size=200, entries=4, entry_tokens=12),
        LoopConfig(steps=20, batch_size=8, learning_rate=0.02, eval_every=10, checkpoint_every=5),
    ),
}
