"""Says how far the objects of a list or a policy have come, and sums that up for its status."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, cast

from controller.api.base import AnyObject, Managed, ManagedSpec, Status
from controller.api.lists import MAX_NAMED, EntryCounts, Unready
from controller.api.provenance import Need, Rank
from controller.api.reasons import APPLIED, READY, REMOVAL_WAITS, STALLED, Phase, Reason
from controller.api.references import Ref

MAX_MESSAGE = 200

# GitHub's own no to a spec. An outage, an archived repository or a missing Secret is none.
_REFUSALS = (Reason.CHANGE_NOT_APPLIED, Reason.PERMISSION_MISSING, Reason.RECONCILIATION_FAILED)
_BLOCKS = (Reason.CHANGE_NOT_APPLIED, Reason.RECONCILIATION_FAILED, Reason.NAME_TAKEN)
_WAITS = (Reason.ROLLOUT_HALTED, Reason.RATE_LIMITED, Reason.AWAITING_GITHUB)

Governed = Iterable[tuple[Ref, AnyObject]]


class Progress(IntEnum):
    """A repository has come as far as the last of its objects."""

    READY = 0
    DRIFTED = 1
    UNDER_WAY = 2
    FAILING = 3


class Rollout(NamedTuple):
    # How many repositories are at each stage.
    counts: dict[Progress, int]
    failures: tuple[Unready, ...]
    # How many objects are no longer yielded, and have yet to go.
    leaving: int


def progress(obj: AnyObject) -> Progress:
    status = obj.status
    if not obj.generation_observed or obj.provenance.need is Need.WAIT:
        return Progress.UNDER_WAY
    if status.reason == Reason.DRIFT_DETECTED:
        return Progress.DRIFTED
    if status.ready or status.reason in APPLIED:
        return Progress.READY
    waits = status.phase != Phase.DEGRADED or status.reason in _WAITS
    return Progress.UNDER_WAY if waits else Progress.FAILING


def has_refused(obj: AnyObject) -> bool:
    """Whether GitHub has refused the object's present spec, which was never applied."""
    stalled = obj.status.condition(STALLED)
    if not (stalled and stalled.reason in _REFUSALS and obj.generation_observed):
        return False
    return not (obj.metadata.deleting or is_applied(obj))


def is_stuck(status: Status) -> bool:
    """Whether a repository's object has met something that may keep its other changes back."""
    return status.reason in _BLOCKS and status.condition(STALLED) is not None


def may_have_refused(obj: AnyObject) -> bool:
    """For a repository's own object, whose owner may have asked for what GitHub has refused."""
    own = obj.provenance.maker is None and obj.status.has_identity
    gets_values = any(each.digest for each in obj.provenance.policies)
    return own and gets_values and has_refused(obj) and is_stuck(obj.status)


def has_accepted(obj: AnyObject) -> bool:
    """Whether a stand-in has shown that GitHub takes the policies' values, if they come alone."""
    if obj.provenance.rank is not Rank.ASIDE or obj.spec.observes or not obj.generation_observed:
        return False
    return is_applied(obj) or obj.status.reason in REMOVAL_WAITS


def is_applied(obj: AnyObject) -> bool:
    spec = obj.spec
    applied = cast(Managed, obj).status.applied_spec
    return isinstance(spec, ManagedSpec) and applied == spec.fingerprint()


def entry_counts(governed: Governed) -> EntryCounts | None:
    found = list(governed)
    others = [(ref, obj) for ref, obj in found if not _is_ready(obj)]
    named = heapq.nsmallest(MAX_NAMED, others, key=lambda it: (-progress(it[1]), it[0]))
    listed = tuple(_unready(ref, obj, _entry_name(obj)) for ref, obj in named)
    counts = EntryCounts(count=len(found), ready=len(found) - len(others), not_ready=listed)
    return counts if found else None


def rollout(governed: Governed) -> Rollout:
    worst: dict[str, Progress] = defaultdict(lambda: Progress.READY)
    troubled, leaving = [], 0
    for ref, obj in governed:
        if subject := obj.provenance.subject:
            reached = _progress_in_rollout(obj)
            worst[subject] = max(worst[subject], reached)
            if reached in (Progress.FAILING, Progress.DRIFTED):
                troubled.append((-reached, subject, ref, obj))
        else:
            leaving += 1
    first = heapq.nsmallest(MAX_NAMED, troubled, key=lambda each: each[:3])
    stages = list(worst.values())
    return Rollout(
        {each: stages.count(each) for each in Progress},
        tuple(_unready(ref, obj, subject) for _, subject, ref, obj in first),
        leaving,
    )


def policy_conflict(name: str, governed: Governed) -> str:
    """The first thing on which a policy ties with another, in words. Empty if there is none."""
    tied = (
        (obj.provenance.subject, given.conflicts[0], obj.provenance.policies)
        for _, obj in governed
        for given in obj.provenance.policies
        if given.name == name and given.conflicts
    )
    if (first := min(tied, key=lambda each: each[:2], default=None)) is None:
        return ""
    subject, field, policies = first
    others = ", ".join(it.name for it in policies if it.conflicts and it.name != name)
    return f"{field} of {subject} is left alone: {others} has the same priority, and disagrees"


def _progress_in_rollout(obj: AnyObject) -> Progress:
    """A repository's owner may suspend it, or only observe it. A stand-in then enforces."""
    rests = obj.spec.suspended or (obj.spec.observes and obj.provenance.rests)
    if rests and obj.generation_observed:
        return Progress.READY
    return Progress.UNDER_WAY if obj.metadata.deleting else progress(obj)


def _is_ready(obj: AnyObject) -> bool:
    return obj.status.ready and obj.generation_observed and not obj.metadata.deleting


def _entry_name(obj: AnyObject) -> str:
    return obj.spec.shown_name if isinstance(obj.spec, ManagedSpec) else obj.metadata.name


def _unready(ref: Ref, obj: AnyObject, name: str) -> Unready:
    ready = obj.status.condition(READY)
    if ready is None or ready.is_true:
        return Unready(name=name, object=str(ref))
    return Unready(
        name=name, object=str(ref), reason=ready.reason, message=ready.message[:MAX_MESSAGE]
    )
