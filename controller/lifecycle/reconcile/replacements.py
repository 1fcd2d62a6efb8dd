"""Holds the removal of someone's access back while a grant that could replace it is on its way.

A moment without access is enough for GitHub to delete a person's private forks. So when one commit
swaps a direct grant for a team's, the new grant has to go first.
"""

from collections.abc import Iterator
from functools import partial
from typing import cast

from controller.api.base import Access, AnyObject, Managed, ManagedSpec, ScopeRef
from controller.api.identity import USER_ACTOR, actor_label
from controller.api.references import REPOSITORY, Ref
from controller.lifecycle.decide.location import Location, at_home, parent_chain
from controller.lifecycle.inventory import AtStake
from controller.lifecycle.object_cache import ObjectCache, folded
from controller.lifecycle.problems import Problem
from controller.lifecycle.reconcile.object_state import NEVER, ObjectStates


class Replacements:
    def __init__(self, cache: ObjectCache, states: ObjectStates) -> None:
        self._cache = cache
        self._states = states
        # The objects that give access and are not Ready with their present spec.
        self._unsettled: set[Ref] = set()
        for kind, store in cache.stores.items():
            store.subscribe(partial(self._on_object, kind))

    def on_its_way(self, leaving: Managed, taken: Access, location: Location) -> Ref | None:
        """A grant that is unsent or being retried, and may give the access that `leaving` takes.

        One that waits for an invitation, or for something that is missing, does not count.
        """
        for ref in self._unsettled:
            grant = cast(Managed, self._cache.get(ref))
            unsent = not grant.generation_observed or self._states.is_being_retried(grant)
            other = grant.metadata.uid != leaving.metadata.uid
            if unsent and other and self._may_replace(grant, taken, location):
                return ref
        return None

    def meant_to_stay(self, at_stake: AtStake, location: Location) -> Iterator[tuple[Ref, float]]:
        """The grants to these users or on these repositories, and when each was last checked."""
        cache, provider = self._cache, location.provider
        labels = (actor_label(USER_ACTOR, each) for each in at_stake.logins)
        found: dict[Ref, AnyObject] = {
            ref: it for each in labels for ref, it in cache.knowing(each)
        }
        for number in at_stake.repository_ids:
            for repository in cache.recording(REPOSITORY, ScopeRef(), number):
                found.update(cache.children(Ref(REPOSITORY, repository.metadata.key)))
        for ref, each in found.items():
            grant = cast(Managed, each)
            gives = isinstance(each.spec, ManagedSpec) and grant.spec.access is not None
            if gives and grant.status.claimed and at_home(grant.status, provider):
                yield ref, self._states.of(grant).checked_at or NEVER

    def is_checking(self, ref: Ref) -> bool:
        """Whether an object has yet to answer a request for a fresh reconcile."""
        obj = self._cache.get(ref)
        return bool(obj and self._states.of(obj).refresh_after is not None)

    def _may_replace(self, grant: Managed, taken: Access, location: Location) -> bool:
        given = grant.spec.access
        assert given
        if given.login and taken.login and folded(given.login) != folded(taken.login):
            return False
        try:
            chain = parent_chain(self._cache, grant)
        except Problem:
            return False
        if chain.observes(grant) or chain.provider.spec.home != location.provider.spec.home:
            return False
        if not (given.to_its_repository and taken.to_its_repository):
            return True
        repository, held = chain.outermost, location.scope_ref.repository
        return bool(repository and held and repository.status.external_id in (0, held.id))

    def _on_object(self, kind: str, old: AnyObject | None, new: AnyObject | None) -> None:
        obj = new or old
        assert obj
        gives = new and isinstance(new.spec, ManagedSpec) and new.spec.access is not None
        if gives and not (obj.metadata.deleting or (obj.generation_observed and obj.status.ready)):
            self._unsettled.add(Ref(kind, obj.metadata.key))
        else:
            self._unsettled.discard(Ref(kind, obj.metadata.key))
