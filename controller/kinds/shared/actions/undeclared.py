"""The secrets or variables of a scope, for `spec.undeclared`."""

from controller.kinds.shared.actions.remote import Store
from controller.lifecycle.discovery import Discovery, Search
from controller.lifecycle.inventory import Inventory, Thing


def inventory(collection: str, store: Store, discovery: Discovery) -> Inventory:
    async def find(search: Search) -> list[Thing]:
        names = (each.held for each in await discovery.find(search))
        return [Thing(name=name, removal=store.remove(search.scope, name)) for name in names]

    return Inventory(collection=collection, noun=store.title.removesuffix("s"), find=find)
