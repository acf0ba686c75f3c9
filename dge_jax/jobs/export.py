"""Writing a self-contained model folder."""

import itertools
import shutil
from collections.abc import Sequence

from dge_jax.checks.fluency.model import Fluency
from dge_jax.model.generator import FLUENCY, KIND, VERSION, Generator
from paracore.readers.corpus import read_corpus
from paracore.storage.artifacts import write_artifact
from paracore.storage.files import PathLike


def export(
    generator: Generator, output: PathLike, half: bool = False, fluency_text: Sequence[PathLike] = ()
) -> None:
    with write_artifact(output, KIND, VERSION, generator.describe()) as folder:
        generator.save_into(folder, half)
        if fluency_text:
            Fluency.fit(itertools.chain.from_iterable(map(read_corpus, fluency_text))).save(folder / FLUENCY)
        elif generator.fluency:
            shutil.copyfile(generator.fluency, folder / FLUENCY)
