"""Finds the objects that a webhook event is about, by recorded ID and by declared name.

Which events concern a kind, and where their payloads name its resource, is the kind's `events`.
An event about a resource that has no object goes to those that watch for undeclared ones.
"""

from collections import defaultdict
from collections.abc import Iterator

from controller.api.base import AnyObject, ManagedStatus, Named, ScopeRef
from controller.api.provider import Provider
from controller.api.references import PROVIDER, REPOSITORY, TEAM, Ref, provider_ref, team_slug_ref
from controller.github.state import same_name
from controller.github.webhooks import Mention, Payload, payload_type
from controller.lifecycle.kind import Event, Kinds
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.undeclared.listings import watched, watches_all

# Where a payload names the parent that its event happened in.
_PARENT_PATHS = {REPOSITORY: "repository", TEAM: "team"}
_CENSUS_EVENTS = ("repository", "custom_property_values")

_Found = Iterator[tuple[Ref, AnyObject]]


class Router:
    def __init__(self, kinds: Kinds, cache: ObjectCache) -> None:
        self._kinds, self._cache = kinds, cache
        self._events: dict[str, list[tuple[str, Event]]] = defaultdict(list)
        for name, kind in kinds.items():
            for event in kind.events:
                self._events[event.name].append((name, event))
        self._about_organization = [name for name, it in kinds.items() if watches_all(it)]
        # Keeps of a delivery only what some kind looks at.
        self.payload_type = payload_type(e.about for kind in kinds.values() for e in kind.events)

    def concerned(self, provider: Provider, event: str, payload: Payload) -> set[Ref]:
        """The objects to reconcile. Only those of `provider`: its secret vouches for no others."""
        if _is_foreign(provider, payload):
            return set()
        name, concerned = provider.metadata.name, set[Ref]()
        for kind, declared in self._events.get(event, ()):
            if mention := _mention(declared, payload):
                concerned.update(self._told(name, kind, declared, mention, payload))
        return concerned

    def repository_in(self, provider: Provider, event: str, payload: Payload) -> int:
        """The ID of a repository that a policy may now select, or no longer. Otherwise 0."""
        told = event in _CENSUS_EVENTS and not _is_foreign(provider, payload)
        return payload.repository.id if told and payload.repository else 0

    def _told(
        self, provider: str, kind: str, event: Event, mention: Mention, payload: Payload
    ) -> Iterator[Ref]:
        parents, scope_ref = self._place(provider_ref(provider), event, payload)
        found = _served_by(provider, self._find(kind, mention, scope_ref, parents))
        yield from (ref for ref, obj in found.items() if event.when(obj))
        if found or event.anywhere:
            return
        # A team's object wakes whatever names its slug. Without one, that falls to the event.
        if mention.slug and event.within == PROVIDER:
            yield from _served_by(provider, self._cache.dependants(team_slug_ref(mention.slug)))
        for ref, obj in _served_by(provider, self._watching(provider, parents)).items():
            if any(each.kind == kind for each in watched(self._kinds, ref.kind, obj)):
                yield ref

    def _place(self, provider: Ref, event: Event, payload: Payload) -> tuple[list[Ref], ScopeRef]:
        """The objects that stand for the scope of an event, and that scope."""
        if event.within == PROVIDER:
            return [provider], ScopeRef()
        parent = payload.at(_PARENT_PATHS[event.within])
        assert parent
        found = self._find(event.within, parent, ScopeRef(), [provider])
        return [ref for ref, _ in found], ScopeRef().inside(event.within, Named(parent.id, ""))

    def _watching(self, provider: str, parents: list[Ref]) -> _Found:
        """The parents, and the organisation's own object: an outside collaborator is in both."""
        yield from ((ref, obj) for ref in parents if (obj := self._cache.get(ref)))
        for kind in self._about_organization:
            yield from self._cache.children(provider_ref(provider), kind)

    def _find(self, kind: str, mention: Mention, scope_ref: ScopeRef, parents: list[Ref]) -> _Found:
        found = self._cache.recording(kind, scope_ref, mention.id) if mention.id else []
        for name in mention.names:
            for parent in parents:
                found = [*found, *self._cache.declaring(kind, parent, name)]
        yield from ((Ref(kind, obj.metadata.key), obj) for obj in found)


def _is_foreign(provider: Provider, payload: Payload) -> bool:
    named = payload.organization
    return bool(named and not same_name(named.login or "", provider.spec.organization))


def _mention(event: Event, payload: Payload) -> Mention | None:
    """The resource that a payload names, unless it happened in another sort of scope."""
    mention = payload.at(event.about)
    if event.within != PROVIDER:
        return payload.at(_PARENT_PATHS[event.within]) and mention
    # An event that names a repository besides is about something in that repository.
    here = event.anywhere or payload.repository is None or payload.repository is mention
    return mention if here else None


def _served_by(provider: str, found: _Found) -> dict[Ref, AnyObject]:
    return {
        ref: obj
        for ref, obj in found
        if isinstance(obj.status, ManagedStatus) and obj.status.provider_config_ref == provider
    }
