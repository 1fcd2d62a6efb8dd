"""How a kind says which of its changes a reviewer must not miss.

A kind gives a judge for each field that it can change. Forgetting one is loud: a field without a
judge is reported as possibly dangerous. Every delete is a removal, so no kind has to say that.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from controller.api.base import ORPHAN
from controller.lifecycle.change import Change, Danger, Difference, Risk, Verb
from controller.lifecycle.contrast import without


@dataclass(frozen=True, slots=True)
class Edit:
    """What a judge is shown: one field, and what else happens to the same resource."""

    field: str
    old: Any
    new: Any
    creating: bool
    # Every field that differs, this one among them.
    beside: Mapping[str, Difference]
    spec: Any

    @property
    def gone(self) -> list[Any]:
        """Of a list: the items that leave it."""
        return without(self.old, self.new)

    @property
    def come(self) -> list[Any]:
        return without(self.new, self.old)


Judge = Callable[[Edit], Iterable[Risk]]


@dataclass(frozen=True, slots=True)
class Risks:
    # By the name of the field, or by a glob. The first that matches is asked.
    judges: Mapping[str, Judge]
    # What it risks to put the resource in another scope than before.
    of_moving: Risk | None = None
    # The deletion policies, besides Orphan, whose effect can be undone.
    undoable_policies: tuple[str, ...] = ()

    def severity(self, policy: str) -> int:
        """Orders deletion policies by how much they destroy."""
        return 0 if policy == ORPHAN else 1 if policy in self.undoable_policies else 2


def removes(why: str) -> Risk:
    return Risk(Danger.REMOVAL, why)


def exposes(why: str) -> Risk:
    return Risk(Danger.EXPOSURE, why)


def grants_admin(why: str) -> Risk:
    return Risk(Danger.ADMIN, why)


def weakens(why: str) -> Risk:
    return Risk(Danger.WEAKENING, why)


def maybe(risk: Risk) -> Risk:
    return replace(risk, certain=False)


UNJUDGED = maybe(weakens("it is not known whether this is safe"))


def harmless(*fields: str) -> dict[str, Judge]:
    return dict.fromkeys(fields, lambda _: ())


def when(holds: Callable[[Edit], object], risk: Risk) -> Judge:
    return lambda edit: (risk,) if holds(edit) else ()


def set_to(value: Any, risk: Risk) -> Judge:
    """The field gets this value, in a new resource or in one that exists."""
    return when(lambda edit: edit.new == value, risk)


def changed_to(value: Any, risk: Risk) -> Judge:
    return existing(set_to(value, risk))


def existing(judge: Judge) -> Judge:
    """For a judge of protection, which a new resource has none of to lose."""
    return lambda edit: () if edit.creating else judge(edit)


def along(order: Sequence[Any], risk: Risk) -> Judge:
    """The value moves towards the end of `order`. From or to any other value, it may have."""

    def judge(edit: Edit) -> Iterable[Risk]:
        if edit.old not in order or edit.new not in order:
            return (maybe(risk),)
        return (risk,) if order.index(edit.new) > order.index(edit.old) else ()

    return existing(judge)


def assessed(risks: Risks, spec: Any, changes: Sequence[Change]) -> tuple[Change, ...]:
    """One object's changes, with the risks of each difference filled in."""
    created = {change.subject for change in changes if change.verb is Verb.CREATE}
    beside = {each.field: each for change in changes for each in change.differences}

    def judged(each: Difference, subject: str) -> Difference:
        edit = Edit(each.field, each.old, each.result, subject in created, beside, spec)
        judges = (judge for glob, judge in risks.judges.items() if fnmatchcase(each.field, glob))
        judge = next(judges, None)
        return replace(each, risks=tuple(judge(edit)) if judge else (UNJUDGED,))

    return tuple(
        replace(change, differences=tuple(judged(it, change.subject) for it in change.differences))
        for change in changes
    )


def closes(risks: Risks, spec: Any, field: str, old: Any, new: Any) -> bool:
    """Whether an edit of a plain value makes things safer: going back would be dangerous."""
    judge = risks.judges.get(field)
    if not (judge and isinstance(new, str | bool) and type(old) is type(new) and old != new):
        return False
    undoing = judge(Edit(field, new, old, False, {}, spec))
    return any(risk.certain and risk.danger is not Danger.REMOVAL for risk in undoing)
