"""Says which objects have to look for undeclared things again, and remembers their last look.

An object that leaves the cluster may leave its thing undeclared, and one that arrives may declare
a finding. Either prompts the objects whose `undeclared` covers that place. Until they have all
looked, nothing is pruned without approval, so a deleted folder is seen whole like any other burst.
"""

import asyncio
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, cast

from controller.api.base import Access, AnyObject, Managed, ManagedSpec, ManagedStatus, ScopeRef
from controller.api.provider import Provider
from controller.api.references import PROVIDER, Ref
from controller.api.undeclared import findings_of
from controller.clock import now
from controller.lifecycle.decide.location import at_home
from controller.lifecycle.kind import Kinds
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.reconcile.object_state import NEVER, ObjectStates
from controller.lifecycle.undeclared.listings import scope_kind

# How long an object that keeps failing may hold up all pruning in its organisation.
LONGEST_DEBT = 600.0
# Lets a burst of changes prompt one sweep.
PROMPT_DELAY = 0.25
# How often memory is asked whether a removal still has to wait.
POLL = 0.5


class Yield(NamedTuple):
    """One removal's wait for the grants that may take its place."""

    since: float
    access: Access
    # Those that were asked to check themselves.
    checking: tuple[Ref, ...]
    # All that are meant to stay.
    grants: tuple[Ref, ...]


@dataclass(slots=True)
class Memory:
    """What one object's sweeps remember. A restart loses it, which costs only reads."""

    # When the last sweep began, and when the cluster last gave cause for one.
    swept_at: float = NEVER
    prompted_at: float = NEVER
    # A hash of each finding, by collection.
    seen: dict[str, frozenset[int]] = field(default_factory=dict)
    removed_at: float = NEVER
    yields: dict[Hashable, Yield] = field(default_factory=dict)
    poll: asyncio.TimerHandle | None = None

    def stop_polling(self) -> None:
        if self.poll:
            self.poll.cancel()
        self.poll = None


class Sweeps:
    def __init__(
        self,
        kinds: Kinds,
        cache: ObjectCache,
        states: ObjectStates,
        wake: Callable[[Ref, float], None],
    ) -> None:
        self._cache = cache
        self._states = states
        self._wake = wake
        self._memories: dict[str, Memory] = {}
        # The objects with findings in their status that are about a whole organisation.
        self._organizations: set[Ref] = set()
        # Since when each armed object has owed a sweep.
        self._debts: dict[Ref, float] = {}
        for name, kind in kinds.items():
            whole = scope_kind(kind) == PROVIDER
            cache.stores[name].subscribe(partial(self._on_object, name, whole))

    def memory(self, obj: AnyObject) -> Memory:
        return self._memories.setdefault(obj.metadata.uid, Memory())

    def wake_when(self, ref: Ref, obj: AnyObject, is_over: Callable[[], bool]) -> None:
        """Wakes an object once a wait is over, unless it is edited first.

        Only memory is polled. An object that is not Ready asks GitHub each time that it is woken.
        """
        memory, loop = self.memory(obj), asyncio.get_running_loop()

        def look() -> None:
            current, memory.poll = self._cache.get(ref), None
            if not (current and _version(current) == _version(obj)):
                return
            if is_over():
                self._wake(ref, 0)
            else:
                memory.poll = loop.call_later(POLL, look)

        memory.stop_polling()
        memory.poll = loop.call_later(POLL, look)

    def is_owed(self, provider: Provider, but: Ref) -> bool:
        """Whether another object of the organisation may find more than it has told so far."""
        paid, owed = [], False
        for ref, since in self._debts.items():
            obj = cast(Managed | None, self._cache.get(ref))
            if obj is None or not self._still_owes(obj, since):
                paid.append(ref)
            elif owed := ref != but and at_home(obj.status, provider):
                break
        for ref in paid:
            del self._debts[ref]
        return owed

    def _still_owes(self, obj: Managed, since: float) -> bool:
        state, findings = self._states.of(obj), findings_of(obj.status)
        if obj.metadata.deleting or not (findings and findings.armed):
            return False
        # A reconcile that reaches any verdict has swept, if it could.
        if max(self.memory(obj).swept_at, state.checked_at or NEVER) >= since:
            return False
        return not (state.failing and now() > since + LONGEST_DEBT)

    def _on_object(
        self, kind: str, whole: bool, old: AnyObject | None, new: AnyObject | None
    ) -> None:
        obj = new or old
        assert obj
        ref, findings = Ref(kind, obj.metadata.key), new and findings_of(new.status)
        if whole:
            (self._organizations.add if findings else self._organizations.discard)(ref)
        if new is None:
            self._memories.pop(obj.metadata.uid, None)
            self._debts.pop(ref, None)
        edited = not (old and new) or old.metadata.generation != new.metadata.generation
        if edited and findings and findings.armed:
            self._debts[ref] = now()  # After a start, this is every one of them.
        if old and (edited or _recorded(old) not in (None, _recorded(new))):
            self._prompt(old, departed=True)
        if new and (edited or _recorded(old) != _recorded(new)):
            self._prompt(new, departed=False)

    def _prompt(self, changed: AnyObject, *, departed: bool) -> None:
        for ref in self._watchers(changed):
            obj = self._cache.get(ref)
            findings = obj and findings_of(obj.status)
            if obj and findings and (departed or findings.count or findings.removals):
                self.memory(obj).prompted_at = now()
                self._wake(ref, PROMPT_DELAY)
                if departed and findings.armed:
                    self._debts[ref] = now()

    def _watchers(self, obj: AnyObject) -> Iterator[Ref]:
        """Its parent, and the organisation: a team's member is one of that too."""
        yield from self._organizations
        if isinstance(obj.spec, ManagedSpec):
            yield obj.spec.parent(obj.metadata.namespace)
        if isinstance(obj.status, ManagedStatus):
            outer = ScopeRef()
            for kind, part in obj.status.scope_ref.parts:
                if part:
                    found = self._cache.recording(kind, outer, part.id)
                    yield from (Ref(kind, each.metadata.key) for each in found)
                    outer = outer.inside(kind, part)


def _version(obj: AnyObject) -> tuple[str, int]:
    return obj.metadata.uid, obj.metadata.generation


def _recorded(obj: AnyObject | None) -> Hashable:
    if not (obj and isinstance(obj.status, ManagedStatus) and obj.status.has_identity):
        return None
    return obj.status.scope_ref.ids, obj.status.external_id, len(obj.status.former)
