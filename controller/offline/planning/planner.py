"""Takes each object through the operator's steps, and records in memory the status that it would.

Every decision is the operator's own, from `lifecycle/decide`. What is here only supplies what a
cluster would: stored statuses, from the base, and the values of Secrets, from the files.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import cast

from msgspec import structs

from controller.api.base import Managed
from controller.api.references import Ref
from controller.github.errors import Refused
from controller.lifecycle.change import Verb
from controller.lifecycle.cluster import Cluster
from controller.lifecycle.comparison import Comparison, ParentGone, prepare
from controller.lifecycle.decide.location import (
    Location,
    ParentChain,
    for_new_target,
    has_moved,
    has_new_target,
)
from controller.lifecycle.decide.ownership import Conflict
from controller.lifecycle.identity import repinned
from controller.lifecycle.problems import Problem, Waiting
from controller.offline.access import Access
from controller.offline.applied import Registry
from controller.offline.planning import generated, limits, policies, standing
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
from controller.offline.planning.removals import IN_BASE, asked, asked_by_edits
from controller.offline.planning.session import Session
from controller.offline.planning.sweeps import Sweeps
from controller.offline.planning.verdict import judged
from controller.offline.planning.versions import Inputs, Versions, in_use

OVERRIDDEN = "overridden: another object manages the same thing, and takes precedence"


async def plan(
    registry: Registry, access: Access, head: Inputs, base: Inputs | None = None
) -> list[Entry]:
    """One entry for each object of `head`, and for each that has left `base`.

    A provider has entries only for loosened policies and for removal limits.
    """
    return await _Planner(Session(registry.kinds, access), registry, head, base).run()


class _Planner:
    def __init__(
        self, session: Session, registry: Registry, head: Inputs, base: Inputs | None
    ) -> None:
        self._session = session
        self._versions = Versions(session, registry, head, base)
        self._before, self._after = self._versions.base.cache, self._versions.head.cache
        self._values = head.values
        self._assumed = head.assumed | (base.assumed if base else frozenset())
        self._has_base = base is not None
        self._holds = Holds(session, self._before, self._after)
        self._identities = Identities(session, self._before, self._after, has_base=self._has_base)
        caches = self._before, self._after
        self._sweeps = Sweeps(session, *caches, self._holds, has_base=self._has_base)

    async def run(self) -> list[Entry]:
        session, before, after = self._session, self._before, self._after
        await session.open((*in_use(before), *in_use(after)))
        await self._versions.expand_base()
        await session.visit("Reading the base", before, dict(before), self._recall)
        await self._sweeps.recall()
        await self._versions.expand_head()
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
        planned = (*kept.values(), *map(self._holds.warned, gone))
        entries = [generated.attributed(self._versions, each) for each in planned]
        tallies = limits.of_providers(after, entries, self._assumed)
        return [
            *policies.of_providers(before, after),
            *tallies,
            *generated.of_policies(self._versions),
            *entries,
        ]

    async def _recall(self, ref: Ref, obj: Managed) -> None:
        """Records what an object of the base would have adopted. Its errors are ignored."""
        try:
            obj, chain = standing.admitted(self._before, ref, obj)
            obj = await self._identities.in_base(ref, obj, chain)
            seen = await self._versions.base.compare(ref, obj, chain)
        except Conflict as conflict:
            if conflict.overrides(obj):
                standing.put(self._before, ref.kind, obj, standing.outranked(obj, chain, conflict))
            return
        except (Problem, Refused, ParentGone):
            return
        masked = seen.observation.masked
        status = standing.observed(seen, chain.location())
        status = structs.replace(status, **(masked.fields if masked else {}))
        standing.put(self._before, ref.kind, obj, standing.ready(status, obj))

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
        entry = Entry(ref, standing.mode(self._after, ref, obj))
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
        obj, chain = standing.admitted(cache, ref, obj)
        obj = await self._identities.checked(ref, obj, chain)
        if chain.observes(obj) and chain.missing:
            standing.put(cache, ref.kind, obj, standing.missing(obj.status, chain))
            parents = (parent.spec.external_name for _, parent in reversed(chain.parents))
            subject = f"{obj.spec.shown_name} in {'/'.join(parents)}"
            return replace(entry, steps=(Step(Verb.CREATE, subject),))
        try:
            obj = await self._identities.in_head(ref, obj, chain)
            if repinned(obj):
                entry, obj = await self._leave_old_scope(entry, obj, chain.location())
                standing.put(cache, ref.kind, obj, obj.status)
            obj, location = standing.claimed(cache, ref, obj, chain)
            base = self._before if self._has_base else None
            cluster = Cluster(cache, chain, standing.sources(obj, self._values), base)
            prepared = prepare(self._session.kinds[ref.kind], obj, cluster, requested=True)
            entry, obj = await self._leave_old_scope(entry, obj, location)
            seen = await self._session.compare(prepared, obj)
        except Conflict as conflict:
            entry, obj = await self._leave_old_scope(entry, obj, chain.location())
            standing.put(cache, ref.kind, obj, standing.outranked(obj, chain, conflict))
            if conflict.overrides(obj):
                return replace(entry, notes=(*entry.notes, OVERRIDDEN), overridden=conflict.owner)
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
        status = standing.observed(seen, chain.location())
        if entry.mode is Mode.MANAGED:
            adoption = policies.of_adoption(seen) if self._has_base else ()
            edits = asked_by_edits(seen, chain.provider)
            entry = replace(entry, policy_notes=adoption, removing_edits=edits)
            self._holds.note_changes(entry.ref, seen)
            status = await predict(kind, status, seen, self._session.overlay(chain.provider))
        elif entry.mode is Mode.OBSERVED and not seen.observation.exists and not seen.obstacle:
            status = standing.missing(status, chain)
        matches = entry.mode is Mode.MANAGED or (entry.mode is Mode.OBSERVED and not steps)
        if matches and not entry.error:
            status = standing.ready(status, obj)
        standing.put(self._after, entry.ref.kind, obj, status)
        self._sweeps.note_compared(entry.ref)
        return entry

    def _has_moved(self, ref: Ref, location: Location) -> bool:
        earlier = cast(Managed | None, self._before.get(ref))
        return bool(earlier and earlier.status.has_identity and has_moved(earlier.status, location))
