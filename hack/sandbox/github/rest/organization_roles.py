"""The predefined roles of an organisation that reach every repository, and their teams."""

from sandbox.github import render, roles
from sandbox.github.call import Answer, Call, found, number
from sandbox.github.model import Json, Org, Team
from sandbox.github.router import ORG, route

# Each with its ID, and the role that it gives on every repository.
PREDEFINED = {
    "all_repo_read": (8132, "read"),
    "all_repo_write": (8134, "write"),
    "all_repo_admin": (8136, "admin"),
    "security_manager": (138, "read"),
}


def holders(org: Org, role: str) -> list[Team]:
    slugs = next(
        (each for name, each in org.settings.organization_roles.items() if name == role), ()
    )
    return [org.teams_by_slug[slug] for slug in slugs if slug in org.teams_by_slug]


def everywhere(org: Org) -> dict[int, str]:
    """The role that each such team has on every repository, by its ID."""
    ranked = sorted(PREDEFINED.items(), key=lambda each: roles.rank(org, each[1][1]))
    return {team.id: base for name, (_, base) in ranked for team in holders(org, name)}


@route("GET", ORG + "/organization-roles", "organization_administration")
def list_roles(call: Call) -> Answer:
    common: Json = {
        "permissions": [],
        "organization": None,
        "source": "Predefined",
        **dict.fromkeys(("created_at", "updated_at"), render.timestamp(call.org.created)),
    }
    listed = [
        common | {"id": role_id, "name": name, "base_role": base}
        for name, (role_id, base) in PREDEFINED.items()
    ]
    return Answer(200, {"total_count": len(listed), "roles": listed})


@route("GET", ORG + "/organization-roles/{role_id}/teams", "members")
def list_role_teams(call: Call) -> Answer:
    names = {role_id: name for name, (role_id, _) in PREDEFINED.items()}
    teams = holders(call.org, found(names.get(number(call.params["role_id"]))))
    return call.page(
        teams, lambda it: render.team_summary(call.base, it) | {"assignment": "direct"}
    )
