"""The teams that reach every repository through a role in the organisation.

Enterprise Server lists them among each repository's teams, and does not say that the role is not
a grant on that repository.
"""

from controller.github.cache.collection import Collection
from controller.github.cache.view import View
from controller.github.errors import Refused
from controller.github.state import ROLES, Scope, State, role_named
from controller.kinds.shared.access.remote import ExactGrants, Grant

_SECURITY_MANAGER = "security_manager"


class _Role(State, frozen=True):
    id: int
    name: str
    base_role: str | None = None


class _Roles(State, frozen=True):
    roles: tuple[_Role, ...] = ()


class _Team(State, frozen=True):
    id: int


def _grant(name: str, role: str) -> Grant:
    through = f"the organisation role {name}"
    return Grant(role, inherited_from=through, irrevocable=name == _SECURITY_MANAGER)


async def _load(view: View, _scope: Scope) -> dict[tuple[int, str], Grant]:
    listed = (await view.find(view.org_path("organization-roles"), _Roles) or _Roles()).roles
    found: dict[tuple[int, str], Grant] = {}
    for each in sorted(listed, key=lambda each: each.name == _SECURITY_MANAGER):
        role = role_named(each.base_role or ("read" if each.name == _SECURITY_MANAGER else ""))
        if role in ROLES:
            teams = await view.get_all(
                view.org_path("organization-roles", str(each.id), "teams"), _Team
            )
            found |= {(team.id, role): _grant(each.name, role) for team in teams}
    if all(each.name != _SECURITY_MANAGER for each in listed):
        # Older servers keep these apart from the roles, in a list without pages.
        teams = await view.find(view.org_path("security-managers"), list[_Team]) or []
        found |= {(team.id, "pull"): _grant(_SECURITY_MANAGER, "pull") for team in teams}
    return found


# By the team's ID, and the role that it thereby has on every repository.
_EVERYWHERE: Collection[Scope, dict[tuple[int, str], Grant]] = Collection(
    load=_load, empty=dict, bulk=None
)


async def source_of(view: View, team_id: int, role: str) -> Grant | None:
    """What gives a listed team this role everywhere. It costs nothing where GitHub says so."""
    if not view.cache.memo(ExactGrants).sources_hidden:
        return None
    return (await view.read(_EVERYWHERE, Scope(view.organization))).get((team_id, role))


async def known_source_of(view: View, team_id: int, role: str) -> Grant | None:
    """As `source_of`, for a credential that need not be allowed to read the roles."""
    try:
        return await source_of(view, team_id, role)
    except Refused:
        return None
