"""What a deletion policy would do, when an object is removed or comes to point elsewhere."""

from collections.abc import Iterable
from typing import cast

from controller.api.access import COLLABORATOR
from controller.api.base import ORPHAN, Managed
from controller.api.membership import MEMBER, TEAM_MEMBERSHIP
from controller.api.provider import Provider
from controller.api.references import TEAM, Ref, provider_ref
from controller.lifecycle.comparison import ParentGone
from controller.lifecycle.decide.location import Location, at_home
from controller.lifecycle.decide.ownership import Ownership, admitted_at
from controller.lifecycle.kind import Site
from controller.lifecycle.object_cache import ObjectCache, folded
from controller.offline.planning.entries import Entry, Mode, steps_of
from controller.offline.planning.session import Session


async def delete_external(
    session: Session, before: ObjectCache, after: ObjectCache, ref: Ref, obj: Managed
) -> Entry:
    """At the place that status records."""
    if not obj.status.has_identity:
        return Entry(ref, Mode.REMOVED)
    name = provider_ref(obj.status.provider_config_ref)
    location = Location(cast(Provider, after.get(name) or before.get(name)), obj.status.scope_ref)
    if why := _spared(after, ref, obj, location):
        return Entry(ref, Mode.REMOVED, notes=(why,))
    site = Site(location.provider.spec.organization, deleting=True)
    try:
        seen = await session.compare(ref, obj, location, site)
    except ParentGone:
        return Entry(ref, Mode.REMOVED)
    if seen.obstacle:
        raise seen.obstacle
    if ref.kind == TEAM and seen.changes:
        await session.overlay(location.provider).team_gone(obj.status.external_id)
    notes = _left_behind(after, ref, obj, location) if seen.changes else ()
    return Entry(ref, Mode.REMOVED, steps_of(seen.changes, obj, before), notes=notes)


def _left_behind(after: ObjectCache, ref: Ref, obj: Managed, location: Location) -> tuple[str, ...]:
    """GitHub takes a member's grants away with them, and the objects that stay put them back."""
    if ref.kind != MEMBER.kind:
        return ()
    return tuple(
        f"{Ref(kind, each.metadata.key)} still declares this user, and would invite them again"
        for kind in (TEAM_MEMBERSHIP.kind, COLLABORATOR.kind)
        for each in cast(Iterable[Managed], after.stores[kind].values())
        if folded(each.spec.external_name) == folded(obj.spec.external_name)
        and at_home(each.status, location.provider)
        and not each.spec.observes
    )


def _spared(after: ObjectCache, ref: Ref, obj: Managed, location: Location) -> str:
    provider = location.provider.spec
    if obj.status.observing or provider.observes:
        return "left in GitHub: it is only observed"
    if obj.spec.deletion_policy == ORPHAN:
        return "left in GitHub: its deletion policy is Orphan"
    if not admitted_at(ref.kind, obj, location):
        return "left in GitHub: its provider does not admit it"
    if obj.spec.suspended or provider.suspended:
        return f"suspended: its deletion policy, {obj.spec.deletion_policy}, applies on resuming"
    if heir := Ownership(after, ref.kind).successor(obj, location):
        return f"left in GitHub for {Ref(ref.kind, heir.metadata.key)}, which declares it too"
    return ""
