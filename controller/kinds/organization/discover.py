"""Writes the organisation as a spec. An empty text is left out, and so stays unmanaged."""

from typing import Any

from msgspec.structs import replace

from controller.kinds.organization import actions, remote, settings
from controller.kinds.organization.model import OrganizationSpec
from controller.kinds.shared.actions_policy import discover
from controller.kinds.shared.actions_policy.model import MAX_REPOSITORY_REFS, OrganizationActions
from controller.kinds.shared.actions_policy.remote import ENABLED_REPOSITORIES
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why


async def find(search: Search) -> list[Discovered]:
    login, number = search.scope.organization, await search.github.organization_id()
    bare = OrganizationSpec(provider_config_ref=search.parent_name)
    return [Discovered(login, number, f"settings of {login}", _spec, bare)]


async def _spec(search: Search) -> OrganizationSpec:
    held = await search.github.read(remote.SETTINGS, search.scope)
    if not held.shown_whole:
        why = "they take the organisation's Administration permission"
        search.skip(Why.UNREADABLE, f"settings of {held.login} beyond its profile: {why}")
    if held.two_factor_requirement_enabled:
        search.skip(Why.NO_KIND, "required two-factor authentication, which no request can set")
    policy = None
    with search.reading(f"Actions policy of {search.scope.label}"):
        policy = await _policy(search)
    return OrganizationSpec(provider_config_ref=search.parent_name, actions=policy, **_own(held))


def _own(held: remote.Organization) -> dict[str, Any]:
    values = settings.observed(held)
    # Under an umbrella that is off, the specific flags say nothing.
    umbrellas = (
        it for it in (settings.REPOSITORIES, settings.PAGES) if values.get(it.name) is False
    )
    idle = {name for each in umbrellas for name in each.specific}
    return {name: value for name, value in values.items() if value != "" and name not in idle}


async def _policy(search: Search) -> OrganizationActions:
    scope = search.scope
    policy = discover.as_spec(
        OrganizationActions, await discover.read_whole(search, scope), search, scope
    )
    if policy.enabled_repositories != "selected":
        return policy
    ids = await search.github.read(ENABLED_REPOSITORIES, scope)
    refs = await search.refer_to(ids) if len(ids) <= MAX_REPOSITORY_REFS else ()
    if ids and not refs:
        # A shorter list would stop the workflows of the others.
        why = f"some are left out, or there are over {MAX_REPOSITORY_REFS}"
        search.skip(Why.INEXPRESSIBLE, f"{actions.REFS_FIELD} of {scope.label} ({why})")
        return policy
    return replace(policy, selected_repository_refs=refs)


DISCOVERY = Discovery("settings", find, "organization.yaml")
