"""The systems that `pid train` can build."""

from dataclasses import dataclass, field

from paracore.errors import UserError
from pid.tfkld.weights import Weighting

# Groups of features that need no labels, and those that need the units' weights.
FIXED_GROUPS = ("mt", "extended")
WEIGHTED_GROUPS = ("vectors", "discriminativity", "factors")
CLASSIFIERS = ("majority", "svm", "trees")


@dataclass(frozen=True)
class FeaturePreset:
    """`phrases` is the kind that the embeddings must hold: "none" drops any, and None takes what there is.

    `k_choices` are tried on the dev split. `generated` is the number of made-up pairs for each real one.
    `compact` keeps few enough vectors, as bytes, for a model of a few megabytes.
    """

    name: str
    groups: tuple[str, ...]
    phrases: str | None = None
    weighting: Weighting = field(default_factory=Weighting)
    k_choices: tuple[int, ...] = (1, 3, 5, 10)
    in_sample: bool = False
    classifier: str = "svm"
    trees: int = 500
    generated: float = 0.0
    compact: bool = False
    parser: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not set(self.groups) <= {*FIXED_GROUPS, *WEIGHTED_GROUPS} or self.classifier not in CLASSIFIERS:
            raise UserError(f"preset {self.name}: unknown features or classifier; upgrade dge-jax")
        if not 0 <= self.generated <= 100 or not 0 <= self.seed < 2**31:
            raise UserError("--generated must be from 0 to 100, and --seed from 0 to 2^31")

    @property
    def weighted(self) -> bool:
        return any(group in WEIGHTED_GROUPS for group in self.groups)

    @property
    def needs_embeddings(self) -> bool:
        return not set(self.groups) <= {"mt", "factors"}


PRESETS = {
    preset.name: preset
    for preset in (
        FeaturePreset("majority", (), classifier="majority"),
        FeaturePreset("noweight", ("vectors",), weighting=Weighting("none")),
        FeaturePreset("mt", ("mt",)),
        FeaturePreset("ji-eisenstein", ("factors",), weighting=Weighting(backoff="zero")),
        FeaturePreset("word", ("mt", "vectors"), "none"),
        FeaturePreset("word+google", ("mt", "vectors"), "statistical"),
        FeaturePreset("word+phrase", ("mt", "vectors"), "lexicon"),
        FeaturePreset("extended", ("mt", "extended", "vectors", "discriminativity")),
        FeaturePreset(
            "fast",
            ("extended", "discriminativity"),
            k_choices=(),
            classifier="trees",
            generated=0.5,
            compact=True,
        ),
    )
}
