"""Reads all that gives access to repositories, and no more of it than the question needs."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from functools import partial
from typing import TypeVar

from controller.clock import now
from controller.github import aliases, state
from controller.github.bulk.prefetch import PrefetchItem, PrefetchPlan
from controller.github.cache.view import Consistency
from controller.github.directory.repositories import Listed
from controller.github.directory.teams import TEAM_MEMBERS
from controller.github.errors import Moved, NotFound, Refused
from controller.github.priority import RequestPriority
from controller.github.state import ROLES, State, TeamLink, role_named
from controller.lifecycle.grants import Given, Means
from controller.lifecycle.kind import AnyKind
from controller.offline.access import Access, for_each
from controller.offline.entitlements.facts import (
    Effective,
    Facts,
    Question,
    Ranks,
    Repository,
)
from controller.offline.entitlements.people import People
from controller.offline.entitlements.rows import SPELLINGS
from controller.offline.entitlements.unread import Unread
from controller.offline.importing.survey import WORKERS

K = TypeVar("K")
T = TypeVar("T")

_GLOB = re.compile(r"[*?\[]")


class _WithRole(State, frozen=True):
    login: str
    role_name: str


class Survey:
    """It is the `Inquiry` that the kinds are given."""

    def __init__(
        self, kinds: Sequence[AnyKind], access: Access, organization: str, question: Question
    ) -> None:
        self._sources = [kind.grants for kind in kinds if kind.grants]
        self._access = access
        self._question = question
        self._repositories_ahead: list[PrefetchItem] = []
        self._teams_ahead: list[PrefetchItem] = []
        prefetch = PrefetchPlan(lambda: self._repositories_ahead, lambda: self._teams_ahead)
        client = access.connect(organization, lambda: prefetch)
        self._verify = client.verify
        self.github = client.reader(RequestPriority(), Consistency.CACHED, now())
        self._unread = Unread()
        self._people = People(self.github, question, self._unread)
        self._ranks = Ranks()
        self._base = ""
        # The IDs of the repositories where a team may give these users a role. `None` for any.
        self._in_reach: set[int] | None = None

    def wants(self, role: str) -> bool:
        return self._ranks.of(role) >= self._ranks.of(self._question.min_role)

    def reading(self, what: str, repository: str = "") -> AbstractContextManager[None]:
        return self._unread.reading(what, repository)

    async def read(self) -> Facts:
        patiently, people, question = self._access.patiently, self._people, self._question
        self._access.begin(f"Listing {self.github.organization}")
        for step in self._verify, people.check_logins, self._read_roles:
            await patiently(step)
        chosen = await patiently(self._choose_repositories)
        owners_only = not (self._base and self.wants(self._base))
        members = partial(people.list_members, owners_only=owners_only)
        for step in people.list_teams, members, people.list_invitees:
            await patiently(step)
        everywhere: list[Given] = []
        if question.users and not people.persons:
            self._in_reach = set()  # Only a member can be in a team, or have an organisation role.
        else:
            everywhere = await patiently(self._read_everywhere)
            if question.users and not question.repositories:
                await self._narrow_to_their_teams(len(chosen))
        repositories = await self._read_repositories(chosen)
        await self._read_holders(everywhere, repositories)
        self._check_roles(each for it in repositories for each in it.grants)
        return Facts(
            ranks=self._ranks,
            base_permission=self._base,
            people=[*people.persons.values()],
            teams=people.teams,
            everywhere=everywhere,
            repositories=repositories,
            unread=[*self._unread.lines()],
        )

    async def _read_roles(self) -> None:
        base = (await self.github.profile()).default_repository_permission
        if base is None:
            self._unread.add("the base permission", "GitHub does not show it to the credential")
        self._base = role_named(base) if base and base != "none" else ""
        for read in filter(None, (each.custom_roles for each in self._sources)):
            self._ranks = Ranks({**self._ranks.custom, **await read(self.github)})
        if not self._ranks.knows(asked := self._question.min_role):
            known = ", ".join(SPELLINGS.get(it, it) for it in (*ROLES, *self._ranks.custom))
            raise NotFound(f"--min-role: {asked!r} is not one of {known}")

    def _check_roles(self, grants: Iterable[Given]) -> None:
        for role in {each.role for each in grants if not self._ranks.knows(each.role)}:
            why = "GitHub does not show it, so such a role is ranked just below admin"
            self._unread.add("the base role", why, f"the custom role {role}")

    async def _choose_repositories(self) -> list[state.Repository]:
        asked, directory = self._question.repositories, self.github.repositories
        if asked and not any(map(_GLOB.search, asked)):
            return [*{it.id: it for it in [await self._named(name) for name in asked]}.values()]
        listed = await directory.all()
        if not await directory.sees_all():
            why = "nothing proves that it is shown them all"
            self._unread.add("any repositories that are hidden from the credential", why)
        chosen: dict[int, state.Repository] = {}
        for glob in asked:
            matches = {it.id: it for it in listed if fnmatchcase(it.name.lower(), glob.lower())}
            if not matches:
                raise NotFound(f"--repository: the credential sees none that matches {glob!r}")
            chosen |= matches
        return [*chosen.values()] if asked else listed

    async def _named(self, name: str) -> state.Repository:
        try:
            if found := await self.github.repositories.by_name(name):
                return found
        except Moved:
            raise Moved(f"--repository: {name!r} has been renamed or transferred") from None
        raise NotFound(f"--repository: the credential sees none named {name!r}")

    async def _read_everywhere(self) -> list[Given]:
        readers = filter(None, (each.everywhere for each in self._sources))
        return [grant for read in readers for grant in await read(self)]

    async def _narrow_to_their_teams(self, repositories: int) -> None:
        """A team's list has 100 repositories to a request, where each repository's takes one."""
        people = self._people
        await self._read_teams(people.listed_teams.values(), self._read_team_in_bulk)
        if len(people.team_members) < len(people.listed_teams):
            return
        theirs = [people.listed_teams[key] for key, team in people.teams.items() if team.logins]
        # A role that the enterprise gives its team may be missing from the team's own list.
        if len(theirs) >= repositories or any(each.type == "enterprise" for each in theirs):
            return
        read = partial(aliases.get_all, self.github, below="/repos", kind=Listed)
        try:
            lists = await self._each("Listing the teams' repositories", theirs, read)
        except Refused:
            return
        self._in_reach = {each.id for listed in lists for each in listed}

    async def _read_team_in_bulk(self, team: state.Team) -> None:
        """Through REST, reading every team costs more than it saves."""
        if self.github.cache.graphql.available:
            await self._people.read_team(team)

    async def _read_repositories(self, chosen: Sequence[state.Repository]) -> list[Repository]:
        parts = frozenset(each.bulk for each in self._sources if each.bulk)
        self._repositories_ahead = [PrefetchItem(it.name, it.id, parts) for it in chosen]
        return await self._each("Reading repositories", chosen, self._read_repository)

    async def _read_repository(self, repository: state.Repository) -> Repository:
        in_reach = self._in_reach is None or repository.id in self._in_reach
        grants: list[Given] = []
        for source in self._sources:
            if source.on_repository and (in_reach or not source.teams_only):
                grants += await source.on_repository(self, repository)
        if repository.archived and any(each.means is Means.TEAM for each in grants):
            with self.reading("the roles that archiving hides", repository.name):
                return Repository(repository.name, grants, await self._effective(repository))
        return Repository(repository.name, grants)

    async def _effective(self, repository: state.Repository) -> Effective:
        """Once a repository is archived, every team's role on it can read as `pull`.

        Only users with more than the base permission are listed, or it would be every member.
        """
        floor = self._base or ROLES[0]
        if floor == ROLES[-1]:
            return Effective({}, floor)
        least = floor if floor in self._ranks.custom.values() else ROLES[ROLES.index(floor) + 1]
        target = f"{repository.path}/collaborators?permission={least}"
        listed = await self.github.get_all(target, _WithRole)
        roles = {each.login: role_named(each.role_name) for each in listed}
        return Effective({login: it for login, it in roles.items() if it != floor}, floor)

    async def _read_holders(
        self, everywhere: Sequence[Given], repositories: Sequence[Repository]
    ) -> None:
        """Reads the members of the teams that have a grant, and of those below them."""
        grants = [each for each in everywhere if self.wants(each.role)]
        for repository in repositories:
            grants += (
                it for it in repository.grants if repository.effective or self.wants(it.role)
            )
        holders = {each.to.id: each.to for each in grants if isinstance(each.to, TeamLink)}
        for team_id in holders.keys() - self._people.listed_teams.keys():
            why = "it is not among the teams that GitHub lists"
            self._unread.add("members", why, f"the team {holders[team_id].slug}")
        await self._read_teams(self._people.at_or_below(holders), self._people.read_team)

    async def _read_teams(
        self, teams: Iterable[state.Team], read: Callable[[state.Team], Awaitable[None]]
    ) -> None:
        left = [each for each in teams if each.id not in self._people.team_members]
        parts = frozenset(filter(None, [TEAM_MEMBERS.bulk]))
        self._teams_ahead = [PrefetchItem(each.slug, each.id, parts) for each in left]
        await self._each("Reading teams", left, read)

    async def _each(
        self, step: str, items: Sequence[K], read: Callable[[K], Awaitable[T]]
    ) -> list[T]:
        if items:
            self._access.begin(step, len(items))
        return [*(await for_each(self._access, items, read, workers=WORKERS)).values()]
