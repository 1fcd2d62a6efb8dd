"""The roles of an organisation, and their assignment to teams and users. No event tells of that."""

from sandbox.github import organization_roles as held
from sandbox.github import render, roles
from sandbox.github.call import Answer, Call, found, no_content, number
from sandbox.github.errors import ApiError
from sandbox.github.model import Json, Org, Team, User
from sandbox.github.organization_roles import Role
from sandbox.github.router import ORG, route

ROLES = ORG + "/organization-roles"
OF_TEAM, OF_USER = ROLES + "/teams/{team_slug}", ROLES + "/users/{username}"


def _enabled(call: Call) -> Org:
    """Unlike the rest of Members, even a read takes an owner, and a classic token `admin:org`."""
    credential, org = call.credential, call.org
    if credential.kind == "classic":
        credential.require(org, "organization_administration", "read")
    elif credential.kind != "app" and not org.is_owner(credential.user):
        raise ApiError(403, "You must be an admin of the organization.")
    if not org.settings.organization_roles:
        raise ApiError(422, "The organization roles feature is not enabled for this organization.")
    return org


def _role(call: Call) -> Role:
    return found(held.available(_enabled(call)).get(number(call.params["role_id"])))


def _assignment(call: Call, *, direct: bool, inherited: bool) -> Json:
    how = "mixed" if direct and inherited else "direct" if direct else "indirect"
    return {"assignment": how} if call.settings.role_assignment_field else {}


@route("GET", ROLES, "organization_custom_org_roles")
def list_roles(call: Call) -> Answer:
    common: Json = {
        "permissions": [],
        "organization": None,
        **dict.fromkeys(("created_at", "updated_at"), render.timestamp(call.org.created)),
    }
    listed = [
        common | {"id": role.id, "name": role.name, "base_role": role.base, "source": role.source}
        for role in held.available(_enabled(call)).values()
    ]
    return Answer(200, {"total_count": len(listed), "roles": listed})


@route("GET", ROLES + "/{role_id}/teams", "members")
def list_role_teams(call: Call) -> Answer:
    direct = held.teams_with(call.org, _role(call))

    def show(team: Team) -> Json:
        inherited = any(above in direct for above in team.lineage() if above is not team)
        how = _assignment(call, direct=team in direct, inherited=inherited)
        return render.team_summary(call.base, team) | how

    return call.page(list(dict.fromkeys(it for team in direct for it in team.subtree())), show)


@route("GET", ROLES + "/{role_id}/users", "members")
def list_role_users(call: Call) -> Answer:
    org, role = call.org, _role(call)
    direct = held.users_with(org, role)

    def show(user: User) -> Json:
        how = _assignment(
            call, direct=user in direct, inherited=bool(held.through(org, role, user))
        )
        return render.account(call.base, user) | how

    everyone = (user for user in org.members if user in direct or held.through(org, role, user))
    return call.page(roles.by_id(everyone), show)


@route("GET", ORG + "/security-managers", "organization_administration")
def list_security_managers(call: Call) -> Answer:
    """The older route, which has no pages. It answers where the roles do not list this one."""
    role = next(it for it in held.PREDEFINED if it.name == "security_manager")
    teams = held.teams_with(call.org, role)
    return Answer(200, [render.team_summary(call.base, team) for team in teams])


def _holder(call: Call) -> User | int:
    return call.user if "username" in call.params else call.team.id


@route("PUT", OF_TEAM + "/{role_id}", "members")
@route("PUT", OF_USER + "/{role_id}", "members")
def assign(call: Call) -> Answer:
    role, holder = _role(call), _holder(call)
    if isinstance(holder, User) and holder not in call.org.members:
        raise ApiError(422, "The user is not a member of the organization.")
    call.org.role_holders.setdefault(role.id, {})[holder] = None
    return no_content()


@route("DELETE", OF_TEAM + "/{role_id}", "members")
@route("DELETE", OF_USER + "/{role_id}", "members")
def revoke(call: Call) -> Answer:
    """What comes through a team stays."""
    call.org.role_holders.get(_role(call).id, {}).pop(_holder(call), None)
    return no_content()


@route("DELETE", OF_TEAM, "members")
@route("DELETE", OF_USER, "members")
def revoke_every_role(call: Call) -> Answer:
    held.revoke_all(_enabled(call), _holder(call))
    return no_content()
