"""One plan's reads of GitHub: in waves, parents first, sharing every answer."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar, cast

from controller.api.base import Managed, ManagedSpec
from controller.api.provider import Provider
from controller.api.references import Ref
from controller.clock import now
from controller.github.bulk.prefetch import PrefetchItem, PrefetchPlan
from controller.github.cache.overlay import PlanOverlay
from controller.github.cache.view import Consistency
from controller.github.directory.logins import SINGLE_CHECKS
from controller.github.priority import RequestPriority
from controller.github.reader import Reader
from controller.lifecycle.change import Difference, Verb
from controller.lifecycle.comparison import (
    Comparison,
    Prepared,
    compare,
    compare_cached,
    unless_archived,
)
from controller.lifecycle.kind import Kinds
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import NoSuchUser
from controller.lifecycle.risks import assessed
from controller.lifecycle.watch.prefetch import prefetch_plan
from controller.offline.access import Access, for_each

T = TypeVar("T")

CONCURRENCY = 16
UNCHECKED_LOGIN = Difference(
    "username",
    None,
    None,
    unknown=f"whether the user exists: GraphQL did not tell, and only {SINGLE_CHECKS} logins are "
    "checked one by one",
)


class _Organization:
    def __init__(
        self, access: Access, name: str, priority: RequestPriority, not_before: float
    ) -> None:
        # One for each of its providers.
        self.prefetches: list[PrefetchPlan] = []
        prefetch = PrefetchPlan(
            lambda: _existing(each.repositories() for each in self.prefetches),
            lambda: _existing(each.teams() for each in self.prefetches),
        )
        self.client = access.connect(name, lambda: prefetch)
        reader = self.client.reader(priority, Consistency.CACHED, not_before)
        self.overlay = PlanOverlay(reader)


class Session:
    def __init__(self, kinds: Kinds, access: Access) -> None:
        self.kinds = kinds
        self._access = access
        self._priority = RequestPriority()
        self._started = now()
        self._organizations: dict[str, _Organization] = {}

    async def open(self, providers: Iterable[Provider]) -> None:
        """Checks each organisation, so that a wrong one is one error, not one for each object."""
        for name in sorted(set(map(_login, providers))):
            opened = _Organization(self._access, name, self._priority, self._started)
            await self._access.patiently(opened.client.verify)
            self._organizations[name] = opened

    def check_logins(self, cache: ObjectCache) -> None:
        """From now on, each login that is to be added is checked to exist."""
        specs = ((ref.kind, obj.spec) for ref, obj in cache if isinstance(obj.spec, ManagedSpec))
        logins = [login for kind, spec in specs for login in self.kinds[kind].logins(spec)]
        for organization in self._organizations.values():
            organization.overlay.check_logins(logins)

    async def settle_hierarchy(self) -> None:
        for organization in self._organizations.values():
            await self._access.patiently(organization.overlay.settle_hierarchy)

    def overlay(self, provider: Provider) -> PlanOverlay:
        return self._organizations[_login(provider)].overlay

    def reader(self, provider: Provider) -> Reader:
        client = self._organizations[_login(provider)].client
        return client.reader(self._priority, Consistency.CACHED, self._started)

    async def read(self, provider: Provider, read: Callable[[Reader], Awaitable[T]]) -> T:
        """For a read outside any visit. It starts again if a rate limit interrupts it."""
        return await self._access.patiently(lambda: read(self.reader(provider)))

    async def compare(self, prepared: Prepared, obj: Managed) -> Comparison:
        """The operator's comparison, with the risks of its changes and what is unknown of them."""
        client = self._organizations[_login(prepared.location.provider)].client
        cached = client.reader(self._priority, Consistency.CACHED, self._started)
        fresh = client.reader(self._priority, Consistency.FRESH, self._started)
        seen, reader = await _compare(replace(prepared, planning=True), obj, cached, fresh)
        if prepared.deleting:
            # The operator learns this by being refused.
            seen = unless_archived(seen)
        changes = assessed(prepared.kind.risks, obj.spec, (*seen.changes, *seen.observation.later))
        if reader.trusted_a_login:
            changes = tuple(
                replace(each, differences=(*each.differences, UNCHECKED_LOGIN)) for each in changes
            )
        return replace(seen, changes=changes)

    async def visit(
        self,
        step: str,
        cache: ObjectCache,
        refs: Iterable[Ref],
        visitor: Callable[[Ref, Managed], Awaitable[T]],
        *,
        children_first: bool = False,
    ) -> dict[Ref, T]:
        """Calls `visitor` for each object, parents first. The results are in a stable order.

        `visitor` starts again if a rate limit interrupts it.
        """
        kinds = list(self.kinds)
        objects = {ref: cast(Managed, cache.get(ref)) for ref in refs if ref.kind in self.kinds}
        # A rename goes before any new object that wants the name which it frees.
        ranks = {
            ref: (kinds.index(ref.kind), len(cache.nesting(ref)), not obj.status.has_identity)
            for ref, obj in objects.items()
        }
        ordered = sorted(sorted(objects), key=ranks.__getitem__, reverse=children_first)
        results: dict[Ref, T] = {}
        if ordered:
            self._access.begin(step, len(ordered))
        for _, wave in groupby(ordered, ranks.__getitem__):
            self._plan_prefetch(cache)
            results |= await for_each(
                self._access, wave, lambda ref: visitor(ref, objects[ref]), workers=CONCURRENCY
            )
        return {ref: results[ref] for ref in ordered}

    def _plan_prefetch(self, cache: ObjectCache) -> None:
        """Works out the bulk reads again, with the IDs that the last wave has found."""
        for name, organization in self._organizations.items():
            providers = (each for each in cache.providers() if _login(each) == name)
            organization.prefetches = [
                prefetch_plan(self.kinds, cache, each.metadata.name) for each in providers
            ]


async def _compare(
    prepared: Prepared, obj: Managed, cached: Reader, fresh: Reader
) -> tuple[Comparison, Reader]:
    """Compares with cached answers, and again with fresh ones if that finds an edit or a fault.

    A bulk read may show a value inexactly. It is never wrong about something being absent.
    """
    # GitHub cannot be asked about a parent that only the plan has created.
    if any((number or 0) < 0 for number in prepared.location.scope_ref.ids):
        return await compare(prepared, obj, cached), cached
    if seen := await compare_cached(prepared, obj, cached):
        verbs = {change.verb for change in seen.changes if change.certain}
        absent = Verb.CREATE in verbs or isinstance(seen.problem, NoSuchUser)
        if absent or not (Verb.UPDATE in verbs or seen.problem):
            return seen, cached
    return await compare(prepared, obj, fresh), fresh


def _login(provider: Provider) -> str:
    return provider.spec.organization.casefold()


def _existing(lists: Iterable[Sequence[PrefetchItem]]) -> list[PrefetchItem]:
    return [each for wanted in lists for each in wanted if each.id >= 0]
