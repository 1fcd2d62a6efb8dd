"""Lets a plan read on as if its earlier changes had been made.

It only adds to the cache, with a date that no later read can replace. What does not exist yet
gets a negative ID, and every collection in it is empty.

GitHub counts the members of child teams in, and the reader tells them apart by the hierarchy. So
that stays as GitHub has it until `settle_hierarchy`, after which no member may be read.
"""

import asyncio
import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, TypeVar

from msgspec.structs import replace

from controller.github.cache import keys
from controller.github.cache.collection import Collection, Owner
from controller.github.directory.environments import ENVIRONMENTS
from controller.github.directory.logins import LoginChecks
from controller.github.errors import Moved
from controller.github.messages import CacheKey
from controller.github.reader import Reader
from controller.github.state import Environment, Repository, Team, TeamLink, User

T = TypeVar("T")

FOR_EVER = float("inf")


def likely_slug(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9_]+", "-", plain).strip("-")


class PlanOverlay:
    def __init__(self, github: Reader) -> None:
        self._cache = github.cache
        self._github = github
        self._amending = asyncio.Lock()
        self._ids = count(-1, -1)
        self._new_parents: dict[int, TeamLink | None] = {}
        self._settled = False

    def put(self, key: CacheKey, value: Any) -> None:
        """Makes `value` the answer for the rest of the plan."""
        self._cache.snapshots.put(key, value, FOR_EVER)

    async def amend(
        self, collection: Collection[Owner, T], owner: Owner, change: Callable[[T], T]
    ) -> None:
        """Replaces a collection by a changed one. The lock keeps two changes from losing one."""
        await self._github.read(collection, owner)  # Any request is made outside the lock.
        async with self._amending:
            self.put(collection.key(owner), change(await self._github.read(collection, owner)))

    def check_logins(self, expected: Iterable[str]) -> None:
        """From now on, whoever is to be added is looked up, together with others of these."""
        self._cache.memo(LoginChecks).enable(expected)

    async def ownership_changed(self, user: User, *, owner: bool) -> None:
        others = [each for each in await self._github.people.owners() if each.id != user.id]
        self.put(keys.OWNERS, [*others, user] if owner else others)

    def member_gone(self, user: User) -> None:
        self.put(keys.member(user.id), None)
        self.put(keys.member(user.login), None)

    async def invitation_narrowed(self, login: str, team_id: int) -> None:
        """Takes a team out of the user's invitation to the organisation."""
        if invitation := await self._github.people.invitation(login):
            teams = await self._github.people.invitation_teams(invitation)
            self.put(keys.invitation_teams(invitation.id), teams - {team_id})

    def repository(self, name: str) -> int:
        organization = self._cache.organization
        made = Repository(next(self._ids), name, User(0, organization))
        self.put(keys.repository(made.id), made)
        return made.id

    async def repository_renamed(self, repository_id: int, name: str) -> None:
        """The repository itself stays as it is, so that what is in it can still be read."""
        if held := await self._github.repositories.by_id(repository_id):
            redirect = Moved(f"{held.name} is a former name of another repository")
            self.put(keys.repository_named(held.name), redirect)

    async def unarchived(self, repository_id: int) -> None:
        if (held := await self._github.repositories.by_id(repository_id)) and held.archived:
            self.put(keys.repository(held.id), replace(held, archived=False))

    async def environment(self, repository: Repository, name: str) -> int:
        made = Environment(next(self._ids), name)
        await self.amend(ENVIRONMENTS, repository, lambda listed: (*listed, made))
        return made.id

    async def team(self, name: str) -> Team:
        teams = await self._teams()
        made = Team(next(self._ids), likely_slug(name), name)
        teams[made.id] = made
        return made

    async def team_renamed(self, team_id: int, name: str) -> str:
        """Returns the new slug."""
        await self._edit_team(team_id, name=name, slug=likely_slug(name))
        return likely_slug(name)

    def team_moved(self, team_id: int, parent: TeamLink | None) -> None:
        self._new_parents[team_id] = parent

    async def team_gone(self, team_id: int) -> None:
        teams = await self._teams()
        self.put(keys.team(team_id), None)
        if (team := teams.pop(team_id, None)) and not self._settled:
            # Still its parent's child, but no longer to be found by ID or by name.
            key = next(self._ids)
            teams[key], self._new_parents[key] = replace(team, name="", slug=""), None

    async def settle_hierarchy(self) -> None:
        self._settled = True
        for key, parent in self._new_parents.items():
            await self._edit_team(key, parent=parent)

    async def _edit_team(self, team_id: int, **fields: Any) -> None:
        teams = await self._teams()
        if team_id in teams:
            teams[team_id] = replace(teams[team_id], **fields)

    async def _teams(self) -> dict[int, Team]:
        teams = await self._github.teams.all()
        self.put(keys.TEAMS, teams)
        return teams
