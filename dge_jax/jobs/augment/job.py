"""Augmenting a whole file, so that a killed job loses one chunk at most."""

import dataclasses
import hashlib
import io
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from dge_jax.jobs.augment.drawing import Drawer, Drawn
from dge_jax.jobs.augment.utterances import TrainingFile, Utterance
from dge_jax.jobs.augment.variety import CAUTION, Selection, select
from dge_jax.options import Options
from dge_jax.pipeline.editor import Editor
from paracore.errors import UserError
from paracore.readers.round_trip import opened_output
from paracore.storage.writers import json_line

_BATCHES_IN_A_CHUNK = 4
_LOG = logging.getLogger(__name__)


def journal_of(output: str) -> Path:
    return Path(f"{output}.partial")


def augment(
    file: TrainingFile, output: str, editor: Editor, options: Options, caution: float = CAUTION
) -> Selection:
    """Keeps what it has drawn in OUTPUT.partial until the output is whole. A stream cannot be resumed."""
    path = journal_of(output)
    resumable = output != "-" and (Path(output).is_file() or not Path(output).exists())
    with opened_output(output) as stream, path.open("a+b") if resumable else io.BytesIO() as journal:
        drawn = _resume(journal, path, _description(file.utterances, editor, options))
        _draw_the_rest(file.utterances, drawn, journal, editor, options)
        selection = select(file.utterances, drawn, options.n, caution)
        file.write(stream, output, selection.added)
    if resumable:
        path.unlink(missing_ok=True)
    return selection


def _description(utterances: Sequence[Utterance], editor: Editor, options: Options) -> dict[str, Any]:
    return {
        "input": hashlib.sha256(json.dumps(utterances).encode()).hexdigest(),
        "model": editor.generator.digest,
        **dataclasses.asdict(editor.options),
        **options.description,
    }


def _resume(journal: IO[bytes], path: Path, job: dict[str, Any]) -> list[Drawn]:
    """The first line describes the job, and each further one an utterance. A torn one is dropped."""
    journal.seek(0)
    lines = [line for line in journal if line.endswith(b"\n")]
    try:
        earlier, *done = list(map(json.loads, lines)) or [job]
        drawn = [Drawn(**record) for record in done]
        now = json.loads(json_line(job))
        changed = [name for name in {**now, **earlier} if earlier.get(name) != now.get(name)]
    except (ValueError, TypeError) as error:
        raise UserError(f"{path}: is in the way, and is not the work of dge augment; remove it") from error
    if changed and drawn:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in changed)
        raise UserError(f"{path}: was begun with another {flags}; remove it to start again")
    if drawn:
        journal.truncate(sum(map(len, lines)))
        _LOG.info("resuming after %d examples", len(drawn))
    else:
        journal.truncate(0)
        journal.write(json_line(job))
    return drawn


def _draw_the_rest(
    utterances: Sequence[Utterance], drawn: list[Drawn], journal: IO[bytes], editor: Editor, options: Options
) -> None:
    draw, size = Drawer(utterances, editor, options), _BATCHES_IN_A_CHUNK * editor.searcher.rows
    with tqdm(total=len(utterances), initial=len(drawn), unit=" examples", disable=None) as bar:
        for start in range(len(drawn), len(utterances), size):
            chunk = draw(utterances[start : start + size])
            journal.writelines(json_line(dataclasses.asdict(own)) for own in chunk)
            journal.flush()
            drawn += chunk
            bar.update(len(chunk))
