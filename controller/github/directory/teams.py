"""Teams, and who is in them."""

from collections import Counter

import msgspec

from controller.github import aliases
from controller.github.bulk.prefetch import LARGEST_PAGE, Bulk, Connection, Node
from controller.github.cache import keys
from controller.github.cache.collection import Collection
from controller.github.cache.view import Consistency, View
from controller.github.directory.people import People, invited_logins
from controller.github.errors import AccessLost
from controller.github.messages import path
from controller.github.state import Membership, Roster, State, Team, User, Who, same_name

DIRECT_MEMBERS = """
query($organization: String!, $slug: String!, $after: String) {
  organization(login: $organization) {
    team(slug: $slug) {
      databaseId
      members(membership: IMMEDIATE, first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        edges { role node { databaseId login } }
      }
    }
  }
}
"""


class _TeamMembership(State, frozen=True):
    role: str
    state: str


class _ListedMember(State, frozen=True):
    id: int
    login: str
    inherited: bool | None = None


class Teams:
    def __init__(self, view: View, people: People) -> None:
        self._view = view
        self._people = people

    async def all(self) -> dict[int, Team]:
        return await self._view.cached(keys.TEAMS, self._load_all)

    async def by_name(self, name: str) -> Team | None:
        teams = (await self.all()).values()
        return next((team for team in teams if same_name(team.name, name)), None)

    async def by_slug(self, slug: str) -> Team | None:
        teams = (await self.all()).values()
        return next((team for team in teams if same_name(team.slug, slug)), None)

    async def by_id(self, team_id: int, *, maybe_secret: bool = True) -> Team | None:
        """`None` only if the team is provably gone."""
        view, key = self._view, keys.team(team_id)
        teams = await view.collection_for(key, keys.TEAMS, self._load_all)
        if teams and team_id in teams:
            return teams[team_id]
        found = await view.cached(key, lambda: self._load_one(team_id))
        if found is None:
            await self._prove_absence(maybe_secret)
        return found

    async def children(self, team: Team) -> list[Team]:
        view, key = self._view, keys.child_teams(team.id)
        if teams := await view.collection_for(key, keys.TEAMS, self._load_all):
            return [each for each in teams.values() if each.parent and each.parent.id == team.id]
        return await view.cached(
            key, lambda: aliases.read(view, team, lambda at: self._list(at + "/teams"))
        )

    async def of_the_enterprise(self) -> list[Team]:
        """The enterprise's teams, which the organisation lists and cannot manage."""
        view = self._view

        async def load() -> list[Team]:
            # An older server ignores the parameter.
            listed = await view.get_all(view.org_path("teams") + "?team_type=enterprise", Team)
            return [each for each in listed if each.type == "enterprise"]

        return await view.cached(keys.ENTERPRISE_TEAMS, load)

    async def members(self, team: Team) -> Roster:
        return await self._view.read(TEAM_MEMBERS, team)

    async def member(self, team: Team, who: Who) -> Membership | None:
        view, key = self._view, keys.team_member(team.id, who.id or who.login)
        if roster := await view.read_for(key, TEAM_MEMBERS, team):
            if found := roster.find(who):
                return found
            if view.consistency is not Consistency.FRESH and not await self._invited(team, who):
                return None
        return await view.cached(key, lambda: self._load_member(team, who))

    async def _invited(self, team: Team, who: Who) -> bool:
        return await self._people.is_among(who, await self._view.read(TEAM_INVITEES, team))

    async def _prove_absence(self, maybe_secret: bool) -> None:
        credential_role = await self._people.credential_role()
        await self.all()  # Refused if the credential may not see teams at all.
        if maybe_secret and credential_role.user and not credential_role.owner:
            raise AccessLost(
                "GitHub does not show the team, and only an owner sees every secret team, "
                "so it may still exist"
            )

    async def _list(self, target: str) -> list[Team]:
        organization_id = await self._view.organization_id()
        return [
            msgspec.structs.replace(team, organization_id=organization_id)
            for team in await self._view.get_all(target, Team)
            if team.type != "enterprise"
        ]

    async def _load_all(self) -> dict[int, Team]:
        return {team.id: team for team in await self._list(self._view.org_path("teams"))}

    async def _load_one(self, team_id: int) -> Team | None:
        organization_id = await self._view.organization_id()
        found = await self._view.find(path("organizations", organization_id, "team", team_id), Team)
        if found is None and self._view.cache.client.endpoint.is_server:
            return (await self._load_all()).get(team_id)  # It may only lack the route.
        return found and msgspec.structs.replace(found, organization_id=organization_id)

    async def _load_member(self, team: Team, who: Who) -> Membership | None:
        user = await self._people.user(who)
        if user is None:
            return None
        found = await aliases.find(
            self._view, team, path("memberships", user.login), _TeamMembership
        )
        if found is None:
            return None
        direct: bool | None = True
        if found.state == "active" and await self.children(team):
            listed = (await self.load_members(team)).find(Who(user.login, user.id))
            direct = listed.direct if listed else False
        return Membership(user, found.role, found.state, direct)

    async def load_members(self, team: Team) -> Roster:
        """REST counts the members of child teams in, and only GraphQL can tell them apart."""
        children = await self.children(team)
        if children and (roster := await self._query_members(team)):
            return roster
        below: set[int] = set()
        for child in children:
            below |= {
                each.id for each in await aliases.get_all(self._view, child, "/members", User)
            }
        memberships = []
        for role in ("member", "maintainer"):
            for each in await aliases.get_all(
                self._view, team, f"/members?role={role}", _ListedMember
            ):
                unsure = None if each.id in below else True
                direct = unsure if each.inherited is None else not each.inherited
                memberships.append(Membership(User(each.id, each.login), role, direct=direct))
        return Roster(memberships)

    async def _query_members(self, team: Team) -> Roster | None:
        view = self._view
        variables = {"organization": view.organization, "slug": team.slug, "after": None}
        memberships: list[Membership] = []
        while True:
            answer = await view.cache.graphql.ask(view.priority, DIRECT_MEMBERS, variables)
            found = answer.data["organization"]["team"] if answer and answer.complete() else None
            if not found or found["databaseId"] != team.id:
                return None
            memberships += map(_membership, found["members"]["edges"])
            if not found["members"]["pageInfo"]["hasNextPage"]:
                return Roster(memberships)
            variables["after"] = found["members"]["pageInfo"]["endCursor"]


def _membership(edge: Node) -> Membership:
    return Membership(User(edge["node"]["databaseId"], edge["node"]["login"]), edge["role"].lower())


TEAM_MEMBERS: Collection[Team, Roster] = Collection(
    load=lambda view, team: Teams(view, People(view)).load_members(team),
    empty=lambda: Roster(()),
    bulk=Bulk(
        "team",
        # Most teams have more than a small page, and a further page takes a query of its own.
        Connection(
            "members", "role node { databaseId login }", "membership: IMMEDIATE", LARGEST_PAGE
        ),
        lambda edges: Roster(map(_membership, edges)),
    ),
)
TEAM_INVITEES: Collection[Team, Counter[str]] = Collection(
    load=lambda view, team: invited_logins(view, team.path + "/invitations"),
    empty=Counter,
    bulk=None,
)
