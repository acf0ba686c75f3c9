"""The public class."""

import dataclasses
import itertools
import numbers
from collections.abc import Iterable
from operator import index
from typing import Any

from dge_jax.checks import Check
from dge_jax.data.config import MAX_TOKENS
from dge_jax.decoding.searcher import SearchOptions
from dge_jax.model.generator import load_generator, model_folder
from dge_jax.options import Options, Pairs
from dge_jax.pipeline.editor import Editor
from dge_jax.pipeline.paragraphs import paraphrase_texts
from dge_jax.results import Result
from paracore.errors import UserError
from paracore.storage.files import PathLike
from paracore.storage.reloading import Origin, Reloadable, refuse_forked_jax
from paracore.values import is_missing

_WARM_UP_TEXT = (
    "We want to buy a big house near the old station because my sister starts a difficult job in the city "
    "next month and she often needs help with her small children when the weather is bad"
)


class Paraphraser(Reloadable):
    """Paraphrases English sentences. Make one with `load`; it is pickled as that call."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor

    @classmethod
    def load(
        cls,
        model: PathLike = "default",
        *,
        beam: int = SearchOptions.beam,
        length_penalty: float = SearchOptions.length_penalty,
        shortlist: int = SearchOptions.shortlist,
        batch_size: int = SearchOptions.batch_size,
        checks: Iterable[Check] = (),
    ) -> "Paraphraser":
        """`model` is `default`, `lite`, `fast`, an exported folder or a training workdir.

        Your `checks` run after the model's own.
        """
        options = SearchOptions(index(beam), float(length_penalty), index(shortlist), index(batch_size))
        generator, checks = load_generator(model), tuple(checks)
        loaded = cls(Editor(generator, options, checks))
        arguments = dataclasses.asdict(options) | {"checks": checks}
        loaded._origin = Origin.of(model, model_folder(model), generator.digest, **arguments)
        return loaded

    def warm_up(self, words: int = 30, **options: Any) -> None:
        """Loads the weights, and compiles for sentences of up to about `words` words.

        `options` are those that `paraphrase` will get: `raw`, `sample` and a raw `n` change the programs.
        """
        if not 0 < words <= MAX_TOKENS:
            raise UserError(f"words must be from 1 to {MAX_TOKENS}, not {words}")
        text = list(itertools.islice(itertools.cycle(_WARM_UP_TEXT.split()), words))
        # No model pads in finer steps than this.
        texts = [" ".join(text[:length]) + "." for length in range(words, 0, -2)]
        self.paraphrase(texts, **options)
        if not options.get("raw"):
            # A candidate from the lattice is scored by a program of its own, and these texts may have none.
            parsed = self._editor.parsed(texts, Options.of())
            self._editor.searcher.read([source.example for source in parsed])

    def paraphrase(
        self,
        texts: Iterable[str | None],
        n: int = 3,
        *,
        change: str = "medium",
        keep: Iterable[str] | None = (),
        avoid: Iterable[str] | None = (),
        glossary: Pairs | None = None,
        dictionary: Pairs | None = None,
        raw: bool = False,
        documents: bool | str = False,
        sample: bool = False,
        seed: int = 0,
        inflect: bool = False,
    ) -> list[Result]:
        """One result for each text, in order, with up to `n` paraphrases or a reason for having none.

        `change` is none, light, medium or heavy. A `glossary` pair always applies; a `dictionary` pair is
        preferred to the model's own. Either is a mapping, a list of pairs or a file. `raw` gives the
        network's plain beam, with no promise, check or ranking. With `documents` (true or "markdown", "mdx",
        "html" or "text"), each text gets one rewrite, sentence by sentence. With `sample`, candidates are
        drawn at random, the same for the same `seed`. With `inflect`, a glossary pair matches every form of
        its part of speech, as in `Glossary`. Contradictory demands raise ValueError.
        """
        refuse_forked_jax()
        instructions = Options.of(
            n, change, keep, avoid, glossary, dictionary, raw, sample=sample, seed=seed, inflect=inflect
        )
        if getattr(texts, "ndim", 1) > 1:
            raise UserError("expected texts, not a table; give one of its columns")
        cells: list[Any] = [texts] if isinstance(texts, str) or is_missing(texts) else list(texts)
        refused = [_refused(cell) for cell in cells]
        sentences = [cell for cell, result in zip(cells, refused, strict=True) if result is None]
        results = iter(paraphrase_texts(sentences, self._editor, instructions, documents))
        return [result or next(results) for result in refused]


def _refused(cell: object) -> Result | None:
    """The result for what a column of text may hold besides text."""
    if is_missing(cell):
        return Result("", (), "empty")
    return Result(str(cell), (), "not_text") if isinstance(cell, numbers.Number) else None
