"""What bulk reads fetch is worked out again after a change, and only then."""

import asyncio
import json

from controller.api import repository
from controller.lifecycle.catalog import Catalog
from controller.lifecycle.demand import SHELF_LIFE, demand_of
from controller.runtime.store import Store
from tests.support.clock import virtual_time


def declare(store, name, **spec):
    manifest = {"metadata": {"name": name, "namespace": "default"}, "spec": {"name": name, **spec}}
    obj = repository.MODEL.decode(json.dumps(manifest))
    store.watched_change(obj.metadata.key, obj)


@virtual_time
async def test_it_is_reused_until_an_object_changes():
    store = Store()
    demand = demand_of(Catalog({repository.MODEL.kind: store}), "default")
    declare(store, "api")
    first = demand.repositories()
    assert [each.name for each in first] == ["api"]

    await asyncio.sleep(10 * SHELF_LIFE)
    assert demand.repositories() is first

    declare(store, "web")
    declare(store, "api", suspended=True)
    assert [each.name for each in demand.repositories()] == ["web"]
