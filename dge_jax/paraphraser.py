"""The public class."""

from collections.abc import Iterable

from dge_jax.checks import Check
from dge_jax.decoding.searcher import SearchOptions
from dge_jax.model.generator import load_generator
from dge_jax.options import Options, Pairs
from dge_jax.pipeline.editor import Editor
from dge_jax.pipeline.paragraphs import paraphrase_texts
from dge_jax.results import Result
from paracore.storage.files import PathLike


class Paraphraser:
    """Paraphrases English sentences. Make one with `load`."""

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
        options = SearchOptions(beam, length_penalty, shortlist, batch_size)
        return cls(Editor(load_generator(model), options, checks))

    def paraphrase(
        self,
        texts: Iterable[str],
        n: int = 3,
        *,
        change: str = "medium",
        keep: Iterable[str] = (),
        avoid: Iterable[str] = (),
        glossary: Pairs | None = None,
        dictionary: Pairs | None = None,
        raw: bool = False,
        documents: bool = False,
        sample: bool = False,
        seed: int = 0,
        inflect: bool = False,
    ) -> list[Result]:
        """One result for each text, in order, with up to `n` paraphrases or a reason for having none.

        `change` is none, light, medium or heavy. A `glossary` pair always applies; a `dictionary` pair is
        preferred to the model's own. Either is a mapping, a list of pairs or a file. `raw` gives the
        network's plain beam, with no promise, check or ranking. With `documents`, each text is prose or
        Markdown, and gets one rewrite, sentence by sentence. With `sample`, candidates are drawn at random,
        the same for the same `seed`. With `inflect`, a glossary pair matches every form of its part of
        speech, as in `Glossary`. Contradictory demands raise ValueError.
        """
        instructions = Options.of(
            n, change, keep, avoid, glossary, dictionary, raw, sample=sample, seed=seed, inflect=inflect
        )
        sentences = [texts] if isinstance(texts, str) else list(texts)
        return paraphrase_texts(sentences, self._editor, instructions, documents)
