"""Turns each change in the cluster into the keys to reconcile: the object, and who depends on it.

The operator's own status writes do not enqueue the object that they are made to.
"""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any, cast

from controller.api.base import AnyObject, Managed, ManagedSpec, ManagedStatus
from controller.api.model import Model
from controller.api.provenance import Need
from controller.api.reasons import IN_USE, READY, REMOVAL_WAITS, Reason
from controller.api.references import PROVIDER, Ref
from controller.clock import now
from controller.kube.objects import HasMetadata, Key
from controller.lifecycle.object_cache import ObjectCache, references
from controller.lifecycle.reconcile.object_state import ObjectStates
from controller.runtime.controller import Controller
from controller.runtime.queue import CHANGE, ROUTINE, WOKEN
from controller.runtime.secrets import Secrets

# A waiting deletion is tried again after this long, so that dependants can leave in a batch.
HOLD_RECHECK_DELAY = 0.25
# The queue priority of a webhook: between edits and drift checks.
WEBHOOK = (CHANGE + ROUTINE) // 2
WEBHOOK_SPACING = 1.0
# Longer for an object that is failing, or a flood of events would do away with its backoff.
WEBHOOK_SPACING_WHILE_FAILING = 60.0


class Triggers:
    def __init__(
        self,
        cache: ObjectCache,
        states: ObjectStates,
        controllers: Mapping[str, Controller],
        leading: Callable[[], bool],
    ) -> None:
        self._cache = cache
        self._states = states
        self._controllers = controllers
        self._leading = leading

    def watch(self, model: Model[Any, Any]) -> None:
        self._cache.stores[model.kind].subscribe(partial(self._on_object, model))

    def watch_sources(self, holders: Secrets) -> None:
        holders.informer.subscribe(partial(self._on_source, holders))

    def enqueue(self, ref: Ref, after: float) -> None:
        """Asks for a reconcile that need not read GitHub, behind every edit."""
        self._controllers[ref.kind].enqueue(ref.key, ROUTINE, after)

    def enqueue_for_turn(self, ref: Ref) -> None:
        """Asks for the reconcile whose turn has come in its credential's line."""
        self._controllers[ref.kind].enqueue(ref.key, WOKEN)

    def enqueue_refresh(self, ref: Ref, priority: int = CHANGE) -> None:
        """Asks for a reconcile whose reads of GitHub are newer than this moment."""
        if obj := self._cache.get(ref):
            self._states.of(obj).request_refresh(now())
            self._controllers[ref.kind].enqueue(ref.key, priority)

    def enqueue_from_webhook(self, ref: Ref) -> None:
        """Asks for a fresh reconcile, behind every edit, and at most once a second."""
        if obj := self._cache.get(ref):
            state = self._states.of(obj)
            state.note_webhook(now())
            spacing = WEBHOOK_SPACING_WHILE_FAILING if state.failing else WEBHOOK_SPACING
            wait = max(state.tried_at + spacing - now(), 0)
            self._controllers[ref.kind].enqueue(ref.key, WEBHOOK, wait)

    def _wake(self, ref: Ref) -> None:
        """Enqueues a dependant, with a refresh unless it has yet to read anything."""
        obj = self._cache.get(ref)
        if obj and not obj.status.reason:
            prompted = self._states.of(obj).refresh_after is not None
            self._controllers[ref.kind].enqueue(ref.key, CHANGE if prompted else ROUTINE)
        else:
            self.enqueue_refresh(ref)

    def _on_object(
        self, model: Model[Any, Any], old: AnyObject | None, new: AnyObject | None
    ) -> None:
        obj = new or old
        assert obj
        ref = Ref(model.kind, obj.metadata.key)
        if new is None:
            self._states.drop(obj)
            self._wake_nesting_parents(model)
        if not self._leading() or old is new:
            # Every object gets a first reconcile when the workers start, and that sees all of this.
            self._controllers[ref.kind].enqueue(ref.key, ROUTINE)
            return
        self._enqueue_itself(model, ref, old, new)
        if _dependency_fingerprint(old) != _dependency_fingerprint(new):
            self._wake_dependants(ref, old, new)
        if old and _verdict(old) != _verdict(new):
            self._wake_barred(new or old)
        self._wake_kept_out(old, new)
        if new and _progress(old) != _progress(new):
            self._wake_awaiting(new)
        if old:
            self._wake_holders(old)
            if _claim(old) != _claim(new):
                self._wake_rivals(ref)
        if new:
            self._wake_leaving_owner(ref.kind, new)

    def _enqueue_itself(
        self, model: Model[Any, Any], ref: Ref, old: AnyObject | None, new: AnyObject | None
    ) -> None:
        if old and new and old.provenance.need is Need.WAIT and not new.provenance.behind:
            self._controllers[ref.kind].enqueue(ref.key, ROUTINE)  # as after any start
        elif old and new and _is_repaired(old, new):
            # A later moment for each object would keep them from sharing their reads.
            self._controllers[ref.kind].enqueue(ref.key, ROUTINE)
        elif old is None or new is None or _edited(model, old, new):
            self._controllers[ref.kind].enqueue(ref.key)
            self.enqueue_refresh(ref)

    def _on_source(
        self, holders: Secrets, old: HasMetadata | None, new: HasMetadata | None
    ) -> None:
        secret = new or old
        assert secret
        if not self._leading() or old is new or not holders.informer.synced.is_set():
            return
        changed = Ref(holders.informer.resource.kind, secret.metadata.key)
        for ref, _ in self._cache.dependants(changed):
            self.enqueue_refresh(ref)
            if ref.kind == PROVIDER:
                self._wake_users(ref)

    def _wake_dependants(self, ref: Ref, old: AnyObject | None, new: AnyObject | None) -> None:
        if ref.kind == PROVIDER:
            self._wake_users(ref)
            return
        dependants = {each for each, _ in self._cache.dependants(ref)}
        dependants.update(each for each, _ in self._cache.descendants(ref))
        for rival in self._cache.waiting_for(ref):
            # What lives in a generated object that has given way lives in this one.
            inside = self._cache.children(Ref(ref.kind, rival.metadata.key))
            dependants.update(each for each, _ in inside if rival.provenance.maker)
        for alias in filter(None, {_alias(old), _alias(new)}):
            dependants.update(each for each, _ in self._cache.dependants(alias))
        for each in sorted(dependants):
            self._wake(each)

    def _wake_barred(self, obj: AnyObject) -> None:
        """Enqueues the objects that this one's removal has barred, or that wait for it."""
        tags = obj.spec.tags_to_wake(obj.status) if isinstance(obj.spec, ManagedSpec) else ()
        for ref, other in {ref: it for tag in tags for ref, it in self._cache.tagged(tag)}.items():
            if other.metadata.annotations.barred or other.status.reason == Reason.ACCESS_DENIED:
                self.enqueue_refresh(ref)

    def _wake_kept_out(self, old: AnyObject | None, new: AnyObject | None) -> None:
        """Enqueues the objects that name a user whose absence may have begun or ended."""
        if _absence(old) == _absence(new):
            return
        absent = (cast(Managed, each) for each in (old, new) if _absence(each))
        tags = (tag for each in absent for tag in each.spec.tags_to_wake(each.status))
        for ref, other in {ref: it for tag in tags for ref, it in self._cache.tagged(tag)}.items():
            if other.spec.declares:
                self._wake(ref)

    def _wake_awaiting(self, obj: AnyObject) -> None:
        """Enqueues the objects that may need this one, and are not known to do without."""
        tags = obj.spec.tags() if isinstance(obj.spec, ManagedSpec) else ()
        for ref, other in {
            ref: it for tag in tags for ref, it in self._cache.awaiting(tag)
        }.items():
            # A refusal that it has yet to report may be out of date by now.
            refused = self._states.of(other).take_refusal()
            if refused or not (other.status.ready and other.generation_observed):
                self._wake(ref)

    def _wake_users(self, provider: Ref) -> None:
        """Enqueues all that uses a provider.

        A Ready object gets no refresh: a suspension or a new access rule needs no read of GitHub.
        """
        users = dict(self._cache.dependants(provider))
        users.update(self._cache.descendants(provider))
        for ref, obj in users.items():
            if obj.status.ready:
                self._controllers[ref.kind].enqueue(ref.key, ROUTINE)
            else:
                self._wake(ref)

    def _wake_holders(self, obj: AnyObject) -> None:
        """Enqueues the objects whose deletion, or archiving, may have been waiting for this one."""
        own = obj.spec.parent(obj.metadata.namespace) if isinstance(obj.spec, ManagedSpec) else None
        for ref in references(obj):
            held = self._cache.get(ref)
            if held and (held.metadata.deleting or held.status.reason in IN_USE):
                self._controllers[ref.kind].enqueue(ref.key, after=HOLD_RECHECK_DELAY)
            if held and ref == own:
                self._wake_holders(held)

    def _wake_nesting_parents(self, model: Model[Any, Any]) -> None:
        """Enqueues each waiting deletion of the kind. Only GitHub knows which was nested where."""
        for obj in self._cache.stores[model.kind].values() if model.nests else ():
            if obj.metadata.deleting and obj.status.reason in IN_USE:
                self._controllers[model.kind].enqueue(obj.metadata.key, after=HOLD_RECHECK_DELAY)

    def _wake_leaving_owner(self, kind: str, rival: AnyObject) -> None:
        """Enqueues an owner whose deletion waits, now that another declares its resource."""
        if isinstance(rival.status, ManagedStatus) and rival.status.owned_by:
            namespace, _, name = rival.status.owned_by.partition("/")
            owner = self._cache.get(Ref(kind, Key(namespace, name)))
            if owner and owner.metadata.deleting:
                self._controllers[kind].enqueue(owner.metadata.key)

    def _wake_rivals(self, owner: Ref) -> None:
        for rival in self._cache.waiting_for(owner):
            self.enqueue_refresh(Ref(owner.kind, rival.metadata.key))


