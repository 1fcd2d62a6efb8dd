"""Takes each object through the operator's steps, and records in memory the status that it would.

Every decision is the operator's own, from `lifecycle/decide`. What is here only supplies what a
cluster would: stored statuses, from the base, and the values of Secrets, from the files.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from msgspec import structs

from controller.api.base import AnyObject, Condition, Managed, ManagedStatus, Object, Status
from controller.api.provider import Provider
from controller.api.reasons import READY, Reason
from controller.api.references import PROVIDER, SECRET, Ref, SourceRef, provider_ref
from controller.github.errors import Refused
from controller.lifecycle.change import Verb
from controller.lifecycle.cluster import Cluster, Source
from controller.lifecycle.comparison import Comparison, ParentGone, prepare
from controller.lifecycle.decide.admission import admit, suspension
from controller.lifecycle.decide.location import (
    Location,
    ParentChain,
    for_new_target,
    has_moved,
    has_new_target,
    with_provider,
    without_identity,
)
from controller.lifecycle.decide.ownership import Conflict, Ownership
from controller.lifecycle.identity import repinned
from controller.lifecycle.kind import AnyKind
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Problem, Waiting
from controller.offline.access import Access
from controller.offline.planning import limits, policies
from controller.offline.planning.entries import (
    Entry,
    Mode,
    Step,
    caveats,
    described,
    steps_of,
)
from controller.offline.planning.holds import Holds
from controller.offline.planning.identities import Identities
from controller.offline.planning.predict import predict
from controller.offline.planning.removals import ADDED, IN_BASE, asked, asked_by_edits
from controller.offline.planning.session import Session
from controller.offline.planning.sweeps import Sweeps
from controller.offline.planning.verdict import judged
from controller.runtime.store import Store

Values = Mapping[Ref, Mapping[str, bytes]]

_READY = Condition(type=READY, status="True", reason="Planned", message="", last_transition_time="")
_DRIFTED = structs.replace(_READY, status="False", reason=Reason.DRIFT_DETECTED)


@dataclass(frozen=True, slots=True)
class Inputs:
    """Objects by kind, providers among them, and the data of the Secrets and ConfigMaps."""

    objects: Sequence[tuple[str, AnyObject]]
    values: Values = field(default_factory=dict, repr=False)
    # The names of the providers that are not among the files, and have been made up.
    assumed: frozenset[str] = frozenset()


async def plan(
    kinds: Sequence[AnyKind], access: Access, head: Inputs, base: Inputs | None = None
) -> list[Entry]:
    """One entry for each object of `head`, and for each that has left `base`.

    A provider has entries only for loosened policies and for removal limits.
    """
    return await _Planner(Session(kinds, access), head, base).run()


class _Planner:
    def __init__(self, session: Session, head: Inputs, base: Inputs | None) -> None:
        self._session = session
        self._before = self._cache(base.objects if base else (), IN_BASE)
        self._after = self._cache(head.objects, ADDED)
        self._values = head.values
        self._base_values = base.values if base else {}
        self._assumed = head.assumed | (base.assumed if base else frozenset())
        self._has_base = base is not None
        self._holds = Holds(session, self._before, self._after)
        self._identities = Identities(session, self._before, self._after, has_base=self._has_base)
        caches = self._before, self._after
        self._sweeps = Sweeps(session, *caches, self._holds, has_base=self._has_base)

    async def run(self) -> list[Entry]:
        session, before, after = self._session, self._before, self._after
        await session.open((*in_use(before), *in_use(after)))
        await session.visit("Reading the base", before, dict(before), self._recall)
        await self._sweeps.recall()
        self._carry_over()
        self._identities.hand_down()
        removed = await self._removals(ref for ref, _ in before if after.get(ref) is None)
        session.check_logins(after)
        kept = await session.visit("Planning", after, dict(after), self._entry)
        kept |= await self._sweeps.swept(kept, removed, organization=False)
        # The operator keeps trying, and another change may clear the way: a child team's move.
        await session.settle_hierarchy()
        removed |= await self._removals(ref for ref, entry in removed.items() if entry.error)
        # Which teams have to stay depends on the hierarchy that the change leaves.
        kept |= await self._sweeps.swept(kept, removed, organization=True)
        gone = map(self._identities.remarked, removed.values())
        entries = (*kept.values(), *map(self._holds.warned, gone))
        tallies = limits.of_providers(after, entries, self._assumed)
        return [*policies.of_providers(before, after), *tallies, *entries]

    def _cache(self, objects: Iterable[tuple[str, AnyObject]], created: str) -> ObjectCache:
        cache = ObjectCache({kind: Store() for kind in (PROVIDER, *self._session.kinds)})
        for kind, obj in objects:
            metadata = structs.replace(obj.metadata, creation_timestamp=created)
            _put(cache, kind, structs.replace(obj, metadata=metadata), obj.status)
        return cache

    async def _recall(self, ref: Ref, obj: Managed) -> None:
        """Records what an object of the base would have adopted. Its errors are ignored."""
        try:
            obj, chain = _admitted(self._before, ref, obj)
            obj = await self._identities.in_base(ref, obj, chain)
            obj, location = _claimed(self._before, ref, obj, chain)
            cluster = Cluster(self._before, chain, _sources(obj, self._base_values))
            prepared = prepare(self._session.kinds[ref.kind], obj, cluster, requested=False)
            seen = await self._session.compare(prepared, obj)
        except (Problem, Refused, ParentGone):
            return
        masked = seen.observation.masked
        status = structs.replace(_status(seen, location), **(masked.fields if masked else {}))
        _put(self._before, ref.kind, obj, _ready(status, obj))

    def _carry_over(self) -> None:
        """Gives each object that stays its age and status, so an edited name reads as a rename."""
        for ref, earlier in self._before:
            if current := self._after.get(ref):
                # Whether it is still Ready is for the plan to find out.
                status = structs.replace(earlier.status, conditions=())
                _put(self._after, ref.kind, structs.replace(earlier, spec=current.spec), status)
            elif ref.kind == PROVIDER:
                # Its finalizer keeps it until the objects that use it have gone.
                _put(self._after, ref.kind, earlier, earlier.status)

    async def _removals(self, refs: Iterable[Ref]) -> dict[Ref, Entry]:
        async def removal(ref: Ref, obj: Managed) -> Entry:
            try:
                return await self._holds.plan_removal(ref, obj)
            except (Problem, Refused) as error:
                return Entry(
                    ref, Mode.REMOVED, error=described(error), removal=asked(self._after, ref, obj)
                )

        step = "Planning removals"
        return await self._session.visit(step, self._before, refs, removal, children_first=True)

    async def _entry(self, ref: Ref, obj: Managed) -> Entry:
        entry = Entry(ref, _mode(self._after, ref, obj))
        try:
            entry = await self._planned(entry, obj)
        except (Problem, Refused) as error:
            entry = replace(entry, error=described(error))
        except ParentGone as gone:
            reason = self._session.kinds[ref.kind].parent_unavailable
            entry = replace(entry, error=described(Waiting(reason, str(gone))))
        if entry.mode is Mode.SUSPENDED:
            # It was compared only so that what lives in it can be found.
            entry = Entry(ref, entry.mode, notes=("suspended: nothing is done or compared",))
        edits = policies.of_edit(self._session.kinds[ref.kind], self._before, self._after, ref)
        entry = self._identities.remarked(entry)
        return replace(entry, policy_notes=(*edits, *entry.policy_notes))

    async def _planned(self, entry: Entry, obj: Managed) -> Entry:
        ref, cache = entry.ref, self._after
        obj, chain = _admitted(cache, ref, obj)
        obj = await self._identities.checked(ref, obj, chain)
        if chain.observes(obj) and chain.missing:
            _put(cache, ref.kind, obj, _missing(obj.status, chain))
            parents = (parent.spec.external_name for _, parent in reversed(chain.parents))
            subject = f"{obj.spec.shown_name} in {'/'.join(parents)}"
            return replace(entry, steps=(Step(Verb.CREATE, subject),))
        try:
            obj = await self._identities.in_head(ref, obj, chain)
            if repinned(obj):
                entry, obj = await self._leave_old_scope(entry, obj, chain.location())
                _put(cache, ref.kind, obj, obj.status)
            obj, location = _claimed(cache, ref, obj, chain)
            base = self._before if self._has_base else None
            cluster = Cluster(cache, chain, _sources(obj, self._values), base)
            prepared = prepare(self._session.kinds[ref.kind], obj, cluster, requested=True)
            entry, obj = await self._leave_old_scope(entry, obj, location)
            seen = await self._session.compare(prepared, obj)
        except Conflict as conflict:
            entry, obj = await self._leave_old_scope(entry, obj, chain.location())
            _put(cache, ref.kind, obj, without_identity(obj.status, chain.provider))
            return replace(entry, error=described(conflict))
        except (Problem, Refused) as error:
            # The old scope may have been left by now, and that has to be shown.
            return replace(entry, error=described(error))
        return await self._conclude(entry, seen, chain)

    async def _leave_old_scope(
        self, entry: Entry, obj: Managed, location: Location
    ) -> tuple[Entry, Managed]:
        """If the object now points elsewhere, plans its deletion policy in the old scope."""
        if not (obj.status.has_identity and has_new_target(obj, location)):
            return entry, obj
        left = await self._holds.plan_move(entry.ref, obj)
        old = "repinned, and for the old one:" if repinned(obj) else "moved, and at its old place"
        notes = tuple(f"{old} {note}" for note in left.notes)
        moved = structs.replace(obj, status=for_new_target(obj, location.provider))
        entry = replace(entry, steps=left.steps, notes=notes, warnings=left.warnings)
        return replace(entry, removal=left.removal), moved

    async def _conclude(self, entry: Entry, seen: Comparison, chain: ParentChain) -> Entry:
        """Records the status that the object would end with, and returns its finished entry."""
        kind, obj = self._session.kinds[entry.ref.kind], seen.obj
        steps, moved = steps_of(seen.changes), self._has_moved(entry.ref, chain.location())
        if (risk := kind.risks.of_moving) and moved:
            steps = tuple(replace(step, risks=(*step.risks, risk)) for step in steps)
        entry = replace(entry, steps=entry.steps + steps)
        if obj.metadata.creation_timestamp == IN_BASE and not moved:
            entry = replace(entry, notes=entry.notes + caveats(seen.changes))
        entry = judged(entry, kind.model, seen, has_base=self._has_base)
        status = _status(seen, chain.location())
        if entry.mode is Mode.MANAGED:
            adoption = policies.of_adoption(seen) if self._has_base else ()
            edits = asked_by_edits(seen, chain.provider)
            entry = replace(entry, policy_notes=adoption, removing_edits=edits)
            self._holds.note_changes(entry.ref, seen)
            status = await predict(kind, status, seen, self._session.overlay(chain.provider))
        elif entry.mode is Mode.OBSERVED and not seen.observation.exists and not seen.obstacle:
            status = _missing(status, chain)
        matches = entry.mode is Mode.MANAGED or (entry.mode is Mode.OBSERVED and not steps)
        if matches and not entry.error:
            status = _ready(status, obj)
        _put(self._after, entry.ref.kind, obj, status)
        self._sweeps.note_compared(entry.ref)
        return entry

    def _has_moved(self, ref: Ref, location: Location) -> bool:
        earlier = cast(Managed | None, self._before.get(ref))
        return bool(earlier and earlier.status.has_identity and has_moved(earlier.status, location))


def in_use(cache: ObjectCache) -> Iterator[Provider]:
    """The providers that objects use. The credential need not be able to read for the others."""
    for provider in cache.providers():
        if next(cache.dependants(provider_ref(provider.metadata.name)), None):
            yield provider


def _admitted(cache: ObjectCache, ref: Ref, obj: Managed) -> tuple[Managed, ParentChain]:
    chain = admit(cache, ref.kind, obj, even_if_suspended=True).granted()
    # One that observed in the base owns nothing until `_claimed` has let it take over.
    status = structs.replace(obj.status, observing=obj.status.observing or chain.observes(obj))
    return structs.replace(obj, status=status), chain


def _claimed(
    cache: ObjectCache, ref: Ref, obj: Managed, chain: ParentChain
) -> tuple[Managed, Location]:
    """The object as the owner of what it declares, unless it observes. Raises `Conflict`."""
    location, ownership = chain.location(), Ownership(cache, ref.kind)
    if not chain.observes(obj):
        ownership.check(obj, location)
        if obj.status.observing:
            obj = structs.replace(obj, status=ownership.take_over(obj, location))
    return obj, location


def _sources(obj: Managed, values: Values) -> dict[str, Source]:
    sources = obj.sources
    return {name: _source(source, values) for name, source in sources.items()}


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


def _status(seen: Comparison, location: Location) -> ManagedStatus:
    status = with_provider(seen.obj.status.in_scope(seen.scope_ref), location.provider)
    return structs.replace(status, **seen.observation.fields)


def _ready(status: ManagedStatus, obj: Managed) -> ManagedStatus:
    return structs.replace(status, conditions=(_READY,), applied_spec=obj.spec.fingerprint())


def _missing(status: ManagedStatus, chain: ParentChain) -> ManagedStatus:
    """The status of an observer that has found nothing."""
    return structs.replace(without_identity(status, chain.provider), conditions=(_DRIFTED,))


def _put(cache: ObjectCache, kind: str, obj: AnyObject, status: Status) -> None:
    cache.stores[kind].watched_change(obj.metadata.key, Object(obj.metadata, obj.spec, status))


def _mode(cache: ObjectCache, ref: Ref, obj: Managed) -> Mode:
    chain = admit(cache, ref.kind, obj, even_if_suspended=True).chain
    if suspension(obj, chain.provider) if chain else obj.spec.suspended:
        return Mode.SUSPENDED
    return Mode.OBSERVED if (chain.observes(obj) if chain else obj.spec.observes) else Mode.MANAGED
