"""Ties objects to their places in the credentials' lines, which outlast single reconciles."""

from collections.abc import Callable
from functools import partial

from controller.api.references import Ref
from controller.github.line import Claim, Line, Place


class Turns:
    def __init__(self, wake: Callable[[Ref], None]) -> None:
        self._wake = wake
        # An object that is moving between organisations may be in two.
        self._lines: dict[Ref, tuple[Line, ...]] = {}

    def take(self, ref: Ref, line: Line, claim: Claim) -> Place | None:
        """Returns once the object may use the line's credential, or raises `Queued`."""
        if line not in (held := self._lines.get(ref, ())):
            self._lines[ref] = (*held, line)
        return line.enter(ref, claim, partial(self._wake, ref))

    def finish(self, ref: Ref) -> None:
        """Gives up the object's places, unless this reconcile was told to wait in one."""
        if kept := tuple(line for line in self._lines.pop(ref, ()) if line.finish(ref)):
            self._lines[ref] = kept
