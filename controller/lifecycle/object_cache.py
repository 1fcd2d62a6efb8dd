"""Every object that the operator knows, with indexes: by reference, by name, by ID and by tag.

The operator fills it from its informers, and `plan` from manifests.
"""

from collections.abc import Hashable, Iterator, Mapping
from typing import cast

from controller.api.base import (
    ORPHAN,
    AnyObject,
    Managed,
    ManagedSpec,
    ManagedStatus,
    Named,
    ScopeRef,
)
from controller.api.provider import Provider, ProviderSpec
from controller.api.references import PROVIDER, Ref, provider_ref
from controller.runtime.store import Store

_REFERS = "refers"
_CLAIMS = "claims"
_UNPLACED = "unplaced"
_DESTRUCTIVE = "destructive"


def folded(name: str) -> str:
    return name.strip().casefold()


def references(obj: AnyObject) -> set[Ref]:
    """What the spec refers to, and the provider that status will need for cleaning up."""
    refs = set(obj.spec.references(obj.metadata.namespace))
    if isinstance(obj.status, ManagedStatus) and obj.status.provider_config_ref:
        refs.add(provider_ref(obj.status.provider_config_ref))
        refs.update(provider_ref(each.provider_config_ref) for each in obj.status.former)
    return refs


def _claims(obj: AnyObject) -> Iterator[Hashable]:
    """The keys that `ObjectCache` finds an object by, other than what it refers to."""
    spec, status = obj.spec, obj.status
    if isinstance(spec, ManagedSpec) and isinstance(status, ManagedStatus):
        yield spec.parent(obj.metadata.namespace), folded(spec.external_name)
        if status.claimed or status.has_identity:
            yield status.scope_ref.ids, folded(spec.external_name)
        if status.external_id:
            yield status.scope_ref.ids, status.external_id
        if status.owned_by:
            yield status.owned_by
        if not status.claimed:
            yield _UNPLACED, folded(spec.external_name)
        if spec.deletion_policy != ORPHAN and not spec.observes:
            yield _DESTRUCTIVE, status.provider_config_ref
        yield from spec.tags()
        yield from status.tags()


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
        """The objects that refer to this one in any way."""
        for kind, store in self.stores.items():
            for obj in store.by_index(_REFERS, ref):
                yield Ref(kind, obj.metadata.key), obj

    def children(self, ref: Ref) -> Iterator[tuple[Ref, AnyObject]]:
        """The objects whose parent this one is."""
        for child, obj in self.dependants(ref):
            if isinstance(obj.spec, ManagedSpec) and obj.spec.parent(child.key.namespace) == ref:
                yield child, obj

    def descendants(self, ref: Ref) -> Iterator[tuple[Ref, AnyObject]]:
        for child, obj in self.children(ref):
            yield child, obj
            yield from self.descendants(child)

    def nesting(self, ref: Ref) -> list[Ref]:
        """The objects of its own kind that one is nested under, nearest first, up to a repeat."""
        chain: dict[Ref, None] = {}
        above = self._above(ref)
        while above and above not in chain:
            chain[above] = None
            above = self._above(above)
        return list(chain)

    def declaring(self, kind: str, parent: Ref, name: str) -> list[Managed]:
        """The objects whose spec gives this name under this parent."""
        return self._claiming(kind, (parent, folded(name)))

    def recording(self, kind: str, scope_ref: ScopeRef, name_or_id: str | int) -> list[Managed]:
        """The objects whose status records this resource in this scope, in any organisation."""
        identity = folded(name_or_id) if isinstance(name_or_id, str) else name_or_id
        return self._claiming(kind, (scope_ref.ids, identity))

    def unplaced(self, kind: str, name: str) -> list[Managed]:
        """The objects that give this name, under any parent, and have no resource yet."""
        return self._claiming(kind, (_UNPLACED, folded(name)))

    def has_destructive(self, provider: str) -> bool:
        """Whether any object of this provider has a deletion policy other than Orphan."""
        return next(self.tagged((_DESTRUCTIVE, provider)), None) is not None

    def waiting_for(self, owner: Ref) -> list[Managed]:
        """The objects that are in an ownership conflict with this one, and have lost it."""
        return self._claiming(owner.kind, str(owner.key))

    def tagged(self, tag: Hashable) -> Iterator[tuple[Ref, Managed]]:
        """The objects of any kind that have this among the tags of their spec or status."""
        for kind in self.stores:
            for obj in self._claiming(kind, tag):
                yield Ref(kind, obj.metadata.key), obj

    def names_of(self, scope_ref: ScopeRef) -> list[tuple[str, str]]:
        """The kind and name that would declare each part of a scope, outermost first."""
        return [(kind, self._declared_name(kind, part)) for kind, part in scope_ref.parts if part]

    def _claiming(self, kind: str, key: Hashable) -> list[Managed]:
        return cast(list[Managed], self.stores[kind].by_index(_CLAIMS, key))

    def _above(self, ref: Ref) -> Ref | None:
        obj = self.get(ref)
        used = obj.spec.uses(ref.key.namespace) if obj and isinstance(obj.spec, ManagedSpec) else ()
        return next((each for each in used if each.kind == ref.kind), None)

    def _on_change(self, _old: AnyObject | None, _new: AnyObject | None) -> None:
        self.version += 1

    def _declared_name(self, kind: str, part: Named) -> str:
        recording = self.recording(kind, ScopeRef(), part.id)
        return recording[0].spec.external_name if recording else part.name
