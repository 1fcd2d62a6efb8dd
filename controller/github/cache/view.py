"""How one pass looks at GitHub: how recent its answers must be, and which may come in bulk."""

import math
import random
from collections.abc import Awaitable, Callable, Iterable
from enum import Enum, auto
from typing import Any, TypeVar

from cachetools import LRUCache

from controller.clock import now
from controller.github.bulk.batches import MAX_REMEMBERED, Batches
from controller.github.bulk.prefetch import Facet, PrefetchItem, PrefetchPlan
from controller.github.bulk.repositories import RepositorySubject
from controller.github.bulk.teams import TeamSubject
from controller.github.cache import keys
from controller.github.cache.snapshots import Snapshot, Snapshots
from controller.github.client import Client
from controller.github.errors import NotFound
from controller.github.graphql import GraphQL
from controller.github.messages import CacheKey, path
from controller.github.pacing import RequestPriority
from controller.github.state import ROLES, Organization, Repository

T = TypeVar("T")

# GraphQL shows a team's custom role as the role that it builds on. So each repository's teams are
# also read through REST this often, and always once a custom role has been seen.
EXACT_GRANTS_INTERVAL = 12 * 3600.0
ANY_AGE = float("-inf")


class Consistency(Enum):
    # One of many: read whole collections, since the others will want them.
    CACHED = auto()
    # After an edit, and around a write: read exactly the thing concerned.
    FRESH = auto()


class OrgCache:
    """What is known of one organisation through one credential. It outlives any pass."""

    def __init__(self, client: Client, organization: str, prefetch: PrefetchPlan) -> None:
        self.client = client
        self.organization = organization
        self.snapshots = Snapshots()
        self.graphql = GraphQL(client)
        shared = self.graphql, self.snapshots, organization
        self.repositories = Batches(RepositorySubject(), *shared, prefetch.repositories)
        self.teams = Batches(TeamSubject(), *shared, prefetch.teams)
        self.has_custom_roles = False
        # How many logins may be looked up though no write is at hand, to catch a misspelt one.
        self.spare_lookups = 0
        self._exact_grants_at: LRUCache[int, float] = LRUCache(MAX_REMEMBERED)

    def needs_exact_grants(self, repository_id: int) -> bool:
        if repository_id not in self._exact_grants_at:
            self._exact_grants_at[repository_id] = now() + random.uniform(0, EXACT_GRANTS_INTERVAL)
        return self.has_custom_roles or self._exact_grants_at[repository_id] <= now()

    def note_exact_grants(self, repository_id: int, roles: Iterable[str]) -> None:
        self.has_custom_roles |= not set(roles) <= set(ROLES)
        if self._exact_grants_at.get(repository_id, math.inf) <= now():
            self._exact_grants_at[repository_id] = now() + EXACT_GRANTS_INTERVAL


class View:
    def __init__(
        self,
        cache: OrgCache,
        priority: RequestPriority,
        consistency: Consistency,
        not_before: float,
    ) -> None:
        self.cache = cache
        self.priority = priority
        self.consistency = consistency
        self.not_before = not_before
        self.organization = cache.organization
        # When the oldest answer that this view has given was read.
        self.oldest = float("inf")

    def org_path(self, *segments: str) -> str:
        return path("orgs", self.organization, *segments)

    async def get(self, target: str, kind: type[T]) -> T:
        return await self.cache.client.get(self.priority, target, kind)

    async def find(self, target: str, kind: type[T]) -> T | None:
        """`None` on a 404, which on its own does not prove absence."""
        try:
            return await self.get(target, kind)
        except NotFound:
            return None

    async def exists(self, target: str) -> bool:
        """For the checks that GitHub answers with 204 or 404."""
        try:
            await self.cache.client.get_response(self.priority, target)
        except NotFound:
            return False
        return True

    async def get_all(
        self, target: str, kind: type[T], *, within: str = "", page_size: int = 100
    ) -> list[T]:
        return await self.cache.client.get_all(
            self.priority, target, kind, within=within, page_size=page_size
        )

    @property
    def exact(self) -> bool:
        return self.consistency is Consistency.FRESH

    async def in_bulk(self, key: CacheKey, batches: Batches, wanted: PrefetchItem) -> None:
        """Reads the fact along with its neighbours', if this is one pass of many."""
        if not self.exact and not self._held(key, self.not_before):
            await batches.fill(self.priority, wanted, self.not_before)

    def shared(self, key: CacheKey, newer_than: CacheKey) -> Any:
        """A fact that only bulk reads give, unless `newer_than` was read or written since."""
        not_before = max(self.not_before, self.cache.snapshots.changed_at(newer_than))
        snapshot = self._held(key, not_before)
        return snapshot and self._use(snapshot)

    async def cached(self, key: CacheKey, load: Callable[[], Awaitable[T]]) -> T:
        snapshot = self._held(key, self.not_before) or await self._fetch(key, self.not_before, load)
        result: T = self._use(snapshot)
        return result

    async def collection_for(
        self,
        item: CacheKey,
        collection: CacheKey,
        load: Callable[[], Awaitable[T]],
        *,
        cheap: bool = False,
    ) -> T | None:
        """The collection that holds `item`, unless the item is better read on its own."""
        not_before = max(self.not_before, self.cache.snapshots.changed_at(item))
        snapshot = self._held(collection, not_before)
        if snapshot is None:
            if self._held(item, self.not_before) or (self.exact and not cheap):
                return None
            snapshot = await self._fetch(collection, not_before, load)
        result: T = self._use(snapshot)
        return result

    async def of_repository(
        self, key: CacheKey, repository: Repository, facet: Facet, load: Callable[[], Awaitable[T]]
    ) -> T:
        wanted = PrefetchItem(repository.name, repository.id, facet)
        await self.in_bulk(key, self.cache.repositories, wanted)
        return await self.cached(key, load)

    async def organization_id(self) -> int:
        snapshots = self.cache.snapshots
        held = snapshots.since(keys.ORGANIZATION, ANY_AGE)
        found: Organization = held.value if held and not held.refused else await self.profile()
        return found.id

    async def profile(self) -> Organization:
        return await self.cached(keys.ORGANIZATION, lambda: self.get(self.org_path(), Organization))

    def _held(self, key: CacheKey, not_before: float) -> Snapshot | None:
        return self.cache.snapshots.since(key, not_before, exact=self.exact)

    async def _fetch(
        self, key: CacheKey, not_before: float, load: Callable[[], Awaitable[T]]
    ) -> Snapshot:
        return await self.cache.snapshots.fetch(key, not_before, load, exact=self.exact)

    def _use(self, snapshot: Snapshot) -> Any:
        self.oldest = min(self.oldest, snapshot.taken_at)
        return snapshot.result()
