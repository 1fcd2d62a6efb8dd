"""The lifecycle of every kind that stands for something in GitHub.

Each step that needs no request comes first, so a suspended, denied or outranked object costs none
and reads no credential.
"""

import asyncio
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from controller.api.base import ORPHAN, ManagedStatus, Unreadable
from controller.api.provider import Provider
from controller.api.reasons import READY, Reason
from controller.api.references import REPOSITORY, Ref, provider_ref
from controller.github.errors import NotFound, Unauthorized, Unavailable
from controller.github.hub import Connection
from controller.github.pacing import now
from controller.lifecycle import credentials, holds, observing, tenancy
from controller.lifecycle.address import (
    Address,
    Lineage,
    check_provider,
    lineage,
    recorded_address,
    released,
    with_provider,
)
from controller.lifecycle.catalog import folded
from controller.lifecycle.change import Verb
from controller.lifecycle.conditions import Settled
from controller.lifecycle.context import Context
from controller.lifecycle.converge import Convergence
from controller.lifecycle.kind import AnyKind, Site
from controller.lifecycle.look import ParentGone
from controller.lifecycle.ownership import Conflict, Ownership, admitted, admitted_at
from controller.lifecycle.problems import (
    EXPECTED,
    Drifted,
    Postponed,
    Problem,
    Retrying,
    Superseded,
    Suspended,
    Waiting,
    invalid,
    problem_of,
)
from controller.lifecycle.sending import ManagedAttempt
from controller.lifecycle.site import check_spec, site_of, unprotected
from controller.lifecycle.sources import refuse_credential_as_source

IN_SYNC = "GitHub matches the spec"
WAY_OUT = "; to delete the object and leave GitHub as it is, set spec.deletionPolicy to Orphan"


