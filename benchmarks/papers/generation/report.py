"""The tables as Markdown, and the plot."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.papers.generation.runs import SYSTEMS, Run
from benchmarks.papers.generation.scoring import BEAMS, Row

TITLES = {"coco": "Table 1: COCO", "clean": "Table 2: Quora, clean", "diffuseq": "Table 2: Quora, DiffuSeq"}
# BLEU / METEOR in the paper, at beams 1 and 10. A star marks what it quotes from Gupta et al. 2017.
_COCO = {
    "seq2seq": ("29.9 / 24.7", "33.4 / 25.2\\*"),
    "residual": ("", "37.0 / 27.0\\*"),
    "vae-svg": ("39.2 / 29.2\\*", "41.3 / 30.9\\*"),
    "vae-svg-eq": ("37.3 / 28.5\\*", "39.6 / 30.2\\*"),
    "small": ("40.3 / 30.1", "42.6 / 31.3"),
}
_QUORA = {
    "seq2seq": ("25.9 / 25.8", "27.9 / 29.3"),
    "residual": ("26.3 / 26.2", "27.4 / 28.9"),
    "vae-svg": ("25.0 / 25.1\\*", ""),
    "vae-svg-eq": ("26.2 / 25.7\\*", "37.1 / 32.0\\*"),
    "small": ("27.6 / 29.9", "28.4 / 30.6"),
}
_SHOWN_ENTRIES = 3


def markdown(title: str, header: str, rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        return f"{value:.1f}" if isinstance(value, float) else str(value).replace("|", "\\|")

    lines = [f"| {header} |", "|---" * (header.count("|") + 1) + "|"]
    return "\n".join([f"## {title}\n", *lines, *(f"| {' | '.join(map(cell, row))} |" for row in rows)]) + "\n"


def p_values(row: Row) -> str:
    return " / ".join("<0.001" if p < 0.001 else f"{p:.3f}" for p in row.get("p", ()))


def main_table(corpus: str, scores: list[Row]) -> str:
    copy, *systems = scores
    paper, metrics = (
        _COCO if corpus == "coco" else _QUORA,
        ("bleu", "meteor", "self_bleu", "ibleu", "copy_rate"),
    )
    rows = [["Copy the input", "", *(copy[name] for name in metrics), "", ""]]
    for place, beam in enumerate(BEAMS):
        rows += [
            [
                *(f"`{row['system']}`", beam, *(row[name] for name in metrics)),
                *(p_values(row), paper.get(row["system"], ("", ""))[place]),
            ]
            for row in systems
            if row["how"] == beam
        ]
    header = (
        "system | beam | BLEU | METEOR | self-BLEU | iBLEU | copy rate | p: BLEU / METEOR / iBLEU | paper"
    )
    return markdown(TITLES[corpus], header, rows)


def ablations(results: dict[str, dict], scores: list[Row]) -> str:
    rows = []
    for row in scores:
        use = results.get(row["system"], {}).get("use")
        if use and row["how"] != "10":
            shares, is_own = use.get(row["how"], {}), row["how"] == "1"
            rows.append(
                [
                    *(f"`{row['system']}`", "its own" if is_own else row["how"]),
                    *(row["bleu"], row["self_bleu"], row["ibleu"], "" if is_own else p_values(row)),
                    *(shares.get(name, "") for name in ("entries", "reference", "output")),
                ]
            )
    header = "system | dictionary | BLEU | self-BLEU | iBLEU | p: BLEU / iBLEU"
    return markdown("Ablations", f"{header} | entries a sentence | % in a reference | % in the output", rows)


def examples(title: str, results: dict[str, dict], drawn_from: str) -> str:
    rows = [
        [
            *(small["source"], "; ".join(map(" → ".join, small["entries"][:_SHOWN_ENTRIES]))),
            *(small["output"], editor["output"]),
        ]
        for small, editor in zip(
            *(results[s]["samples"][drawn_from] for s in ("small", "editor")), strict=True
        )
    ]
    return markdown(title, "source | first entries | `small` | `editor`", rows)


def tables(runs: list[Run], full_size: list[Run], scores: dict[str, list[Row]]) -> str:
    results = {name: {run.system: run.read() for run in runs if run.corpus.name == name} for name in TITLES}
    budget = [
        [
            *(f"`{system}`", f"{results['clean'][system]['parameters'] / 1e6:.2f}"),
            *(
                "{epochs:.1f} in {minutes:.0f} min".format(**own[system]) if system in own else ""
                for own in results.values()
            ),
        ]
        for system in SYSTEMS["clean"]
    ]
    use = [
        [corpus, f"`{system}`", *result["use"]["1"].values()]
        for corpus in ("coco", "diffuseq")
        for system, result in results[corpus].items()
        if "use" in result
    ]
    losses = [
        [
            *(f"`{run.system}`", run.read()["parameters"] / 1e6),
            ", ".join(f"{loss} by step {step}" for step, loss in run.read()["losses"].items()),
        ]
        for run in full_size
    ]
    return "\n".join(
        [
            *(main_table(corpus, scores[corpus]) for corpus in TITLES),
            examples("Table 3: model-written questions", results["clean"], "written"),
            examples("Table 3: Quora", results["clean"], "test"),
            examples("Table 3: COCO", results["coco"], "test"),
            ablations(results["clean"], scores["clean"]),
            markdown(
                "Entries", "data | system | entries a sentence | % in a reference | % in the output", use
            ),
            markdown(
                "Budget", "system | million parameters | epochs of COCO | of clean | of DiffuSeq", budget
            ),
            markdown("Full size", "config | million parameters | training loss", losses),
        ]
    )


def plot(scores: dict[str, list[Row]], path: Path) -> None:
    figure = Figure(figsize=(12, 4.2), layout="constrained")
    for axes, (corpus, title) in zip(figure.subplots(1, len(TITLES)), TITLES.items(), strict=True):
        copy, *rows = scores[corpus]
        # iBLEU = 0.8 BLEU - 0.2 self-BLEU is level along a slope of 1/4.
        axes.plot([0, 100], [copy["bleu"] - 25, copy["bleu"]], "k--", linewidth=1, label="iBLEU of copying")
        axes.plot(100, copy["bleu"], "k*", markersize=11, label="copy the input")
        for row in (row for row in rows if row["how"] in BEAMS):
            colour, wide = f"C{SYSTEMS['clean'].index(row['system'])}", row["how"] == "10"
            style = {"color": colour, "markerfacecolor": colour if wide else "none"}
            axes.plot(row["self_bleu"], row["bleu"], "o", label=row["system"] if wide else None, **style)
        axes.set(title=title.split(": ")[1], xlabel="self-BLEU", ylabel="BLEU", ylim=(0, None))
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(),
        loc="outside right center",
        title="filled: beam 10\nhollow: greedy",
    )
    figure.savefig(path, dpi=90)
