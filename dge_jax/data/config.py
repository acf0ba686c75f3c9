"""Settings that decide how text becomes arrays."""

from dataclasses import dataclass

from paracore.errors import UserError
from paracore.settings import check_ranges, setting

MAX_TOKENS = 256


@dataclass(frozen=True)
class DataConfig:
    trunk: str = setting("", "A pretrained T5, by hub name or folder, whose tokens and sizes then apply.")
    tokens: str = setting(
        "pieces", "pieces (sentencepiece) or words (NLTK's tokens seen more than 10 times)."
    )
    vocabulary_size: int = setting(4000, "Most tokens in the vocabulary.", 64)
    entries: int = setting(10, "M, the entries retrieved for a sentence; 0 for no dictionary.", 0, 64)
    entry_tokens: int = setting(40, "Room for each side of a sentence's entries, in tokens.", 1, 1024)
    steering: bool = setting(False, "Add the pointer, marks, tags and slots.")
    both_directions: bool = setting(True, "Also train on each pair reversed.")
    targets_per_source: int = setting(
        0, "Most pairs for one sentence, lest popular ones dominate; 0 is all.", 0
    )
    max_length: int = setting(64, "Pairs with more tokens are counted and skipped.", 4, MAX_TOKENS)

    def __post_init__(self) -> None:
        check_ranges(self)
        if self.tokens not in ("pieces", "words"):
            raise UserError(f"tokens must be pieces or words, not {self.tokens!r}")
        if self.steering and not self.entries:
            raise UserError("steering needs entries above 0")
