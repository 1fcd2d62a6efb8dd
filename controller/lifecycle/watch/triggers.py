"""Decides which objects a change in the cluster calls a pass for. Our own writes call for none."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

from controller.api.base import AnyObject, ManagedSpec, ManagedStatus
from controller.api.environment import EnvironmentSpec
from controller.api.model import Model
from controller.api.reasons import Reason
from controller.api.references import PROVIDER, REPOSITORY, TEAM, Ref, team_slug_ref
from controller.api.repository import RepositoryStatus
from controller.api.team import TeamStatus
from controller.clock import now
from controller.kube.objects import HasMetadata
from controller.lifecycle.object_cache import ObjectCache, references
from controller.lifecycle.reconcile.object_state import ObjectStates
from controller.runtime.controller import Controller
from controller.runtime.queue import CHANGE, ROUTINE
from controller.runtime.secrets import Secrets

# A held parent looks again once its dependants have stopped leaving in a rush.
HOLD_RECHECK_DELAY = 0.25
# Between edits and drift checks.
WEBHOOK = (CHANGE + ROUTINE) // 2
WEBHOOK_SPACING = 1.0
# Or a flood of events would do away with the backoff.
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

    def enqueue_refresh(self, ref: Ref, priority: int = CHANGE) -> None:
        """Asks for a pass whose reads of GitHub are newer than this moment."""
        if obj := self._cache.get(ref):
            self._states.of(obj).refresh_after = now()
            self._controllers[ref.kind].enqueue(ref.key, priority)

    def enqueue_from_webhook(self, ref: Ref) -> None:
        """Asks for a fresh look, behind every edit. A flood costs one look a second at most."""
        if obj := self._cache.get(ref):
            state = self._states.of(obj)
            state.webhook_at = now()
            spacing = WEBHOOK_SPACING_WHILE_FAILING if state.failing else WEBHOOK_SPACING
            wait = max(state.tried_at + spacing - now(), 0)
            self._controllers[ref.kind].enqueue(ref.key, WEBHOOK, wait)

    def _wake(self, ref: Ref) -> None:
        """An object that still awaits its first answer has nothing stale to read again."""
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
            self._wake_parent_teams(ref)
        if not self._leading() or old is new:
            # Every object gets a first pass when the workers start, and that sees all of this.
            self._controllers[ref.kind].enqueue(ref.key, ROUTINE)
            return
        if old is None or new is None or _edited(model, old, new):
            self._controllers[ref.kind].enqueue(ref.key)
            self.enqueue_refresh(ref)
        if _dependency_fingerprint(old) != _dependency_fingerprint(new):
            self._wake_dependants(ref, old, new)
        if old:
            self._wake_holders(old)
            if _claim(old) != _claim(new):
                self._wake_rivals(ref)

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
        if ref.kind == REPOSITORY:
            dependants.update(each for each, _ in self._cache.descendants(ref))
        for slug in {_slug(old), _slug(new)} - {""}:
            dependants.update(each for each, _ in self._cache.dependants(team_slug_ref(slug)))
        for each in sorted(dependants):
            self._wake(each)

    def _wake_users(self, provider: Ref) -> None:
        """A settled object need not ask GitHub to learn of a suspension or a new access rule."""
        users = dict(self._cache.dependants(provider))
        users.update(self._cache.descendants(provider))
        for ref, obj in users.items():
            if obj.status.ready:
                self._controllers[ref.kind].enqueue(ref.key, ROUTINE)
            else:
                self._wake(ref)

    def _wake_holders(self, obj: AnyObject) -> None:
        own = obj.spec.parent(obj.metadata.namespace) if isinstance(obj.spec, ManagedSpec) else None
        for ref in references(obj):
            held = self._cache.get(ref)
            if held and (held.metadata.deleting or held.status.reason == Reason.REPOSITORY_IN_USE):
                self._controllers[ref.kind].enqueue(ref.key, after=HOLD_RECHECK_DELAY)
            if held and ref == own:
                self._wake_holders(held)

    def _wake_parent_teams(self, gone: Ref) -> None:
        """Only GitHub knows which team a deleted team was holding."""
        for team in self._cache.stores[TEAM].values() if gone.kind == TEAM else ():
            if team.metadata.deleting and team.status.reason == Reason.TEAM_IN_USE:
                self._controllers[TEAM].enqueue(team.metadata.key, after=HOLD_RECHECK_DELAY)

    def _wake_rivals(self, owner: Ref) -> None:
        for rival in self._cache.waiting_for(owner):
            self.enqueue_refresh(Ref(owner.kind, rival.metadata.key))


def _edited(model: Model[Any, Any], old: AnyObject, new: AnyObject) -> bool:
    before, after = old.metadata, new.metadata
    unguarded = model.finalizer in before.finalizers and model.finalizer not in after.finalizers
    return (
        before.generation != after.generation
        or before.deleting != after.deleting
        or before.annotations != after.annotations
        or (unguarded and not after.deleting)
    )


def _dependency_fingerprint(obj: AnyObject | None) -> Hashable:
    """What of an object matters to those that depend on it."""
    if obj is None:
        return None
    spec, status = obj.spec, obj.status
    if not isinstance(status, ManagedStatus):
        return obj.metadata.generation, status.ready
    declared = isinstance(spec, ManagedSpec) and spec.external_name
    seen = (status.name, status.archived) if isinstance(status, RepositoryStatus) else _slug(obj)
    # An environment's secrets wait for its protection, and a team can be nested where one was.
    protection = (
        isinstance(spec, EnvironmentSpec) and spec.declares_protection and status.applied_spec
    )
    nested = isinstance(status, TeamStatus) and status.parent_team_id
    outcome = status.ready, bool(status.reason), status.reason == Reason.DRIFT_DETECTED
    return declared, status.external_id, seen, protection, nested, outcome


def _claim(obj: AnyObject | None) -> Hashable:
    """What of an object decides whether it keeps others from its thing."""
    if obj is None or not isinstance(obj.status, ManagedStatus):
        return None
    status = obj.status
    excluded = status.reason in (Reason.ACCESS_DENIED, Reason.OWNERSHIP_CONFLICT)
    return (
        obj.metadata.generation,
        status.external_id,
        status.scope_ref.ids,
        status.claimed,
        excluded,
    )


def _slug(obj: AnyObject | None) -> str:
    return obj.status.slug if obj and isinstance(obj.status, TeamStatus) else ""
