"""Writes one definition. GitHub replaces it whole, and resets whatever a write leaves out."""

import msgspec

from controller.github.messages import Request, path
from controller.github.state import Scope
from controller.kinds.shared.properties import values
from controller.kinds.shared.properties.definitions import DEFINITIONS, Definition

_NOT_WRITTEN = ("property_name", "source_type")


def _request(method: str, scope: Scope, name: str, body: dict[str, object] | None) -> Request:
    target = path("orgs", scope.organization, "properties", "schema", name)
    return Request(method, target, body, (DEFINITIONS.key(scope), *values.lists(scope)))


def put(scope: Scope, whole: Definition) -> Request:
    fields = msgspec.structs.asdict(whole).items()
    body = {name: it for name, it in fields if it is not None and name not in _NOT_WRITTEN}
    return _request("PUT", scope, whole.property_name, body)


def remove(scope: Scope, held: Definition) -> Request:
    return _request("DELETE", scope, held.property_name, None)
