"""The base and the head as a cluster would have them in effect, with what each one generates.

The head is applied over what the base has generated, so the operator's `Expansion` itself says
what is dropped, and under which deletion policy. Once a version is expanded, the planner records
its statuses straight in the cache, and nothing is expanded again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import cast

from msgspec import structs

from controller.api.base import AnyObject, Managed, ManagedStatus, Status
from controller.api.provider import Home, Provider
from controller.api.references import PROVIDER, REPOSITORY, Ref, provider_ref
from controller.github.errors import Refused
from controller.lifecycle.census import Seen
from controller.lifecycle.cluster import Cluster
from controller.lifecycle.comparison import Comparison, ParentGone, prepare
from controller.lifecycle.decide import visibility
from controller.lifecycle.decide.admission import is_managing
from controller.lifecycle.decide.location import ParentChain, parent_chain
from controller.lifecycle.decide.ownership import Conflict
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Problem
from controller.offline.applied import Applied, Objects, Registry, as_generated
from controller.offline.planning import standing
from controller.offline.planning.removals import ADDED, IN_BASE
from controller.offline.planning.session import Session
from controller.offline.planning.standing import Values

MATCHING = "Matching policies"
# A policy can give a property by which another selects. This many such steps are followed.
FORESIGHT = 5


@dataclass(frozen=True, slots=True)
class Inputs:
    """Objects by kind, providers among them, and the data of the Secrets and ConfigMaps."""

    objects: Sequence[tuple[str, AnyObject]]
    values: Values = field(default_factory=dict, repr=False)
    # The names of the providers that are not among the files, and have been made up.
    assumed: frozenset[str] = frozenset()


class Version:
    def __init__(
        self, session: Session, registry: Registry, inputs: Inputs, created: str, *, first: bool
    ) -> None:
        """Nothing is known of what came before the `first` version."""
        self._session, self._taker, self._created = session, registry.census, created
        self.objects = {
            Ref(kind, obj.metadata.key): _aged(obj, created) for kind, obj in inputs.objects
        }
        self.applied = Applied(registry)
        store = self.applied.store_with_a_past if first else self.applied.store
        store((ref.kind, obj) for ref, obj in self.objects.items())
        self.cache, self.values = self.applied.cache, inputs.values
        # Why an organisation's repositories could not be listed.
        self.unlisted: dict[Home, str] = {}

    async def compare(self, ref: Ref, obj: Managed, chain: ParentChain) -> Comparison:
        """Only to learn what the object's status would record. Nothing is predicted."""
        obj, _ = standing.claimed(self.cache, ref, obj, chain)
        cluster = Cluster(self.cache, chain, standing.sources(obj, self.values))
        prepared = prepare(self._session.kinds[ref.kind], obj, cluster, requested=False)
        return await self._session.compare(prepared, obj)

    async def expand(self, *, to_be_applied: bool) -> None:
        """What a policy yields depends on what the repositories' objects have found in GitHub."""
        applied = self.applied
        stored = dict(applied.repositories()) if applied.policies.in_force else {}
        await self._take_censuses()
        new = (ref for ref, obj in stored.items() if not obj.status.has_identity)
        for ref, status in (
            await self._session.visit(MATCHING, self.cache, new, self._found)
        ).items():
            applied.record(ref, status)
        for _ in range(FORESIGHT if to_be_applied and applied.policies.in_force else 0):
            if not self._foresee():
                break
        applied.generate(self._created)
        # The plan has yet to find the same, and to say what it adopts or renames.
        for ref, obj in stored.items():
            standing.put(self.cache, ref.kind, _got(self.cache, ref), obj.status)

    def _foresee(self) -> bool:
        """Selects by the names and properties that the change leaves. False if they are as seen."""
        applied, unborn = self.applied, count(-1, -1)
        censuses = {home: dict(each) for home, each in applied.policies.censuses.items()}
        managing = [*self._managing()]
        for ref, obj, home in managing:
            status, census = obj.status, censuses.get(home, {})
            number = status.external_id or obj.spec.pin or next(unborn)
            seen = census.get(number) or Seen(number, status.scope_name, not status.frozen)
            census[number] = self._taker.foreseen(seen, obj.spec)
            if status.scope_name not in ("", census[number].name):
                applied.record(ref, self._taker.recorded(census[number], status))
        for home, census in censuses.items():
            applied.set_census(home, census)
        return [it.spec for _, it, _ in managing] != [it.spec for _, it, _ in self._managing()]

    def _managing(self) -> Iterator[tuple[Ref, Managed, Home]]:
        for each in self.cache.stores[REPOSITORY].values():
            obj = cast(Managed, each)
            if is_managing(self.cache, REPOSITORY, obj):
                home = parent_chain(self.cache, obj).provider.spec.home
                yield Ref(REPOSITORY, obj.metadata.key), obj, home

    async def _take_censuses(self) -> None:
        for home in self.applied.wanted_censuses():
            provider = next(each for each in self.cache.providers() if each.spec.home == home)
            try:
                await self._session.read(provider, partial(self.applied.take_census, home))
            except (Problem, Refused) as error:
                self.unlisted[home] = str(error)

    async def _found(self, ref: Ref, obj: Managed) -> Status:
        try:
            obj, chain = standing.admitted(self.cache, ref, obj)
            return standing.observed(await self.compare(ref, obj, chain), chain.location())
        except Conflict as conflict:
            return structs.replace(obj.status, owned_by=str(conflict.owner.key))
        except (Problem, Refused, ParentGone):
            return obj.status


