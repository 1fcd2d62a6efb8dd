"""How GraphQL finds a team. Its settings come from REST's list, so only its ID is fetched."""

from collections.abc import Iterator
from typing import Any

from controller.github.bulk.prefetch import Connection, Node
from controller.github.messages import CacheKey


class TeamBasics:
    connections: tuple[Connection, ...] = ()

    def lookup(self, variable: str) -> str:
        return f"team(slug: {variable})"

    def fields(self, hidden: frozenset[str]) -> str:
        return "databaseId"

    def entries(self, node: Node, organization: Node) -> Iterator[tuple[CacheKey, Any]]:
        return iter(())
