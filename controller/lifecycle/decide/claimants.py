"""Finds an object that may mean the same resource as one that is being deleted, but cannot say.

A manifest that has moved may arrive before its provider or its parent does, or with a mistake in
it. It then cannot take the resource over, and that is no reason to destroy the resource.
"""

from collections.abc import Iterator
from typing import cast

from controller.api.base import Managed, ManagedSpec
from controller.api.provider import Provider, ProviderSpec
from controller.api.references import PROVIDER, Ref
from controller.lifecycle.decide.location import Location
from controller.lifecycle.decide.tenancy import admitted_at
from controller.lifecycle.object_cache import ObjectCache, folded


def possible_heir(cache: ObjectCache, kind: str, obj: Managed, location: Location) -> Ref | None:
    """A living object of the same name that this provider would admit, and nothing rules out."""
    found = (
        Ref(kind, other.metadata.key)
        for other in cache.unplaced(kind, obj.spec.external_name)
        if not (other.metadata.deleting or other.spec.observes)
        and other.metadata.key != obj.metadata.key
        and may_live_in(cache, other, location)
        and admitted_at(kind, other, location)
    )
    return next(found, None)


def may_live_in(cache: ObjectCache, obj: Managed, location: Location) -> bool:
    """Whether an object's references agree with a location, for as far as they lead."""
    # From the nearest parent outwards, as an object's references go.
    parents = cache.names_of(location.scope_ref)[::-1]
    return _may_live_in(cache, obj, iter(parents), location.provider)


def _may_live_in(
    cache: ObjectCache, obj: Managed, parents: Iterator[tuple[str, str]], provider: Provider
) -> bool:
    ref = obj.spec.parent(obj.metadata.namespace)
    kind, name = next(parents, (PROVIDER, ""))
    parent = cache.get(ref)
    if ref.kind != kind:
        return False
    if parent is None:
        return True
    if isinstance(parent.spec, ProviderSpec):
        return parent.spec.home == provider.spec.home and not parent.spec.observes
    if not isinstance(parent.spec, ManagedSpec):
        return True
    same_name = folded(parent.spec.external_name) == folded(name)
    return same_name and _may_live_in(cache, cast(Managed, parent), parents, provider)
