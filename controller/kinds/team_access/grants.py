"""The teams that a repository lists, and the custom roles, for `access`.

They come from REST, as GraphQL counts a parent team's roles in and does not name a custom role.
"""

from controller.github.reader import Reader
from controller.github.state import Repository, TeamLink, role_named
from controller.kinds.shared.access.remote import TeamGrant, custom_roles, list_team_grants
from controller.lifecycle.grants import Doubt, Given, Grants, Inquiry, Means

# By `access_source`. Enterprise Server has none, and lists the holders of organisation roles too.
_SOURCES = {
    "direct": (Means.TEAM, Doubt.ROLE),
    "organization": (Means.ORGANIZATION_ROLE, Doubt.GRANT),
    "enterprise": (Means.ENTERPRISE_ROLE, Doubt.ROLE),
}


async def _on_repository(inquiry: Inquiry, repository: Repository) -> list[Given]:
    with inquiry.reading("teams", repository.name):
        return [*map(_given, await list_team_grants(inquiry.github, repository))]
    return []


def _given(grant: TeamGrant) -> Given:
    means, doubt = _SOURCES.get(grant.access_source or "", (Means.TEAM, Doubt.GRANT))
    return Given(TeamLink(grant.id, grant.slug), grant.role, means, doubt=doubt)


async def _custom_roles(github: Reader) -> dict[str, str]:
    listed = await custom_roles(github) or ()
    return {each.name: role_named(each.base_role) for each in listed if each.base_role}


GRANTS = Grants(on_repository=_on_repository, teams_only=True, custom_roles=_custom_roles)
