"""Decides whether to apply an object's deletion policy, when it is deleted or points elsewhere."""

from typing import NamedTuple

from controller.api.base import ORPHAN, Managed, ManagedSpec
from controller.api.reasons import Reason
from controller.api.references import Ref
from controller.lifecycle.decide import tenancy
from controller.lifecycle.decide.admission import check_readable, suspension
from controller.lifecycle.decide.claimants import possible_heir
from controller.lifecycle.decide.location import Location, recorded_location
from controller.lifecycle.decide.ownership import Conflict, Ownership
from controller.lifecycle.identity import left_by_repin
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Polling, Problem

HANDED_OVER = "HandedOver"


class Leave(NamedTuple):
    """GitHub stays as it is, and the object may go."""

    # Empty if the object has no resource to leave.
    note: str = ""
    # The reason of an Event, where people would not expect this from the spec alone.
    event: str = ""
    warning: bool = False
    # The object that declares the resource too, and takes it over.
    heir: Ref | None = None


class Wait(NamedTuple):
    """The policy is applied once this is over."""

    problem: Problem


class Delete(NamedTuple):
    """The policy is applied now, at the location that status records."""

    location: Location


_OBSERVED = Leave("left in GitHub: it is only observed")
_ORPHANED = Leave("left in GitHub: its deletion policy is Orphan")
_LET_BACK = Leave("nothing changes in GitHub, but the user is no longer kept out")


def deletion(cache: ObjectCache, kind: str, obj: Managed) -> Leave | Wait | Delete:
    """Raises if the policy calls for a change, and the spec or the provider cannot be used."""
    if not (obj.status.has_identity or obj.status.pending_create):
        return Leave()
    if obj.status.observing or obj.spec.observes:
        return _OBSERVED
    if left_by_repin(obj):
        why = f"{obj.spec.pin_field} now pins another than {obj.status.scope_name}"
        return Leave(f"left as it is in GitHub: {why} (ID {obj.status.external_id})", "Released")
    if obj.spec.deletion_policy == ORPHAN:
        return (
            _LET_BACK if isinstance(obj.spec, ManagedSpec) and not obj.spec.declares else _ORPHANED
        )
    check_readable(obj)
    location = recorded_location(cache, obj)
    if location.provider.spec.observes:
        return _OBSERVED
    if not tenancy.admitted_at(kind, obj, location):
        why = tenancy.denied(location.provider, kind, obj).message
        return Leave(f"left as it is in GitHub: {why}", Reason.ACCESS_DENIED, warning=True)
    if suspended := suspension(obj, location.provider):
        return Wait(suspended)
    if handover := _handover(Ownership(cache, kind), kind, obj, location):
        return handover
    if heir := possible_heir(cache, kind, obj, location):
        message = f"{heir} may mean the same, and cannot take over yet; correct or delete that"
        return Wait(Polling(Reason.REMOVAL_HELD, message))
    return Delete(location)


def owned_by_another(conflict: Conflict) -> Leave:
    return Leave(f"left in GitHub for {conflict.owner}, which owns it", HANDED_OVER)


def _handover(ownership: Ownership, kind: str, obj: Managed, location: Location) -> Leave | None:
    if successor := ownership.successor(obj, location):
        heir = Ref(kind, successor.metadata.key)
        return Leave(f"left in GitHub for {heir}, which declares it too", HANDED_OVER, heir=heir)
    try:
        ownership.check(obj, location)
    except Conflict as conflict:
        return owned_by_another(conflict)
    return None
