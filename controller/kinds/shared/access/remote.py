"""Reads which roles there are, which teams have one on a repository, and who has any access."""

import math
import random
from collections.abc import Iterable

from cachetools import LRUCache
from msgspec.structs import replace

from controller.clock import now
from controller.github import aliases
from controller.github.bulk.prefetch import MAX_REMEMBERED
from controller.github.cache.collection import Collection
from controller.github.cache.overlay import PlanOverlay
from controller.github.cache.view import View
from controller.github.errors import Refused
from controller.github.messages import CacheKey, path
from controller.github.reader import Reader
from controller.github.state import (
    ROLES,
    Repository,
    Scope,
    State,
    Team,
    User,
    is_planned,
    role_named,
)

# GraphQL shows a team's custom role as the role that it builds on. So each repository's teams are
# also read through REST this often, and always once a custom role has been seen.
EXACT_GRANTS_INTERVAL = 12 * 3600.0
_READING_ROLES = ("pull", "triage")


class Grant(State, frozen=True):
    """Access to a repository. GitHub reports the highest role from any source."""

    role: str
    # The role granted on the repository itself, where that is known.
    direct_role: str | None = None
    # Where else `role` comes from, in words.
    inherited_from: str = ""
    # GitHub refuses to take the repository from whoever has it this way.
    irrevocable: bool = False


class TeamGrant(State, frozen=True):
    id: int
    slug: str
    permission: str
    permissions: dict[str, bool] = {}  # noqa: RUF012 (msgspec copies it)
    # Enterprise Server leaves it out.
    access_source: str | None = None

    @property
    def maybe_direct(self) -> bool:
        return self.access_source in (None, "direct")

    @property
    def role(self) -> str:
        """Some hosts give triage as `pull` and maintain as `push`, and the truth only as flags."""
        named = role_named(self.permission)
        flagged = [role for role in ROLES if self.permissions.get(role)]
        return flagged[-1] if flagged and named in ROLES else named


class ExactGrants:
    """Remembers, for one organisation, when each repository's teams are next read through REST."""

    def __init__(self) -> None:
        # Whether the host has listed a team without saying where its role comes from.
        self.sources_hidden = False
        self._has_custom_roles = False
        self._due_at: LRUCache[int, float] = LRUCache(MAX_REMEMBERED)

    def take_stock(self, repository_id: int) -> bool:
        """Returns whether a REST read is due. A repository's first is booked at a random time."""
        if repository_id not in self._due_at:
            self._due_at[repository_id] = now() + random.uniform(0, EXACT_GRANTS_INTERVAL)
        return self._has_custom_roles or self._due_at[repository_id] <= now()

    def note_read(self, repository_id: int, roles: Iterable[str]) -> None:
        self._has_custom_roles |= not set(roles) <= set(ROLES)
        if self._due_at.get(repository_id, math.inf) <= now():
            self._due_at[repository_id] = now() + EXACT_GRANTS_INTERVAL


async def list_team_grants(view: View, repository: Repository) -> list[TeamGrant]:
    """The grants from every source, uncached. A child team can show its parent's higher role."""
    listed = await view.get_all(repository.path + "/teams", TeamGrant)
    view.cache.memo(ExactGrants).sources_hidden |= any(not it.access_source for it in listed)
    return listed


async def _load_grants(view: View, repository: Repository) -> list[TeamGrant]:
    listed = await list_team_grants(view, repository)
    roles = (each.role for each in listed if each.maybe_direct)
    view.cache.memo(ExactGrants).note_read(repository.id, roles)
    # The flags would take most of the memory, and say no more than the role.
    return [replace(each, permission=each.role, permissions={}) for each in listed]


# GraphQL has these only from the teams' side.
TEAM_GRANTS: Collection[Repository, list[TeamGrant]] = Collection(
    load=_load_grants, empty=list, bulk=None
)


