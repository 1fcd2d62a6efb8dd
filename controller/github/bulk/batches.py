"""Reads one repository or team through GraphQL, together with those that will be read next."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Protocol

from cachetools import LRUCache, TTLCache

from controller.clock import now
from controller.github.bulk.prefetch import (
    LARGEST_PAGE,
    SMALLEST_PAGE,
    Bulk,
    Connection,
    Node,
    PrefetchItem,
)
from controller.github.cache.snapshots import Snapshots
from controller.github.graphql import COOLDOWN, Answer, GraphQL, TooHeavy
from controller.github.messages import CacheKey
from controller.github.priority import RequestPriority

# A hundred parents with nested lists often run past GitHub's 10 s.
LARGEST_BATCH = 50
# For fewer than this, conditional REST reads cost about the same and are exact.
SMALLEST_BATCH = 3
TRIES = 5
# How long a size that has proved too heavy is avoided, before twice the smaller one is tried.
SHRUNK_FOR = 600.0
MAX_NESTED_PAGES = 200
MAX_REMEMBERED = 50_000


class Basics(Protocol):
    """What is fetched of every repository, or of every team, whichever parts are asked for."""

    connections: tuple[Connection, ...]

    def lookup(self, variable: str) -> str:
        """The field of `organization` that finds one by the name in `variable`."""

    def fields(self, hidden: frozenset[str]) -> str:
        """Its plain fields, without those that GitHub hides from the credential."""

    def entries(self, node: Node, organization: Node) -> Iterator[tuple[CacheKey, Any]]:
        """The cache entries that a complete node gives. A list is under its field, as edges."""


class Batches:
    def __init__(
        self,
        basics: Basics,
        graphql: GraphQL,
        snapshots: Snapshots,
        organization: str,
        wanted: Callable[[], Sequence[PrefetchItem]],
    ) -> None:
        self._basics = basics
        self._graphql = graphql
        self._snapshots = snapshots
        self._organization = organization
        self._wanted = wanted
        self._lock = asyncio.Lock()
        self._size = LARGEST_BATCH
        self._grow_at = 0.0
        self._asked: LRUCache[str | int, tuple[float, frozenset[Bulk]]] = LRUCache(MAX_REMEMBERED)
        self._counts: LRUCache[tuple[str, str], int] = LRUCache(MAX_REMEMBERED)
        # Fields that GitHub refuses this credential everywhere.
        self._hidden: TTLCache[str, bool] = TTLCache(64, 4 * COOLDOWN, timer=now)

    async def fill(self, priority: RequestPriority, first: PrefetchItem, not_before: float) -> None:
        """Afterwards `first` is in the snapshots, or has to be read through REST."""
        if self._was_asked(first, not_before) or not self._graphql.available:
            return
        async with self._lock:
            for _ in range(TRIES):
                if self._was_asked(first, not_before) or not self._graphql.available:
                    return
                batch = self._batch(first, not_before)
                if not batch:
                    return
                try:
                    await self._read(priority, batch)
                except TooHeavy:
                    self._shrink(len(batch))

    def _was_asked(self, one: PrefetchItem, not_before: float) -> bool:
        held = self._asked.get(one.id) or self._asked.get(one.name.casefold())
        return held is not None and held[0] >= not_before and one.parts <= held[1]

    def _note_asked(self, one: PrefetchItem, moment: float) -> None:
        self._asked[one.name.casefold()] = moment, one.parts
        if one.id:
            self._asked[one.id] = moment, one.parts

    def _batch(self, first: PrefetchItem, not_before: float) -> list[PrefetchItem]:
        everything = self._wanted()
        start = next((n for n, each in enumerate(everything) if _same(each, first)), None)
        if start is None or len(everything) < SMALLEST_BATCH:
            return []
        if self._size < LARGEST_BATCH and now() >= self._grow_at:
            self._size, self._grow_at = min(2 * self._size, LARGEST_BATCH), now() + SHRUNK_FOR
        own = everything[start]
        following = (*everything[start + 1 :], *everything[:start])
        stale = (each for each in following if not self._was_asked(each, not_before))
        return [own._replace(parts=own.parts | first.parts), *islice(stale, self._size - 1)]

    def _shrink(self, failed_size: int) -> None:
        if failed_size == 1:
            self._graphql.start_cooldown("even one parent at a time is too heavy")
        self._size, self._grow_at = max(failed_size // 2, 1), now() + SHRUNK_FOR

    async def _read(self, priority: RequestPriority, batch: Sequence[PrefetchItem]) -> None:
        started, hidden = now(), frozenset(self._hidden)
        answer = await self._ask(priority, batch, lambda one: self._selection(one, hidden))
        if answer and self._learn_hidden(answer, len(batch)):
            return
        organization = (answer and answer.data.get("organization")) or {}
        for index, one in enumerate(batch):
            node = organization.get(f"n{index}")
            if answer and node and one.id in (0, node["databaseId"]):
                usable = await self._completed(priority, one, node, answer, index, hidden)
                for key, value in self._entries(one, usable, organization) if usable else ():
                    self._snapshots.put(key, value, started, approximate=True)
                one = one._replace(id=node["databaseId"])
            self._note_asked(one, started)

    def _entries(
        self, one: PrefetchItem, node: Node, organization: Node
    ) -> Iterator[tuple[CacheKey, Any]]:
        yield from self._basics.entries(node, organization)
        for part in one.parts:
            if part.field in node:
                yield part.key(node["databaseId"]), part.decode(node[part.field])

    def _selection(self, one: PrefetchItem, hidden: frozenset[str]) -> str:
        plain = (each for each in _selections(one, hidden) if isinstance(each, str))
        pages = (each.text(self._page_size(one, each)) for each in self._connections(one, hidden))
        return " ".join((self._basics.fields(hidden), *plain, *pages))

    def _connections(self, one: PrefetchItem, hidden: frozenset[str]) -> list[Connection]:
        basic = (each for each in self._basics.connections if each.field not in hidden)
        return [*basic, *(it for it in _selections(one, hidden) if isinstance(it, Connection))]

    def _page_size(self, one: PrefetchItem, connection: Connection) -> int:
        """Room for twice what was there last time. GitHub weighs a query by what it could hold."""
        count = self._counts.get((one.name.casefold(), connection.field))
        if count is None:
            return connection.first_size if self._size == LARGEST_BATCH else SMALLEST_PAGE
        size = SMALLEST_PAGE * max(1, -(-2 * count // SMALLEST_PAGE))
        return min(size, LARGEST_PAGE)

    async def _completed(
        self,
        priority: RequestPriority,
        one: PrefetchItem,
        node: Node,
        answer: Answer,
        index: int,
        hidden: frozenset[str],
    ) -> Node | None:
        """The node with every list whole. A list that an error touches is left out."""
        lists = {each.field: each for each in self._connections(one, hidden)}
        result: Node = {}
        for field, value in node.items():
            whole = answer.complete("organization", f"n{index}", field)
            if field not in lists:
                if not whole:
                    return None
                result[field] = value
            elif whole and value is not None:
                edges = await self._follow(priority, one, node["databaseId"], lists[field], value)
                if edges is not None:
                    result[field] = edges
                    self._counts[one.name.casefold(), field] = len(edges)
        return result

    async def _follow(
        self,
        priority: RequestPriority,
        one: PrefetchItem,
        number: int,
        connection: Connection,
        page: Node,
    ) -> list[Node] | None:
        edges: list[Node] = []
        selection = f"databaseId {connection.text(LARGEST_PAGE, 'after: $after')}"
        for _ in range(MAX_NESTED_PAGES):
            edges += page["edges"]
            if not page["pageInfo"]["hasNextPage"]:
                return edges
            after = {"after": page["pageInfo"]["endCursor"]}
            try:
                answer = await self._ask(priority, [one], lambda _: selection, after)
            except TooHeavy:
                return None
            node = answer.data["organization"]["n0"] if answer and answer.complete() else None
            if not node or node["databaseId"] != number:
                return None
            page = node[connection.field]
        return None

    async def _ask(
        self,
        priority: RequestPriority,
        batch: Sequence[PrefetchItem],
        selection: Callable[[PrefetchItem], str],
        extra: Mapping[str, str] | None = None,
    ) -> Answer | None:
        names = {f"n{index}": one.name for index, one in enumerate(batch)}
        variables = {"organization": self._organization, **names, **(extra or {})}
        declared = ", ".join(f"${name}: String!" for name in variables)
        lookups = " ".join(
            f"{alias}: {self._basics.lookup(f'${alias}')} {{ {selection(one)} }}"
            for alias, one in zip(names, batch, strict=True)
        )
        body = f"organization(login: $organization) {{ databaseId login {lookups} }}"
        return await self._graphql.ask_heavy(priority, f"query({declared}) {{ {body} }}", variables)

    def _learn_hidden(self, answer: Answer, size: int) -> bool:
        """Stops asking for a field that is refused wherever it is asked for and could be seen."""
        organization = answer.data.get("organization") or {}
        refused: dict[str, set[str | int]] = {}
        for path in answer.forbidden:
            if len(path) > 2:
                refused.setdefault(str(path[-1]), set()).add(path[1])
        learnt = False
        for field, aliases in refused.items():
            others = (organization.get(f"n{n}") for n in range(size) if f"n{n}" not in aliases)
            shown = any(_mentions(node, field) for node in others)
            if not shown and len(aliases) > 1 and field not in self._hidden:
                self._hidden[field] = learnt = True
        return learnt


def _selections(one: PrefetchItem, hidden: frozenset[str]) -> Iterator[Connection | str]:
    for part in sorted(one.parts, key=lambda each: each.field):
        if hidden.isdisjoint((part.field, *part.needs)):
            yield part.selection


def _same(one: PrefetchItem, other: PrefetchItem) -> bool:
    if one.id and other.id:
        return one.id == other.id
    return one.name.casefold() == other.name.casefold()


def _mentions(value: Any, field: str) -> bool:
    if isinstance(value, dict):
        return field in value or any(_mentions(each, field) for each in value.values())
    return isinstance(value, list) and any(_mentions(each, field) for each in value)
