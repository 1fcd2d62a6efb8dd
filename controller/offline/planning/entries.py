"""The result of a plan. It holds no request and no hidden value, so all of it may be shown."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby
from typing import Any

from controller.api.base import Managed, ScopeRef
from controller.api.references import REPOSITORY, TEAM, Ref
from controller.api.ruleset import RulesetSpec, RulesetStatus
from controller.api.team import TeamStatus
from controller.lifecycle.change import Change, Difference, Verb
from controller.lifecycle.object_cache import ObjectCache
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
    """All that would happen to one thing, in however many requests."""

    verb: Verb
    subject: str
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True, slots=True)
class Entry:
    """What would become of one object."""

    ref: Ref
    mode: Mode = Mode.MANAGED
    # Only what is known to differ. A field in one of them can still be unknown.
    steps: tuple[Step, ...] = ()
    unknowns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # Why it could not become Ready, as "Reason: message".
    error: str = ""


def described(error: Exception) -> str:
    problem = problem_of(error)
    return f"{problem.reason}: {problem.message}"


def steps_of(changes: Iterable[Change], obj: Managed, cache: ObjectCache) -> tuple[Step, ...]:
    steps = []
    for subject, group in groupby((each for each in changes if each.certain), lambda c: c.subject):
        related = list(group)
        verb = related[0].verb
        fields = [each for change in related for each in change.differences]
        if verb is Verb.CREATE:
            fields = [replace(each, old=None) for each in (*fields, *_rule_parameters(obj))]
        steps.append(Step(verb, subject, tuple(_shown(each, obj, cache) for each in fields)))
    return tuple(steps)


def _rule_parameters(obj: Managed) -> Iterator[Difference]:
    """An Event for a new ruleset leaves these out, but a reviewer needs them."""
    rules = obj.spec.rules if isinstance(obj.spec, RulesetSpec) else ()
    for kind, parameters in {rule.type: rule.parameters or {} for rule in rules}.items():
        for name, value in parameters.items():
            yield Difference(f"rules.{kind}.{name}", None, value)


def _shown(difference: Difference, obj: Managed, cache: ObjectCache) -> Difference:
    """Names take the place of IDs, which say little to a person and may be made up."""

    def named(values: Any) -> Any:
        if values and difference.field == "selectedRepositoryRefs":
            return sorted((_repository(number, cache) for number in values), key=str)
        if values and difference.field == "bypassActors":
            return sorted(_actor(label, obj, cache) for label in values)
        return values

    if difference.hidden:
        return replace(difference, old=None, new=None)
    return replace(difference, old=named(difference.old), new=named(difference.new))


def _repository(number: int, cache: ObjectCache) -> str | int:
    declaring = cache.recording(REPOSITORY, ScopeRef(), number)
    return min((each.metadata.name for each in declaring), default=number)


def _actor(label: str, obj: Managed, cache: ObjectCache) -> str:
    """`label` is as in "Team 12 always"."""
    ids = obj.status.bypass_actor_ids if isinstance(obj.status, RulesetStatus) else None
    kind, number, *mode = label.split(" ")
    declared = (actor.split(" ", 1) for actor, each in (ids or {}).items() if str(each) == number)
    names = [name for sort, name in declared if sort == kind.lower()]
    if kind == "Team" and number.isdigit():
        teams = (each.status for each in cache.recording(TEAM, ScopeRef(), int(number)))
        names += (status.slug for status in teams if isinstance(status, TeamStatus))
    return " ".join([kind, names[0], *mode]) if names else label
