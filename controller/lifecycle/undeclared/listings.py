"""Says which collections an object's `spec.undeclared` is about, and which kind serves each."""

from collections.abc import Iterator
from typing import NamedTuple

from controller.api.base import AnyObject, Managed, Named, ScopeRef
from controller.api.references import PROVIDER
from controller.api.undeclared import rules_of
from controller.lifecycle.inventory import Inventory
from controller.lifecycle.kind import AnyKind, Kinds


class Listing(NamedTuple):
    """An inventory, and the kind that would declare its things."""

    kind: str
    inventory: Inventory

    @property
    def collection(self) -> str:
        return self.inventory.collection


def listings_in(kinds: Kinds, scope_kind: str) -> Iterator[Listing]:
    """Every collection that a scope has. The provider's kind stands for the organisation."""
    for name, kind in kinds.items():
        found = (it for it in kind.inventories if scope_kind in (it.within or kind.lives_in))
        yield from (Listing(name, each) for each in found)


def scope_kind(kind: AnyKind) -> str:
    """The scope that the `undeclared` of a kind is about: itself, or else the organisation."""
    return kind.model.kind if kind.parent else PROVIDER


def can_watch(kind: AnyKind) -> bool:
    return "undeclared" in kind.model.spec.__struct_fields__


def watches_all(kind: AnyKind) -> bool:
    """Whether the kind has an `undeclared` that is about the organisation."""
    return can_watch(kind) and scope_kind(kind) == PROVIDER


def watched(kinds: Kinds, kind: str, obj: AnyObject) -> list[Listing]:
    """The collections that an object reports or removes from."""
    if (rules := rules_of(obj.spec)) is None:
        return []
    listings, modes = listings_in(kinds, scope_kind(kinds[kind])), rules.modes
    return [each for each in listings if each.collection in modes]


def inner_scope(kind: AnyKind, obj: Managed) -> ScopeRef:
    """The scope that an object's `undeclared` is about, as its status records it."""
    status = obj.status
    if not kind.parent:
        return ScopeRef()
    return status.scope_ref.inside(kind.model.kind, Named(status.external_id, status.scope_name))
