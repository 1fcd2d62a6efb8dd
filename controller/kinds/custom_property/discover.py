"""Lists the organisation's own custom properties, and writes each as a spec."""

from functools import partial
from typing import Any

from controller.kinds.custom_property.model import PropertySpec
from controller.kinds.shared.properties.definitions import Definition, definitions
from controller.kinds.shared.properties.matching import namesakes
from controller.lifecycle.discovery import Discovered, Discovery, Search, Why


async def find(search: Search) -> list[Discovered]:
    known, found = await definitions(search.github), []
    for each in sorted(known, key=lambda each: each.property_name.casefold()):
        name = each.property_name
        label = f"custom property {name}"
        if each.inherited:
            search.skip(Why.INHERITED, f"{label}, which the enterprise defines")
        elif len(namesakes(known, name)) > 1:
            search.skip(Why.INEXPRESSIBLE, f"{label} (another differs only in letter case)")
        else:
            found.append(Discovered(name, 0, label, partial(_spec, each)))
    return found


async def _spec(held: Definition, search: Search) -> PropertySpec:
    # Whatever GitHub answers: an import reads its manifests back, and skips what does not fit.
    words: dict[str, Any] = {"value_type": held.value_type, "values_editable_by": held.editors}
    return PropertySpec(
        provider_config_ref=search.parent_name,
        name=held.property_name,
        required=held.required,
        default_value=held.as_written(held.default_value),
        description=held.description or None,
        allowed_values=held.allowed_values or None,
        require_explicit_values=held.require_explicit_values or None,
        **words,
    )


DISCOVERY = Discovery("custom properties", find, "custom-properties.yaml")
