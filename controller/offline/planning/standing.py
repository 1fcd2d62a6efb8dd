"""The operator's steps before a comparison, and the statuses that a plan records in its place."""

from collections.abc import Mapping

from msgspec import structs

from controller.api.base import AnyObject, Condition, Managed, ManagedStatus, Object, Status
from controller.api.provenance import OVERRIDDEN, Need
from controller.api.reasons import READY, Reason
from controller.api.references import SECRET, Ref, SourceRef
from controller.lifecycle.cluster import Source
from controller.lifecycle.comparison import Comparison
from controller.lifecycle.decide.admission import admit, suspension
from controller.lifecycle.decide.location import (
    Location,
    ParentChain,
    with_provider,
    without_identity,
)
from controller.lifecycle.decide.ownership import Conflict, Ownership
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Waiting
from controller.offline.planning.entries import Mode

Values = Mapping[Ref, Mapping[str, bytes]]

_READY = Condition(type=READY, status="True", reason="Planned", message="", last_transition_time="")
_DRIFTED = structs.replace(_READY, status="False", reason=Reason.DRIFT_DETECTED)
_OVERRIDDEN = structs.replace(_READY, reason=OVERRIDDEN)


def admitted(cache: ObjectCache, ref: Ref, obj: Managed) -> tuple[Managed, ParentChain]:
    chain = admit(cache, ref.kind, obj, even_if_suspended=True).granted()
    # One that observed in the base owns nothing until `_claimed` has let it take over.
    status = structs.replace(obj.status, observing=obj.status.observing or chain.observes(obj))
    return structs.replace(obj, status=status), chain


def claimed(
    cache: ObjectCache, ref: Ref, obj: Managed, chain: ParentChain
) -> tuple[Managed, Location]:
    """The object as the owner of what it declares, unless it observes. Raises `Conflict`."""
    location, ownership = chain.location(), Ownership(cache, ref.kind)
    if not chain.observes(obj):
        ownership.check(obj, location)
        if obj.status.observing:
            obj = structs.replace(obj, status=ownership.take_over(obj, location))
    return obj, location


def sources(obj: Managed, values: Values) -> dict[str, Source]:
    return {name: _source(source, values) for name, source in obj.sources.items()}


def _source(source: SourceRef, values: Values) -> Source:
    """A value that a spec draws on. It is unknown if its Secret is not among the files."""
    data = values.get(source.ref, {})
    value = data.get(source.key)
    if value is None and data:
        raise Waiting(Reason.SOURCE_UNAVAILABLE, f"{source.ref} has no key {source.key}")
    if value is None:
        why = f"the value: the key {source.key} of {source.ref} is not among the files"
        return Source(b"", "unknown", unknown=why)
    return Source(value, "given", resource_version="1", sensitive=source.ref.kind == SECRET)


def observed(seen: Comparison, location: Location) -> ManagedStatus:
    status = with_provider(seen.obj.status.in_scope(seen.scope_ref), location.provider)
    return structs.replace(status, **seen.observation.fields)


def ready(status: ManagedStatus, obj: Managed) -> ManagedStatus:
    return structs.replace(status, conditions=(_READY,), applied_spec=obj.spec.fingerprint())


def missing(status: ManagedStatus, chain: ParentChain) -> ManagedStatus:
    """The status of an observer that has found nothing."""
    return structs.replace(without_identity(status, chain.provider), conditions=(_DRIFTED,))


def outranked(obj: Managed, chain: ParentChain, conflict: Conflict) -> ManagedStatus:
    """The status of an object whose resource is another's."""
    status = without_identity(obj.status, chain.provider)
    if not conflict.overrides(obj):
        return status
    return structs.replace(status, owned_by=str(conflict.owner.key), conditions=(_OVERRIDDEN,))


def put(cache: ObjectCache, kind: str, obj: AnyObject, status: Status) -> None:
    cache.stores[kind].watched_change(obj.metadata.key, Object(obj.metadata, obj.spec, status))


def mode(cache: ObjectCache, ref: Ref, obj: Managed) -> Mode:
    if obj.provenance.need is Need.WAIT:
        return Mode.SUSPENDED
    chain = admit(cache, ref.kind, obj, even_if_suspended=True).chain
    if suspension(obj, chain.provider) if chain else obj.spec.suspended:
        return Mode.SUSPENDED
    return Mode.OBSERVED if (chain.observes(obj) if chain else obj.spec.observes) else Mode.MANAGED
