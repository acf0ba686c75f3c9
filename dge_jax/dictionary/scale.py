"""PPDB's scale, on which 1 is no paraphrase and 5 a sure one, and confidences from 0 to 1."""

# Whoever lists a pair without a score vouches for it.
TOP_SCORE = 5.0


def score_of(confidence: float) -> float:
    return round(1 + (TOP_SCORE - 1) * confidence, 2)


def confidence_of(score: float | None) -> float:
    return 1.0 if score is None else min(1.0, max(0.0, (score - 1) / (TOP_SCORE - 1)))
