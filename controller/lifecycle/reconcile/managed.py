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
from controller.clock import now
from controller.github.errors import NotFound, Unauthorized, Unavailable
from controller.github.pool import OrgClient
from controller.lifecycle.change import Verb
from controller.lifecycle.comparison import ParentGone
from controller.lifecycle.decide import tenancy
from controller.lifecycle.decide.conditions import Settled
from controller.lifecycle.decide.location import (
    Location,
    ParentChain,
    check_provider,
    parent_chain,
    recorded_location,
    with_provider,
    without_identity,
)
from controller.lifecycle.decide.ownership import Conflict, Ownership, admitted, admitted_at
from controller.lifecycle.kind import AnyKind, Site
from controller.lifecycle.object_cache import folded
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
from controller.lifecycle.reconcile import children, credentials, observe_mode
from controller.lifecycle.reconcile.context import Context
from controller.lifecycle.reconcile.converge import Convergence
from controller.lifecycle.reconcile.sending import ManagedReconciliation
from controller.lifecycle.reconcile.sources import refuse_credential_as_source
from controller.lifecycle.site import check_spec, site_of, unprotected

IN_SYNC = "GitHub matches the spec"
WAY_OUT = "; to delete the object and leave GitHub as it is, set spec.deletionPolicy to Orphan"