async def team_roles(view: View, repository: Repository) -> dict[int, str]:
    """The role of each team that has a grant on the repository itself, by team ID."""
    return {it.id: it.role for it in await view.read(TEAM_GRANTS, repository) if it.maybe_direct}


class _Listed(State, frozen=True):
    id: int


async def repositories_of(view: View, team: Team) -> tuple[int, ...]:
    """The IDs of the repositories that a team reaches, also through the teams above it."""

    async def load() -> tuple[int, ...]:
        return tuple(each.id for each in await aliases.get_all(view, team, "/repos", _Listed))

    return await view.cached(("repositories of", team.id), load)


async def reaches(view: View, repository: Repository, actor: Team | User) -> bool:
    """Whether a team or a user has any access at all, from whatever source."""
    key = _reaches_key(repository, type(actor), actor.id)
    # Only `plan` knows of repositories that do not exist, and it cannot tell.
    if is_planned(repository) or view.shared(key, key):
        return True
    # The answer is not kept: whoever asks again is waiting for it to change.
    if isinstance(actor, Team):
        return await aliases.exists(view, actor, repository.path)
    return await view.exists(repository.path + path("collaborators", actor.login))


class _Permission(State, frozen=True):
    # `admin`, `write`, `read` or `none`. Any other role is given as the one that it builds on.
    permission: str


async def can_write(github: Reader, repository: Repository, actor: Team | User) -> bool:
    """Whether a team or a user may push, by a role from whatever source."""
    key = _reaches_key(repository, type(actor), actor.id)
    if predicted := github.shared(key, key):
        return predicted not in _READING_ROLES
    if is_planned(repository):
        return True
    if isinstance(actor, User):
        target = repository.path + path("collaborators", actor.login, "permission")
        held = await github.find(target, _Permission)
        return held is not None and held.permission in ("write", "admin")
    grants = await list_team_grants(github, repository)
    writers = {it.id for it in grants if it.permissions.get("push", it.role not in _READING_ROLES)}
    team: Team | None = actor
    # A team that only inherits its role is not listed.
    while team and team.id not in writers:
        team = await github.teams.by_id(team.parent.id) if team.parent else None
    return team is not None


def predict_access(
    overlay: PlanOverlay, repository: Repository, sort: type[Team | User], actor_id: int, role: str
) -> None:
    """Gives `reaches` and `can_write` their answers for the rest of a plan."""
    overlay.put(_reaches_key(repository, sort, actor_id), role_named(role))


def _reaches_key(repository: Repository, sort: type[Team | User], actor_id: int) -> CacheKey:
    return "reaches", repository.id, sort, actor_id


class CustomRole(State, frozen=True):
    id: int
    name: str
    base_role: str | None = None


class _CustomRoles(State, frozen=True):
    custom_roles: tuple[CustomRole, ...] | None = None
    total_count: int = 0


class _Plan(State, frozen=True):
    name: str = ""


class _Billed(State, frozen=True):
    plan: _Plan | None = None


async def _load_custom_roles(view: View, _scope: Scope) -> tuple[CustomRole, ...] | None:
    if listed := await view.find(view.org_path("custom-repository-roles"), _CustomRoles):
        # It has no pages, and a part of it would prove no role absent.
        return listed.custom_roles if len(listed.custom_roles or ()) >= listed.total_count else None
    # A 404 may only mean that the credential may not ask. These plans have no custom roles.
    plan = (await view.get(view.org_path(), _Billed)).plan
    return () if plan and plan.name in ("free", "team") else None


_CUSTOM_ROLES: Collection[Scope, tuple[CustomRole, ...] | None] = Collection(
    load=_load_custom_roles, empty=tuple, bulk=None
)


async def custom_roles(view: View) -> tuple[CustomRole, ...] | None:
    """The organisation's custom repository roles. `None` if GitHub does not show them."""
    try:
        return await view.read(_CUSTOM_ROLES, Scope(view.organization))
    except Refused:
        return None
