"""Lists the roles that teams and users were given themselves, and writes each as a spec."""

from functools import partial

from controller.api.identity import TEAM_ACTOR, USER_ACTOR
from controller.kinds.role_assignment.model import AssignmentSpec
from controller.kinds.shared.organization_roles import remote
from controller.kinds.shared.organization_roles.remote import ROLES, Role
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why


async def find(search: Search) -> list[Discovered]:
    roles = sorted(await search.github.read(ROLES, search.scope), key=lambda each: each.name)
    for custom in (each for each in roles if each.source == "Organization"):
        search.skip(Why.NO_KIND, f"definition of the custom organisation role {custom.name}")
    sorts = TEAM_ACTOR, USER_ACTOR
    return [each for role in roles for sort in sorts for each in await _given(search, role, sort)]


async def _given(search: Search, role: Role, sort: str) -> list[Discovered]:
    listed, found = await remote.holders(search.github, role, sort), []
    for each in sorted(listed.values(), key=lambda each: each.name.casefold()):
        name = each.name
        label = f"role {role.name} of the {sort} {name}"
        if not each.assignment:
            search.skip(Why.HIDDEN_ROLE, f"{label}: it may only come through a team")
        elif each.direct and each.type == "enterprise":
            search.skip(Why.INHERITED, f"{label}, which is not a team of the organisation")
        elif each.direct:
            stem = f"{role.name}-{sort}-{name}"
            spec = partial(_spec, role, sort, name)
            found.append(Discovered(stem, each.id, label, spec, held=(role, sort, each)))
    return found


async def _spec(role: Role, sort: str, name: str, search: Search) -> AssignmentSpec:
    return AssignmentSpec(
        provider_config_ref=search.parent_name,
        role=role.name,
        team_slug=name if sort == TEAM_ACTOR else None,
        username=name if sort == USER_ACTOR else None,
    )


DISCOVERY = Discovery("role assignments", find, "roles.yaml")
