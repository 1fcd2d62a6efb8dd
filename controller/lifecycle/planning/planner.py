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
from controller.lifecycle import tenancy
from controller.lifecycle.address import Address, Lineage, lineage, released, with_provider
from controller.lifecycle.catalog import Catalog, folded
from controller.lifecycle.change import Verb
from controller.lifecycle.kind import AnyKind, Source
from controller.lifecycle.look import Look, ParentGone
from controller.lifecycle.ownership import Ownership, admitted
from controller.lifecycle.planning.as_if import as_if_done
from controller.lifecycle.planning.entries import Entry, Mode, Step, described, steps_of
from controller.lifecycle.planning.leaving import leave
from controller.lifecycle.planning.session import Access, Session
from controller.lifecycle.planning.verdict import judged, masked_by_archiving
from controller.lifecycle.problems import Problem, Waiting
from controller.lifecycle.site import check_spec, draws_on_secret, seen_missing, site_of
from controller.lifecycle.sources import checked, inline_source, refuse_credential_as_source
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
        self._after = self._catalog(head.objects)
        self._before = self._catalog(base.objects if base else ())
        self._values = head.values
        self._has_base = base is not None
        # GitHub may hold a Secret's value under these names, wherever they are.
        self._concealed = {
            folded(cast(Managed, obj).spec.remote_name)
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

    def _catalog(self, objects: Iterable[tuple[str, AnyObject]]) -> Catalog:
        catalog = Catalog({kind: Store() for kind in (PROVIDER, *self._session.kinds)})
        for kind, obj in objects:
            catalog.stores[kind].watched_change(obj.metadata.key, obj)
        return catalog

    async def _recall(self, ref: Ref, obj: Managed) -> None:
        """Records what a base object would have adopted. Its faults are past mending."""
        try:
            obj, found = _admit(self._before, ref, obj)
            address = _claim(self._before, ref, obj, found)
            site = site_of(self._before, obj, found, _source(obj, {}))
            seen = await self._session.look(ref, obj, address, site)
        except (Problem, Refused, ParentGone):
            return
        status = _status(obj, address, seen)
        if masked_by_archiving(seen) and isinstance(obj.spec, TeamAccessSpec):
            status = msgspec.structs.replace(status, permission=role_named(obj.spec.permission))
        _put(self._before, ref, obj, status)

    async def _removals(self, refs: Iterable[Ref]) -> dict[Ref, Entry]:
        async def removal(ref: Ref, obj: Managed) -> Entry:
            try:
                return await leave(self._session, self._before, self._after, ref, obj)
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
        ref, catalog = entry.ref, self._after
        obj, found = _admit(catalog, ref, obj)
        if obj.status.observing and any(seen_missing(it.status) for _, it in found.parents):
            _put(catalog, ref, obj, _missing(obj.status, found))
            parents = (parent.spec.remote_name for _, parent in reversed(found.parents))
            subject = f"{obj.spec.remote_name} in {'/'.join(parents)}"
            return replace(entry, steps=(Step(Verb.CREATE, subject),))
        address = _claim(catalog, ref, obj, found)
        if obj.status.recorded and not address.holds(obj.status):
            left = await leave(self._session, self._before, catalog, ref, obj)
            notes = tuple(f"moved, and at its old place {note}" for note in left.notes)
            entry = replace(entry, steps=left.steps, notes=notes)
            obj = Object(obj.metadata, obj.spec, released(obj.status, found.provider))
        site = site_of(catalog, obj, found, _source(obj, self._values))
        site = msgspec.structs.replace(
            site,
            requested=True,
            unprotected=self._unprotected(obj, found),
            concealed=folded(obj.spec.remote_name) in self._concealed,
        )
        seen = await self._session.look(ref, obj, address, site)
        status = _status(obj, address, seen)
        if entry.mode is Mode.MANAGED:
            status = await as_if_done(self._session.suppose(found.provider), obj, status, seen)
        elif entry.mode is Mode.OBSERVED and not seen.observation.exists and not seen.obstacle:
            status = _missing(status, found)
        _put(catalog, ref, obj, status)
        steps = steps_of(seen.changes, Object(obj.metadata, obj.spec, status), catalog)
        return judged(replace(entry, steps=entry.steps + steps), obj, seen, has_base=self._has_base)

    def _unprotected(self, obj: Managed, found: Lineage) -> str:
        for ref, parent in () if obj.status.observing else found.parents:
            guarded = isinstance(parent.spec, EnvironmentSpec) and parent.spec.declares_protection
            if guarded and ref in self._unready:
                return f"the protection that {ref} declares would not be confirmed"
        return ""


def _admit(catalog: Catalog, ref: Ref, obj: Managed) -> tuple[Managed, Lineage]:
    check_spec(catalog, obj)
    refuse_credential_as_source(catalog, obj)
    found = lineage(catalog, obj)
    if not admitted(ref.kind, obj, found):
        raise tenancy.denied(found.provider, ref.kind, obj)
    status = msgspec.structs.replace(obj.status, observing=found.observes(obj))
    return Object(obj.metadata, obj.spec, status), found


def _claim(catalog: Catalog, ref: Ref, obj: Managed, found: Lineage) -> Address:
    address = found.address()
    if not obj.status.observing:
        Ownership(catalog, ref.kind).check(obj, address)
    return address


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


def _status(obj: Managed, address: Address, seen: Look) -> Any:
    status = with_provider(obj.status.placed(seen.site.place), address.provider)
    return msgspec.structs.replace(status, **seen.observation.fields)


def _missing(status: Any, found: Lineage) -> Any:
    return msgspec.structs.replace(released(status, found.provider), conditions=(_DRIFTED,))


def _put(catalog: Catalog, ref: Ref, obj: AnyObject, status: Any) -> None:
    catalog.stores[ref.kind].watched_change(ref.key, Object(obj.metadata, obj.spec, status))


def _mode(catalog: Catalog, obj: Managed) -> Mode:
    try:
        specs = [obj.spec, lineage(catalog, obj).provider.spec]
    except Problem:
        specs = [obj.spec]
    if any(spec.suspended for spec in specs):
        return Mode.SUSPENDED
    return Mode.OBSERVED if any(spec.observes for spec in specs) else Mode.MANAGED
