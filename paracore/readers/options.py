"""What a user may say about a file when detection is not enough."""

from dataclasses import dataclass

from paracore.errors import UserError

QUOTINGS = ("csv", "none")
# As a separator: the file is plain lines. As the last of `columns`: it has no label or score.
NONE = "none"


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is left at its default is detected.

    `columns` holds names, or numbers from 1: the text; or a, b and perhaps the label; or the
    phrase, the paraphrase and perhaps the score. Several references are joined by `+`.
    """

    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    quoting: str | None = None
    columns: tuple[str, ...] = ()
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError) as error:
                raise UserError(f"--encoding: no text encoding is called {self.encoding!r}") from error
        if self.separator is not None and (not self.separator or set(self.separator) & set('"\r\n')):
            raise UserError(f"--separator: {self.separator!r} cannot separate columns")
        if self.quoting not in (None, *QUOTINGS):
            raise UserError(f"--quoting: choose {' or '.join(QUOTINGS)}, not {self.quoting!r}")
        if isinstance(self.columns, str) or not all(self.columns):
            raise UserError(f"--columns: expected a list of names or numbers, not {self.columns!r}")
