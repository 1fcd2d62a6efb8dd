"""The result of a plan. It holds no request and no hidden value, so all of it may be shown."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from controller.api.provenance import Given
from controller.api.provider import Provider
from controller.api.references import Ref
from controller.lifecycle.change import Change, Danger, Difference, Risk, Verb
from controller.lifecycle.decide.limits import Count, Limits
from controller.lifecycle.problems import problem_of


class Mode(StrEnum):
    MANAGED = "managed"
    # Its steps are drift: applying the manifest would report them, and not take them.
    OBSERVED = "observed"
    SUSPENDED = "suspended"
    # It is in the base and no longer in the manifests.
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Step:
    """All that would happen to one external resource, in however many requests."""

    verb: Verb
    subject: str
    differences: tuple[Difference, ...] = ()
    # Those of the step as a whole. Each difference has its own.
    risks: tuple[Risk, ...] = ()

    @property
    def dangers(self) -> dict[Danger, bool]:
        """Each danger that it holds, and whether that is certain."""
        risks = (*self.risks, *(risk for each in self.differences for risk in each.risks))
        held = (danger for danger in Danger if any(risk.danger is danger for risk in risks))
        return {it: any(risk.certain for risk in risks if risk.danger is it) for it in held}


class Asked(NamedTuple):
    """A removal that counts against the limits of this provider's organisation."""

    provider: Provider
    is_repository: bool
    # It is held even if it fits the limits.
    needs_approval: bool = False
    offboards: bool = False
    # Where no provider sets limits, it has the default ones.
    always_limited: bool = False


class Made(NamedTuple):
    """What a generated object comes from."""

    # A policy, or the object that has the list.
    maker: Ref
    # The list's field, or the name of the policy's entry. Empty for a stand-in.
    part: str = ""


class Outcome(StrEnum):
    """What becomes of an undeclared thing."""

    REPORT = "report"
    PRUNE = "prune"
    # It is pruned once a person has approved.
    APPROVE = "approve"


class Found(NamedTuple):
    """A thing that no object would declare."""

    collection: str
    name: str
    # For people: "deploy key flux of api".
    subject: str
    invited: bool
    outcome: Outcome
    # Why `Remove` leaves it.
    kept: str


class Tally(NamedTuple):
    """The removals of one organisation, against its limits."""

    organization: str
    asked: Count
    limits: Limits | None
    # A provider is not among the files, and may have other limits.
    unseen: bool
    # The limit that they pass.
    excess: str
    # How many are known to be held.
    held_count: int
    prunings: int
    # How many have limits even where no provider sets any.
    always_limited: int
    # How many prunings, and how many edits, are held whatever the limits.
    needing_approval: int
    edits_needing_approval: int
    # They are offboardings, which are counted apart from the organisation's other removals.
    offboards: bool = False

    @property
    def held(self) -> bool | None:
        """Whether any is held. `None` if that depends on a provider that is not among the files."""
        return None if self.unseen and not self.held_count else bool(self.held_count)


@dataclass(frozen=True, slots=True)
class Entry:
    """What would become of one object."""

    ref: Ref
    mode: Mode = Mode.MANAGED
    # Only what is known to differ. A field in one of them can still be unknown.
    steps: tuple[Step, ...] = ()
    unknowns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # Edits that change nothing in GitHub now, and let more be changed or destroyed later.
    policy_notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    # Why it could not become Ready, as "Reason: message".
    error: str = ""
    removal: Asked | None = None
    # One for each of its changes that says it is a removal.
    removing_edits: tuple[Asked, ...] = ()
    # `None` unless its spec watches a collection. Each that is pruned has a step, and is counted.
    undeclared: tuple[Found, ...] | None = None
    prunings: tuple[Asked, ...] = ()
    made: Made | None = None
    # If lists or policies have a say in it: the repository that it is, or is in.
    repository: str = ""
    # Of a repository: what its policies give.
    given: tuple[Given, ...] = ()
    # Of a generated object: the one that it gives way to.
    overridden: Ref | None = None
    # Of a policy: the repositories that it selects.
    selected: tuple[str, ...] | None = None
    # Of a provider.
    tally: Tally | None = None


def covers(path: str, field: str) -> bool:
    """Whether a difference in `field` is about what a policy gives at `path`.

    `labels.bug` covers `labels[Bug].color`, and `pages.source.branch` covers `pages.source`.
    """
    one, other = (f"{it.replace('[', '.').replace(']', '').casefold()}." for it in (path, field))
    return one.startswith(other) or other.startswith(one)


def described(error: Exception) -> str:
    problem = problem_of(error)
    return f"{problem.reason}: {problem.message}"


def steps_of(changes: Iterable[Change]) -> tuple[Step, ...]:
    """One step for each run of changes to the same subject."""
    steps = []
    for subject, group in groupby((each for each in changes if each.certain), lambda c: c.subject):
        related = list(group)
        fields = [_shown(each) for change in related for each in change.differences]
        if related[0].verb is Verb.CREATE:
            fields = [replace(each, old=None) for each in (*fields, *related[0].details)]
        deletes = any(change.verb is Verb.DELETE for change in related)
        risks = (Risk(Danger.REMOVAL),) if deletes else ()
        steps.append(Step(related[0].verb, subject, tuple(fields), risks))
    return tuple(steps)


def caveats(changes: Iterable[Change]) -> tuple[str, ...]:
    return tuple(change.caveat for change in changes if change.caveat)


def _shown(difference: Difference) -> Difference:
    if difference.hidden:
        return replace(difference, old=None, new=None, outcome=None)
    old, new = difference.display or (difference.old, difference.new)
    # Two IDs can go by one name, and then only the IDs show what changes.
    return difference if old == new else replace(difference, old=old, new=new)
