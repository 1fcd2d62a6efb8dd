"""Lets an object's other changes go on after GitHub has refused an independent one.

The refusal is reported once nothing else is left to send. It is kept until then, even over a wait
for a turn, or else the refused change would take every turn that the object gets.
"""

from collections.abc import Sequence
from typing import NamedTuple

from controller.github.errors import Refused
from controller.lifecycle.change import Change


class Refusals(NamedTuple):
    # The effects of each refused change with what GitHub said, in the order of sending.
    held: tuple[tuple[frozenset[str], str], ...] = ()

    def after(self, change: Change, refusal: Refused) -> "Refusals":
        """Adds a refusal, or raises it if it would meet the other changes too, as a 404 would."""
        if not change.independent or type(refusal) is not Refused:
            raise refusal
        return Refusals((*self.held, (change.effects, str(refusal))))

    def among(self, changes: Sequence[Change]) -> "Refusals":
        """Only those whose change is still wanted."""
        if not self.held:
            return self
        wanted = {change.effects for change in changes}
        return Refusals(tuple(each for each in self.held if each[0] in wanted))

    def sendable(self, changes: Sequence[Change]) -> Sequence[Change]:
        """Leaves out the refused, and a change after which they could never be tried again."""
        refused = dict(self.held)
        return [it for it in changes if not (refused and (it.freezes or it.effects in refused))]

    @property
    def error(self) -> Refused | None:
        return Refused("; ".join(dict.fromkeys(dict(self.held).values()))) if self.held else None


NO_REFUSALS = Refusals()
