"""What a spec may say of a custom property, and the tags by which such specs find each other."""

import re
from collections.abc import Hashable

from controller.kinds.shared.properties.definitions import PropertyValue, items
from controller.lifecycle.contrast import shown

CUSTOM_PROPERTY = "GitHubCustomProperty"

_NAME = re.compile(r"[A-Za-z0-9_$#-]{1,75}")
_TEXT = re.compile(r"[ !#-~]{1,75}")


def name_mistake(name: str) -> str | None:
    advice = "use 1 to 75 letters, digits, '_', '-', '$' and '#'"
    return None if _NAME.fullmatch(name) else f"{shown(name)} is no property's name; {advice}"


def value_mistake(value: PropertyValue | None) -> str | None:
    for each in items(value):
        if not _TEXT.fullmatch(each):
            return f"{shown(each)} is no value; use 1 to 75 printable ASCII characters, and no '\"'"
    return None


def definition_tag(name: str) -> Hashable:
    """The tag of the object that defines a property."""
    return "defines", name.casefold()


def value_tag(name: str, repository: str, item: str = "") -> Hashable:
    """The tag of an object that sets a repository's property: at all, or to this among others."""
    return "sets", name.casefold(), repository.casefold(), item
