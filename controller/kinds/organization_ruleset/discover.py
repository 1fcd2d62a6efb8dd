"""Lists the organisation's own rulesets, and writes each as a spec."""

from typing import Any

from controller.kinds.organization_ruleset import selectors
from controller.kinds.organization_ruleset.model import (
    Conditions,
    OrganizationRulesetSpec,
    PropertyValues,
    RepositoryName,
    RepositoryProperty,
)
from controller.kinds.organization_ruleset.remote import rulesets_in
from controller.kinds.shared.rulesets import discover
from controller.kinds.shared.rulesets.remote import TARGETS, Ruleset
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why


async def find(search: Search) -> list[Discovered]:
    return await discover.find(search, rulesets_in(search.scope), _spec)


async def _spec(
    search: Search, held: Ruleset, label: str, fields: dict[str, Any]
) -> OrganizationRulesetSpec | None:
    if held.target not in TARGETS:
        search.skip(Why.INEXPRESSIBLE, f"{label} (its target is {held.target})")
        return None
    if not (selector := await _selector(search, selectors.held_by(held))):
        # A shorter list would take the rules off the others.
        search.skip(Why.INEXPRESSIBLE, f"{label} (it covers no repository, or some left out)")
        return None
    ref_name = None if held.target == "push" else discover.ref_name(held)
    conditions = Conditions(ref_name=ref_name, **selector)
    return OrganizationRulesetSpec(
        provider_config_ref=search.parent_name, conditions=conditions, **fields
    )


async def _selector(search: Search, held: selectors.Selectors) -> dict[str, Any]:
    if by_name := held.get(selectors.BY_NAME):
        include, exclude = tuple(by_name["include"]), tuple(by_name["exclude"])
        protected = by_name["protected"] or None
        return {
            "repository_name": RepositoryName(include=include, exclude=exclude, protected=protected)
        }
    if by_property := held.get(selectors.BY_PROPERTY):
        sides = {side: tuple(map(_property, listed)) for side, listed in by_property.items()}
        return {"repository_property": RepositoryProperty(**sides)}
    refs = await search.refer_to(selectors.repository_ids(held))
    return {"repository_refs": refs} if refs else {}


def _property(held: dict[str, Any]) -> PropertyValues:
    values = tuple(held["property_values"])
    return PropertyValues(name=held["name"], property_values=values, source=held["source"])


DISCOVERY = Discovery("rulesets", find, "rulesets.yaml", named_when_left=True)
