"""Princeton WordNet 3, read from its database files. Lemmas are lower case, with spaces between words."""

import functools
import lzma
import os
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from paracore.errors import UserError
from paracore.storage.files import PathLike

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")

_SYSTEM_FOLDER = "/usr/share/wordnet"
_REQUIRED = [name for pos in PARTS_OF_SPEECH for name in (f"index.{pos}", f"data.{pos}", f"{pos}.exc")]
_SENSE_COUNTS = "cntlist.rev"
# Offsets into a data file have eight digits; a synset's id puts its part of speech before them.
_OFFSETS = 10**8
_POS_NUMBER = {"n": 0, "v": 1, "a": 2, "s": 2, "r": 3}
_SENSE_KEY_POS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
# The rules of detachment of WordNet's own lemmatiser, as "ending>replacement".
_ENDINGS = {
    pos: [tuple(rule.split(">")) for rule in rules.split()]
    for pos, rules in {
        "noun": "s> ses>s xes>x zes>z ches>ch shes>sh men>man ies>y",
        "verb": "s> ies>y es>e es> ed>e ed> ing>e ing>",
        "adj": "er> est> er>e est>e",
        "adv": "",
    }.items()
}


class Sense(NamedTuple):
    """`tagged` counts the uses of a lemma in this sense in WordNet's sense-tagged texts."""

    synset: int
    tagged: int


class Synset(NamedTuple):
    """`words` keep their capitals. `frames` holds each verb's numbered sentence patterns."""

    words: tuple[str, ...]
    frames: tuple[frozenset[int], ...]
    # (position of our word, the other synset, position of its word)
    opposites: tuple[tuple[int, int, int], ...]


class WordNet:
    def __init__(self, files: Mapping[str, bytes], source: str) -> None:
        self._files = files
        self._source = source
        self._index = {pos: _by_first_field(files[f"index.{pos}"]) for pos in PARTS_OF_SPEECH}
        self._irregular = {pos: _by_first_field(files[f"{pos}.exc"]) for pos in PARTS_OF_SPEECH}
        self._synset_ids: dict[str, frozenset[int]] = {}

    @classmethod
    def load(cls, path: PathLike | None = None) -> "WordNet":
        """Reads a folder or a tar archive; by default $DGE_WORDNET, then the system's copy."""
        location = Path(path or os.environ.get("DGE_WORDNET") or _SYSTEM_FOLDER)
        if not location.exists():
            raise UserError(
                f"{location}: no WordNet here; install the system package wordnet-base, "
                "or name a WordNet 3 folder or tar archive in DGE_WORDNET"
            )
        files = _read_folder(location) if location.is_dir() else _read_archive(location)
        missing = [name for name in _REQUIRED if name not in files]
        if missing:
            raise UserError(f"{location}: not a WordNet database ({missing[0]} is missing)")
        # Offsets count line feeds alone, so a copy saved with CRLF needs them back.
        return cls({name: data.replace(b"\r\n", b"\n") for name, data in files.items()}, str(location))

    def lemmas(self, pos: str | None = None) -> list[str]:
        """Every lemma, sorted."""
        return sorted({lemma for part in _parts(pos) for lemma in self._index[part]})

    def base_forms(self, word: str, pos: str | None = None) -> frozenset[str]:
        """The lemmas of which `word` may be a form, itself included if it is one."""
        word = word.lower().replace("_", " ")
        found: set[str] = set()
        for part in _parts(pos):
            listed = self._irregular[part].get(word)
            if listed:
                guesses = [base.replace("_", " ") for base in listed.split()]
            elif part == "noun" and (word.endswith("ss") or len(word) < 3):
                guesses = []
            else:
                guesses = [word[: -len(old)] + new for old, new in _ENDINGS[part] if word.endswith(old)]
            found.update(base for base in (word, *guesses) if base in self._index[part])
        return frozenset(found)

    def synset_ids(self, word: str) -> frozenset[int]:
        """The synsets of every base form. Two words are synonyms if these meet."""
        if word not in self._synset_ids:
            self._synset_ids[word] = frozenset(
                synset
                for pos in PARTS_OF_SPEECH
                for lemma in self.base_forms(word, pos)
                for synset in self._ranked_synsets(lemma, pos)
            )
        return self._synset_ids[word]

    def antonyms(self, word: str) -> frozenset[str]:
        """The lemmas that are direct opposites of any base form of `word`."""
        bases = self.base_forms(word)
        return frozenset(
            self.synset(other).words[theirs].lower()
            for synset in map(self.synset, self.synset_ids(word))
            for ours, other, theirs in synset.opposites
            if synset.words[ours].lower() in bases
        )

    def senses(self, lemma: str, pos: str) -> list[Sense]:
        """The senses of a lemma, commonest first."""
        return [
            Sense(synset, self._sense_counts.get((lemma, pos, rank), 0))
            for rank, synset in enumerate(self._ranked_synsets(lemma, pos), 1)
        ]

    def synset(self, synset_id: int) -> Synset:
        pos_number, offset = divmod(synset_id, _OFFSETS)
        name = f"data.{PARTS_OF_SPEECH[pos_number]}"
        data = self._files[name]
        if not data.startswith(b"%08d " % offset, offset):
            raise UserError(f"{self._source}: damaged WordNet ({name} does not match its index)")
        return _parse_synset(data[offset : data.find(b"|", offset)].decode("latin-1").split())

    def _ranked_synsets(self, lemma: str, pos: str) -> list[int]:
        fields = self._index[pos].get(lemma, "").split()
        first = PARTS_OF_SPEECH.index(pos) * _OFFSETS
        return [first + int(offset) for offset in fields[-int(fields[1]) :]] if fields else []

    @functools.cached_property
    def _sense_counts(self) -> dict[tuple[str, str, int], int]:
        counts = {}
        for key, numbers in _by_first_field(self._files.get(_SENSE_COUNTS, b"")).items():
            lemma, _, kind = key.partition("%")
            rank, count = map(int, numbers.split())
            counts[lemma, _SENSE_KEY_POS[kind[0]], rank] = count
        return counts


