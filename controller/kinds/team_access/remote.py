"""Reads and writes one team's grant on a repository."""

from controller.github.bulk.prefetch import LARGEST_PAGE, Bulk, Connection, Node
from controller.github.cache.view import View
from controller.github.messages import Request
from controller.github.reader import Reader
from controller.github.state import Repository, Team, is_planned, role_named
from controller.kinds.shared.access.remote import TEAM_GRANTS, ExactGrants, Grant, team_roles
from controller.kinds.team_access.organization_roles import known_source_of


def _roles(edges: list[Node]) -> dict[int, str]:
    return {edge["node"]["databaseId"]: role_named(edge["permission"].lower()) for edge in edges}


# A team's role on each repository, by ID. Most teams have more than a small page of them, and a
# further page takes a query of its own.
TEAM_REPOSITORIES = Bulk(
    "team", Connection("repositories", "permission node { databaseId }", "", LARGEST_PAGE), _roles
)


async def grant_of(github: Reader, repository: Repository, team: Team) -> Grant | None:
    if (in_bulk := await _roles_in_bulk(github, repository, team)) is not None:
        found = in_bulk.get(repository.id)
        return Grant(found, direct_role=found) if found else None
    roles = await team_roles(github, repository)
    if team.id not in roles:
        return None
    role, ancestor = roles[team.id], team.parent
    if everywhere := await known_source_of(github, team.id, role):
        return everywhere
    while ancestor:
        if roles.get(ancestor.id) == role:
            return Grant(role, inherited_from=f"the parent team {ancestor.slug}")
        above = await github.teams.by_id(ancestor.id, maybe_secret=False)
        ancestor = above.parent if above else None
    return Grant(role, direct_role=role)


async def _roles_in_bulk(view: View, repository: Repository, team: Team) -> dict[int, str] | None:
    """The team's role on each repository, or `None` where only REST can be trusted.

    GraphQL counts a parent team's roles in, and does not name a custom role.
    """
    if is_planned(team):
        return {}
    if view.exact or team.parent or view.cache.memo(ExactGrants).take_stock(repository.id):
        return None
    await view.prefetch(TEAM_REPOSITORIES, team)
    key = TEAM_REPOSITORIES.key(team.id)
    roles: dict[int, str] | None = view.shared(key, TEAM_GRANTS.key(repository))
    return roles


def _team_grant(method: str, repository: Repository, team: Team, role: str | None) -> Request:
    body = {"permission": role} if role else None
    invalidates = (TEAM_GRANTS.key(repository),)
    return Request(method, team.path + repository.path, body, invalidates, by_id_of=team)


def grant_team(repository: Repository, team: Team, role: str) -> Request:
    return _team_grant("PUT", repository, team, role)


def revoke_team(repository: Repository, team: Team) -> Request:
    return _team_grant("DELETE", repository, team, None)
