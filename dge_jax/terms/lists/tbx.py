"""TBX, of 2008 and 2019: a concept's deprecated English terms give way to its preferred ones."""

import logging
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from dge_jax.terms.entries import PARTS_OF_SPEECH, Term, warn_of
from paracore.errors import UserError
from paracore.readers import ReadOptions
from paracore.storage.files import PathLike

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_UNWANTED = ("deprecated", "superseded", "notrecommended", "obsolete", "forbidden")
_log = logging.getLogger(__name__)


def _named(parent: ElementTree.Element, *names: str) -> list[ElementTree.Element]:
    """A data category is an element's `type`, or its name."""
    return [one for one in parent.iter() if one.tag.rpartition("}")[2] in names or one.get("type") in names]


def _text(parent: ElementTree.Element, *names: str) -> str:
    return next((" ".join("".join(one.itertext()).split()) for one in _named(parent, *names)), "")


def _status(section: ElementTree.Element) -> str:
    status = _text(section, "administrativeStatus", "normativeAuthorization", "usageStatus")
    return status.lower().replace(" ", "")


def _terms(sections: list[ElementTree.Element]) -> Iterator[Term]:
    wanted = [section for section in sections if not _status(section).startswith(_UNWANTED)]
    best = [section for section in wanted if _status(section).startswith("preferred")] or wanted
    news = tuple(dict.fromkeys(_text(section, "term") for section in best))
    for section in sections:
        if section not in wanted:
            pos = _text(section, "partOfSpeech").lower()
            note = _text(section, "usageNote")
            yield Term(_text(section, "term"), news, (pos,) * (pos in PARTS_OF_SPEECH), note=note)


def read_tbx(path: PathLike, options: ReadOptions | None) -> list[Term]:
    parser = ElementTree.XMLParser(encoding=options.encoding if options else None)
    try:
        root = ElementTree.fromstring(Path(path).read_bytes(), parser)
    except (ElementTree.ParseError, ValueError) as error:
        raise UserError(f"{path}: is not valid XML ({error})") from error
    concepts = _named(root, "conceptEntry", "termEntry")
    if not concepts:
        raise UserError(f"{path}: is not TBX, or holds no concept")
    terms, foreign = [], []
    for concept in concepts:
        for language in _named(concept, "langSec", "langSet"):
            found = list(
                _terms([one for one in _named(language, "termSec", "tig", "ntig") if _text(one, "term")])
            )
            if language.get(_LANGUAGE, "en").lower().startswith("en"):
                terms += found
            else:
                foreign += [term.phrase for term in found]
    _log.info("%s: %d concepts hold %d deprecated English terms", path, len(concepts), len(terms))
    warn_of(str(path), "not honoured, for not being English", foreign)
    return terms