def _parts(pos: str | None) -> tuple[str, ...]:
    return PARTS_OF_SPEECH if pos is None else (pos,)


def _by_first_field(data: bytes) -> dict[str, str]:
    """Lines are split further only when asked for. The licence's lines start with a space."""
    rows = (line.partition(" ") for line in data.decode("latin-1").splitlines())
    return {key.replace("_", " "): rest for key, _, rest in rows if key}


def _parse_synset(fields: list[str]) -> Synset:
    pointers_at = 4 + 2 * int(fields[3], 16)
    frames_at = pointers_at + 1 + 4 * int(fields[pointers_at])
    # An adjective may end in a marker of position, as "galore(ip)" does.
    words = tuple(word.partition("(")[0].replace("_", " ") for word in fields[4:pointers_at:2])
    opposites = tuple(
        (int(ends[:2], 16) - 1, _POS_NUMBER[pos] * _OFFSETS + int(offset), int(ends[2:], 16) - 1)
        for symbol, offset, pos, ends in (fields[at : at + 4] for at in range(pointers_at + 1, frames_at, 4))
        if symbol == "!"
    )
    # A frame belongs to one word, counted from 1, or to all if that number is 0.
    frames = [(int(fields[at + 1]), int(fields[at + 2], 16)) for at in range(frames_at + 1, len(fields), 3)]
    by_word = tuple(
        frozenset(frame for frame, owner in frames if owner in (0, position + 1))
        for position in range(len(words))
    )
    return Synset(words, by_word, opposites)


def _read_folder(folder: Path) -> dict[str, bytes]:
    if (folder / "dict").is_dir():  # Princeton's own archive unpacks this way.
        folder /= "dict"
    paths = [folder / name for name in (*_REQUIRED, _SENSE_COUNTS)]
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def _read_archive(path: Path) -> dict[str, bytes]:
    files = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = Path(member.name).name
                if member.isfile() and name in (*_REQUIRED, _SENSE_COUNTS):
                    stream = archive.extractfile(member)
                    files[name] = stream.read() if stream else b""
    except (tarfile.TarError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise UserError(f"{path}: neither a WordNet folder nor a whole tar archive of one") from error
    return files
