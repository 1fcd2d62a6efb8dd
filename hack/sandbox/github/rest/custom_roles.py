"""An organisation's custom repository roles, which only the Enterprise plan has."""

from sandbox.github import render
from sandbox.github.call import Answer, Call
from sandbox.github.errors import not_found
from sandbox.github.model import Json
from sandbox.github.router import ORG, route

FIRST_ID = 8000


def _require_reader(call: Call) -> None:
    """It takes an administrator of the organisation, or of any one of its repositories."""
    credential, org = call.credential, call.org
    if credential.kind == "classic":
        granted = not {"admin:org", "repo"}.isdisjoint(credential.scopes)
    else:
        either = {"organization_custom_roles", "organization_administration"}
        granted = not either.isdisjoint(credential.permissions)
    if not (granted and credential.inside(org)):
        raise credential.not_accessible("organization_custom_roles", "read")
    administers = (credential.role(repo) == "admin" for repo in org.repos.values())
    if not (credential.kind == "app" or org.is_owner(credential.user) or any(administers)):
        raise not_found()


@route("GET", ORG + "/custom-repository-roles")
def list_custom_roles(call: Call) -> Answer:
    org = call.org
    _require_reader(call)
    if org.settings.plan != "enterprise":
        raise not_found()
    common: Json = {
        "description": None,
        "permissions": [],
        "organization": render.account(call.base, org),
        **dict.fromkeys(("created_at", "updated_at"), render.timestamp(org.created)),
    }
    listed = [
        common | {"id": number, "name": name, "base_role": base}
        for number, (name, base) in enumerate(org.settings.custom_roles.items(), FIRST_ID)
    ]
    return Answer(200, {"total_count": len(listed), "custom_roles": listed})
