"""What is wrong with the input, and where."""

from dataclasses import dataclass
from typing import Any, NamedTuple

WAY_ROUND = "render the manifests yourself, and pipe them into `plan -f -`"


@dataclass(frozen=True, order=True, kw_only=True)
class Mistake:
    file: str = ""
    line: int = 0
    field: str = ""
    message: str

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(filter(None, (where, self.field, self.message)))


class Place(NamedTuple):
    """A field in a file."""

    file: str
    line: int = 0
    field: str = ""

    def inside(self, value: Any, step: str | int) -> "Place":
        """The place of a key or an item of `value`, which is the parsed value at this place."""
        field = f"{self.field}[{step}]" if isinstance(step, int) else f"{self.field}.{step}"
        return Place(self.file, value.lines[step], field.removeprefix("."))

    def mistake(self, message: str) -> Mistake:
        return Mistake(file=self.file, line=self.line, field=self.field, message=message)


class Unusable(Exception):
    """Input that cannot be read at all, so that nothing is known of what it holds."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line

    def within(self, file: str) -> Mistake:
        return Mistake(file=file, line=self.line, message=str(self))


class OverLimit(Unusable):
    """Input that is too large or too deep. Nothing more is read after it."""


class Allowance:
    """How much a small input may be multiplied, in work or in size."""

    def __init__(self, amount: int, refusal: str) -> None:
        self._left = amount
        self._refusal = refusal.format(f"{amount:,}")

    def spend(self, amount: int) -> None:
        self._left -= amount
        if self._left < 0:
            raise OverLimit(self._refusal)
