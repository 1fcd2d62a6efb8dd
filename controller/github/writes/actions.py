"""Writes to Actions secrets and variables."""

from typing import Any, NamedTuple

from controller.github.cache import keys
from controller.github.messages import CacheKey, Plaintext, Request
from controller.github.state import Scope

MAX_VALUE_BYTES = 48 * 1024


class Sharing(NamedTuple):
    """Which repositories may use an organisation's value."""

    visibility: str
    repository_ids: frozenset[int] = frozenset()


def _shared(sharing: Sharing | None) -> dict[str, Any]:
    if sharing is None:
        return {}
    if sharing.visibility != "selected":
        return {"visibility": sharing.visibility}
    # Always with the IDs: without them, GitHub empties the list.
    return {"visibility": "selected", "selected_repository_ids": sorted(sharing.repository_ids)}


def _invalidates(collection: str, scope: Scope, name: str) -> tuple[CacheKey, ...]:
    selected = () if scope.repository else (keys.selected(collection, name),)
    return (keys.value(collection, scope, name), *selected)


def put_secret(scope: Scope, name: str, value: bytes, sharing: Sharing | None) -> Request:
    plaintext = Plaintext(value, scope.path("secrets", "public-key"), keys.public_key(scope))
    invalidates = _invalidates("secrets", scope, name)
    target = scope.path("secrets", name)
    return Request("PUT", target, _shared(sharing), invalidates, plaintext=plaintext)


def create_variable(scope: Scope, name: str, value: str, sharing: Sharing | None) -> Request:
    body = {"name": name, "value": value, **_shared(sharing)}
    return Request(
        "POST", scope.path("variables"), body, _invalidates("variables", scope, name), creates=True
    )


def edit_variable(scope: Scope, name: str, value: str, sharing: Sharing | None) -> Request:
    body = {"value": value, **_shared(sharing)}
    target = scope.path("variables", name)
    return Request("PATCH", target, body, _invalidates("variables", scope, name))


def remove(collection: str, scope: Scope, name: str) -> Request:
    target = scope.path(collection, name)
    return Request("DELETE", target, invalidates=_invalidates(collection, scope, name))