class Versions:
    def __init__(
        self, session: Session, registry: Registry, head: Inputs, base: Inputs | None
    ) -> None:
        self.base = Version(session, registry, base or Inputs(()), IN_BASE, first=True)
        self.head = Version(session, registry, head, ADDED, first=base is None)

    async def expand_base(self) -> None:
        await self.base.expand(to_be_applied=False)
        for ref in _going(self.base.cache):
            self.base.cache.stores[ref.kind].watched_change(ref.key, None)

    async def expand_head(self) -> None:
        """Leaves each dropped object in the base alone, under the policy that its removal has."""
        before, after = self.base.cache, self.head.cache
        self.head.applied.store(self._carried_over())
        await self.head.expand(to_be_applied=True)
        for ref, going in _going(after).items():
            _pass_on_visibility(after, cast(Managed, going))
            after.stores[ref.kind].watched_change(ref.key, None)
            if earlier := before.get(ref):
                dropped = structs.replace(earlier, spec=going.spec)
                before.stores[ref.kind].watched_change(ref.key, dropped)

    def _carried_over(self) -> Objects:
        """Gives each object that stays its age and status, so an edited name reads as a rename."""
        for ref, earlier in self.base.cache:
            current = self.head.objects.get(ref)
            if current is None and ref.kind == PROVIDER:
                # Its finalizer keeps it until the objects that use it have gone.
                yield ref.kind, earlier
            elif current := current or _generated(earlier):
                status = _unjudged(earlier)
                yield ref.kind, structs.replace(_aged(current, IN_BASE), status=status)


def in_use(cache: ObjectCache) -> Iterator[Provider]:
    """The providers that objects use. The credential need not be able to read for the others."""
    for provider in cache.providers():
        if next(cache.dependants(provider_ref(provider.metadata.name)), None):
            yield provider


def _pass_on_visibility(cache: ObjectCache, going: Managed) -> None:
    """As the operator does before a stand-in goes."""
    for heir in list(visibility.uninformed_heirs(cache, going)):
        known = visibility.remembered(cache, heir)
        standing.put(cache, REPOSITORY, heir, structs.replace(heir.status, policy_visibility=known))


def _aged(obj: AnyObject, created: str) -> AnyObject:
    return structs.replace(obj, metadata=structs.replace(obj.metadata, creation_timestamp=created))


def _generated(obj: AnyObject) -> AnyObject | None:
    return as_generated(obj, IN_BASE) if obj.provenance.origin else None


def _unjudged(obj: AnyObject) -> Status:
    """Whether it is still Ready, or still gives way, is for the plan to find out."""
    status = structs.replace(obj.status, conditions=())
    if isinstance(status, ManagedStatus):
        status = structs.replace(status, owned_by="")
    provenance = obj.provenance
    records = {"policies": provenance.policies, "generated": provenance.generated}
    return structs.replace(status, **{name: it for name, it in records.items() if it})


def _going(cache: ObjectCache) -> dict[Ref, AnyObject]:
    return {ref: obj for ref, obj in cache if obj.metadata.deleting}


def _got(cache: ObjectCache, ref: Ref) -> AnyObject:
    obj = cache.get(ref)
    assert obj
    return obj
