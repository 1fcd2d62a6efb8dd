"""Gives the objects of a plan the IDs that the operator would have for their names.

What they inherit, and which edits are refused, is the operator's own decision. Only the team behind
an outdated slug has to be inferred, in `slugs.py`.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from msgspec import structs

from controller.api.base import Managed, ManagedSpec, ManagedStatus
from controller.api.references import Ref
from controller.lifecycle import identity, retargeting
from controller.lifecycle.change import Verb
from controller.lifecycle.decide.inheritance import Inheritance, as_departed
from controller.lifecycle.decide.location import ParentChain
from controller.lifecycle.object_cache import ObjectCache
from controller.offline.planning.entries import Entry, Mode
from controller.offline.planning.session import Session
from controller.offline.planning.slugs import Slugs
from controller.runtime.store import Store


class Identities:
    def __init__(
        self, session: Session, before: ObjectCache, after: ObjectCache, *, has_base: bool
    ) -> None:
        self._has_base = has_base
        self._session = session
        self._before = before
        self._after = after
        self._departed = ObjectCache({kind: Store() for kind in before.stores})
        self._slugs = Slugs(session, before, after)

    async def in_base(self, ref: Ref, obj: Managed, chain: ParentChain) -> Managed:
        obj = _with(obj, self._inheritance(ref, self._before).informed(obj, chain))
        return _with(obj, await self._slugs.inferred(ref, obj, chain, self._before))

    def hand_down(self) -> None:
        """Lets each object inherit from the base, parents first, before any removal is planned."""
        for ref, obj in self._before:
            if self._after.get(ref) is None and isinstance(obj.spec, ManagedSpec):
                departed = as_departed(cast(Managed, obj))
                self._departed.stores[ref.kind].watched_change(ref.key, departed)
        for ref, obj in list(self._after):
            if isinstance(obj.spec, ManagedSpec):
                heir = cast(Managed, obj)
                status = self._inheritance(ref, self._after).inherited(heir)
                if status != heir.status:
                    self._after.stores[ref.kind].watched_change(ref.key, _with(heir, status))

    async def checked(self, ref: Ref, obj: Managed, chain: ParentChain) -> Managed:
        """Raises if the operator would refuse an edit of the object's name or pin."""
        if not retargeting.needs_check(obj):
            return obj
        kind, github = self._session.kinds[ref.kind], self._session.reader(chain.provider)
        return _with(obj, await retargeting.checked(kind, obj, github))

    async def in_head(self, ref: Ref, obj: Managed, chain: ParentChain) -> Managed:
        obj = _with(obj, self._inheritance(ref, self._after).informed(obj, chain))
        if self._has_base:
            return obj  # What the base does not have is new to the operator too.
        return _with(obj, await self._slugs.inferred(ref, obj, chain, self._after))

    def remarked(self, entry: Entry) -> Entry:
        """The entry with what is stale, and what only the operator's status could confirm."""
        obj = self._after.get(entry.ref) or self._before.get(entry.ref)
        if obj is None or not isinstance(obj.spec, ManagedSpec) or entry.mode is Mode.SUSPENDED:
            return entry
        obj, removed = cast(Managed, obj), entry.mode is Mode.REMOVED
        stale = {} if removed else identity.stale_logins(obj.status)
        warnings = (f"the login {it} is stale: correct it to {now}" for it, now in stale.items())
        unknowns = [*self._slugs.doubts(obj), *self._unconfirmed(entry, obj)]
        return replace(
            entry,
            unknowns=(*entry.unknowns, *(unknowns if entry.steps or not removed else ())),
            warnings=(*entry.warnings, *warnings),
        )

    def _unconfirmed(self, entry: Entry, obj: Managed) -> Iterator[str]:
        """A grant that the base declared, and GitHub lacks, may be there under another login."""
        creates = any(step.verb is Verb.CREATE for step in entry.steps)
        if not (creates and obj.spec.actor_sort and obj.spec.pin_field) or obj.spec.pin:
            return
        name, parent = obj.spec.external_name, obj.spec.parent(entry.ref.key.namespace)
        for old in self._departed.declaring(entry.ref.kind, parent, name)[:1]:
            if not (old.status.has_identity or old.spec.pin):
                yield (
                    f"who {name} is: the base declares the same, and GitHub does not have it. If "
                    "the user has changed their login, the operator follows them and invites "
                    f"nobody; set {obj.spec.pin_field} to be sure"
                )

    def _inheritance(self, ref: Ref, cache: ObjectCache) -> Inheritance:
        kind = self._session.kinds[ref.kind]
        return Inheritance(kind.model, kind.logins, cache, self._departed)


def _with(obj: Managed, status: ManagedStatus) -> Managed:
    return structs.replace(obj, status=status)
