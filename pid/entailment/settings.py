"""Settings of the preset `entailment`."""

from dataclasses import dataclass

from paracore.settings import check_ranges, choice, setting


@dataclass(frozen=True)
class Tuning:
    init: str = setting("", "Fine-tune this cross-encoder: default, or a folder.")
    trunk: str = setting(
        "cross-encoder/nli-deberta-v3-xsmall", "A DeBERTa-v3 for entailment: a name or folder."
    )
    features: str = setting("", "The feature model to stack with; else that of --init, or fast.")
    copy_features: bool = setting(True, "Store the feature model too, and not only the adapters.")
    adapter_rank: int = setting(8, "Rank of the adapters.", 1, 512)
    steps: int = setting(0, "Updates to make; 0 is two epochs.", 0)
    batch_size: int = setting(16, "Pairs in an update, over all devices.", 1)
    learning_rate: float = setting(2e-3, "Adam's peak rate.", 0)
    generated: float = setting(0.1, "Made-up pairs for each real one; 0 for none.", 0, 100)
    dtype: str = choice(
        "Of the products with the trunk's weights: float32 or bfloat16.", "float32", "bfloat16"
    )
    seed: int = setting(0, "Seeds the splits and the made-up pairs.", 0, 2**31 - 1)

    def __post_init__(self) -> None:
        check_ranges(self)
