"""Infers which team an outdated slug stood for. The operator reads that from status.

A renamed team keeps its grants, reviews and bypasses. So where no team has a slug, and the resource
holds a team that no slug accounts for, the two are taken to be one. The plan calls that unknown.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import cast

from controller.api.base import Managed, ManagedSpec, ManagedStatus
from controller.api.identity import TEAM_ACTOR, actor_label
from controller.api.references import TEAM, TEAM_SLUG, Ref
from controller.github.cache.overlay import likely_slug
from controller.github.errors import Refused
from controller.github.state import Team, same_name
from controller.lifecycle import identity
from controller.lifecycle.comparison import locate
from controller.lifecycle.decide.location import ParentChain
from controller.lifecycle.kind import AnyResolved, Resolved
from controller.lifecycle.object_cache import ObjectCache
from controller.offline.planning.session import Session


class Slugs:
    def __init__(self, session: Session, before: ObjectCache, after: ObjectCache) -> None:
        self._session = session
        self._before = before
        self._after = after
        # The slugs that the GitHubTeams of the manifests have, or are going to have.
        self._declared = {likely_slug(name) for _, name in _team_names(after)}
        # For the slug that a GitHubTeam may once have had, the one that it has now.
        earlier = dict(_team_names(before))
        self._renames = {
            likely_slug(former): likely_slug(name)
            for ref, name in _team_names(after)
            for former in (ref.key.name, earlier.get(ref, ""))
        }
        # The present slug, by the outdated one and the ID that it was taken to stand for.
        self._inferred: dict[tuple[str, int], str] = {}

    async def inferred(
        self, ref: Ref, obj: Managed, chain: ParentChain, among: ObjectCache
    ) -> ManagedStatus:
        """The status with an ID for each slug that no team has, where one can be inferred."""
        own, github = _slugs(obj), self._session.reader(chain.provider)
        if not own - self._declared:
            return obj.status
        try:
            teams = await github.teams.all()
            present = {each.slug.casefold() for each in teams.values()} | self._declared
            if own <= present:
                return obj.status
            organization, location = chain.provider.spec.organization, chain.location()
            scope = await locate(organization, location.scope_ref, github)
            resolved: AnyResolved = Resolved(obj.metadata, obj.spec, obj.status, scope)
            held = await self._session.kinds[ref.kind].teams_held(resolved, github)
        except Refused:
            return obj.status  # The comparison meets the same refusal, and reports it.
        named = own | _named_beside(among, ref, obj)
        spare = {teams[n]: fits for n, fits in held.items() if _is_spare(teams.get(n), named)}
        found = self._matched(ref, named - present, spare, in_base=among is self._before)
        self._inferred |= {(slug, found[slug].id): found[slug].slug for slug in own & found.keys()}
        ids = {actor_label(TEAM_ACTOR, slug): found[slug].id for slug in own & found.keys()}
        return identity.learning(obj, ids)

    def doubts(self, obj: Managed) -> Iterator[str]:
        recorded = identity.recorded_actors(obj)
        for slug in sorted(_slugs(obj)):
            if now := self._inferred.get((slug, recorded.get(actor_label(TEAM_ACTOR, slug), 0))):
                yield (
                    f"which team {slug} is: none has that slug, so it is taken to be {now}, "
                    "renamed since the operator recorded its ID; correct the slug"
                )

    def _matched(
        self, ref: Ref, lost: set[str], spare: Mapping[Team, bool], *, in_base: bool
    ) -> dict[str, Team]:
        """Pairs slugs with teams: first by what the manifests say, and then those that are left."""
        by_slug = {team.slug.casefold(): team for team in spare}
        renamed = ((slug, self._renames.get(slug, "")) for slug in sorted(lost))
        found = {slug: by_slug.pop(now) for slug, now in renamed if now in by_slug}
        edited = self._after.get(ref)
        corrections = _slugs(cast(Managed, edited)) if edited else set()
        # An object of the base has been applied. Any other may simply be misspelt.
        likely = [
            slug
            for slug, team in by_slug.items()
            if slug in corrections or (spare[team] and (in_base or slug in self._declared))
        ]
        likely.sort(key=lambda slug: (slug not in corrections, slug not in self._declared, slug))
        own = _slugs(cast(Managed, (self._before if in_base else self._after).get(ref)))
        left = sorted(lost - found.keys(), key=lambda it: (it not in own - corrections, it))
        return found | dict(zip(left, map(by_slug.__getitem__, likely), strict=False))


def _is_spare(team: Team | None, named: set[str]) -> bool:
    return team is not None and not any(same_name(team.slug, each) for each in named)


def _named_beside(cache: ObjectCache, ref: Ref, obj: Managed) -> set[str]:
    """The slugs of the other objects that stand for one team each in the same parent."""
    if not obj.spec.actor_sort:
        return set()
    beside = cache.children(obj.spec.parent(ref.key.namespace))
    peers = (cast(Managed, it) for each, it in beside if each.kind == ref.kind)
    alike = (each for each in peers if each.spec.facet == obj.spec.facet)
    return {slug for each in alike for slug in _slugs(each)}


def _slugs(obj: Managed) -> set[str]:
    uses = obj.spec.uses(obj.metadata.namespace) if isinstance(obj.spec, ManagedSpec) else ()
    return {each.key.name for each in uses if each.kind == TEAM_SLUG}


def _team_names(cache: ObjectCache) -> Iterable[tuple[Ref, str]]:
    specs = ((each.metadata.key, each.spec) for each in cache.stores[TEAM].values())
    return [(Ref(TEAM, key), it.external_name) for key, it in specs if isinstance(it, ManagedSpec)]
