"""Actions secrets and variables."""

from typing import Literal

from controller.github.cache import keys
from controller.github.cache.view import ANY_AGE, View
from controller.github.state import ActionsValue, Scope, State

Collection = Literal["secrets", "variables"]

_PAGE_SIZES = {"secrets": 100, "variables": 30}


class _Listed(State, frozen=True):
    id: int


class Actions:
    def __init__(self, view: View) -> None:
        self._view = view

    async def all(self, collection: Collection, scope: Scope) -> dict[str, ActionsValue]:
        """By name, in upper case."""
        key = keys.values(collection, scope)
        return await self._view.cached(key, lambda: self._load_all(collection, scope))

    async def one(self, collection: Collection, scope: Scope, name: str) -> ActionsValue | None:
        """From the list, which is what proves absence. A long one is not read again per write."""
        view, whole = self._view, keys.values(collection, scope)
        key = keys.value(collection, scope, name)
        listed = await view.collection_for(
            key,
            whole,
            lambda: self._load_all(collection, scope),
            cheap=not self._spans_pages(collection, scope),
        )
        if listed is not None:
            return listed.get(name.upper())
        target = scope.path(collection, name.upper())
        found = await view.cached(key, lambda: view.find(target, ActionsValue))
        if found is None:
            await view.get(scope.path(collection) + "?per_page=1", State)
        return found

    def _spans_pages(self, collection: Collection, scope: Scope) -> bool:
        held = self._view.cache.snapshots.since(keys.values(collection, scope), ANY_AGE)
        return bool(held and not held.refused and len(held.value) >= _PAGE_SIZES[collection])

    async def _load_all(self, collection: Collection, scope: Scope) -> dict[str, ActionsValue]:
        listed = await self._view.get_all(
            scope.path(collection),
            ActionsValue,
            within=collection,
            page_size=_PAGE_SIZES[collection],
        )
        return {each.name.upper(): each for each in listed}

    async def selected(self, collection: Collection, scope: Scope, name: str) -> frozenset[int]:
        """IDs of the repositories that may use an organisation's value."""

        async def load() -> frozenset[int]:
            target = scope.path(collection, name, "repositories")
            listed = await self._view.get_all(target, _Listed, within="repositories")
            return frozenset(each.id for each in listed)

        return await self._view.cached(keys.selected(collection, name), load)
