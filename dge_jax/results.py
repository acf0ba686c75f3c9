"""What paraphrasing returns."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Edit:
    """`old`, code points `start` to `end` of the source, became `new`; `entry` is the pair behind it."""

    start: int
    end: int
    old: str
    new: str
    entry: tuple[str, str] | None = None

    def to_json(self) -> dict[str, Any]:
        entry = list(self.entry) if self.entry else None
        return {"start": self.start, "end": self.end, "old": self.old, "new": self.new, "entry": entry}


@dataclass(frozen=True)
class Paraphrase:
    """`score` is the network's length-normalised log-probability; `probability` the identifier's."""

    text: str
    score: float
    probability: float | None
    edits: tuple[Edit, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "score": float(self.score),
            "probability": None if self.probability is None else float(self.probability),
            "edits": [edit.to_json() for edit in self.edits],
        }


@dataclass(frozen=True)
class Result:
    """The paraphrases of one source, best first. If there are none, `reason` is a short code for why."""

    source: str
    paraphrases: tuple[Paraphrase, ...]
    reason: str | None = None

    def to_json(self) -> dict[str, Any]:
        paraphrases = [paraphrase.to_json() for paraphrase in self.paraphrases]
        return {"source": self.source, "paraphrases": paraphrases, "reason": self.reason}

    def to_rows(self) -> list[dict[str, Any]]:
        """A table's rows: one for each paraphrase, or else one with the reason."""
        return table_rows(self.to_json())


def table_rows(record: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of a result's JSON record. Edits are left out."""
    rest = {key: value for key, value in record.items() if key not in ("source", "paraphrases")}
    return [
        {
            "source": record["source"],
            "paraphrase": paraphrase.get("text"),
            "rank": rank if paraphrase else None,
            "score": paraphrase.get("score"),
            "probability": paraphrase.get("probability"),
            **rest,
        }
        for rank, paraphrase in enumerate(record["paraphrases"] or [{}], 1)
    ]
