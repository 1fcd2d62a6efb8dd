"""What GitHub's description says of one value in a rule."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple


class Shape(NamedTuple):
    """The part of JSON Schema that the rules use."""

    type: str
    required: bool = False
    enum: tuple[str, ...] = ()
    minimum: int | None = None
    maximum: int | None = None
    items: "Shape | None" = None
    properties: Mapping[str, "Shape"] = MappingProxyType({})
