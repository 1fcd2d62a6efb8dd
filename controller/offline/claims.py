"""Asks the objects about things, and notes where the answer rests on a value that is not at hand.

A key or a URL can be in a Secret. The operator reads it, and records which thing it stands for.
Without that record, the object has to be taken to speak for every thing that it might mean.
"""

from collections import defaultdict
from typing import cast

from controller.api.base import Managed, ManagedSpec
from controller.api.provider import Home
from controller.api.references import Ref
from controller.github.state import Scope
from controller.lifecycle.inventory import Thing
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.undeclared.declarations import Claim, Declarations
from controller.lifecycle.undeclared.listings import Listing


class NotedClaims:
    """The `claims` of one survey."""

    def __init__(self, cache: ObjectCache, home: Home, scope: Scope) -> None:
        self._cache = cache
        self._declarations = Declarations(cache, home, scope)
        # The things that each such object has been taken to declare, or to keep.
        self.guessed: dict[Claim, list[Thing]] = defaultdict(list)

    def __call__(self, listing: Listing, thing: Thing) -> Claim | None:
        claim = self._declarations.claim(listing, thing)
        if claim and thing.clues and claim.ref.kind == listing.kind and self._is_unsure(claim.ref):
            self.guessed[claim].append(thing)
        return claim

    def _is_unsure(self, ref: Ref) -> bool:
        obj = cast(Managed, self._cache.get(ref))
        if obj.status.has_identity or not isinstance(obj.spec, ManagedSpec):
            return False
        return bool(obj.spec.sources(ref.key.namespace))
