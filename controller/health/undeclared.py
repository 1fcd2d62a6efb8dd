"""Adds up what `spec.undeclared` has found in all objects, as their statuses change."""

from collections import Counter
from functools import partial

from controller.api.base import AnyObject
from controller.api.undeclared import findings_of
from controller.lifecycle.kind import Kinds
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.undeclared.listings import can_watch, listings_in, scope_kind


class UndeclaredCounts:
    def __init__(self, kinds: Kinds, cache: ObjectCache) -> None:
        watching = {name: kind for name, kind in kinds.items() if can_watch(kind)}
        # Each kind and collection that there is. A status can add no other label to the metrics.
        self.collections = [
            (name, each.collection)
            for name, kind in watching.items()
            for each in listings_in(kinds, scope_kind(kind))
        ]
        self.found: Counter[tuple[str, str]] = Counter()
        # How many objects could not read the collection whole.
        self.unread: Counter[tuple[str, str]] = Counter()
        for ref, obj in cache:
            self._add(ref.kind, obj, 1)
        for name in watching:
            cache.stores[name].subscribe(partial(self._on_object, name))

    def _on_object(self, kind: str, old: AnyObject | None, new: AnyObject | None) -> None:
        self._add(kind, old, -1)
        self._add(kind, new, 1)

    def _add(self, kind: str, obj: AnyObject | None, sign: int) -> None:
        if obj and (findings := findings_of(obj.status)):
            for key in self.collections:
                if key[0] == kind:
                    self.found[key] += sign * (findings.collections or {}).get(key[1], 0)
                    self.unread[key] += sign * (key[1] in (findings.unread or ()))
