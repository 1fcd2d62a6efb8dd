"""The `customProperties` field of a repository's spec."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Annotated

from controller.api.fields import doc
from controller.kinds.shared.properties.definitions import PropertyValue, items
from controller.kinds.shared.properties.model import (
    definition_tag,
    name_mistake,
    value_mistake,
    value_tag,
)

CustomProperties = Annotated[
    dict[str, PropertyValue] | None,
    doc(
        "Values of custom properties by name: a string, or a list for a `multi_select`. An empty "
        "one unsets it. Other properties are left alone."
    ),
]

_Declared = Mapping[str, PropertyValue] | None


def mistake_in(declared: _Declared) -> str | None:
    spellings: dict[str, str] = {}
    for name, value in (declared or {}).items():
        if mistake := name_mistake(name):
            return f"spec.customProperties: {mistake}"
        if mistake := value_mistake(value):
            return f"spec.customProperties.{name}: {mistake}"
        if (first := spellings.setdefault(name.casefold(), name)) != name:
            return f"spec.customProperties: {first} and {name} differ only in letter case"
    return None


def tags_of(declared: _Declared, repository: str) -> Iterator[Hashable]:
    for name, value in (declared or {}).items():
        yield from (value_tag(name, repository, item) for item in ("", *items(value)))


def definitions_of(declared: _Declared) -> Iterator[Hashable]:
    return map(definition_tag, declared or ())
