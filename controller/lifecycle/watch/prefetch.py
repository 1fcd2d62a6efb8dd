"""Tells the reader what is managed, in the order of the drift checks, so it can read in bulk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from controller.api.access import CollaboratorSpec, TeamAccessSpec, TeamAccessStatus
from controller.api.base import AnyObject, InRepositorySpec, ManagedStatus
from controller.api.environment import EnvironmentSpec
from controller.api.membership import TeamMembershipSpec
from controller.api.reasons import Reason
from controller.api.references import REPOSITORY, TEAM, Ref, provider_ref
from controller.api.repository import RepositorySpec, RepositoryStatus
from controller.api.ruleset import RulesetSpec
from controller.api.team import TeamStatus
from controller.clock import now
from controller.github.bulk.prefetch import Facet, PrefetchItem, PrefetchPlan
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.reconcile.schedule import position

# Working it out walks every object, so even after a change the last result lasts this long. What
# has arrived since is read on its own, or next time.
SHELF_LIFE = 2.0
# That walk takes no more than this share of the time, however many objects there are.
SHARE_OF_TIME = 0.005

_NOTHING = Facet(0)
_IDLE = (Reason.ACCESS_DENIED, Reason.OWNERSHIP_CONFLICT, Reason.INVALID_DESIRED_STATE)


def prefetch_plan(cache: ObjectCache, provider: str) -> PrefetchPlan:
    survey = _Survey(cache, provider)
    return PrefetchPlan(lambda: survey.current()[0], lambda: survey.current()[1])


class _Survey:
    def __init__(self, cache: ObjectCache, provider: str) -> None:
        self._cache = cache
        self._provider = provider_ref(provider)
        self._result: tuple[Sequence[PrefetchItem], Sequence[PrefetchItem]] = ((), ())
        self._version: int | None = None
        self._good_until = 0.0

    def current(self) -> tuple[Sequence[PrefetchItem], Sequence[PrefetchItem]]:
        started = now()
        if started >= self._good_until and self._version != self._cache.version:
            self._result, self._version = self._walk(), self._cache.version
            self._good_until = now() + max(SHELF_LIFE, (now() - started) / SHARE_OF_TIME)
        return self._result

    def _walk(self) -> tuple[Sequence[PrefetchItem], Sequence[PrefetchItem]]:
        inside: dict[Ref, list[AnyObject]] = defaultdict(list)
        for ref, obj in self._cache:
            if isinstance(obj.spec, InRepositorySpec | TeamMembershipSpec) and _active(obj):
                inside[obj.spec.parent(ref.key.namespace)].append(obj)
        repositories: list[PrefetchItem] = []
        teams: list[PrefetchItem] = []
        for ref, obj in self._cache.children(self._provider):
            if ref.kind == REPOSITORY and (inside[ref] or _active(obj)):
                repositories += _repository(obj, inside[ref])
                teams += _granted(inside[ref])
            elif ref.kind == TEAM and isinstance(obj.status, TeamStatus) and inside[ref]:
                teams.append(PrefetchItem(obj.status.slug, obj.status.team_id, Facet.MEMBERS))
        return _in_order(repositories), _in_order(teams)


def _active(obj: AnyObject) -> bool:
    """A suspended, denied or outranked object causes no request, in bulk or otherwise."""
    idle = obj.status.reason in _IDLE
    return not obj.spec.suspended and not idle


def _repository(obj: AnyObject, inside: Iterable[AnyObject]) -> Iterator[PrefetchItem]:
    spec, status = obj.spec, obj.status
    if isinstance(spec, RepositorySpec) and isinstance(status, RepositoryStatus):
        facets = Facet.SETTINGS
        if spec.vulnerability_alerts is not None and _active(obj):
            facets |= Facet.ALERTS
        for child in inside:
            facets |= _facet(child)
        yield PrefetchItem(status.name or spec.name, status.repository_id, facets)


def _facet(child: AnyObject) -> Facet:
    match child.spec:
        # Once its ID is known, a ruleset is read by that.
        case RulesetSpec() if (
            isinstance(child.status, ManagedStatus) and not child.status.has_identity
        ):
            return Facet.RULESETS
        case EnvironmentSpec():
            return Facet.ENVIRONMENTS
        case CollaboratorSpec():
            return Facet.COLLABORATORS
    return _NOTHING


def _granted(inside: Iterable[AnyObject]) -> Iterator[PrefetchItem]:
    for obj in inside:
        if isinstance(obj.spec, TeamAccessSpec) and isinstance(obj.status, TeamAccessStatus):
            slug = obj.status.team_slug or obj.spec.team_slug
            yield PrefetchItem(slug, obj.status.team_id, Facet.GRANTS)


def _in_order(found: Iterable[PrefetchItem]) -> list[PrefetchItem]:
    merged: dict[str, PrefetchItem] = {}
    for one in found:
        held = merged.setdefault(one.name.casefold(), one)
        merged[one.name.casefold()] = PrefetchItem(
            held.name, held.id or one.id, held.facets | one.facets
        )
    merged.pop("", None)
    return sorted(merged.values(), key=lambda one: (position(one.id), one.name))
