"""Lets an object's other changes go on after GitHub has refused an independent one.

The refusal is reported once nothing else is left to send. It is kept until then, even over a wait
for a turn, or else the refused change would take every turn that the object gets.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from controller.github.classify import readable
from controller.github.errors import Archived, Refused
from controller.lifecycle.change import Change
from controller.lifecycle.problems import Problem, RetryThenStall


class _Refusal(NamedTuple):
    effects: frozenset[str]
    fields: tuple[str, ...]
    # What GitHub said.
    answer: str
    may_be_early: bool
    archived: bool


class Refusals(NamedTuple):
    # In the order of sending.
    held: tuple[_Refusal, ...] = ()

    def after(self, change: Change, refusal: Refused) -> "Refusals":
        """Adds a refusal, or raises it if it would meet the other changes too, as a 404 would."""
        archived = change.elsewhere and isinstance(refusal, Archived)
        if not (change.independent and (archived or type(refusal) is Refused)):
            raise RetryThenStall(str(refusal)) if change.may_be_early else refusal
        fields = tuple(readable(each.field) for each in change.differences)
        added = _Refusal(change.effects, fields, str(refusal), change.may_be_early, archived)
        return Refusals((*self.held, added))

    def among(self, changes: Sequence[Change]) -> "Refusals":
        """Only those whose change is still wanted."""
        if not self.held:
            return self
        wanted = {change.effects for change in changes}
        return Refusals(tuple(each for each in self.held if each.effects in wanted))

    def sendable(self, changes: Sequence[Change]) -> Sequence[Change]:
        """Leaves out the refused and the foreseen, and a change that would shut those out."""
        refused = {each.effects for each in self.held}
        kept = [it for it in changes if not (it.foreseen or (refused and it.effects in refused))]
        return (
            [it for it in kept if not it.freezes] if refused or len(kept) < len(changes) else kept
        )

    def error(self, besides: Problem | None = None) -> Refused | RetryThenStall | None:
        """Names each refused field with GitHub's answer, and then what else is wrong."""
        if not self.held:
            return None
        by_answer: dict[str, list[str]] = defaultdict(list)
        for each in self.held:
            by_answer[each.answer] += each.fields
        named = [f"{', '.join(it)}: {answer}" if it else answer for answer, it in by_answer.items()]
        message = "; ".join([*named, besides.message] if besides else named)
        if all(each.archived for each in self.held):
            return Archived(message)
        early = any(each.may_be_early for each in self.held)
        return RetryThenStall(message) if early else Refused(message)


NO_REFUSALS = Refusals()
