"""Tells a change that a policy makes from a repository's own, and finds whom it passes by."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from controller.api.references import POLICY, REPOSITORY
from controller.lifecycle.change import Difference, Verb
from controller.offline.planning.entries import Entry, Mode, Step, covers


class Cause(NamedTuple):
    """What in a policy asks for a change."""

    policy: str
    kind: str
    # The name of an entry of its resources, or else the path of a setting.
    part: str
    # The field that changes. Empty for a create or a delete.
    field: str = ""
    # The entry is no longer given there, and this is its deletion policy.
    dropped: bool = False


class Exempt(Enum):
    """Why a selected repository does not get a change. If several hold, the first is given."""

    FAILS = "with an error"
    TIED = "where policies tie"
    HAS_IT = "where it is already so"
    UNKNOWN = "where that is unknown"
    RESTS = "suspended or only observed"
    OVERRIDES = "where it is overridden"


def by_cause(entry: Entry, step: Step) -> Iterator[tuple[Cause | None, Step]]:
    """Each field of a policy's is a change of its own, since repositories lack different ones."""
    if step.verb is not Verb.UPDATE or step.risks or not step.differences:
        pruned = step.verb is Verb.DELETE and entry.mode is not Mode.REMOVED
        yield None if pruned else _entry_cause(entry), step
        return
    causes = [(_cause(entry, each), each) for each in step.differences]
    yield from ((cause, replace(step, differences=(it,))) for cause, it in causes if cause)
    if own := tuple(each for cause, each in causes if not cause):
        yield None, replace(step, differences=own)


class Reach:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._policies = {it.ref.key.name: it for it in entries if it.ref.kind == POLICY}
        # By policy and repository.
        self._governed: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            maker = entry.made and entry.made.maker
            names = {each.name for each in entry.given}
            names |= {maker.key.name} if maker and maker.kind == POLICY else set()
            for name in names if entry.mode is not Mode.REMOVED else ():
                self._governed[name, entry.repository].append(entry)

    def exceptions(self, cause: Cause, *, observed: bool) -> dict[Exempt, list[str]]:
        """The selected repositories in which nothing changes for this cause."""
        mode = Mode.OBSERVED if observed else Mode.MANAGED
        found: dict[Exempt, list[str]] = {each: [] for each in Exempt}
        for repository in self._policies[cause.policy].selected or ():
            governed = self._governed[cause.policy, repository]
            about = [each for each in governed if _carries(each, cause)]
            if not any(each.mode is mode and _changes(each, cause) for each in about):
                found[_why_not(cause, mode, governed, about)].append(repository)
        return {why: names for why, names in found.items() if names}


def _entry_cause(entry: Entry) -> Cause | None:
    made = entry.made
    if made and made.maker.kind == POLICY and made.part:
        return Cause(
            made.maker.key.name, entry.ref.kind, made.part, dropped=entry.mode is Mode.REMOVED
        )
    return None


def _cause(entry: Entry, difference: Difference) -> Cause | None:
    if cause := _entry_cause(entry):
        return cause._replace(field=difference.field)
    paths = ((it.name, path) for it in entry.given for path in (*it.enforced, *it.defaults))
    giving = (each for each in paths if covers(each[1], difference.field))
    return next((Cause(name, REPOSITORY, path, difference.field) for name, path in giving), None)


def _carries(entry: Entry, cause: Cause) -> bool:
    """Whether this is the object by which the policy would make the change."""
    if cause.kind != REPOSITORY:
        return _entry_cause(entry) == cause._replace(field="")
    given = (each for each in entry.given if each.name == cause.policy)
    return any(cause.part in (*each.enforced, *each.defaults) for each in given)


def _changes(entry: Entry, cause: Cause) -> bool:
    """Any change of the thing as a whole counts, and is shown in its own place."""
    return any(
        not cause.field
        or step.verb is Verb.CREATE
        or any(each.field == cause.field for each in step.differences)
        for step in entry.steps
    )


def _why_not(cause: Cause, mode: Mode, governed: list[Entry], about: list[Entry]) -> Exempt:
    acting = [each for each in about if each.mode is mode and not each.overridden]
    given = (it for each in governed for it in each.given if it.name == cause.policy)
    path = cause.part if cause.kind == REPOSITORY else f"resources.{cause.part}"
    if any(each.error for each in about):
        return Exempt.FAILS
    if any(path in each.conflicts for each in given):
        return Exempt.TIED
    if acting:
        return Exempt.UNKNOWN if all(each.unknowns for each in acting) else Exempt.HAS_IT
    return Exempt.RESTS if any(not each.overridden for each in about) else Exempt.OVERRIDES
