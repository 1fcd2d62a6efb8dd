"""Reads and writes a repository's collaborators and invitations."""

from controller.github.bulk.prefetch import Bulk, Connection, Node
from controller.github.cache.collection import Collection
from controller.github.cache.view import View
from controller.github.messages import CacheKey, Request, path
from controller.github.reader import Reader
from controller.github.state import (
    ROLES,
    Repository,
    Scope,
    State,
    Team,
    User,
    Who,
    role_named,
)
from controller.kinds.shared.access.remote import Grant, team_roles

DIRECT_ROLE = """
query($owner: String!, $name: String!, $login: String!) {
  repository(owner: $owner, name: $name, followRenames: false) {
    collaborators(affiliation: DIRECT, login: $login, first: 1) {
      edges { permissionSources { roleName source { __typename } } }
    }
  }
}
"""
_SOURCES = "permissionSources { roleName source { __typename } }"
_INVITATION_SPELLINGS = {"pull": "read", "push": "write"}
OWNERSHIP = "being an owner of the organisation"


class Collaborator(State, frozen=True):
    user: User
    role: str
    direct_role: str | None = None


class RepositoryInvitation(State, frozen=True):
    id: int
    permissions: str
    invitee: User | None = None
    expired: bool = False


class _ListedCollaborator(State, frozen=True):
    id: int
    login: str
    role_name: str


async def _load(view: View, repository: Repository) -> tuple[Collaborator, ...]:
    target = repository.path + "/collaborators?affiliation=direct"
    return tuple(
        Collaborator(User(each.id, each.login), role_named(each.role_name))
        for each in await view.get_all(target, _ListedCollaborator)
    )


async def _load_invitations(view: View, repository: Repository) -> list[RepositoryInvitation]:
    return await view.get_all(repository.path + "/invitations", RepositoryInvitation)


def _from_edge(edge: Node) -> Collaborator:
    user = User(edge["node"]["databaseId"], edge["node"]["login"])
    role, direct = role_named(edge["permission"].lower()), _direct_role(edge)
    # `permission` gives a custom role as the role that it builds on.
    return Collaborator(user, direct if direct and direct not in ROLES else role, direct)


def _direct_role(edge: Node) -> str | None:
    """The role granted on the repository itself. An owner gets a second one, which hides it."""
    roles = [
        each["roleName"]
        for each in edge.get("permissionSources") or ()
        if each["source"]["__typename"] == "Repository"
    ]
    return role_named(roles[0]) if len(roles) == 1 and roles[0] else None


COLLABORATORS: Collection[Repository, tuple[Collaborator, ...]] = Collection(
    load=_load,
    empty=tuple,
    bulk=Bulk(
        "repository",
        # Without its sources, a role could be a custom one that reads as its base.
        Connection(
            "collaborators",
            f"permission node {{ databaseId login }} {_SOURCES}",
            "affiliation: DIRECT",
        ),
        lambda edges: tuple(map(_from_edge, edges)),
    ),
)
INVITATIONS: Collection[Repository, list[RepositoryInvitation]] = Collection(
    load=_load_invitations, empty=list, bulk=None
)


async def collaborator(view: View, repository: Repository, who: Who) -> Collaborator | None:
    listed = await view.read(COLLABORATORS, repository)
    return next((each for each in listed if who.matches(each.user)), None)


async def invitation(view: View, repository: Repository, who: Who) -> RepositoryInvitation | None:
    """The user's open invitation, or else an expired one."""
    listed = await view.read(INVITATIONS, repository)
    theirs = [each for each in listed if each.invitee and who.matches(each.invitee)]
    return min(theirs, key=lambda each: each.expired, default=None)


async def explain(github: Reader, repository: Repository, held: Collaborator) -> Grant:
    """Works out whether a collaborator's role is their own. It takes several reads."""
    role, user = held.role, held.user
    if role == "admin" and await github.people.is_owner(user):
        return Grant(role, inherited_from=OWNERSHIP)
    direct = held.direct_role or await github.cached(
        _direct_role_key(repository, user), lambda: _query_role(github, repository, user)
    )
    if direct == role:
        return Grant(role, direct)
    return Grant(role, direct, await _other_source(github, repository, user, role))


def _direct_role_key(repository: Repository, user: User) -> CacheKey:
    return "direct role", repository.id, user.id


async def _query_role(github: Reader, repository: Repository, user: User) -> str | None:
    variables = {"owner": repository.owner.login, "name": repository.name, "login": user.login}
    answer = await github.cache.graphql.ask(github.priority, DIRECT_ROLE, variables)
    if not answer or not answer.complete():
        return None
    edges = answer.data["repository"]["collaborators"]["edges"]
    return _direct_role(edges[0]) if edges else None


async def _other_source(github: Reader, repository: Repository, user: User, role: str) -> str:
    who = Who(user.login, user.id)
    if await github.people.known_member(who) is None:
        return ""
    if role_named((await github.profile()).default_repository_permission or "") == role:
        return "the organisation's base permission"
    for team_id, team_role in (await team_roles(github, repository)).items():
        team = await github.teams.by_id(team_id) if team_role == role else None
        if team and await _in_or_below(github, team, who):
            return f"the team {team.slug}"
    return ""


async def _in_or_below(github: Reader, team: Team, who: Who) -> bool:
    if await github.teams.member(team, who):
        return True
    for child in await github.teams.children(team):
        if await _in_or_below(github, child, who):
            return True
    return False


def _keys_of(repository: Repository, user: User) -> tuple[CacheKey, ...]:
    return (
        COLLABORATORS.key(repository),
        INVITATIONS.key(repository),
        _direct_role_key(repository, user),
    )


def grant_user(repository: Repository, user: User, role: str, *, invites: bool) -> Request:
    target = repository.path + path("collaborators", user.login)
    invalidates = _keys_of(repository, user)
    return Request("PUT", target, {"permission": role}, invalidates, creates=invites)


def revoke_user(repository: Repository, user: User) -> Request:
    target = repository.path + path("collaborators", user.login)
    return Request("DELETE", target, invalidates=_keys_of(repository, user))


def edit_invitation(repository: Repository, invitation: RepositoryInvitation, role: str) -> Request:
    body = {"permissions": _INVITATION_SPELLINGS.get(role, role)}
    return _invitation("PATCH", repository, invitation, body)


def cancel_invitation(repository: Repository, invitation: RepositoryInvitation) -> Request:
    return _invitation("DELETE", repository, invitation, None)


def _invitation(
    method: str,
    repository: Repository,
    invitation: RepositoryInvitation,
    body: dict[str, str] | None,
) -> Request:
    invalidates = (INVITATIONS.key(repository), COLLABORATORS.key(repository))
    return Request(method, repository.path + path("invitations", invitation.id), body, invalidates)


async def _load_outsiders(view: View, _scope: Scope) -> list[User]:
    return await view.get_all(view.org_path("outside_collaborators"), User)


# Whoever has a direct grant on any repository, and is not a member.
OUTSIDERS: Collection[Scope, list[User]] = Collection(load=_load_outsiders, empty=list, bulk=None)


def remove_outsider(scope: Scope, user: User) -> Request:
    """Takes them from every repository. GitHub refuses it for one who has just become a member."""
    target = path("orgs", scope.organization, "outside_collaborators", user.login)
    return Request("DELETE", target, invalidates=(OUTSIDERS.key(scope),))
