"""Explanations as one picture: the edits, then the attention maps of the paper's Figure 3.

Everything is placed in inches from the top left, so that cells keep one size whatever the sentence's length.
"""

import io
import re
import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from dge_jax.explain.explanation import AttentionMaps, marked_pieces, printable
from paracore.errors import UserError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_EXPLANATIONS = 20
_MAX_PIXELS = 60_000_000
_DPI = 130
_MARGIN, _LINE, _CELL = 0.3, 0.24, 0.22
_COLUMNS, _LONGEST_LABEL = 96, 44
_TEXT_POINTS, _LABEL_POINTS = 11, 9
# The font has one width for all letters, given here in inches per point of its size.
_FONT, _ADVANCE = "DejaVu Sans Mono", 0.602 / 72
_STYLES: dict[str, dict[str, Any]] = {
    "kept": {"color": "#1c2128"},
    "title": {"color": "#1c2128", "weight": "bold"},
    "note": {"color": "#57606a"},
    "old": {"color": "#b3261e", "style": "italic"},
    "new": {"color": "#116329", "weight": "bold"},
}


def _one_line(text: str) -> str:
    return re.sub(r"\s", " ", printable(text))


def _label(text: str) -> str:
    text = _one_line(text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


class _Sheet:
    """A figure that grows downwards as it is written on."""

    def __init__(self, figure: "Figure") -> None:
        from matplotlib.transforms import Affine2D, ScaledTranslation

        self.figure = figure
        top_left = ScaledTranslation(0, 1, cast("Affine2D", figure.transFigure))
        self.inches = Affine2D().scale(_DPI, -_DPI) + top_left
        self.width, self.y = 0.0, _MARGIN

    def _text(self, x: float, y: float, text: str, points: int, style: str, **placement: Any) -> None:
        self.figure.text(
            x, y, text, transform=self.inches, family=_FONT, size=points, parse_math=False, usetex=False,
            **_STYLES[style], **placement,
        )  # fmt: skip

    def write(self, pieces: Iterable[tuple[str, str]], indent: int = 0) -> None:
        """A wrapped paragraph of (style, text) pieces."""
        column = indent
        self.y += _LINE
        for style, text in pieces:
            for word in re.findall(r"\S{1,60} ?| ", _one_line(text)):
                if column + len(word) > _COLUMNS:
                    column, self.y = indent, self.y + _LINE
                self._text(_MARGIN + column * _TEXT_POINTS * _ADVANCE, self.y, word, _TEXT_POINTS, style)
                column += len(word)
                self.width = max(self.width, _MARGIN + column * _TEXT_POINTS * _ADVANCE)

    def _heat_map(self, left: float, top: float, weights: np.ndarray, colour: str) -> None:
        from matplotlib.collections import QuadMesh
        from matplotlib.colors import LinearSegmentedColormap

        rows, columns = weights.shape
        corners = np.stack(
            np.meshgrid(left + _CELL * np.arange(columns + 1), top + _CELL * np.arange(rows + 1)), -1
        )
        colours = LinearSegmentedColormap.from_list("attention", ["white", colour])(weights.ravel())
        self.figure.add_artist(
            QuadMesh(corners, facecolors=colours, edgecolors="#dde1e6", linewidths=0.5, transform=self.inches)
        )

    def draw_maps(self, maps: list[tuple[str, list[str], np.ndarray]], output: Sequence[str]) -> None:
        """Side by side, with the entries named once at the left."""
        labels, words = [_label(label) for label in maps[0][1]], [_label(word) for word in output]
        left = _MARGIN + max(map(len, labels)) * _LABEL_POINTS * _ADVANCE + 0.1
        top = self.y + 2.2 * _LINE
        bottom = top + _CELL * len(labels)
        for row, label in enumerate(labels):
            self._text(
                left - 0.08, top + _CELL * (row + 0.5), label, _LABEL_POINTS, "kept", ha="right", va="center"
            )
        for (title, _, weights), style in zip(maps, ("old", "new"), strict=True):
            self._text(left, top - 0.1, title, _TEXT_POINTS, "title")
            self._heat_map(left, top, weights, _STYLES[style]["color"])
            for column, word in enumerate(words):
                x = left + _CELL * (column + 0.5)
                self._text(x, bottom + 0.06, word, _LABEL_POINTS, "kept", rotation=90, ha="center", va="top")
            left += max(_CELL * len(words), len(title) * _TEXT_POINTS * _ADVANCE) + _MARGIN
        self.width = max(self.width, left - _MARGIN)
        self.y = bottom + max(map(len, words)) * _LABEL_POINTS * _ADVANCE + 0.1


def _draw(sheet: _Sheet, explanation: AttentionMaps) -> None:
    result = explanation.result
    sheet.write([("title", result.source)])
    if not result.paraphrases:
        sheet.write([("note", f"No paraphrase: {result.reason or 'none was found'}.")])
    for rank, paraphrase in enumerate(result.paraphrases, 1):
        pieces = marked_pieces(result.source, paraphrase.edits)
        sheet.write(
            [
                ("note", f"{rank}. "),
                *((kind, f"[{text}]" if kind == "old" else text) for kind, text in pieces),
            ]
        )
        if used := [" → ".join(edit.entry) for edit in paraphrase.edits if edit.entry]:
            sheet.write([("note", "entries: " + ", ".join(used))], indent=3)
    if maps := explanation.maps():
        sheet.draw_maps(maps, explanation.output)
        sheet.write([("note", "White is 0 and full colour is 1.")])
    sheet.y += _LINE


def render_png(explanations: Iterable[AttentionMaps]) -> bytes:
    """Letters that the font lacks, such as Chinese, are drawn as boxes; the HTML page shows them."""
    from matplotlib.figure import Figure

    explanations = list(explanations)
    if len(explanations) > MAX_EXPLANATIONS:
        raise UserError(f"a picture holds at most {MAX_EXPLANATIONS} sentences; write an .html page instead")
    sheet = _Sheet(Figure(dpi=_DPI))
    for explanation in explanations:
        _draw(sheet, explanation)
    width, height = sheet.width + _MARGIN, sheet.y + _MARGIN / 2
    if width * height * _DPI**2 > _MAX_PIXELS or max(width, height) * _DPI >= 1 << 16:
        raise UserError("these sentences are too long for one picture; write an .html page instead")
    sheet.figure.set_size_inches(width, height)
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        sheet.figure.savefig(picture, format="png", dpi=_DPI, facecolor="white", metadata={"Software": None})
    return picture.getvalue()
