"""Finds the objects that an event is about, by recorded ID and by declared name."""

from collections.abc import Iterator

from controller.api import access, membership, ruleset
from controller.api.base import AnyObject, ManagedStatus, Named, ScopeRef
from controller.api.provider import Provider
from controller.api.references import REPOSITORY, TEAM, Ref, provider_ref, team_slug_ref
from controller.github.state import same_name
from controller.github.webhooks import Payload, Thing
from controller.lifecycle.object_cache import ObjectCache


def concerned(cache: ObjectCache, provider: Provider, event: str, payload: Payload) -> set[Ref]:
    """Only objects of `provider`: its secret vouches for nothing else."""
    organization = payload.organization
    if organization and not same_name(organization.login or "", provider.spec.organization):
        return set()
    name = provider.metadata.name
    return {
        ref
        for ref, obj in _Search(cache, provider_ref(name), payload).about(event)
        if isinstance(obj.status, ManagedStatus) and obj.status.provider_config_ref == name
    }


class _Search:
    def __init__(self, cache: ObjectCache, provider: Ref, payload: Payload) -> None:
        self._cache = cache
        self._provider = provider
        self._payload = payload

    def about(self, event: str) -> Iterator[tuple[Ref, AnyObject]]:
        payload = self._payload
        match event:
            case "repository" | "security_and_analysis":
                yield from self._in_organization(REPOSITORY, payload.repository)
            case "repository_ruleset":
                yield from self._in_repository(ruleset.MODEL.kind, payload.repository_ruleset)
            case "member":
                yield from self._in_repository(access.COLLABORATOR.kind, payload.person)
            case "organization":
                yield from self._in_organization(membership.MEMBER.kind, payload.person)
            case "membership":
                yield from self._in_team(payload.person)
            case "team" | "team_add" if payload.repository:
                yield from self._in_repository(access.TEAM_ACCESS.kind, payload.team)
            case "team":
                yield from self._team()

    def _team(self) -> Iterator[tuple[Ref, AnyObject]]:
        team = self._payload.team
        managed = list(self._in_organization(TEAM, team))
        yield from managed
        # A GitHubTeam wakes what names its slug. Without one, that falls to the event.
        if team and team.slug and not managed:
            yield from self._cache.dependants(team_slug_ref(team.slug))

    def _in_organization(self, kind: str, thing: Thing | None) -> Iterator[tuple[Ref, AnyObject]]:
        return self._find(kind, thing, ScopeRef(), [self._provider])

    def _in_repository(self, kind: str, thing: Thing | None) -> Iterator[tuple[Ref, AnyObject]]:
        if repository := self._payload.repository:
            parents = [ref for ref, _ in self._in_organization(REPOSITORY, repository)]
            yield from self._find(kind, thing, ScopeRef(Named(repository.id, "")), parents)

    def _in_team(self, person: Thing | None) -> Iterator[tuple[Ref, AnyObject]]:
        if team := self._payload.team:
            parents = [ref for ref, _ in self._in_organization(TEAM, team)]
            scope_ref = ScopeRef(team=Named(team.id, ""))
            yield from self._find(membership.TEAM_MEMBERSHIP.kind, person, scope_ref, parents)

    def _find(
        self, kind: str, thing: Thing | None, scope_ref: ScopeRef, parents: list[Ref]
    ) -> Iterator[tuple[Ref, AnyObject]]:
        if thing is None:
            return
        found = self._cache.recording(kind, scope_ref, thing.id) if thing.id else []
        for name in filter(None, (thing.login, thing.slug, thing.name)):
            for parent in parents:
                found = [*found, *self._cache.declaring(kind, parent, name)]
        yield from ((Ref(kind, obj.metadata.key), obj) for obj in found)
