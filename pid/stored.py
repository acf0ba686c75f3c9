"""Where identifiers are stored."""

from pathlib import Path

from paracore.storage.artifacts import Artifact, open_artifact
from paracore.storage.files import PathLike
from pid.embeddings.vectors import Embeddings

KIND = "paraphrase identifier"
VERSION = 1
# The family with a cross-encoder, and the subfolder that holds its feature model.
ENTAILMENT, FEATURES = "entailment", "features"
VERIFIER = "verifier"


def bundled_folder(name: str) -> Path:
    return Path(__file__).with_name("bundled") / name


def open_model(model: PathLike) -> Artifact:
    """`model` is the name of a bundled model, or a folder. A user's own folder `verifier` wins."""
    is_bundled = model in ("default", "fast") or (model == VERIFIER and not Path(model).is_dir())
    return open_artifact(bundled_folder(str(model)) if is_bundled else model, KIND, VERSION)


def load_embeddings(path: PathLike | None = None, limit: int | None = None) -> Embeddings:
    """The embeddings at `path`, or else those of the bundled `fast`."""
    return Embeddings.read(open_model("fast").path) if path is None else Embeddings.load(path, limit)
