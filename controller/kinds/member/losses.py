"""The teams, organisation roles and direct grants that one user has, all over the organisation.

Ending them takes no such list, so it is read only where a person is to see it, or where GitHub has
left something behind. REST would need a request for each team and repository.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from controller.api.identity import USER_ACTOR
from controller.github.errors import Refused
from controller.github.reader import Reader
from controller.github.state import Repository, User
from controller.kinds.shared.organization_roles.remote import holders, roles_if_any

# A hundred repositories with a nested list often run past GitHub's 10 s.
_GRANTS = """
query($organization: String!, $login: String!, $after: String) {
  organization(login: $organization) {
    repositories(first: 50, after: $after, orderBy: {field: CREATED_AT, direction: ASC}) {
      pageInfo { hasNextPage endCursor }
      nodes {
        databaseId name isArchived
        collaborators(affiliation: DIRECT, login: $login, first: 1) { nodes { databaseId } }
      }
    }
  }
}
"""
_TEAMS = """
query($organization: String!, $login: String!, $after: String) {
  organization(login: $organization) {
    teams(first: 100, after: $after, userLogins: [$login]) {
      pageInfo { hasNextPage endCursor }
      nodes { slug }
    }
  }
}
"""
MAX_PAGES = 1_000

_Node = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Losses:
    # By slug. A team counts if the user is in one below it.
    teams: tuple[str, ...] = ()
    grants: tuple[Repository, ...] = ()
    # False if GraphQL has withheld anything, so that there may be more.
    whole: bool = True


async def find(github: Reader, user: User, *, member: bool) -> Losses:
    async def load() -> Losses:
        teams, all_teams = await _nodes(github, _TEAMS, "teams", user) if member else ([], True)
        repositories, all_grants = await _nodes(github, _GRANTS, "repositories", user)
        slugs = sorted(each["slug"] for each in teams)
        grants = sorted(_granted(github, repositories, user), key=lambda each: each.name)
        return Losses(tuple(slugs), tuple(grants), all_teams and all_grants)

    return await github.cached(key(user), load)


async def roles(github: Reader, user: User) -> tuple[str, ...] | None:
    """A member's organisation roles, also those of their teams. `None` if GitHub will not say."""
    try:
        listed = await roles_if_any(github)
        held = [it.name for it in listed if user.id in await holders(github, it, USER_ACTOR)]
    except Refused:
        return None
    return tuple(sorted(held))


def key(user: User) -> tuple[str, int]:
    """For the writes that end any of it."""
    return "losses", user.id


def _granted(github: Reader, nodes: list[_Node], user: User) -> Iterator[Repository]:
    owner = User(0, github.organization)
    for each in nodes:
        granted = (each["collaborators"] or {}).get("nodes") or ()
        if any(holder and holder["databaseId"] == user.id for holder in granted):
            yield Repository(each["databaseId"], each["name"], owner, archived=each["isArchived"])


async def _nodes(github: Reader, query: str, field: str, user: User) -> tuple[list[_Node], bool]:
    """Every page of one of the organisation's lists, and whether nothing is missing."""
    variables = {"organization": github.organization, "login": user.login}
    nodes: list[_Node] = []
    after, whole = None, True
    for _ in range(MAX_PAGES):
        answer = await github.cache.graphql.ask(
            github.priority, query, {**variables, "after": after}
        )
        if not (answer and (page := (answer.data["organization"] or {}).get(field))):
            break
        nodes += filter(None, page["nodes"] or ())
        whole = whole and answer.complete()
        if not page["pageInfo"]["hasNextPage"]:
            return nodes, whole
        after = page["pageInfo"]["endCursor"]
    return nodes, False
