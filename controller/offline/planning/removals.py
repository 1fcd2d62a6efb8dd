"""Plans an object's deletion policy, when it is removed or comes to point elsewhere."""

from collections.abc import Iterator

from controller.api.base import Managed
from controller.api.provider import Provider
from controller.api.references import Ref
from controller.lifecycle.comparison import Comparison, ParentGone, Prepared
from controller.lifecycle.decide.deletion import Delete, Leave, Wait, deletion, owned_by_another
from controller.lifecycle.decide.location import Location, at_home
from controller.lifecycle.decide.ownership import Conflict
from controller.lifecycle.object_cache import ObjectCache
from controller.offline.planning.entries import Entry, Mode, steps_of
from controller.offline.planning.predict import predict
from controller.offline.planning.session import Session


async def plan_removal(session: Session, after: ObjectCache, ref: Ref, obj: Managed) -> Entry:
    """Plans the deletion policy at the location in status. `after` holds the objects that stay."""
    match deletion(after, ref.kind, obj):
        case Leave(note):
            return _noted(ref, note)
        case Wait():
            policy = obj.spec.deletion_policy
            return _noted(ref, f"suspended: its deletion policy, {policy}, applies on resuming")
        case Delete(location):
            try:
                return await _deleted(session, after, ref, obj, location)
            except ParentGone:
                return _noted(ref, "")
            except Conflict as conflict:
                return _noted(ref, owned_by_another(conflict).note)


async def _deleted(
    session: Session, after: ObjectCache, ref: Ref, obj: Managed, location: Location
) -> Entry:
    kind = session.kinds[ref.kind]
    seen = await session.compare(Prepared(kind, after, location, deleting=True), obj)
    if seen.obstacle:
        raise seen.obstacle
    await predict(kind, obj.status, seen, session.overlay(location.provider))
    notes = tuple(_cascades(after, seen, location.provider))
    return Entry(ref, Mode.REMOVED, steps_of(seen.changes), notes=notes)


def _cascades(after: ObjectCache, seen: Comparison, provider: Provider) -> Iterator[str]:
    """A note for each object that stays, though GitHub would remove its resource as well."""
    for cascade in filter(None, (change.cascade for change in seen.changes)):
        for ref, obj in after.tagged(cascade.tag):
            if at_home(obj.status, provider) and not obj.spec.observes:
                yield f"{ref} {cascade.consequence}"


def _noted(ref: Ref, note: str) -> Entry:
    return Entry(ref, Mode.REMOVED, notes=(note,) if note else ())