def _edited(model: Model[Any, Any], old: AnyObject, new: AnyObject) -> bool:
    """Whether somebody has changed the spec or the request, deleted it, or taken our finalizer."""
    before, after = old.metadata, new.metadata
    unguarded = model.finalizer in before.finalizers and model.finalizer not in after.finalizers
    return (
        before.generation != after.generation
        or old.spec != new.spec  # After a restore of etcd, a generation can come twice.
        or _governed(old) != _governed(new)
        or before.deleting != after.deleting
        or before.annotations != after.annotations
        or (unguarded and not after.deleting)
    )


def _is_repaired(old: AnyObject, new: AnyObject) -> bool:
    """Whether a generated object's stored spec has only caught up with the one in effect."""
    if old.provenance.need is not Need.REPAIR or new.provenance.need is not Need.NOTHING:
        return False
    before, after = ((it.spec, _governed(it), it.metadata.deleting) for it in (old, new))
    return before == after and old.metadata.annotations == new.metadata.annotations


def _governed(obj: AnyObject) -> Hashable:
    """What lists and policies say of an object, apart from its spec."""
    provenance = obj.provenance
    made = provenance.rank, provenance.generated, provenance.source_namespace
    return made, provenance.policies, provenance.mistake


def _dependency_fingerprint(obj: AnyObject | None) -> Hashable:
    """The parts of an object whose change calls for a reconcile of its dependants."""
    if obj is None:
        return None
    spec, status = obj.spec, obj.status
    if not isinstance(status, ManagedStatus):
        return obj.metadata.generation, status.ready
    declared = isinstance(spec, ManagedSpec) and spec.external_name
    seen = status.alias, status.seen_by_dependants
    guard = isinstance(spec, ManagedSpec) and spec.guards_children and status.applied_spec
    outcome = status.ready, bool(status.reason), status.reason == Reason.DRIFT_DETECTED
    return declared, status.external_id, seen, guard, outcome


