"""Teams in GraphQL's spelling: their direct members, and their repositories."""

from collections.abc import Iterator, Sequence
from typing import Any

from controller.github.bulk.batches import LARGEST_PAGE, Connection, Node
from controller.github.bulk.prefetch import Facet
from controller.github.cache import keys
from controller.github.messages import CacheKey
from controller.github.state import Membership, Roster, User, role_named

# Most teams have more than a small page of each, and a further page takes a query of its own.
_LISTS = {
    Facet.MEMBERS: Connection(
        "members", "role node { databaseId login }", "membership: IMMEDIATE", LARGEST_PAGE
    ),
    Facet.GRANTS: Connection("repositories", "permission node { databaseId }", "", LARGEST_PAGE),
}


def membership(edge: Node) -> Membership:
    return Membership(User(edge["node"]["databaseId"], edge["node"]["login"]), edge["role"].lower())


class TeamSubject:
    def lookup(self, variable: str) -> str:
        return f"team(slug: {variable})"

    def fields(self, facets: Facet, hidden: frozenset[str]) -> str:
        return "databaseId"

    def connections(self, facets: Facet, hidden: frozenset[str]) -> Sequence[Connection]:
        return [
            each for facet, each in _LISTS.items() if facet in facets and each.field not in hidden
        ]

    def entries(self, node: Node, organization: Node) -> Iterator[tuple[CacheKey, Any]]:
        if "members" in node:
            yield keys.team_members(node["databaseId"]), Roster(map(membership, node["members"]))
        if "repositories" in node:
            roles = {
                edge["node"]["databaseId"]: role_named(edge["permission"].lower())
                for edge in node["repositories"]
            }
            yield keys.team_repositories(node["databaseId"]), roles
