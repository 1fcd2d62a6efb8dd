"""What is wrong with the input, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from heapq import nlargest
from os.path import commonprefix
from typing import Any, NamedTuple

# Longer text is no slip of the hand, and comparing it takes quadratic time.
MAX_COMPARED = 300
# A name is compared in full with this many others at most.
MAX_CANDIDATES = 40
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


def suggestion(given: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """The end of a message, if one of `known` is close to `given`."""
    by_folded = {each[:MAX_COMPARED].casefold(): each for each in known}
    folded = given[:MAX_COMPARED].casefold()
    candidates = [*by_folded]
    if len(candidates) > MAX_CANDIDATES:
        candidates = nlargest(MAX_CANDIDATES, candidates, key=lambda it: _common_ends(folded, it))
    close = get_close_matches(folded, candidates, 1, cutoff)
    return did_you_mean(by_folded[close[0]]) if close else ""


def did_you_mean(meant: str) -> str:
    return f"; did you mean {meant}?"


def _common_ends(one: str, other: str) -> int:
    """A slip is in one place, and leaves the rest of a name as it was on both sides."""
    return len(commonprefix((one, other))) + len(commonprefix((one[::-1], other[::-1])))  # noqa: RUF071