def _verdict(obj: AnyObject | None) -> Hashable:
    """Changes when an object has been answered in a new way, or is done with."""
    return None if obj is None or obj.finalized else obj.status.ready or obj.status.reason


def _absence(obj: AnyObject | None) -> Hashable:
    """Of an object that declares an absence: changes with whom it keeps out, and whether."""
    if obj is None or not isinstance(obj.spec, ManagedSpec) or obj.spec.declares:
        return None
    metadata, status = obj.metadata, cast(Managed, obj).status
    under_way = status.reason in (*REMOVAL_WAITS, Reason.AWAITING_GITHUB, Reason.RATE_LIMITED)
    verdict = "" if under_way else status.ready or status.reason
    return metadata.generation, metadata.deleting, status.actor, status.observing, verdict


def _progress(obj: AnyObject | None) -> Hashable:
    """Changes when an object may have brought GitHub nearer to its spec."""
    if obj is None or not isinstance(obj.status, ManagedStatus):
        return None
    return obj.status.condition(READY), obj.status.applied_spec


def _claim(obj: AnyObject | None) -> Hashable:
    """The parts of an object whose change may end an ownership conflict that it has won."""
    if obj is None or not isinstance(obj.status, ManagedStatus):
        return None
    status = obj.status
    excluded = status.reason in (Reason.ACCESS_DENIED, Reason.OWNERSHIP_CONFLICT)
    return (
        obj.metadata.generation,
        obj.provenance.rank,
        status.external_id,
        status.scope_ref.ids,
        status.claimed,
        excluded,
    )


def _alias(obj: AnyObject | None) -> Ref | None:
    return obj.status.alias if obj and isinstance(obj.status, ManagedStatus) else None
