"""Training curves as TensorBoard event files."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from paracore.errors import import_extra


class ScalarLog:
    def __init__(self, folder: Path, first_step: int) -> None:
        tf = import_extra("tensorflow", "train")
        self._protos = tf.compat.v1
        folder.mkdir(parents=True, exist_ok=True)
        self._writer = tf.io.TFRecordWriter(str(folder / f"events.out.tfevents.{time.time():.6f}"))
        self._write(file_version="brain.Event:2")
        # Tells TensorBoard to forget what a killed run logged after its last checkpoint.
        restart = self._protos.SessionLog(status=self._protos.SessionLog.START)
        self._write(step=first_step, session_log=restart)

    def add(self, step: int, scalars: Mapping[str, float]) -> None:
        summary = self._protos.Summary
        values = [summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
        self._write(step=step, summary=summary(value=values))

    def close(self) -> None:
        self._writer.close()

    def _write(self, **fields: Any) -> None:
        self._writer.write(self._protos.Event(wall_time=time.time(), **fields).SerializeToString())
        self._writer.flush()
