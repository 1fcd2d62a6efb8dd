"""Takes each object through the steps of the lifecycle, and records in memory what it would."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import msgspec

from controller.api.access import TeamAccessSpec
from controller.api.actions import VARIABLE
from controller.api.base import AnyObject, Condition, Managed, Object
from controller.api.environment import EnvironmentSpec
from controller.api.reasons import READY, Reason
from controller.api.references import PROVIDER, SECRET, Ref
from controller.github.errors import Refused
from controller.github.state import role_named
from controller.lifecycle.change import Verb
from controller.lifecycle.comparison import Comparison, ParentGone
from controller.lifecycle.decide import tenancy
from controller.lifecycle.decide.location import (
    Location,
    ParentChain,
    parent_chain,
    with_provider,
    without_identity,
)
from controller.lifecycle.decide.ownership import Ownership, admitted
from controller.lifecycle.kind import AnyKind, Source
from controller.lifecycle.object_cache import ObjectCache, folded
from controller.lifecycle.problems import Problem, Waiting
from controller.lifecycle.reconcile.sources import (
    checked,
    inline_source,
    refuse_credential_as_source,
)
from controller.lifecycle.site import check_spec, draws_on_secret, seen_missing, site_of
from controller.offline.planning.entries import Entry, Mode, Step, described, steps_of
from controller.offline.planning.predict import predict
from controller.offline.planning.removals import delete_external
from controller.offline.planning.session import Access, Session
from controller.offline.planning.verdict import judged, masked_by_archiving
from controller.runtime.store import Store

Values = Mapping[Ref, Mapping[str, bytes]]

_DRIFTED = Condition(
    type=READY, status="False", reason=Reason.DRIFT_DETECTED, message="", last_transition_time=""
)


@dataclass(frozen=True, slots=True)
class Inputs:
    """Objects by kind, providers among them, and the data of the Secrets and ConfigMaps."""

    objects: Sequence[tuple[str, AnyObject]]
    values: Values = field(default_factory=dict, repr=False)


async def plan(
    kinds: Sequence[AnyKind], access: Access, head: Inputs, base: Inputs | None = None
) -> list[Entry]:
    """One entry for each object of `head`, and for each that has left `base`."""
    return await _Planner(Session(kinds, access), head, base).run()


class _Planner:
    def __init__(self, session: Session, head: Inputs, base: Inputs | None) -> None:
        self._session = session
        self._after = self._cache(head.objects)
        self._before = self._cache(base.objects if base else ())
        self._values = head.values
        self._has_base = base is not None
        # GitHub may hold a Secret's value under these names, wherever they are.
        self._concealed = {
            folded(cast(Managed, obj).spec.external_name)
            for ref, obj in (*self._before, *self._after)
            if ref.kind == VARIABLE.kind and draws_on_secret(obj)
        }
        # Objects that would not become Ready.
        self._unready: set[Ref] = set()

    async def run(self) -> list[Entry]:
        session, before, after = self._session, self._before, self._after
        await session.open((*before.providers(), *after.providers()))
        await session.visit("Reading the base", before, dict(before), self._recall)
        # An object that stays keeps what it had recorded, so an edited name reads as a rename.
        for ref, obj in list(after):
            if ref.kind != PROVIDER and (earlier := before.get(ref)):
                _put(after, ref, obj, earlier.status)
        removed = await self._removals(ref for ref, _ in before if after.get(ref) is None)
        session.check_logins()
        kept = await session.visit("Planning", after, dict(after), self._entry)
        # The operator keeps trying, and another change may clear the way: a child team's move.
        await session.settle_hierarchy()
        removed |= await self._removals(ref for ref, entry in removed.items() if entry.error)
        return [*kept.values(), *removed.values()]

    def _cache(self, objects: Iterable[tuple[str, AnyObject]]) -> ObjectCache:
        cache = ObjectCache({kind: Store() for kind in (PROVIDER, *self._session.kinds)})
        for kind, obj in objects:
            cache.stores[kind].watched_change(obj.metadata.key, obj)
        return cache

    async def _recall(self, ref: Ref, obj: Managed) -> None:
        """Records what a base object would have adopted. Its faults are past mending."""
        try:
            obj, found = _admit(self._before, ref, obj)
            location = _claim(self._before, ref, obj, found)
            site = site_of(self._before, obj, found, _source(obj, {}))
            seen = await self._session.compare(ref, obj, location, site)
        except (Problem, Refused, ParentGone):
            return
        status = _status(obj, location, seen)
        if masked_by_archiving(seen) and isinstance(obj.spec, TeamAccessSpec):
            status = msgspec.structs.replace(status, permission=role_named(obj.spec.permission))
        _put(self._before, ref, obj, status)

    async def _removals(self, refs: Iterable[Ref]) -> dict[Ref, Entry]:
        async def removal(ref: Ref, obj: Managed) -> Entry:
            try:
                return await delete_external(self._session, self._before, self._after, ref, obj)
            except (Problem, Refused) as error:
                return Entry(ref, Mode.REMOVED, error=described(error))

        step = "Planning removals"
        return await self._session.visit(step, self._before, refs, removal, children_first=True)

    async def _entry(self, ref: Ref, obj: Managed) -> Entry:
        mode = _mode(self._after, obj)
        try:
            entry = await self._planned(Entry(ref, mode), obj)
        except (Problem, Refused) as error:
            entry = Entry(ref, mode, error=described(error))
        except ParentGone as gone:
            error_text = described(Waiting(Reason.DEPENDENCY_UNAVAILABLE, str(gone)))
            entry = Entry(ref, mode, error=error_text)
        if mode is Mode.SUSPENDED:
            # It was looked at only so that what lives in it can be found.
            entry = Entry(ref, mode, notes=("suspended: nothing is done or compared",))
        if entry.error or mode is Mode.SUSPENDED or (mode is Mode.OBSERVED and entry.steps):
            self._unready.add(ref)
        return entry

    async def _planned(self, entry: Entry, obj: Managed) -> Entry:
        ref, cache = entry.ref, self._after
        obj, found = _admit(cache, ref, obj)
        if obj.status.observing and any(seen_missing(it.status) for _, it in found.parents):
            _put(cache, ref, obj, _missing(obj.status, found))
            parents = (parent.spec.external_name for _, parent in reversed(found.parents))
            subject = f"{obj.spec.external_name} in {'/'.join(parents)}"
            return replace(entry, steps=(Step(Verb.CREATE, subject),))
        location = _claim(cache, ref, obj, found)
        if obj.status.has_identity and not location.matches(obj.status):
            left = await delete_external(self._session, self._before, cache, ref, obj)
            notes = tuple(f"moved, and at its old place {note}" for note in left.notes)
            entry = replace(entry, steps=left.steps, notes=notes)
            obj = Object(obj.metadata, obj.spec, without_identity(obj.status, found.provider))
        site = site_of(cache, obj, found, _source(obj, self._values))
        site = msgspec.structs.replace(
            site,
            requested=True,
            unprotected=self._unprotected(obj, found),
            concealed=folded(obj.spec.external_name) in self._concealed,
        )
        seen = await self._session.compare(ref, obj, location, site)
        status = _status(obj, location, seen)
        if entry.mode is Mode.MANAGED:
            status = await predict(self._session.overlay(found.provider), obj, status, seen)
        elif entry.mode is Mode.OBSERVED and not seen.observation.exists and not seen.obstacle:
            status = _missing(status, found)
        _put(cache, ref, obj, status)
        steps = steps_of(seen.changes, Object(obj.metadata, obj.spec, status), cache)
        return judged(replace(entry, steps=entry.steps + steps), obj, seen, has_base=self._has_base)

    def _unprotected(self, obj: Managed, found: ParentChain) -> str:
        for ref, parent in () if obj.status.observing else found.parents:
            guarded = isinstance(parent.spec, EnvironmentSpec) and parent.spec.declares_protection
            if guarded and ref in self._unready:
                return f"the protection that {ref} declares would not be confirmed"
        return ""


def _admit(cache: ObjectCache, ref: Ref, obj: Managed) -> tuple[Managed, ParentChain]:
    check_spec(cache, obj)
    refuse_credential_as_source(cache, obj)
    found = parent_chain(cache, obj)
    if not admitted(ref.kind, obj, found):
        raise tenancy.denied(found.provider, ref.kind, obj)
    status = msgspec.structs.replace(obj.status, observing=found.observes(obj))
    return Object(obj.metadata, obj.spec, status), found


def _claim(cache: ObjectCache, ref: Ref, obj: Managed, found: ParentChain) -> Location:
    location = found.location()
    if not obj.status.observing:
        Ownership(cache, ref.kind).check(obj, location)
    return location


def _source(obj: Managed, values: Values) -> Source | None:
    source = obj.spec.source(obj.metadata.namespace)
    if source is None:
        return inline_source(obj)
    data = values.get(source.ref, {})
    value = data.get(source.key)
    if value is None and data:
        raise Waiting(Reason.SOURCE_UNAVAILABLE, f"{source.ref} has no key {source.key}")
    if value is None:
        return Source(b"", "unknown", unknown=True)
    return Source(
        checked(value), "given", resource_version="1", sensitive=source.ref.kind == SECRET
    )


def _status(obj: Managed, location: Location, seen: Comparison) -> Any:
    status = with_provider(obj.status.in_scope(seen.site.scope_ref), location.provider)
    return msgspec.structs.replace(status, **seen.observation.fields)


def _missing(status: Any, found: ParentChain) -> Any:
    return msgspec.structs.replace(without_identity(status, found.provider), conditions=(_DRIFTED,))


def _put(cache: ObjectCache, ref: Ref, obj: AnyObject, status: Any) -> None:
    cache.stores[ref.kind].watched_change(ref.key, Object(obj.metadata, obj.spec, status))


def _mode(cache: ObjectCache, obj: Managed) -> Mode:
    try:
        specs = [obj.spec, parent_chain(cache, obj).provider.spec]
    except Problem:
        specs = [obj.spec]
    if any(spec.suspended for spec in specs):
        return Mode.SUSPENDED
    return Mode.OBSERVED if any(spec.observes for spec in specs) else Mode.MANAGED
