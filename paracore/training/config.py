"""Settings of the training loop."""

from dataclasses import dataclass

from paracore.settings import check_ranges, setting


@dataclass(frozen=True)
class LoopConfig:
    steps: int = setting(10_000, "Updates to make.", 1)
    batch_size: int = setting(64, "Examples in an update, over all devices.", 1)
    learning_rate: float = setting(1e-3, "Adam's peak rate.", 0)
    warmup_steps: int = setting(0, "Updates over which the rate rises.", 0)
    decay: bool = setting(False, "Lower the rate linearly to zero at the last step.")
    clip_norm: float = setting(5.0, "Largest gradient norm.", 1e-6)
    seed: int = setting(0, "Seed of the weights, the order of the data and dropout.", 0, 2**31 - 1)
    eval_every: int = setting(2000, "Updates between scores on dev.", 1)
    checkpoint_every: int = setting(500, "Updates between checkpoints.", 1)

    def __post_init__(self) -> None:
        check_ranges(self)

    @property
    def free_on_resume(self) -> tuple[str, ...]:
        """Settings whose change leaves the steps already made as they would have been."""
        return ("eval_every", "checkpoint_every", *(() if self.decay else ("steps",)))
