"""What the collections of `spec.undeclared` take of the credential and of GitHub's plan."""

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args, get_type_hints

from controller.api.undeclared import Rules, rules_of
from controller.lifecycle.kind import AnyKind, Kinds
from controller.lifecycle.permissions import Feature, Need, Permissions, When
from controller.lifecycle.undeclared.listings import Listing, listings_in, scope_kind


def permissions_for(kinds: Kinds, listing: Listing, scope: str) -> Permissions:
    """Each need's level to manage is that to remove, and its level to observe is that to report."""
    return listing.inventory.permissions or kinds[listing.kind].permissions.in_scope(scope)


def collections_of(kinds: Kinds, kind: AnyKind) -> dict[str, Permissions]:
    """For each field of the kind's `undeclared`, in their order."""
    scope = scope_kind(kind)
    listings = {each.collection: each for each in listings_in(kinds, scope)}
    return {name: permissions_for(kinds, listings[name], scope) for name in _fields(kind)}


def with_collections(kinds: Kinds, kind: AnyKind) -> Permissions:
    """The kind's own permissions, and those of each collection for a spec that watches it."""
    needs: list[Need] = list(kind.permissions.needs)
    features: list[Feature] = list(kind.permissions.features)
    for name, taken in collections_of(kinds, kind).items():
        reporting, removing = _set_to(name, "Report"), _set_to(name, "Remove")
        for need in taken.needs:
            needs.append(replace(need, when=removing))
            needs.append(replace(need, when=reporting, manage=need.observe))
        watching = _set_to(name, "Report", "Remove")._replace(text=f"`undeclared.{name}`")
        features += (replace(each, when=watching) for each in taken.features)
    return Permissions(tuple(needs), tuple(features))


def _set_to(collection: str, *modes: str) -> When:
    def holds(spec: object) -> bool:
        rules = rules_of(spec)
        return rules is not None and rules.modes.get(collection) in modes

    return When(f"`undeclared.{collection}: {modes[0]}`", holds)


def _fields(kind: AnyKind) -> Iterator[str]:
    for each in get_args(get_type_hints(kind.model.spec).get("undeclared")):
        if issubclass(each, Rules):
            yield from each.__struct_encode_fields__[1:]
