"""Training examples in Rasa's and SNIPS's YAML. Lines are inserted into the text, so all else stays."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import IO, NamedTuple

import yaml

from dge_jax.jobs.augment.utterances import RASA_MARKS, SNIPS_MARKS, Inline, Utterance
from paracore.errors import UserError
from paracore.readers.round_trip import write_text
from paracore.storage.files import PathLike

_BLOCK_LINE = re.compile(r"(?<=[\r\n])( *- *)(\S[^\r\n]*?)[ \t]*(?=[\r\n]|\Z)")
_DASH = re.compile(r" *- +")
_REST_OF_LINE = re.compile(r"[^\r\n]*")


class _Anchor(NamedTuple):
    """`render` gives the lines for a paraphrase, which go in after the line that ends at `end`."""

    utterance: Utterance
    end: int
    render: Callable[[Utterance], str]


class YamlFile:
    def __init__(self, name: str, text: str) -> None:
        self._name, self._text = name, text
        self._anchors = sorted(self._find(), key=lambda anchor: anchor.end)
        self.utterances = [anchor.utterance for anchor in self._anchors]
        if not self.utterances:
            raise UserError(f"{name}: holds neither Rasa's nlu examples nor SNIPS's utterances")

    def write(self, stream: IO[bytes], path: PathLike, added: Sequence[Sequence[Utterance]]) -> None:
        line_end = next(iter(re.findall(r"\r\n|\n|\r", self._text)), "\n")
        pieces, done = [], 0
        for anchor, new in zip(self._anchors, added, strict=True):
            pieces += [self._text[done : anchor.end], *(line_end + anchor.render(one) for one in new)]
            done = anchor.end
        write_text(stream, path, "".join(pieces) + self._text[done:])

    def _find(self) -> Iterator[_Anchor]:
        try:
            documents = list(yaml.compose_all(self._text, yaml.SafeLoader))
        except (yaml.YAMLError, RecursionError) as error:
            mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
            place = f"{self._name}:{mark.line + 1}" if mark else self._name
            raise UserError(f"{place}: not valid YAML ({problem or type(error).__name__})") from error
        for top in map(_fields, documents):
            if "utterances" in top and "name" in top:
                yield from self._items(top["utterances"], str(top["name"].value), SNIPS_MARKS)
            for fields in map(
                _fields, top["nlu"].value if isinstance(top.get("nlu"), yaml.SequenceNode) else ()
            ):
                if "intent" in fields and "examples" in fields:
                    yield from self._items(fields["examples"], str(fields["intent"].value), RASA_MARKS)

    def _items(self, node: yaml.Node, label: str, marks: Inline) -> Iterator[_Anchor]:
        if isinstance(node, yaml.SequenceNode):
            yield from (self._list_item(item, label, marks) for item in node.value)
        elif getattr(node, "style", None) == "|":
            for line in _BLOCK_LINE.finditer(self._text, node.start_mark.index, node.end_mark.index):
                yield _block_line(line, label, marks)
        elif node.value:
            raise self._unusable(node)

    def _list_item(self, item: yaml.Node, label: str, marks: Inline) -> _Anchor:
        """An item with metadata is copied whole."""
        node, start = _fields(item).get("text", item), item.start_mark.index
        dash = self._text[start - item.start_mark.column : start]
        if not isinstance(node, yaml.ScalarNode) or not _DASH.fullmatch(dash):
            raise self._unusable(item)
        before = dash + self._text[start : node.start_mark.index]
        after = self._text[self._end(node) : self._end(item)]
        if node.start_mark.index < start or re.search(r"(?<!\S)[&*]\w", before + after):
            raise self._unusable(item)  # A copy of an anchor would make the file invalid.
        utterance, marked = marks.parse(node.value.strip(), label)
        rest = _REST_OF_LINE.match(self._text, self._end(item))
        assert rest
        return _Anchor(
            utterance, rest.end(), lambda new: before + json.dumps(marked(new), ensure_ascii=False) + after
        )

    def _end(self, node: yaml.Node) -> int:
        """A block's own end mark lies beyond the blank lines and comments that follow it."""
        if isinstance(node, yaml.CollectionNode) and not node.flow_style:
            return self._end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
        start = node.start_mark.index
        return start + len(self._text[start : node.end_mark.index].rstrip())

    def _unusable(self, node: yaml.Node) -> UserError:
        return UserError(
            f"{self._name}:{node.start_mark.line + 1}: cannot add to examples written this way; "
            "give each a line that starts with '- ', with no YAML anchor"
        )


def _block_line(line: re.Match[str], label: str, marks: Inline) -> _Anchor:
    utterance, marked = marks.parse(line[2], label)
    return _Anchor(utterance, line.end(), lambda new: line[1] + marked(new))


def _fields(node: yaml.Node) -> dict[str, yaml.Node]:
    return {str(key.value): value for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}
