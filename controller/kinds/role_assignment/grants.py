"""The organisation roles that reach every repository, and who has them, for `access`."""

from controller.api.identity import TEAM_ACTOR, USER_ACTOR
from controller.github.reader import Reader
from controller.github.state import TeamLink, role_named
from controller.kinds.shared.organization_roles import remote
from controller.lifecycle.grants import Doubt, Given, Grants, Inquiry, Means

_SECURITY_MANAGER = "security_manager"


async def _everywhere(inquiry: Inquiry) -> list[Given]:
    github, found = inquiry.github, []
    with inquiry.reading("organisation roles"):
        roles = await remote.roles_if_any(github)
        for each in roles:
            base = each.base_role or ("read" if each.name == _SECURITY_MANAGER else "")
            if base and inquiry.wants(role_named(base)):
                found += await _holders(github, each, role_named(base))
        if inquiry.wants("pull") and all(each.name != _SECURITY_MANAGER for each in roles):
            # Older servers keep these apart from the roles.
            teams = await github.find(github.org_path("security-managers"), list[TeamLink]) or []
            found += (Given(it, "pull", Means.ORGANIZATION_ROLE, _SECURITY_MANAGER) for it in teams)
    return found


async def _holders(github: Reader, held: remote.Role, role: str) -> list[Given]:
    return [
        Given(
            each.login if sort == USER_ACTOR else TeamLink(each.id, each.slug),
            role,
            Means.ORGANIZATION_ROLE,
            held.name,
            Doubt.NONE if each.direct else Doubt.GRANT,
        )
        for sort in (TEAM_ACTOR, USER_ACTOR)
        for each in (await remote.holders(github, held, sort)).values()
        if each.assignment != remote.INDIRECT
    ]


GRANTS = Grants(everywhere=_everywhere)
