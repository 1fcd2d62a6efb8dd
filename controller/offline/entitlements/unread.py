"""Collects what the credential could not read."""

from collections.abc import Iterator
from contextlib import contextmanager

from controller.github.errors import Refused


class Unread:
    """One line for each sort of thing, however many repositories or teams refuse it."""

    def __init__(self) -> None:
        # By what was not read: why, for each repository or team that it is of.
        self._reasons: dict[str, dict[str, str]] = {}

    def add(self, what: str, why: str, of: str = "") -> None:
        self._reasons.setdefault(what, {}).setdefault(of, why)

    @contextmanager
    def reading(self, what: str, of: str = "") -> Iterator[None]:
        """Any failure but a refusal ends the command."""
        try:
            yield
        except Refused as refusal:
            self.add(what, str(refusal), of)

    def lines(self) -> Iterator[str]:
        for what, reasons in sorted(self._reasons.items()):
            names = ", ".join(filter(None, sorted(reasons)))
            yield f"{what}{names and f' of {names}'}: {reasons[min(reasons)]}"
