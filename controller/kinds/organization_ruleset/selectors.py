"""Compares the conditions that say which repositories a ruleset covers.

GitHub takes exactly one such selector. Both sides are put in one form, under GitHub's names, with
defaults filled in and every list a sorted set.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from controller.kinds.organization_ruleset.model import Conditions, PropertyValues
from controller.kinds.shared.rulesets.remote import Ruleset
from controller.lifecycle.change import Difference

BY_NAME, BY_ID, BY_PROPERTY = "repository_name", "repository_id", "repository_property"
REFS_FIELD = "conditions.repositoryRefs"

_FIELDS = {
    BY_NAME: "conditions.repositoryName",
    BY_ID: REFS_FIELD,
    BY_PROPERTY: "conditions.repositoryProperty",
}
_SIDES = ("include", "exclude")

# At most one entry: the selector's name in GitHub, and its value.
Selectors = dict[str, dict[str, Any]]


def held_by(ruleset: Ruleset | None) -> Selectors:
    conditions = (ruleset and ruleset.conditions) or {}
    return {name: _normal(name, conditions[name]) for name in _FIELDS if conditions.get(name)}


def repository_ids(selectors: Selectors) -> frozenset[int]:
    return frozenset(selectors.get(BY_ID, {}).get("repository_ids", ()))


def declared(conditions: Conditions, ids: Iterable[int], held: Selectors) -> Selectors:
    """`ids` is what `repositoryRefs` stands for."""
    given: dict[str, Any]
    if by_name := conditions.repository_name:
        name, given = (
            BY_NAME,
            {**held.get(BY_NAME, {}), "exclude": (), **msgspec.to_builtins(by_name)},
        )
    elif by_property := conditions.repository_property:
        name = BY_PROPERTY
        given = {side: [*map(_property, getattr(by_property, side))] for side in _SIDES}
    else:
        name, given = BY_ID, {"repository_ids": ids}
    return {name: _normal(name, given)}


def differences(wanted: Selectors, held: Selectors) -> tuple[Difference, ...]:
    """A selector that gives way to another is shown as going to nothing."""
    return tuple(
        Difference(field, _shown(name, held), _shown(name, wanted))
        for name, field in _FIELDS.items()
        if wanted.get(name) != held.get(name)
    )


def _shown(name: str, selectors: Selectors) -> Any:
    value = selectors.get(name)
    return value["repository_ids"] if value and name == BY_ID else value


def _property(each: PropertyValues) -> dict[str, Any]:
    return {"name": each.name, "property_values": each.property_values, "source": each.source}


def _normal(name: str, value: Mapping[str, Any]) -> dict[str, Any]:
    if name == BY_ID:
        return {"repository_ids": sorted(set(value.get("repository_ids") or ()))}
    if name == BY_NAME:
        patterns = {side: sorted(set(value.get(side) or ())) for side in _SIDES}
        return {**patterns, "protected": bool(value.get("protected"))}
    return {side: _properties(value.get(side) or ()) for side in _SIDES}


def _properties(listed: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    distinct = {
        (it["name"], it.get("source") or "custom", tuple(sorted(set(it["property_values"]))))
        for it in listed
    }
    return [
        {"name": name, "property_values": list(values), "source": source}
        for name, source, values in sorted(distinct)
    ]
