"""Holds objects in memory as a cluster would, with the operator's own `Expansion` over them.

What lists and policies yield is decided there. This only plays the part of the API server.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from msgspec.structs import replace

from controller.api.base import AnyObject, Managed, ManagedSpec, Object, Status
from controller.api.model import AnyModel
from controller.api.provenance import Need
from controller.api.provider import Home
from controller.api.references import POLICY, PROVIDER, REPOSITORY, Ref
from controller.github.reader import Reader
from controller.kube.objects import Annotations, ObjectMeta
from controller.lifecycle.census import CensusTaker
from controller.lifecycle.expansion.effect import as_stored
from controller.lifecycle.expansion.view import Expansion
from controller.lifecycle.expansion.yields import origin_of
from controller.lifecycle.kind import Kinds
from controller.runtime.store import Store

# Each with its kind.
Objects = Iterable[tuple[str, AnyObject]]


class Registry(NamedTuple):
    kinds: Kinds
    policy: AnyModel

    @property
    def census(self) -> CensusTaker:
        taker = self.kinds[REPOSITORY].census
        assert taker
        return taker


class Applied:
    def __init__(self, registry: Registry, objects: Objects = ()) -> None:
        self._taker = registry.census
        # In this order, each repository's policies are worked out once.
        kinds = (POLICY, PROVIDER, *registry.kinds)
        self._stored: dict[str, Store[AnyObject]] = {kind: Store() for kind in kinds}
        self._expansion = Expansion(registry.kinds, registry.policy, self._stored)
        # The objects as they are in effect.
        self.cache, self.policies = self._expansion.cache, self._expansion.policies
        self.store(objects)

    def store(self, objects: Objects) -> None:
        order = {kind: index for index, kind in enumerate(self._stored)}
        for kind, obj in sorted(objects, key=lambda each: order[each[0]]):
            self._stored[kind].watched_change(obj.metadata.key, obj)

    def record(self, ref: Ref, status: Status) -> None:
        if stored := self._expansion.stored(ref):
            self._stored[ref.kind].watched_change(ref.key, replace(stored, status=status))

    def repositories(self) -> Iterator[tuple[Ref, Managed]]:
        """Those that are written by hand, as they are stored."""
        for obj in list(self._stored[REPOSITORY].values()):
            if isinstance(obj.spec, ManagedSpec) and not origin_of(obj):
                yield Ref(REPOSITORY, obj.metadata.key), cast(Managed, obj)

    def wanted_censuses(self) -> dict[Home, bool]:
        """The organisations whose repositories a policy needs listed, and if with properties."""
        wanted: dict[Home, bool] = {}
        for each in self.policies.in_force.values():
            if each.spec.needs_census and (home := self.policies.home_of(each)):
                wanted[home] = wanted.get(home, False) or each.spec.needs_properties
        return wanted

    async def take_census(self, home: Home, github: Reader) -> None:
        with_properties = self.wanted_censuses().get(home, False)
        census = await self._taker.whole(github, with_properties, ())
        self._expansion.set_census(home, census, with_properties=with_properties)

    def generate(self, created: str = "") -> None:
        """Stores each object that is yielded, as the operator would."""
        needed = (Need.CREATE, Need.REPAIR)
        due = [(ref, obj) for ref, obj in self.cache if obj.provenance.need in needed]
        self.store((ref.kind, as_generated(obj, self._created(ref, created))) for ref, obj in due)

    def generate_as_if_ever_resumed(self, created: str = "") -> None:
        """For objects whose past is not known. What is suspended keeps what it had yielded."""
        everything = ((kind, obj) for kind, it in self._stored.items() for obj in it.values())
        resting = [it for it in everything if it[1].spec.suspended and it[0] != PROVIDER]
        self.store((k, replace(it, spec=replace(it.spec, suspended=False))) for k, it in resting)
        self.generate(created)
        self.store(resting)
        self.generate(created)

    def _created(self, ref: Ref, otherwise: str) -> str:
        stored = self._expansion.stored(ref)
        return stored.metadata.creation_timestamp if stored else otherwise


def as_generated(obj: AnyObject, created: str) -> AnyObject:
    """A generated object that is in effect, as the API server has it."""
    provenance, (namespace, name) = obj.provenance, obj.metadata.key
    marks = Annotations(generated=provenance.origin)
    metadata = ObjectMeta(name, namespace, creation_timestamp=created, annotations=marks)
    record = {"generated": provenance.generated} if provenance.generated else {}
    return Object(metadata, as_stored(cast(ManagedSpec, obj.spec)), replace(obj.status, **record))
