"""usage: dge evaluate --hypotheses F --references F [--baseline F] [--format text|jsonl]

Scores paraphrases by BLEU, self-BLEU, iBLEU, copy rate, TER and METEOR, with 95% intervals, beside the
scores of copying the source. Where a record of `dge decode` has no paraphrase, its source is scored.

  dge evaluate --hypotheses=decoded.jsonl --references=test.jsonl --meteor-table=paraphrase-en.gz
"""

import json
from typing import Any

from absl import flags as absl_flags

from dge_jax.jobs.evaluate import RESAMPLES, TOKENIZERS, TRIALS, evaluate
from paracore.cli.command import require
from paracore.cli.reader_flags import define_reader_flags, read_options
from paracore.metrics.table import METRICS


def define_flags(flags: absl_flags.FlagValues) -> None:
    for name, text in {
        "hypotheses": "One paraphrase a line, or the output of dge decode.",
        "references": "Sources and their references: a file of pairs, or parallel files as SOURCES,TARGETS.",
        "baseline": "Another system's hypotheses, for a paired significance test.",
        "wordnet": "METEOR's synonyms: a folder, an archive or none. [$DGE_WORDNET, or the system's]",
        "meteor_table": "METEOR's paraphrases: a file, a compiled dictionary or none. [$DGE_METEOR_TABLE]",
    }.items():
        absl_flags.DEFINE_string(name, None, text, flag_values=flags)
    absl_flags.DEFINE_enum("format", "text", ["text", "jsonl"], "text or jsonl.", flag_values=flags)
    absl_flags.DEFINE_enum("tokenize", "13a", TOKENIZERS, "none: the texts are tokenised.", flag_values=flags)
    absl_flags.DEFINE_integer("seed", 0, "Seeds the intervals and the test.", flag_values=flags)
    define_reader_flags(flags)


def run(flags: absl_flags.FlagValues) -> None:
    require(flags, "hypotheses", "references")
    given = {name: getattr(flags, name) for name in ("tokenize", "wordnet", "meteor_table", "seed")}
    baseline, options = flags.baseline or None, read_options(flags)
    report = evaluate(flags.hypotheses, flags.references, baseline, options=options, **given)
    print(json.dumps(report) if flags.format == "jsonl" else _as_text(report))


def _as_text(report: dict[str, Any]) -> str:
    systems = {"system": report} | {name: report[name] for name in ("baseline", "copy") if name in report}
    columns = [["", *(metric.title for metric in METRICS.values()), "abstentions", "empty"]]
    for name, scores in systems.items():
        cells = ["{:6.2f} [{:.2f}, {:.2f}]".format(scores[m], *scores["intervals"][m]) for m in METRICS]
        columns.append([f" {name}", *cells, f"{scores['abstentions']:6}", f"{scores['empty']:6}"])
    notes = [f"{report['sentences']} sentences; 95% intervals from {RESAMPLES:,} resamples"]
    if "p_values" in report:
        columns.insert(3, ["p", *(f"{report['p_values'][metric]:.4f}" for metric in METRICS), "", ""])
        notes.append(f"p: system against baseline, by approximate randomisation with {TRIALS:,} trials")
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    table = ["   ".join(row).rstrip() for row in zip(*padded, strict=True)]
    signatures = [f"{metric.title:<10} {report['signatures'][key]}" for key, metric in METRICS.items()]
    return "\n".join([*table, "", *notes, *signatures])
