"""Settings that decide how text becomes arrays."""

from dataclasses import dataclass

from paracore.errors import UserError
from paracore.settings import check_ranges, choice, setting

MAX_TOKENS = 256
RETRIEVALS = ("bm25", "contained")


@dataclass(frozen=True)
class DataConfig:
    trunk: str = setting("", "A pretrained T5, by hub name or folder, whose tokens and sizes then apply.")
    tokens: str = choice(
        "pieces (sentencepiece) or words (NLTK's tokens seen more than 10 times).", "pieces", "words"
    )
    cased: bool = setting(False, "Give a pretrained trunk each word in its own letter case.")
    vocabulary_size: int = setting(4000, "Most tokens in the vocabulary.", 64)
    entries: int = setting(10, "M, the entries retrieved for a sentence; 0 for no dictionary.", 0, 64)
    entry_tokens: int = setting(40, "Room for each side of a sentence's entries, in tokens.", 1, 1024)
    retrieval: str = choice(
        "bm25 (the paper's equation 1) or contained (phrases that stand in the sentence).", *RETRIEVALS
    )
    mine_folds: int = setting(
        0, "Mine the dictionary from the pairs, hiding from each example its own of this many folds.", 0, 20
    )
    steering: bool = setting(False, "Add the pointer, marks, tags and slots.")
    glosses: bool = setting(False, "Let the network read figures, and the first words behind each slot.")
    overlap: str = choice("What a pair's tag of change measures: shared words, or bleu.", "words", "bleu")
    substitutions: float = setting(0.1, "Share of the pairs that become substitution examples.", 0, 1)
    both_directions: bool = setting(True, "Also train on each pair reversed.")
    targets_per_source: int = setting(
        0, "Most pairs for one sentence, lest popular ones dominate; 0 is all.", 0
    )
    max_length: int = setting(64, "Pairs with more tokens are counted and skipped.", 4, MAX_TOKENS)
    widths: str = setting(
        "", "The widths that batches are padded to, as in 20,64. Each is compiled once; by default twelve."
    )

    @property
    def ladder(self) -> tuple[int, ...]:
        """The `widths`, rising; none if they are left to the pipeline."""
        widths = self.widths.replace(",", " ").split()
        if not all(width.isdecimal() and 0 < int(width) <= MAX_TOKENS for width in widths):
            raise UserError(
                f"widths must be numbers from 1 to {MAX_TOKENS}, as in 20,64, not {self.widths!r}"
            )
        return tuple(sorted(set(map(int, widths))))

    def __post_init__(self) -> None:
        check_ranges(self)
        if self.ladder and self.ladder[-1] < self.max_length:
            raise UserError(f"the widest of widths must be at least max-length, {self.max_length}")
        if self.cased and not self.trunk:
            raise UserError("cased needs a pretrained trunk")
        if self.mine_folds == 1:
            raise UserError("mine-folds must be 0 or at least 2")
        if self.steering and not self.entries:
            raise UserError("steering needs entries above 0")
