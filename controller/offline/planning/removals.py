"""Plans an object's deletion policy, when it is removed or comes to point elsewhere."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from msgspec import structs

from controller.api.base import Managed
from controller.api.provider import Provider
from controller.api.reasons import Reason
from controller.api.references import Ref
from controller.lifecycle.bars import stamp
from controller.lifecycle.comparison import Comparison, ParentGone, Prepared
from controller.lifecycle.decide.deletion import Delete, Leave, Wait, deletion, owned_by_another
from controller.lifecycle.decide.limits import DEFAULT_LIMITS, strictest
from controller.lifecycle.decide.location import Location, provider_named
from controller.lifecycle.decide.ownership import Conflict
from controller.lifecycle.decide.removals import removal
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Suspended
from controller.offline.planning.entries import Asked, Entry, Mode, caveats, steps_of
from controller.offline.planning.predict import predict
from controller.offline.planning.session import Session

# Creation times. Ownership goes by age, and an object of the base is older than one that is added.
IN_BASE, ADDED = "0", "1"


async def plan_removal(session: Session, after: ObjectCache, ref: Ref, obj: Managed) -> Entry:
    """Plans the deletion policy at the location in status. `after` holds the objects that stay."""
    decided = deletion(after, ref.kind, obj)
    entry = await _carried_out(session, after, ref, obj, decided)
    if isinstance(decided, Leave):
        return replace(entry, warnings=tuple(_order_matters(after, obj, decided.heir)))
    return replace(entry, removal=asked(after, ref, obj))


def asked(after: ObjectCache, ref: Ref, obj: Managed) -> Asked | None:
    """The removal of an object's resource, as the limits count it, whatever it would wait for."""
    counted = removal(ref.kind, obj)
    provider = (each for each in after.providers() if each.metadata.name == counted.provider)
    always = counted.always_limited
    return next((Asked(it, counted.is_repository, always_limited=always) for it in provider), None)


def asked_by_edits(seen: Comparison, provider: Provider) -> tuple[Asked, ...]:
    """One for each change that says it is a removal. All of an offboarding's are one."""
    offboards = not seen.obj.spec.declares
    removals = filter(None, (it.removes for it in seen.changes))
    each = [Asked(provider, False, it.by_policy, offboards=offboards) for it in removals]
    return tuple(each[:1] if offboards else each)


def _order_matters(after: ObjectCache, obj: Managed, heir: Ref | None) -> Iterator[str]:
    """Warns if only an object that the same change adds keeps the resource from being removed."""
    successor = heir and after.get(heir)
    if successor and successor.metadata.creation_timestamp == ADDED:
        home = provider_named(after, obj.status.provider_config_ref).spec.home
        limits = strictest(after.providers(), home)
        limits = limits or (DEFAULT_LIMITS if obj.provenance.maker else None)
        if not (limits and limits.delay):
            yield (
                f"the order matters: if this goes before {heir} is applied, its deletion policy, "
                f"{obj.spec.deletion_policy}, takes effect; first set it to Orphan, or set "
                "spec.removals.delay on the provider"
            )


async def _carried_out(
    session: Session, after: ObjectCache, ref: Ref, obj: Managed, decided: Leave | Wait | Delete
) -> Entry:
    policy = obj.spec.deletion_policy
    match decided:
        case Leave(note):
            return _noted(ref, note)
        case Wait(Suspended()):
            return _noted(ref, f"suspended: its deletion policy, {policy}, applies on resuming")
        case Wait(problem):
            return _noted(ref, f"its deletion policy, {policy}, waits: {problem.message}")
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
    notes = (*_bar_others(after, seen), *caveats(seen.changes))
    return Entry(ref, Mode.REMOVED, steps_of(seen.changes), notes=notes)


def _bar_others(after: ObjectCache, seen: Comparison) -> Iterator[str]:
    """Bars the objects that would undo the removal, and gives a note on each."""
    for ref in seen.observation.bars:
        obj = cast(Managed, after.get(ref))
        edited = obj.status.applied_spec not in ("", obj.spec.fingerprint())
        if edited or obj.metadata.creation_timestamp == ADDED:
            yield f"{ref} is new or edited: if it is applied after this removal, it undoes it"
            continue
        barred = stamp(obj, seen.obj.scope.organization)
        annotations = structs.replace(obj.metadata.annotations, barred=barred)
        metadata = structs.replace(obj.metadata, annotations=annotations)
        after.stores[ref.kind].watched_change(metadata.key, structs.replace(obj, metadata=metadata))
        yield f"{ref} stays declared, and will report {Reason.USER_ABSENT} and not undo this"


def _noted(ref: Ref, note: str) -> Entry:
    return Entry(ref, Mode.REMOVED, notes=(note,) if note else ())
