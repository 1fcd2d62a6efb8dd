"""Lets a plan read on as if its earlier changes had been made.

It only adds to what the reader knows, dated so that no later read replaces it. A thing that does
not exist yet has a negative ID, and nothing in it.

GitHub counts the members of child teams in, and the reader tells them apart by the hierarchy. So
that stays as GitHub has it until `settle_hierarchy`, after which no member may be read.
"""

import re
import unicodedata
from collections import Counter
from itertools import count
from typing import Any

from msgspec.structs import replace

from controller.github.cache import keys
from controller.github.cache.view import OrgCache
from controller.github.errors import Moved
from controller.github.messages import CacheKey
from controller.github.reader import Reader
from controller.github.state import Environment, Repository, Roster, Scope, Team, TeamLink, User

FOR_EVER = float("inf")


def likely_slug(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9_]+", "-", plain).strip("-")


class PlanOverlay:
    def __init__(self, cache: OrgCache, github: Reader) -> None:
        self._cache = cache
        self._github = github
        self._ids = count(-1, -1)
        self._new_parents: dict[int, TeamLink | None] = {}
        self._settled = False

    def check_logins(self, how_many: int) -> None:
        self._cache.spare_lookups = how_many

    def repository(self, name: str) -> int:
        organization = self._cache.organization
        made = Repository(next(self._ids), name, User(0, organization))
        self._know(keys.repository(made.id), made)
        self._know(keys.team_grants(made.id), {})
        self._know(keys.protections(made.id), {})
        for key in (keys.rulesets, keys.environments, keys.collaborators, keys.invitations):
            self._know(key(made.id), ())
        self._empty(Scope(organization, made))
        return made.id

    async def repository_renamed(self, repository_id: int, name: str) -> None:
        """The repository itself stays as it is, so that what is in it can still be read."""
        if held := await self._github.repositories.by_id(repository_id):
            redirect = Moved(f"{held.name} is a former name of another repository")
            self._know(keys.repository_named(held.name), redirect)

    async def ruleset_renamed(self, repository: Repository, ruleset_id: int, name: str) -> None:
        await self._github.repositories.rulesets(repository)
        listed = await self._github.repositories.rulesets(repository)  # as in `environment`
        renamed = (replace(each, name=name) if each.id == ruleset_id else each for each in listed)
        self._know(keys.rulesets(repository.id), tuple(renamed))

    async def unarchived(self, repository_id: int) -> None:
        if held := await self._github.repositories.by_id(repository_id):
            self._know(keys.repository(held.id), replace(held, archived=False))

    async def environment(self, repository: Repository, name: str) -> int:
        made = Environment(next(self._ids), name)
        await self._github.environments.all(repository)
        # Asked again with nothing to wait for, so that no other supposition comes in between.
        listed = await self._github.environments.all(repository)
        self._know(keys.environments(repository.id), (*listed, made))
        self._empty(Scope(self._cache.organization, repository, made))
        return made.id

    async def team(self, name: str) -> Team:
        teams = await self._teams()
        made = Team(next(self._ids), likely_slug(name), name)
        self._know(keys.team_members(made.id), Roster(()))
        self._know(keys.team_invited(made.id), Counter())
        self._know(keys.team_repositories(made.id), {})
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
        self._know(keys.team(team_id), None)
        if (team := teams.pop(team_id, None)) and not self._settled:
            # Still its parent's child, but no longer to be found by ID or by name.
            key = next(self._ids)
            teams[key], self._new_parents[key] = replace(team, name="", slug=""), None

    async def settle_hierarchy(self) -> None:
        self._settled = True
        for key, parent in self._new_parents.items():
            await self._edit_team(key, parent=parent)

    def access(self, repository_id: int, actor_type: str, actor_id: int) -> None:
        self._know(keys.reaches(repository_id, actor_type, actor_id), True)

    async def _edit_team(self, team_id: int, **fields: Any) -> None:
        teams = await self._teams()
        if team_id in teams:
            teams[team_id] = replace(teams[team_id], **fields)

    async def _teams(self) -> dict[int, Team]:
        teams = await self._github.teams.all()
        self._know(keys.TEAMS, teams)
        return teams

    def _empty(self, scope: Scope) -> None:
        for collection in ("secrets", "variables"):
            self._know(keys.values(collection, scope), {})

    def _know(self, key: CacheKey, value: Any) -> None:
        self._cache.snapshots.put(key, value, FOR_EVER)