class Lifecycle:
    def __init__(self, context: Context, kind: AnyKind) -> None:
        self._context = context
        self._kind = kind
        self._name = kind.model.kind
        self._ownership = Ownership(context.cache, self._name)
        self._exclusive = asyncio.Lock()
        self._in_hand: set[Hashable] = set()

    async def reconcile(self, run: ManagedReconciliation) -> Settled | None:
        found = self._admit(run)
        if found.observes(run.obj):
            run.has_pending_work |= not run.status.observing
            run.set_status(observing=True, owned_by="", pending_create="")
            observe_mode.check_parents_exist(run, found)
            return await self._reconcile_spec(run, found, found.location())
        location = found.location()
        try:
            self._claim(run, location)
            return await self._reconcile_spec(run, found, location)
        except Conflict as conflict:
            # The old place goes even so, or two objects that swap places would wait for ever.
            await self._clean_up_old_scope(run, location)
            run.status = without_identity(run.status, location.provider)
            run.set_status(owned_by=str(conflict.owner.key), observing=False)
            run.cleanup.callback(self._catch_up, run, conflict)
            raise

    def _catch_up(self, run: ManagedReconciliation, conflict: Conflict) -> None:
        """An owner wakes only the rivals whose stored status names it, and this one's did not."""
        owner = self._context.cache.get(conflict.owner)
        if owner is None or owner.metadata.resource_version != conflict.owner_version:
            self._context.enqueue_refresh(Ref(self._name, run.metadata.key))

    async def _reconcile_spec(
        self, run: ManagedReconciliation, found: ParentChain, location: Location
    ) -> Settled | None:
        await self._context.sources.prepare(run.obj)
        if not self._due(run, location):
            return None
        connection = await credentials.connect(self._context, location.provider)
        site = await self._site(run, found, connection)
        await self._clean_up_old_scope(run, location)
        run.status = with_provider(run.status.in_scope(location.scope_ref), location.provider)
        try:
            with self._doubting(location.provider):
                if run.status.observing:
                    note = await observe_mode.observe(self._kind, run, location, site, connection)
                else:
                    note = await self._convergence(run, location, site, connection).reconcile()
        except Drifted:
            self._schedule(run, location)
            raise
        except ParentGone as gone:
            raise self._orphaned(found, gone) from None
        return self._settled(run, location, note)

    async def finalize(self, run: ManagedReconciliation) -> None:
        run.has_pending_work = True
        if run.spec.deletion_policy == ORPHAN or run.spec.observes or not run.status.claimed:
            return
        try:
            _check_spec_parses(run)
            await self._delete_external(run)
        except EXPECTED as error:
            problem = problem_of(error)
            if not isinstance(problem, Postponed):
                problem.message += WAY_OUT
            raise problem from None

    def _admit(self, run: ManagedReconciliation) -> ParentChain:
        """Everything that can stop an object before its place in GitHub is even known."""
        _check_spec_parses(run)
        if run.spec.suspended:
            raise Suspended("this object")
        obj = run.obj
        check_spec(self._context.cache, obj)
        refuse_credential_as_source(self._context.cache, obj)
        found = parent_chain(self._context.cache, obj)
        unplaced = not (obj.status.claimed or obj.status.has_identity)
        if unplaced and (obj.status.reason or not found.parents):
            run.status = with_provider(run.status, found.provider)
        _check_not_suspended(found.provider)
        if not admitted(self._name, obj, found):
            raise tenancy.denied(found.provider, self._name, obj)
        check_provider(obj.status, found.provider)
        return found

    def _claim(self, run: ManagedReconciliation, location: Location) -> None:
        """Keeps rivals out until this pass has stored whatever it comes to own."""
        name = folded(run.spec.external_name)
        thing = location.provider.spec.home, location.scope_ref.ids, name
        if thing in self._in_hand:
            raise Superseded("another object is working on the same thing")
        self._in_hand.add(thing)
        run.cleanup.callback(self._in_hand.discard, thing)
        self._ownership.check(run.obj, location)
        run.set_status(owned_by="")
        if run.status.observing:
            self._start_managing(run, location)

    def _start_managing(self, run: ManagedReconciliation, location: Location) -> None:
        """What was observed becomes owned, unless it is another's or the spec means another."""
        if not location.matches(run.status):
            run.status = without_identity(run.status, location.provider)
        elif run.status.has_identity and run.status.external_id:
            self._ownership.check_id(run.obj, location, run.status.external_id)
        run.set_status(observing=False, drift=())
        run.has_pending_work = True

    def _due(self, run: ManagedReconciliation, location: Location) -> bool:
        """Whether to ask GitHub now. A start, or a change to the provider, causes no burst."""
        state, context = run.state, self._context
        applied = context.sources.applied(run.obj)
        if not (applied and location.matches(run.status)):
            run.has_pending_work = True
        if state.requested and state.refresh_after is None and not run.has_pending_work:
            state.refresh_after = run.started
        if run.has_pending_work or state.refresh_after is not None:
            return True
        if not context.github.affords_webhooks(location.provider.metadata.name):
            state.webhook_at = None
        run.next_pass = max(self._check_time(run, location), run.started)
        if run.next_pass > now() and state.webhook_at is None:
            return False
        run.next_pass = run.started + context.timing.drift_interval
        return True

    def _check_time(self, run: ManagedReconciliation, location: Location) -> float:
        state, context = run.state, self._context
        group, schedule = _group(run.status, location), context.schedule
        if state.due_at is None:
            state.due_at = schedule.first_check(group, now(), len(context.cache))
        stretch = context.github.stretch(location.provider.metadata.name)
        if state.due_at <= now() and not schedule.takes_turn(group, state.due_at, stretch):
            # A stretch that keeps changing must not pass a group over for ever.
            waited = now() - (state.checked_at or schedule.start(now()))
            if waited < stretch * schedule.interval:
                state.due_at = schedule.next_check(group, now())
        return state.due_at

    async def _site(
        self, run: ManagedReconciliation, found: ParentChain, connection: OrgClient
    ) -> Site:
        source = await self._context.sources.value(run.obj, connection)
        site = site_of(self._context.cache, run.obj, found, source)
        held_back = "" if run.status.observing else unprotected(found)
        return replace(site, requested=run.state.requested, unprotected=held_back)

    async def _clean_up_old_scope(self, run: ManagedReconciliation, location: Location) -> None:
        """If the object now points elsewhere, applies its deletion policy to the old place."""
        status = run.status
        if location.matches(status):
            return
        # Without IDs, a parent's rename would look like a move.
        if status.claimed and run.spec.deletion_policy != ORPHAN and 0 not in status.scope_ref.ids:
            await self._delete_external(run)
        run.status = without_identity(status, location.provider)
        run.state.forget_sent()

    async def _delete_external(self, run: ManagedReconciliation) -> None:
        obj, context = run.obj, self._context
        location = recorded_location(context.cache, obj)
        if location.provider.spec.observes:
            return None
        if not admitted_at(self._name, obj, location):
            note = tenancy.denied(location.provider, self._name, obj).message
            return run.event(Reason.ACCESS_DENIED, f"{note}; GitHub is left as it is", warning=True)
        if obj.spec.suspended:
            raise Suspended("this object")
        _check_not_suspended(location.provider)
        if successor := self._ownership.successor(obj, location):
            heir = Ref(self._name, successor.metadata.key)
            return run.event("HandedOver", f"left in place for {heir}, which declares it too")
        await self._wait_for_dependants(run)
        connection = await credentials.connect(context, location.provider)
        site = Site(organization=location.provider.spec.organization, deleting=True)
        try:
            self._ownership.check(obj, location)
            with self._doubting(location.provider):
                await self._remove(run, location, site, connection)
        except Conflict as conflict:
            run.event("HandedOver", f"left in place for {conflict.owner}, which owns it")
        return None

    async def _remove(
        self, run: ManagedReconciliation, location: Location, site: Site, connection: OrgClient
    ) -> None:
        try:
            await self._convergence(run, location, site, connection).delete_external()
        except NotFound:
            # It may have gone by other means just now. Only another look can tell.
            await self._convergence(run, location, site, connection).delete_external()

    async def _wait_for_dependants(self, run: ManagedReconciliation) -> None:
        ref = Ref(self._name, run.metadata.key)
        if self._kind.in_use and run.metadata.deleting:
            children.refuse_while_used(self._kind.in_use, self._context.cache.children(ref))
        if run.spec.deletion_policy == "Archive" and run.metadata.deleting:
            await children.let_children_finish(self._context, ref, run.metadata)
        elif self._name == REPOSITORY and run.metadata.deleting:
            await children.let_children_leave(self._context, ref)

    def _convergence(
        self, run: ManagedReconciliation, location: Location, site: Site, connection: OrgClient
    ) -> Convergence:
        return Convergence(self._kind, run, location, site, connection, self._exclusive)

    def _orphaned(self, found: ParentChain, gone: ParentGone) -> Problem:
        if not all(parent.status.ready for _, parent in found.parents):
            return Waiting(self._kind.parent_unavailable, str(gone))
        # The parent has not noticed yet, and should not wait for its own drift check.
        for ref, _ in found.parents:
            self._context.enqueue_refresh(ref)
        return Retrying(self._kind.parent_unavailable, str(gone))

    @contextmanager
    def _doubting(self, provider: Provider) -> Iterator[None]:
        """Only the provider's own check tells an outage or a revocation from one bad answer."""
        ref = provider_ref(provider.metadata.name)
        try:
            yield
        except Unavailable:
            if ref.key.name not in self._context.findings.unreachable:
                self._context.enqueue_refresh(ref)
            raise
        except Unauthorized as refusal:
            current = self._context.cache.get(ref)
            if current is None or not current.status.ready:
                raise
            self._context.enqueue_refresh(ref)
            raise Retrying(Reason.DEPENDENCY_UNAVAILABLE, str(refusal), transient=True) from None

    def _schedule(self, run: ManagedReconciliation, location: Location) -> bool:
        """Sets the next drift check, and says whether this pass has been one."""
        state, schedule = run.state, self._context.schedule
        checking = state.requested or state.due_at is None or state.due_at <= run.started
        if checking and state.due_at is not None:
            late = schedule.misses_turn(state.due_at, now())
            self._context.github.note_check_done(location.provider.metadata.name, late=late)
        if checking or state.wrote or state.due_at is None:
            group = _group(run.status, location)
            state.due_at = schedule.next_check(group, now())
        run.next_pass = state.due_at
        return checking

    def _settled(self, run: ManagedReconciliation, location: Location, note: str) -> Settled:
        state, reasons = run.state, self._kind.model.reasons
        checking = self._schedule(run, location)
        ready = run.status.condition(READY)
        reason = ready.reason if ready and ready.is_true and not checking else reasons.available
        if state.wrote:
            reason = reasons.created if state.wrote is Verb.CREATE else reasons.updated
        return Settled(reason, f"{IN_SYNC}; {note}" if note else IN_SYNC)


def _group(status: ManagedStatus, location: Location) -> Hashable:
    """What the object shares its reads with."""
    outermost = location.scope_ref.repository or location.scope_ref.team
    return outermost.id if outermost else status.external_id


def _check_spec_parses(run: ManagedReconciliation) -> None:
    spec: object = run.spec
    if isinstance(spec, Unreadable):
        raise invalid(spec.error)


def _check_not_suspended(provider: Provider) -> None:
    if provider.spec.suspended:
        raise Suspended(str(provider_ref(provider.metadata.name)))
