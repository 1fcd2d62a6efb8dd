"""Every object that the operator knows, found by reference or by what refers to it."""

from collections.abc import Hashable, Iterator, Mapping
from typing import cast

from controller.api.base import AnyObject, ManagedSpec, ManagedStatus, Named, ScopeRef
from controller.api.provider import Provider, ProviderSpec
from controller.api.references import (
    ENVIRONMENT,
    PROVIDER,
    REPOSITORY,
    TEAM,
    Ref,
    provider_ref,
    team_slug_ref,
)
from controller.api.team import TeamStatus
from controller.runtime.store import Store

_REFERS = "refers"
_CLAIMS = "claims"


def folded(name: str) -> str:
    return name.strip().casefold()


def references(obj: AnyObject) -> set[Ref]:
    """What the spec refers to, and the provider that status will need for cleaning up."""
    refs = set(obj.spec.references(obj.metadata.namespace))
    if isinstance(obj.status, ManagedStatus) and obj.status.provider_config_ref:
        refs.add(provider_ref(obj.status.provider_config_ref))
    return refs


def _claims(obj: AnyObject) -> Iterator[Hashable]:
    spec, status = obj.spec, obj.status
    if isinstance(spec, ManagedSpec) and isinstance(status, ManagedStatus):
        yield spec.parent(obj.metadata.namespace), folded(spec.external_name)
        if status.claimed or status.has_identity:
            yield status.scope_ref.ids, folded(spec.external_name)
        if status.external_id:
            yield status.scope_ref.ids, status.external_id
        if isinstance(status, TeamStatus) and status.claimed and status.slug:
            yield team_slug_ref(status.slug)
        if status.owned_by:
            yield status.owned_by


class ObjectCache:
    def __init__(self, stores: Mapping[str, Store[AnyObject]]) -> None:
        self.stores = stores
        # Rises with every change to any object.
        self.version = 0
        for store in stores.values():
            store.subscribe(self._on_change)
            store.add_index(_REFERS, references)
            store.add_index(_CLAIMS, _claims)

    def __len__(self) -> int:
        return sum(map(len, self.stores.values()))

    def __iter__(self) -> Iterator[tuple[Ref, AnyObject]]:
        for kind, store in self.stores.items():
            for obj in store.values():
                yield Ref(kind, obj.metadata.key), obj

    def get(self, ref: Ref) -> AnyObject | None:
        store = self.stores.get(ref.kind)
        return None if store is None else store.get(ref.key)

    def providers(self) -> Iterator[Provider]:
        for obj in self.stores[PROVIDER].values():
            if isinstance(obj.spec, ProviderSpec):
                yield cast(Provider, obj)

    def dependants(self, ref: Ref) -> Iterator[tuple[Ref, AnyObject]]:
        for kind, store in self.stores.items():
            for obj in store.by_index(_REFERS, ref):
                yield Ref(kind, obj.metadata.key), obj

    def children(self, ref: Ref) -> Iterator[tuple[Ref, AnyObject]]:
        """The objects whose things live directly in this one's."""
        for child, obj in self.dependants(ref):
            if isinstance(obj.spec, ManagedSpec) and obj.spec.parent(child.key.namespace) == ref:
                yield child, obj

    def descendants(self, ref: Ref) -> Iterator[tuple[Ref, AnyObject]]:
        for child, obj in self.children(ref):
            yield child, obj
            yield from self.descendants(child)

    def declaring(self, kind: str, parent: Ref, name: str) -> list[AnyObject]:
        return self.stores[kind].by_index(_CLAIMS, (parent, folded(name)))

    def recording(self, kind: str, scope_ref: ScopeRef, name_or_id: str | int) -> list[AnyObject]:
        identity = folded(name_or_id) if isinstance(name_or_id, str) else name_or_id
        return self.stores[kind].by_index(_CLAIMS, (scope_ref.ids, identity))

    def teams_with(self, slug: Ref) -> list[AnyObject]:
        return self.stores[TEAM].by_index(_CLAIMS, slug)

    def waiting_for(self, owner: Ref) -> list[AnyObject]:
        """The objects that have lost a thing to this one."""
        return self.stores[owner.kind].by_index(_CLAIMS, str(owner.key))

    def names_of(self, scope_ref: ScopeRef) -> list[tuple[str, str]]:
        """The kind and name that would declare each part of a place, outermost first."""
        parts = zip((REPOSITORY, ENVIRONMENT, TEAM), scope_ref, strict=True)
        return [(kind, self._declared_name(kind, part)) for kind, part in parts if part]

    def _on_change(self, _old: AnyObject | None, _new: AnyObject | None) -> None:
        self.version += 1

    def _declared_name(self, kind: str, part: Named) -> str:
        for obj in self.recording(kind, ScopeRef(), part.id):
            if isinstance(obj.spec, ManagedSpec):
                return obj.spec.external_name
        return part.name
