"""One plan's reads of GitHub: in waves, parents first, sharing every answer."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Protocol, TypeVar, cast

from controller.api.base import Managed
from controller.api.provider import Provider
from controller.api.references import PROVIDER, Ref
from controller.clock import now
from controller.github.bulk.prefetch import PrefetchItem, PrefetchPlan
from controller.github.cache.overlay import PlanOverlay
from controller.github.cache.view import Consistency
from controller.github.pacing import RequestPriority
from controller.github.pool import OrgClient
from controller.lifecycle.change import Verb
from controller.lifecycle.comparison import Comparison, compare
from controller.lifecycle.decide.location import Location
from controller.lifecycle.kind import AnyKind, Site
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.site import nesting
from controller.lifecycle.watch.prefetch import prefetch_plan

T = TypeVar("T")

CONCURRENCY = 16
# Enough to catch a misspelt login in a pull request, and too few to spend the quota on a new org.
LOGIN_CHECKS = 200


class Access(Protocol):
    """The way to GitHub. A provider's own address and credential are never used."""

    def connect(self, organization: str, prefetch: Callable[[], PrefetchPlan]) -> OrgClient: ...

    async def patiently(self, read: Callable[[], Awaitable[T]]) -> T:
        """Runs a read again after any wait that the rate limits call for."""

    def begin(self, step: str, total: int | None = None) -> None: ...

    def advance(self) -> None: ...


class _Organization:
    def __init__(
        self, access: Access, name: str, request_priority: RequestPriority, not_before: float
    ) -> None:
        # One for each of its providers.
        self.prefetches: list[PrefetchPlan] = []
        prefetch = PrefetchPlan(
            lambda: _existing(each.repositories() for each in self.prefetches),
            lambda: _existing(each.teams() for each in self.prefetches),
        )
        self.connection = access.connect(name, lambda: prefetch)
        reader = self.connection.reader(request_priority, Consistency.CACHED, not_before)
        self.overlay = self.connection.overlay(reader)


class Session:
    def __init__(self, kinds: Sequence[AnyKind], access: Access) -> None:
        self.kinds = {kind.model.kind: kind for kind in kinds}
        self._access = access
        self._priority = RequestPriority(reading=True)
        self._started = now()
        self._organizations: dict[str, _Organization] = {}

    async def open(self, providers: Iterable[Provider]) -> None:
        """A wrong organisation or credential is one error, and not one for each object."""
        for name in sorted(set(map(_login, providers))):
            opened = _Organization(self._access, name, self._priority, self._started)
            await self._access.patiently(opened.connection.verify)
            self._organizations[name] = opened

    def check_logins(self) -> None:
        for organization in self._organizations.values():
            organization.overlay.check_logins(LOGIN_CHECKS)

    async def settle_hierarchy(self) -> None:
        for organization in self._organizations.values():
            await self._access.patiently(organization.overlay.settle_hierarchy)

    def overlay(self, provider: Provider) -> PlanOverlay:
        return self._organizations[_login(provider)].overlay

    async def compare(self, ref: Ref, obj: Managed, location: Location, site: Site) -> Comparison:
        connection = self._organizations[_login(location.provider)].connection

        async def looking(consistency: Consistency) -> Comparison:
            reader = connection.reader(self._priority, consistency, self._started)
            return await compare(self.kinds[ref.kind], obj, location.scope_ref, site, reader)

        seen = await looking(Consistency.CACHED)
        # A bulk read may show a value inexactly, so it is not enough to call for an edit.
        verbs = {change.verb for change in seen.changes if change.certain}
        doubtful = Verb.CREATE not in verbs and (Verb.UPDATE in verbs or seen.problem)
        supposed = any((number or 0) < 0 for number in location.scope_ref.ids)
        return await looking(Consistency.FRESH) if doubtful and not supposed else seen

    async def visit(
        self,
        step: str,
        cache: ObjectCache,
        refs: Iterable[Ref],
        visitor: Callable[[Ref, Managed], Awaitable[T]],
        *,
        children_first: bool = False,
    ) -> dict[Ref, T]:
        """In a stable order. `visitor` starts again if a rate limit interrupts it."""
        kinds = list(self.kinds)
        objects = {ref: cast(Managed, cache.get(ref)) for ref in refs if ref.kind != PROVIDER}
        # A rename goes before any new object that wants the name which it frees.
        ranks = {
            ref: (kinds.index(ref.kind), len(nesting(cache, obj)), not obj.status.has_identity)
            for ref, obj in objects.items()
        }
        ordered = sorted(sorted(objects), key=ranks.__getitem__, reverse=children_first)
        results: dict[Ref, T] = {}

        async def work(pending: Iterator[Ref]) -> None:
            for ref in pending:
                results[ref] = await self._access.patiently(partial(visitor, ref, objects[ref]))
                self._access.advance()

        if ordered:
            self._access.begin(step, len(ordered))
        for _, wave in groupby(ordered, ranks.__getitem__):
            self._survey(cache)
            await _together(partial(work, iter(list(wave))))
        return {ref: results[ref] for ref in ordered}

    def _survey(self, cache: ObjectCache) -> None:
        """Each wave finds IDs that the bulk reads of the next one go by."""
        for name, organization in self._organizations.items():
            providers = (each for each in cache.providers() if _login(each) == name)
            organization.prefetches = [
                prefetch_plan(cache, each.metadata.name) for each in providers
            ]


async def _together(work: Callable[[], Awaitable[None]]) -> None:
    workers = [asyncio.ensure_future(work()) for _ in range(CONCURRENCY)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)


def _login(provider: Provider) -> str:
    return provider.spec.organization.casefold()


def _existing(lists: Iterable[Sequence[PrefetchItem]]) -> list[PrefetchItem]:
    return [each for wanted in lists for each in wanted if each.id >= 0]
