"""Sorts what a look has found into what is known, what is unknown and what is wrong."""

from dataclasses import replace

from controller.api.actions import SecretStatus
from controller.api.base import Managed
from controller.api.reasons import Reason
from controller.api.repository import RepositoryStatus
from controller.api.ruleset import RulesetStatus
from controller.api.team import TeamStatus
from controller.lifecycle.change import Verb
from controller.lifecycle.comparison import Comparison
from controller.lifecycle.problems import Invited, Polling, Problem
from controller.offline.planning.entries import Entry, described

RENAME = "new, unless spec.name was edited: that would be a rename, which only --base shows"
SECRET_CONTENT = "the value: GitHub does not show what a secret holds"
ARCHIVED_ROLE = "the role: on an archived repository, GitHub may show any team's as pull"

_RENAMEABLE = (RepositoryStatus, TeamStatus, RulesetStatus)


def judged(entry: Entry, obj: Managed, seen: Comparison, *, has_base: bool) -> Entry:
    unknowns, notes, error = [], [*entry.notes, seen.observation.note], ""
    if any(each.unknown for change in seen.changes for each in change.differences):
        unknowns.append(_unknown_value(obj, seen))
    if not has_base and _may_be_renamed(obj, seen):
        unknowns.append(RENAME)
    if seen.observation.doubt:
        unknowns.append(seen.observation.doubt)
    problem = seen.problem
    if isinstance(problem, Invited):
        notes.append(problem.message)
    elif problem and masked_by_archiving(seen) and not obj.status.has_identity:
        unknowns.append(ARCHIVED_ROLE)
    elif problem and _rests_on_the_value(obj, seen, problem):
        unknowns.append(_unknown_value(obj, seen))
    elif problem and (_undecidable(problem) or (not has_base and _former_name(problem))):
        unknowns.append(problem.message)
    elif problem:
        error = described(problem)
    return replace(entry, unknowns=tuple(unknowns), notes=tuple(filter(None, notes)), error=error)


def masked_by_archiving(seen: Comparison) -> bool:
    """Whether it is a team's grant that reads as pull, as any may on an archived repository."""
    fields, repository = seen.observation.fields, seen.site.repository
    lowest = "team_id" in fields and fields.get("permission") == "pull"
    return lowest and repository is not None and repository.archived


def _may_be_renamed(obj: Managed, seen: Comparison) -> bool:
    in_new_repository = seen.site.repository is not None and seen.site.repository.id < 0
    creates = any(change.verb is Verb.CREATE for change in seen.changes)
    return creates and isinstance(obj.status, _RENAMEABLE) and not in_new_repository


def _rests_on_the_value(obj: Managed, seen: Comparison, problem: Problem) -> bool:
    """Whether it stops a write that may not be needed at all."""
    source = seen.site.source
    unknown = source is not None and (source.unknown or isinstance(obj.status, SecretStatus))
    stops = problem.reason == Reason.REPOSITORY_ARCHIVED or problem.message == seen.site.unprotected
    return unknown and stops and seen.observation.exists


def _undecidable(problem: Problem) -> bool:
    """The operator's credential may see more, and a reviewer may gain access through a team."""
    lacks_access = isinstance(problem, Polling) and "GitHub has no" not in problem.message
    return lacks_access or problem.reason == Reason.PERMISSION_MISSING


def _former_name(problem: Problem) -> bool:
    """An object that has recorded the repository would just set its name back."""
    return problem.reason == Reason.NAME_TAKEN and "former name" in problem.message


def _unknown_value(obj: Managed, seen: Comparison) -> str:
    source = obj.spec.source(obj.metadata.namespace)
    if source and seen.site.source and seen.site.source.unknown:
        return f"the value: the key {source.key} of {source.ref} is not among the files"
    return SECRET_CONTENT
