"""Explanations as one HTML page that needs no script and fetches nothing."""

import html
from collections.abc import Iterable, Sequence

import numpy as np

from dge_jax.explain.explanation import AttentionMaps, marked_pieces, printable
from dge_jax.results import Edit, Paraphrase

_HEAD = """<!DOCTYPE html>
<html lang="en"> <head> <meta charset="utf-8"> <meta name="viewport" content="width=device-width,
initial-scale=1"> <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src
'unsafe-inline'"> <title>Paraphrases explained</title> <style> body { font: 16px/1.5 system-ui, sans-serif;
color: #1c2128; background: #fff; max-width: 72rem; margin: 2rem auto; padding: 0 1rem } h1 { font-size:
1.4rem } h2 { font-size: 1.15rem } h2, .text { white-space: pre-wrap; overflow-wrap: anywhere } section {
border-top: 1px solid #d0d7de; margin-top: 1.5rem } li { margin-bottom: .8rem } p { margin: .2rem 0 } del {
background: #ffe0dd; color: #8c1d18 } ins { background: #d3f5dc; color: #0b5323; text-decoration: none;
font-weight: 600 } del + ins { margin-left: .2em } .note, .edits { color: #57606a; font-size: .875rem }
table { border-collapse: collapse } .edits th, .edits td { text-align: left; padding: 0 1.5rem 0 0;
overflow-wrap: anywhere } .maps { display: flex; flex-wrap: wrap; gap: 1rem 3rem; margin-bottom: .5rem }
figure { margin: 0; max-width: 100%; overflow-x: auto } figcaption { font-weight: 600 } .map { font-size:
.8rem } .map th { font-weight: 400; white-space: nowrap; text-align: right; padding: 0 .5rem 0 0 } .map
thead th { vertical-align: bottom; text-align: center; padding: .3rem 0 } .map thead span { writing-mode:
vertical-rl; transform: rotate(180deg) } .map td { min-width: 1.4rem; height: 1.4rem; padding: 0; border:
1px solid #e6e9ed; print-color-adjust: exact } </style> </head> <body> <h1>Paraphrases explained</h1>
"""
_MAP_NOTE = (
    '<p class="note">Rows are dictionary entries and columns the words of the first paraphrase. '
    "Delete attention weighs the phrases to take out, insert attention their replacements. "
    "White is 0 and full colour is 1.</p>"
)
_TAGS = {"kept": "{}", "old": "<del>{}</del>", "new": "<ins>{}</ins>"}
_MAP_COLOURS = ("179,38,30", "17,99,41")


def _escape(text: str) -> str:
    return html.escape(printable(text))


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"


def _edit_table(edits: Sequence[Edit]) -> str:
    rows = [
        _row("td", map(_escape, [edit.old, edit.new, " → ".join(edit.entry) if edit.entry else "none"]))
        for edit in edits
    ]
    return (
        f'<table class="edits">{_row("th", ["Old", "New", "Entry"])}{"".join(rows)}</table>' if rows else ""
    )


def _paraphrase_item(source: str, paraphrase: Paraphrase) -> str:
    marked = "".join(
        _TAGS[kind].format(_escape(text)) for kind, text in marked_pieces(source, paraphrase.edits)
    )
    scores = f"score {paraphrase.score:.2f}"
    if paraphrase.probability is not None:
        scores += f", probability of the same meaning {paraphrase.probability:.2f}"
    return f'<li><p class="text">{marked}</p><p class="note">{scores}</p>{_edit_table(paraphrase.edits)}</li>'


def _map_figure(
    title: str, labels: list[str], weights: np.ndarray, output: Sequence[str], colour: str
) -> str:
    head = _row("th", ["", *(f"<span>{_escape(word)}</span>" for word in output)])
    rows = [
        f'<tr><th scope="row">{_escape(label)}</th>'
        + "".join(
            f'<td style="background:rgba({colour},{weight:.2f})" title="{weight:.2f}"></td>' for weight in row
        )
        + "</tr>"
        for label, row in zip(labels, weights, strict=True)
    ]
    table = f'<table class="map"><thead>{head}</thead><tbody>{"".join(rows)}</tbody></table>'
    return f"<figure><figcaption>{title}</figcaption>{table}</figure>"


def _section(explanation: AttentionMaps) -> str:
    result = explanation.result
    parts = [f"<h2>{_escape(result.source)}</h2>"]
    if result.paraphrases:
        parts += ["<ol>", *(_paraphrase_item(result.source, one) for one in result.paraphrases), "</ol>"]
    else:
        parts.append(f'<p class="note">No paraphrase: {_escape(result.reason or "none was found")}.</p>')
    if maps := explanation.maps():
        figures = (
            _map_figure(*one, explanation.output, colour)
            for one, colour in zip(maps, _MAP_COLOURS, strict=True)
        )
        parts += ['<div class="maps">', *figures, "</div>", _MAP_NOTE]
    elif result.paraphrases:
        parts.append(
            '<p class="note">The network saw no dictionary entry, so there is no attention to show.</p>'
        )
    return "\n".join(["<section>", *parts, "</section>\n"])


def render_html(explanations: Iterable[AttentionMaps]) -> str:
    return _HEAD + "".join(map(_section, explanations)) + "</body>\n</html>\n"
