"""Finds the objects that a webhook event is about, by recorded ID and by declared name.

Which events concern a kind, and where their payloads name its resource, is the kind's `events`.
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

# Where a payload names the parent that its event happened in.
_PARENT_PATHS = {REPOSITORY: "repository", TEAM: "team"}

_Found = Iterator[tuple[Ref, AnyObject]]


class Router:
    def __init__(self, kinds: Kinds, cache: ObjectCache) -> None:
        self._cache = cache
        self._events: dict[str, list[tuple[str, Event]]] = defaultdict(list)
        for name, kind in kinds.items():
            for event in kind.events:
                self._events[event.name].append((name, event))
        # Keeps of a delivery only what some kind looks at.
        self.payload_type = payload_type(e.about for kind in kinds.values() for e in kind.events)

    def concerned(self, provider: Provider, event: str, payload: Payload) -> set[Ref]:
        """The objects to reconcile. Only those of `provider`: its secret vouches for no others."""
        organization = payload.organization
        if organization and not same_name(organization.login or "", provider.spec.organization):
            return set()
        name = provider.metadata.name
        return {
            ref
            for kind, declared in self._events.get(event, ())
            for ref, obj in self._about(provider_ref(name), kind, declared, payload)
            if isinstance(obj.status, ManagedStatus) and obj.status.provider_config_ref == name
            if declared.when(obj)
        }

    def _about(self, provider: Ref, kind: str, event: Event, payload: Payload) -> _Found:
        mention = payload.at(event.about)
        if mention is None:
            return
        if event.within != PROVIDER:
            if parent := payload.at(_PARENT_PATHS[event.within]):
                found = self._find(event.within, parent, ScopeRef(), [provider])
                scope_ref = ScopeRef().inside(event.within, Named(parent.id, ""))
                yield from self._find(kind, mention, scope_ref, [ref for ref, _ in found])
        # An event that names a repository besides is about something in that repository.
        elif payload.repository is None or payload.repository is mention:
            managed = list(self._find(kind, mention, ScopeRef(), [provider]))
            yield from managed
            # A team's object wakes whatever names its slug. Without one, that falls to the event.
            if mention.slug and not managed:
                yield from self._cache.dependants(team_slug_ref(mention.slug))

    def _find(self, kind: str, mention: Mention, scope_ref: ScopeRef, parents: list[Ref]) -> _Found:
        found = self._cache.recording(kind, scope_ref, mention.id) if mention.id else []
        for name in mention.names:
            for parent in parents:
                found = [*found, *self._cache.declaring(kind, parent, name)]
        yield from ((Ref(kind, obj.metadata.key), obj) for obj in found)
