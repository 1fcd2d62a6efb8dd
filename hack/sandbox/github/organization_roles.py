"""The roles of an organisation, and who has them: directly, or through a team."""

from typing import NamedTuple

from sandbox.github.model import Org, Team, User


class Role(NamedTuple):
    id: int
    name: str
    base: str | None
    """The role that it gives on every repository."""
    source: str = "Predefined"


PREDEFINED = (
    Role(8132, "all_repo_read", "read"),
    Role(8133, "all_repo_triage", "triage"),
    Role(8134, "all_repo_write", "write"),
    Role(8135, "all_repo_maintain", "maintain"),
    Role(8136, "all_repo_admin", "admin"),
    Role(26237, "ci_cd_admin", None),
    Role(138, "security_manager", "read"),
)


def available(org: Org) -> dict[int, Role]:
    settings = org.settings
    custom = settings.custom_organization_roles if settings.plan == "enterprise" else {}
    own = (Role(number, name, None, "Organization") for name, number in custom.items())
    listed = (it for it in PREDEFINED if it.name not in settings.missing_organization_roles)
    return {role.id: role for role in (*listed, *own)}


def teams_with(org: Org, role: Role) -> list[Team]:
    """Those that were given it themselves."""
    holders = org.role_holders.get(role.id, ())
    return [org.teams[it] for it in holders if isinstance(it, int) and it in org.teams]


def users_with(org: Org, role: Role) -> list[User]:
    return [each for each in org.role_holders.get(role.id, ()) if isinstance(each, User)]


def through(org: Org, role: Role, user: User) -> list[Team]:
    """The teams from which a member has the role."""
    joined = {team.id for direct in org.members[user].teams for team in org.teams[direct].lineage()}
    return [team for team in teams_with(org, role) if team.id in joined]


def on_every_repository(org: Org, holder: Team | User) -> list[Role]:
    """The roles with a base that a team was given, or that a member has in any way."""
    given = (it for it in PREDEFINED if it.base and org.role_holders.get(it.id))
    if isinstance(holder, Team):
        return [role for role in given if holder.id in org.role_holders[role.id]]
    return [it for it in given if holder in org.role_holders[it.id] or through(org, it, holder)]


def revoke_all(org: Org, holder: User | int) -> None:
    for holders in org.role_holders.values():
        holders.pop(holder, None)
