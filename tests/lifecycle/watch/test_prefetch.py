"""What bulk reads fetch is worked out again after a change, and only then."""

import asyncio
import json

from controller.kinds.repository.kind import KIND
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.watch.prefetch import SHELF_LIFE, prefetch_plan
from controller.runtime.store import Store
from tests.support.clock import virtual_time


def declare(store, name, **spec):
    manifest = {"metadata": {"name": name, "namespace": "default"}, "spec": {"name": name, **spec}}
    obj = KIND.model.decode(json.dumps(manifest))
    store.watched_change(obj.metadata.key, obj)


@virtual_time
async def test_it_is_reused_until_an_object_changes():
    store = Store()
    prefetch = prefetch_plan(
        {KIND.model.kind: KIND}, ObjectCache({KIND.model.kind: store}), "default"
    )
    declare(store, "api")
    first = prefetch.repositories()
    assert [each.name for each in first] == ["api"]

    await asyncio.sleep(10 * SHELF_LIFE)
    assert prefetch.repositories() is first

    declare(store, "web")
    declare(store, "api", suspended=True)
    assert [each.name for each in prefetch.repositories()] == ["web"]
