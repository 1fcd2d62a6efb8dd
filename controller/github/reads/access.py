"""Who has access to a repository, and where a role that is higher than granted comes from."""

from controller.github.bulk.prefetch import Facet, PrefetchItem
from controller.github.bulk.repositories import direct_role
from controller.github.cache import keys
from controller.github.cache.view import View
from controller.github.directory.people import People
from controller.github.directory.teams import Teams
from controller.github.messages import path
from controller.github.state import (
    ROLES,
    Collaborator,
    Grant,
    Repository,
    RepositoryInvitation,
    State,
    Team,
    User,
    Who,
    role_named,
)

DIRECT_ROLE = """
query($owner: String!, $name: String!, $login: String!) {
  repository(owner: $owner, name: $name, followRenames: false) {
    collaborators(affiliation: DIRECT, login: $login, first: 1) {
      edges { permissionSources { roleName source { __typename } } }
    }
  }
}
"""
OWNERSHIP = "being an owner of the organisation"


class TeamGrant(State, frozen=True):
    id: int
    slug: str
    permission: str
    permissions: dict[str, bool] = {}  # noqa: RUF012 (msgspec copies it)
    access_source: str = "direct"

    @property
    def role(self) -> str:
        """Some hosts give triage as `pull` and maintain as `push`, and the truth only as flags."""
        named = role_named(self.permission)
        flagged = [role for role in ROLES if self.permissions.get(role)]
        return flagged[-1] if flagged and named in ROLES else named


class _ListedCollaborator(State, frozen=True):
    id: int
    login: str
    role_name: str


class Access:
    def __init__(self, view: View, people: People, teams: Teams) -> None:
        self._view = view
        self._people = people
        self._teams = teams

    async def team_roles(self, repository: Repository) -> dict[int, str]:
        """The role of each team that has a grant on the repository itself, by team ID."""

        async def load() -> dict[int, str]:
            listed = await self._view.get_all(repository.path + "/teams", TeamGrant)
            direct = (each for each in listed if each.access_source == "direct")
            roles = {each.id: each.role for each in direct}
            self._view.cache.note_exact_grants(repository.id, roles.values())
            return roles

        return await self._view.cached(keys.team_grants(repository.id), load)

    async def team_grant(self, repository: Repository, team: Team) -> Grant | None:
        if (shared := await self._roles_in_bulk(repository, team)) is not None:
            found = shared.get(repository.id)
            return Grant(found, direct_role=found) if found else None
        roles = await self.team_roles(repository)
        if team.id not in roles:
            return None
        role, ancestor = roles[team.id], team.parent
        while ancestor:
            if roles.get(ancestor.id) == role:
                return Grant(role, inherited_from=f"the parent team {ancestor.slug}")
            above = await self._teams.by_id(ancestor.id, maybe_secret=False)
            ancestor = above.parent if above else None
        return Grant(role, direct_role=role)

    async def _roles_in_bulk(self, repository: Repository, team: Team) -> dict[int, str] | None:
        """The team's role on each repository. GraphQL counts a parent team's roles in."""
        view, key = self._view, keys.team_repositories(team.id)
        if view.exact or team.parent or view.cache.needs_exact_grants(repository.id):
            return None
        await view.in_bulk(key, view.cache.teams, PrefetchItem(team.slug, team.id, Facet.GRANTS))
        roles: dict[int, str] | None = view.shared(key, keys.team_grants(repository.id))
        return roles

    async def collaborators(self, repository: Repository) -> tuple[Collaborator, ...]:
        async def load() -> tuple[Collaborator, ...]:
            target = repository.path + "/collaborators?affiliation=direct"
            return tuple(
                Collaborator(User(each.id, each.login), role_named(each.role_name))
                for each in await self._view.get_all(target, _ListedCollaborator)
            )

        key = keys.collaborators(repository.id)
        return await self._view.of_repository(key, repository, Facet.COLLABORATORS, load)

    async def collaborator(self, repository: Repository, who: Who) -> Collaborator | None:
        listed = await self.collaborators(repository)
        return next((each for each in listed if who.matches(each.user)), None)

    async def explain(self, repository: Repository, collaborator: Collaborator) -> Grant:
        """Works out whether a collaborator's role is their own. It takes several reads."""
        role, user = collaborator.role, collaborator.user
        if role == "admin" and await self._people.is_owner(user):
            return Grant(role, inherited_from=OWNERSHIP)
        direct = collaborator.direct_role or await self._view.cached(
            keys.direct_role(repository.id, user.id), lambda: self._query_role(repository, user)
        )
        if direct == role:
            return Grant(role, direct)
        return Grant(role, direct, await self._other_source(repository, user, role))

    async def reaches(self, repository: Repository, actor: Team | User) -> bool:
        """Whether a team or a user has any access at all, from whatever source."""
        if isinstance(actor, Team):
            target = actor.path + repository.path
        else:
            target = repository.path + path("collaborators", actor.login)
        key = keys.reaches(repository.id, type(actor).__name__, actor.id)
        # Only `plan` knows of repositories that do not exist, and it cannot tell.
        if repository.id < 0 or self._view.shared(key, key):
            return True
        # The answer is not kept: whoever asks again is waiting for it to change.
        return await self._view.exists(target)

    async def invitations(self, repository: Repository) -> tuple[RepositoryInvitation, ...]:
        async def load() -> tuple[RepositoryInvitation, ...]:
            target = repository.path + "/invitations"
            return tuple(await self._view.get_all(target, RepositoryInvitation))

        return await self._view.cached(keys.invitations(repository.id), load)

    async def invitation(self, repository: Repository, who: Who) -> RepositoryInvitation | None:
        listed = await self.invitations(repository)
        theirs = [each for each in listed if each.invitee and who.matches(each.invitee)]
        return min(theirs, key=lambda each: each.expired, default=None)

    async def _query_role(self, repository: Repository, user: User) -> str | None:
        variables = {"owner": repository.owner.login, "name": repository.name, "login": user.login}
        answer = await self._view.cache.graphql.ask(self._view.priority, DIRECT_ROLE, variables)
        if not answer or not answer.complete():
            return None
        edges = answer.data["repository"]["collaborators"]["edges"]
        return direct_role(edges[0]) if edges else None

    async def _other_source(self, repository: Repository, user: User, role: str) -> str:
        who = Who(user.login, user.id)
        if await self._people.known_member(who) is None:
            return ""
        if role_named((await self._view.profile()).default_repository_permission or "") == role:
            return "the organisation's base permission"
        for team_id, team_role in (await self.team_roles(repository)).items():
            team = await self._teams.by_id(team_id) if team_role == role else None
            if team and await self._in_or_below(team, who):
                return f"the team {team.slug}"
        return ""

    async def _in_or_below(self, team: Team, who: Who) -> bool:
        if await self._teams.member(team, who):
            return True
        for child in await self._teams.children(team):
            if await self._in_or_below(child, who):
                return True
        return False
