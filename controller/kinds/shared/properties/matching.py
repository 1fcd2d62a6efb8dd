"""Matches the name and the value in a spec with a definition."""

from collections.abc import Iterable

from controller.api.reasons import Reason
from controller.github.state import same_name
from controller.kinds.shared.properties.definitions import (
    MULTI_SELECT,
    Definition,
    PropertyValue,
    items,
)
from controller.lifecycle.contrast import shown
from controller.lifecycle.problems import Stalled


def namesakes(known: Iterable[Definition], name: str) -> list[Definition]:
    """Those with this name in any letter case. GitHub may hold more than one."""
    return [each for each in known if same_name(each.property_name, name)]


def named(known: Iterable[Definition], name: str) -> Definition | None:
    """The one that a spec means: that of this very spelling, or else the only namesake."""
    found = namesakes(known, name)
    found = [each for each in found if each.property_name == name] or found
    if len(found) > 1:
        twins = " and ".join(each.property_name for each in found)
        message = f"the custom properties {twins} differ only in letter case; spell {name} as one"
        raise Stalled(Reason.NAME_TAKEN, message)
    return found[0] if found else None


def objection(definition: Definition, value: PropertyValue | None) -> str | None:
    """Why the property cannot have this value."""
    kind = definition.value_type
    if value and not isinstance(value, str) and kind != MULTI_SELECT:
        return f"a {kind} takes one value, and no list"
    allowed = ("true", "false") if kind == "true_false" else definition.allowed_values
    if allowed and (strays := [each for each in items(value) if each not in allowed]):
        return f"{shown(strays[0])} is not among the allowed values {shown(allowed)}"
    return None
