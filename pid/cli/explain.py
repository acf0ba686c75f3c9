"""usage: pid explain A B

Shows each sentence's units and their weights, the neighbours that lent a weight to a unit
unseen in training, and the features that decided.

  pid explain "She picked the apples off the tree." "She picked off the pears."
"""

from dataclasses import asdict

from absl import flags as absl_flags

from pid.cli.common import define_model_flags, load_identifier, print_record, two_sentences, verdict
from pid.evaluation import check_threshold


def define_flags(flags: absl_flags.FlagValues) -> None:
    define_model_flags(flags)
    absl_flags.DEFINE_integer("top", 8, "How many features the text shows.", lower_bound=0, flag_values=flags)


def run(flags: absl_flags.FlagValues, arguments: list[str]) -> None:
    check_threshold(flags.threshold)
    explanation = load_identifier(flags).explain(*two_sentences(arguments))
    accepted = explanation.probability >= flags.threshold
    if flags.format == "jsonl":
        print_record(asdict(explanation) | {"paraphrase": accepted})
        return
    print(f"{verdict(accepted)}, probability {explanation.probability:.3f}")
    for text, units in ((explanation.a, explanation.units_a), (explanation.b, explanation.units_b)):
        print(f"\n{text}")
        for unit in units:
            origin = f"{unit.source}: {', '.join(unit.neighbours)}" if unit.neighbours else unit.source
            print(f"  {unit.unit:<24}{unit.weight:8.3f}  {'' if origin == 'training' else origin}".rstrip())
    if explanation.features and flags.top:
        print(f"\n{'feature':<26}{'value':>8}{'log-odds':>10}")
    for part in explanation.features[: flags.top]:
        print(f"  {part.feature:<24}{part.value:8.2f}{part.effect:+10.2f}")
