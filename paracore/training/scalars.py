"""Training curves as TensorBoard event files."""

from collections.abc import Mapping
from pathlib import Path

from paracore.errors import import_extra


class ScalarLog:
    def __init__(self, folder: Path, first_step: int) -> None:
        # `purge_step` has TensorBoard forget what a killed run logged after its last checkpoint.
        writer = import_extra("tensorboardX", "train").SummaryWriter
        self._writer = writer(str(folder.resolve()), purge_step=first_step, flush_secs=1)

    def add(self, step: int, scalars: Mapping[str, float]) -> None:
        for tag, value in scalars.items():
            self._writer.add_scalar(tag, value, step)

    def close(self) -> None:
        self._writer.close()
