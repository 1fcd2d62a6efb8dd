"""Lists a scope's variables, and writes each as a spec."""

from functools import partial
from typing import Any

from controller.api.references import EnvironmentRef, RepositoryRef
from controller.kinds.shared.actions.model import ActionsTarget, OrganizationTarget
from controller.kinds.shared.actions.remote import (
    ActionsValue,
)
from controller.kinds.variable.model import VariableSpec
from controller.kinds.variable.remote import VARIABLES
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why


async def find(search: Search) -> list[Discovered]:
    listed, found = await search.github.read(VARIABLES.listing, search.scope), []
    for each in (listed[name] for name in sorted(listed)):
        label = f"variable {each.name} of {search.scope.label}"
        # A variable's name has no hyphens, so they can stand for its underscores.
        name = each.name.replace("_", "-")
        found.append(Discovered(name, 0, label, partial(_spec, each, label), held=each.name))
    return found


async def _spec(held: ActionsValue, label: str, search: Search) -> VariableSpec | None:
    if search.scope.environment:
        target = ActionsTarget(environment_ref=EnvironmentRef(name=search.parent_name))
    elif search.scope.repository:
        target = ActionsTarget(repository_ref=RepositoryRef(name=search.parent_name))
    elif shared := await _shared(search, held, label):
        target = ActionsTarget(organization=shared)
    else:
        return None
    return VariableSpec(name=held.name, target=target, value=held.value or "")


async def _shared(search: Search, held: ActionsValue, label: str) -> OrganizationTarget | None:
    refs: tuple[RepositoryRef, ...] = ()
    if held.visibility == "selected":
        ids = await VARIABLES.selected(search.github, search.scope, held.name)
        # A shorter list would take the variable away from the others.
        if not (refs := await search.refer_to(ids)):
            cause = "some repositories that are left out" if ids else "no repository"
            search.skip(Why.INEXPRESSIBLE, f"{label} (it is shared with {cause})")
            return None
    visibility: Any = held.visibility
    return OrganizationTarget(
        provider_config_ref=search.parent_name, visibility=visibility, selected_repository_refs=refs
    )


DISCOVERY = Discovery("variables", find, "variables.yaml")
