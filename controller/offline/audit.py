"""Surveys every collection of every scope of an organisation, whether or not an object watches it.

What is declared is the operator's own decision, in `lifecycle/undeclared`. No object is compared
with GitHub, so manifests, which have no recorded IDs, declare by their names and pins.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from controller.api.base import Named
from controller.api.provider import Home
from controller.api.references import PROVIDER
from controller.clock import now
from controller.github.bulk.prefetch import PrefetchItem, PrefetchPlan, Subject
from controller.github.cache.view import Consistency
from controller.github.errors import Refused
from controller.github.priority import RequestPriority
from controller.github.state import Scope
from controller.lifecycle.comparison import ParentGone, locate, scope_ref_of
from controller.lifecycle.discovery import Discovered
from controller.lifecycle.kind import AnyKind, Kinds
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.permissions import Plan
from controller.lifecycle.problems import Problem, Stalled
from controller.lifecycle.undeclared.listings import Listing, listings_in
from controller.lifecycle.undeclared.permissions import permissions_for
from controller.lifecycle.undeclared.survey import ListingSearch, survey
from controller.lifecycle.watch.prefetch import SUBJECTS
from controller.offline.access import Access, for_each
from controller.offline.applied import Applied
from controller.offline.claims import NotedClaims
from controller.offline.importing.survey import WORKERS


class Stray(NamedTuple):
    """A thing that no object declares."""

    collection: str
    name: str
    # `org`, `org/repository`, `org/repository/environment` or `@org/team`.
    parent: str
    invited: bool


@dataclass
class Audited:
    undeclared: list[Stray] = field(default_factory=list)
    # What could not be read or told, and why.
    unread: list[str] = field(default_factory=list)

    def take(self, other: "Audited") -> None:
        self.undeclared += other.undeclared
        self.unread += other.unread


class Audit:
    def __init__(self, kinds: Kinds, access: Access, cache: ObjectCache, home: Home) -> None:
        self._kinds = kinds
        self._access = access
        self._cache = cache
        self._home = home
        self._ahead: dict[Subject, list[PrefetchItem]] = {"repository": [], "team": []}
        prefetch = PrefetchPlan(lambda: self._ahead["repository"], lambda: self._ahead["team"])
        self._client = access.connect(home[1], lambda: prefetch)
        self._github = self._client.reader(RequestPriority(), Consistency.CACHED, now())

    async def expand(self, applied: Applied, *, recorded: bool) -> list[str]:
        """Tells the policies what repositories there are. Returns why that could not be read."""
        policies, home = applied.policies, self._home
        governed = any(policies.home_of(each) == home for each in policies.in_force.values())
        if not (home in applied.wanted_censuses() if recorded else governed):
            return []
        try:
            await self._access.patiently(self._client.verify)
            await self._access.patiently(partial(applied.take_census, home, self._github))
        except (Problem, Refused) as error:
            return [f"which repositories of {home[1]} its policies select: {error}"]
        if not recorded:
            applied.record_listed(home)
        return []

    async def run(self) -> Audited:
        """The organisation's own collections, and then those of each team and repository."""
        access = self._access
        access.begin(f"Listing {self._github.organization}")
        await access.patiently(self._client.verify)
        top = Scope((await access.patiently(self._github.profile)).login)
        result = await access.patiently(partial(self._collections, PROVIDER, top))
        folders = {
            kind: await access.patiently(partial(self._listed, kind, top))
            for kind in self._parents_in(PROVIDER)
        }
        for kind, parents in folders.items():
            self._read_ahead(kind, parents)
        for kind, parents in folders.items():
            result.take(await self._folder(kind, parents, top))
        return result

    async def _folder(self, kind: AnyKind, parents: list[Discovered], top: Scope) -> Audited:
        async def read(index: int) -> Audited:
            return await self._inside(kind, parents[index], top)

        if parents:
            self._access.begin(f"Auditing {kind.discover.noun}", len(parents))
        result, indexes = Audited(), range(len(parents))
        by_index = await for_each(self._access, indexes, read, workers=WORKERS)
        for index in indexes:
            result.take(by_index[index])
        return result

    async def _inside(self, kind: AnyKind, parent: Discovered, around: Scope) -> Audited:
        """All that is in one repository, team or environment, whether that is declared or not."""
        scope_ref = scope_ref_of(around).inside(kind.model.kind, Named(parent.id, parent.name))
        try:
            scope = await locate(around.organization, scope_ref, self._github)
        except (ParentGone, Stalled):
            return Audited()  # It was deleted or transferred since it was listed.
        except Refused as refusal:
            return Audited(unread=[f"{parent.label}: {refusal}"])
        result = await self._collections(kind.model.kind, scope)
        for inner in self._parents_in(kind.model.kind):
            for each in await self._listed(inner, scope):
                result.take(await self._inside(inner, each, scope))
        return result

    async def _collections(self, scope_kind: str, scope: Scope) -> Audited:
        result, parent = Audited(), _path(scope)
        for listing in listings_in(self._kinds, scope_kind):
            claims, name = NotedClaims(self._cache, self._home, scope), listing.collection
            found = await survey(listing, scope, self._github, claims)
            things = (each.thing for each in found.reported)
            result.undeclared += (Stray(name, it.name, parent, it.invited) for it in things)
            causes = list(_ambiguities(claims))
            if found.gap and not await self._is_beyond_the_plan(listing, scope_kind, scope):
                causes.append(found.gap)
            result.unread += (f"{name} of {parent}: {each}" for each in causes)
        return result

    async def _is_beyond_the_plan(self, listing: Listing, scope_kind: str, scope: Scope) -> bool:
        """Whether GitHub has this collection for nobody here, so that its refusal hides nothing."""
        plan = Plan.named((await self._github.profile()).plan_name)
        public = scope.repository is not None and not scope.repository.private
        features = permissions_for(self._kinds, listing, scope_kind).features
        return plan is not None and any(
            plan < each.plan and not (each.unless_public and public) for each in features
        )

    async def _listed(self, kind: AnyKind, scope: Scope) -> list[Discovered]:
        """A gap in this list has been named already, as one of the scope's collections."""
        search = ListingSearch(self._github, scope)
        with search.reading(""):
            return sorted(await kind.discover.find(search), key=lambda it: it.name.casefold())
        return []

    def _parents_in(self, scope_kind: str) -> list[AnyKind]:
        return [it for it in self._kinds.values() if it.parent and scope_kind in it.lives_in]

    def _read_ahead(self, kind: AnyKind, parents: Iterable[Discovered]) -> None:
        listings = listings_in(self._kinds, kind.model.kind)
        parts = frozenset(bulk for each in listings for bulk in each.inventory.bulk if bulk)
        self._ahead[SUBJECTS[kind.model.kind]] += (
            PrefetchItem(each.name, each.id, parts) for each in parents
        )


def _ambiguities(claims: NotedClaims) -> Iterator[str]:
    """An object stands for one thing. Where it might mean several, the others are undeclared."""
    for claim, things in claims.guessed.items():
        if len(things) > 1 and not claim.keeps:
            names = ", ".join(sorted(each.name for each in things))
            yield f"{claim.ref} declares one of {names}, and only its Secret or status says which"


def _path(scope: Scope) -> str:
    return ("@" if scope.team else "") + "/".join((scope.organization, *scope.names))