class Lifecycle:
    def __init__(self, context: Context, kind: AnyKind) -> None:
        self._context = context
        self._kind = kind
        self._name = kind.model.kind
        self._ownership = Ownership(context.catalog, self._name)
        self._exclusive = asyncio.Lock()
        self._in_hand: set[Hashable] = set()

    async def keep(self, attempt: ManagedAttempt) -> Settled | None:
        found = self._admit(attempt)
        if found.observes(attempt.obj):
            attempt.work_waiting |= not attempt.status.observing
            attempt.record(observing=True, owned_by="", pending_create="")
            observing.check_parents_exist(attempt, found)
            return await self._keep(attempt, found, found.address())
        address = found.address()
        try:
            self._claim(attempt, address)
            return await self._keep(attempt, found, address)
        except Conflict as conflict:
            # The old place goes even so, or two objects that swap places would wait for ever.
            await self._vacate(attempt, address)
            attempt.status = released(attempt.status, address.provider)
            attempt.record(owned_by=str(conflict.owner.key), observing=False)
            attempt.cleanup.callback(self._catch_up, attempt, conflict)
            raise

    def _catch_up(self, attempt: ManagedAttempt, conflict: Conflict) -> None:
        """An owner wakes only the rivals whose stored status names it, and this one's did not."""
        owner = self._context.catalog.get(conflict.owner)
        if owner is None or owner.metadata.resource_version != conflict.owner_version:
            self._context.prompt(Ref(self._name, attempt.metadata.key))

    async def _keep(
        self, attempt: ManagedAttempt, found: Lineage, address: Address
    ) -> Settled | None:
        await self._context.sources.prepare(attempt.obj)
        if not self._due(attempt, address):
            return None
        connection = await credentials.connect(self._context, address.provider)
        site = await self._site(attempt, found, connection)
        await self._vacate(attempt, address)
        attempt.status = with_provider(attempt.status.placed(address.place), address.provider)
        try:
            with self._doubting(address.provider):
                if attempt.status.observing:
                    note = await observing.observe(self._kind, attempt, address, site, connection)
                else:
                    note = await self._convergence(attempt, address, site, connection).keep()
        except Drifted:
            self._schedule(attempt, address)
            raise
        except ParentGone as gone:
            raise self._orphaned(found, gone) from None
        return self._settled(attempt, address, note)

    async def finalize(self, attempt: ManagedAttempt) -> None:
        attempt.work_waiting = True
        if (
            attempt.spec.deletion_policy == ORPHAN
            or attempt.spec.observes
            or not attempt.status.claimed
        ):
            return
        try:
            _check_spec_parses(attempt)
            await self._leave(attempt)
        except EXPECTED as error:
            problem = problem_of(error)
            if not isinstance(problem, Postponed):
                problem.message += WAY_OUT
            raise problem from None

    def _admit(self, attempt: ManagedAttempt) -> Lineage:
        """Everything that can stop an object before its place in GitHub is even known."""
        _check_spec_parses(attempt)
        if attempt.spec.suspended:
            raise Suspended("this object")
        obj = attempt.obj
        check_spec(self._context.catalog, obj)
        refuse_credential_as_source(self._context.catalog, obj)
        found = lineage(self._context.catalog, obj)
        unplaced = not (obj.status.claimed or obj.status.recorded)
        if unplaced and (obj.status.reason or not found.parents):
            attempt.status = with_provider(attempt.status, found.provider)
        _check_not_suspended(found.provider)
        if not admitted(self._name, obj, found):
            raise tenancy.denied(found.provider, self._name, obj)
        check_provider(obj.status, found.provider)
        return found

    def _claim(self, attempt: ManagedAttempt, address: Address) -> None:
        """Keeps rivals out until this pass has stored whatever it comes to own."""
        name = folded(attempt.spec.remote_name)
        thing = address.provider.spec.home, address.place.ids, name
        if thing in self._in_hand:
            raise Superseded("another object is working on the same thing")
        self._in_hand.add(thing)
        attempt.cleanup.callback(self._in_hand.discard, thing)
        self._ownership.check(attempt.obj, address)
        attempt.record(owned_by="")
        if attempt.status.observing:
            self._start_managing(attempt, address)

    def _start_managing(self, attempt: ManagedAttempt, address: Address) -> None:
        """What was observed becomes owned, unless it is another's or the spec means another."""
        if not address.holds(attempt.status):
            attempt.status = released(attempt.status, address.provider)
        elif attempt.status.recorded and attempt.status.remote_id:
            self._ownership.check_id(attempt.obj, address, attempt.status.remote_id)
        attempt.record(observing=False, drift=())
        attempt.work_waiting = True

    def _due(self, attempt: ManagedAttempt, address: Address) -> bool:
        """Whether to ask GitHub now. A start, or a change to the provider, causes no burst."""
        memory, context = attempt.memory, self._context
        applied = context.sources.applied(attempt.obj)
        if not (applied and address.holds(attempt.status)):
            attempt.work_waiting = True
        if memory.requested and memory.prompted_at is None and not attempt.work_waiting:
            memory.prompted_at = attempt.started
        if attempt.work_waiting or memory.prompted_at is not None:
            return True
        if not context.github.affords_hints(address.provider.metadata.name):
            memory.hinted_at = None
        attempt.next_pass = max(self._check_time(attempt, address), attempt.started)
        if attempt.next_pass > now() and memory.hinted_at is None:
            return False
        attempt.next_pass = attempt.started + context.timing.drift_interval
        return True

    def _check_time(self, attempt: ManagedAttempt, address: Address) -> float:
        memory, context = attempt.memory, self._context
        group, schedule = _group(attempt.status, address), context.schedule
        if memory.due_at is None:
            memory.due_at = schedule.first_check(group, now(), len(context.catalog))
        stretch = context.github.stretch(address.provider.metadata.name)
        if memory.due_at <= now() and not schedule.takes_turn(group, memory.due_at, stretch):
            # A stretch that keeps changing must not pass a group over for ever.
            waited = now() - (memory.checked_at or schedule.start(now()))
            if waited < stretch * schedule.interval:
                memory.due_at = schedule.next_check(group, now())
        return memory.due_at

    async def _site(self, attempt: ManagedAttempt, found: Lineage, connection: Connection) -> Site:
        source = await self._context.sources.value(attempt.obj, connection)
        site = site_of(self._context.catalog, attempt.obj, found, source)
        held_back = "" if attempt.status.observing else unprotected(found)
        return replace(site, requested=attempt.memory.requested, unprotected=held_back)

    async def _vacate(self, attempt: ManagedAttempt, address: Address) -> None:
        """If the object now points elsewhere, applies its deletion policy to the old place."""
        status = attempt.status
        if address.holds(status):
            return
        # Without IDs, a parent's rename would look like a move.
        if status.claimed and attempt.spec.deletion_policy != ORPHAN and 0 not in status.place.ids:
            await self._leave(attempt)
        attempt.status = released(status, address.provider)
        attempt.memory.forget_sent()

    async def _leave(self, attempt: ManagedAttempt) -> None:
        obj, context = attempt.obj, self._context
        address = recorded_address(context.catalog, obj)
        if address.provider.spec.observes:
            return None
        if not admitted_at(self._name, obj, address):
            note = tenancy.denied(address.provider, self._name, obj).message
            return attempt.tell(
                Reason.ACCESS_DENIED, f"{note}; GitHub is left as it is", warning=True
            )
        if obj.spec.suspended:
            raise Suspended("this object")
        _check_not_suspended(address.provider)
        if successor := self._ownership.successor(obj, address):
            heir = Ref(self._name, successor.metadata.key)
            return attempt.tell("HandedOver", f"left in place for {heir}, which declares it too")
        await self._wait_for_dependants(attempt)
        connection = await credentials.connect(context, address.provider)
        site = Site(organization=address.provider.spec.organization, leaving=True)
        try:
            self._ownership.check(obj, address)
            with self._doubting(address.provider):
                await self._remove(attempt, address, site, connection)
        except Conflict as conflict:
            attempt.tell("HandedOver", f"left in place for {conflict.owner}, which owns it")
        return None

    async def _remove(
        self, attempt: ManagedAttempt, address: Address, site: Site, connection: Connection
    ) -> None:
        try:
            await self._convergence(attempt, address, site, connection).leave()
        except NotFound:
            # It may have gone by other means just now. Only another look can tell.
            await self._convergence(attempt, address, site, connection).leave()

    async def _wait_for_dependants(self, attempt: ManagedAttempt) -> None:
        ref = Ref(self._name, attempt.metadata.key)
        if self._kind.in_use and attempt.metadata.deleting:
            holds.refuse_while_used(self._kind.in_use, self._context.catalog.children(ref))
        if attempt.spec.deletion_policy == "Archive" and attempt.metadata.deleting:
            await holds.let_children_finish(self._context, ref, attempt.metadata)
        elif self._name == REPOSITORY and attempt.metadata.deleting:
            await holds.let_children_leave(self._context, ref)

    def _convergence(
        self, attempt: ManagedAttempt, address: Address, site: Site, connection: Connection
    ) -> Convergence:
        return Convergence(self._kind, attempt, address, site, connection, self._exclusive)

    def _orphaned(self, found: Lineage, gone: ParentGone) -> Problem:
        if not all(parent.status.ready for _, parent in found.parents):
            return Waiting(self._kind.parent_unavailable, str(gone))
        # The parent has not noticed yet, and should not wait for its own drift check.
        for ref, _ in found.parents:
            self._context.prompt(ref)
        return Retrying(self._kind.parent_unavailable, str(gone))

    @contextmanager
    def _doubting(self, provider: Provider) -> Iterator[None]:
        """Only the provider's own check tells an outage or a revocation from one bad answer."""
        ref = provider_ref(provider.metadata.name)
        try:
            yield
        except Unavailable:
            if ref.key.name not in self._context.findings.unreachable:
                self._context.prompt(ref)
            raise
        except Unauthorized as refusal:
            current = self._context.catalog.get(ref)
            if current is None or not current.status.ready:
                raise
            self._context.prompt(ref)
            raise Retrying(Reason.DEPENDENCY_UNAVAILABLE, str(refusal), passing=True) from None

    def _schedule(self, attempt: ManagedAttempt, address: Address) -> bool:
        """Sets the next drift check, and says whether this pass has been one."""
        memory, schedule = attempt.memory, self._context.schedule
        checking = memory.requested or memory.due_at is None or memory.due_at <= attempt.started
        if checking and memory.due_at is not None:
            late = schedule.misses_turn(memory.due_at, now())
            self._context.github.note_check_done(address.provider.metadata.name, late=late)
        if checking or memory.wrote or memory.due_at is None:
            group = _group(attempt.status, address)
            memory.due_at = schedule.next_check(group, now())
        attempt.next_pass = memory.due_at
        return checking

    def _settled(self, attempt: ManagedAttempt, address: Address, note: str) -> Settled:
        memory, reasons = attempt.memory, self._kind.model.reasons
        checking = self._schedule(attempt, address)
        ready = attempt.status.condition(READY)
        reason = ready.reason if ready and ready.holds and not checking else reasons.available
        if memory.wrote:
            reason = reasons.created if memory.wrote is Verb.CREATE else reasons.updated
        return Settled(reason, f"{IN_SYNC}; {note}" if note else IN_SYNC)


def _group(status: ManagedStatus, address: Address) -> Hashable:
    """What the object shares its reads with."""
    outermost = address.place.repository or address.place.team
    return outermost.id if outermost else status.remote_id


def _check_spec_parses(attempt: ManagedAttempt) -> None:
    spec: object = attempt.spec
    if isinstance(spec, Unreadable):
        raise invalid(spec.error)


def _check_not_suspended(provider: Provider) -> None:
    if provider.spec.suspended:
        raise Suspended(str(provider_ref(provider.metadata.name)))
