"""Keeps each organisation's list of repositories current, while a policy needs it.

It is read whole once an interval. A webhook has the one repository read that it names.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from controller.api.provider import Home
from controller.api.references import REPOSITORY, Ref, policy_ref
from controller.clock import now
from controller.github.reader import Reader
from controller.lifecycle.census import CensusTaker
from controller.lifecycle.expansion.standards import Standard
from controller.lifecycle.expansion.view import Expansion
from controller.lifecycle.problems import EXPECTED
from controller.lifecycle.reconcile.object_state import NEVER

# With more than this many to read, the whole list is cheaper.
MAX_MENTIONED = 50
RETRY_AFTER = 10.0


@dataclass(slots=True)
class _Organization:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    taken_at: float = NEVER
    has_properties: bool = False
    mentioned: set[int] = field(default_factory=set)
    # The last try, if it failed. Every change of a count wakes a policy, and must not repeat it.
    failure: tuple[float, Exception] | None = None


class Censuses:
    def __init__(self, expansion: Expansion, taker: CensusTaker) -> None:
        self._expansion, self._policies, self._taker = expansion, expansion.policies, taker
        self._organizations: dict[Home, _Organization] = defaultdict(_Organization)

    def mention(self, home: Home, repository_id: int) -> set[Ref]:
        """Notes that a repository may have changed. Returns the policies that have to look."""
        needing = {policy_ref(each.name) for each in self._needing(home)}
        if needing and len(mentioned := self._organizations[home].mentioned) <= MAX_MENTIONED:
            mentioned.add(repository_id)
        return needing

    def next_due(self, home: Home, interval: float) -> float:
        return self._organizations[home].taken_at + interval

    async def refresh(self, home: Home, not_before: float, reader: Callable[[], Reader]) -> None:
        """Returns once the list dates from `not_before` or later. A failure changes nothing."""
        organization = self._organizations[home]
        async with organization.lock:
            if organization.failure and now() < organization.failure[0] + RETRY_AFTER:
                raise organization.failure[1].with_traceback(None)
            mentioned, organization.mentioned = organization.mentioned, set()
            try:
                await self._read(home, not_before, mentioned, reader)
            except EXPECTED as error:
                organization.mentioned |= mentioned
                organization.failure = now(), error
                raise
            organization.failure = None

    async def _read(
        self, home: Home, not_before: float, mentioned: set[int], reader: Callable[[], Reader]
    ) -> None:
        organization, started = self._organizations[home], now()
        wanted = any(each.spec.needs_properties for each in self._needing(home))
        census = self._policies.censuses.get(home)
        outdated = organization.taken_at < not_before or len(mentioned) > MAX_MENTIONED
        if census is None or outdated or wanted > organization.has_properties:
            known = {*(census or ()), *self._stood_in_for(home)}
            census = await self._taker.whole(reader(), wanted, known)
            organization.taken_at, organization.has_properties = started, wanted
        elif mentioned:
            wanted, github, census = organization.has_properties, reader(), dict(census)
            for number in mentioned:
                census.pop(number, None)
                if seen := await self._taker.one(github, wanted, number):
                    census[number] = seen
        else:
            return
        self._expansion.set_census(home, census, with_properties=wanted)

    def _needing(self, home: Home) -> Iterator[Standard]:
        policies = self._policies
        found = (each for each in policies.in_force.values() if policies.home_of(each) == home)
        return (each for each in found if each.spec.needs_census and not each.spec.suspended)

    def _stood_in_for(self, home: Home) -> Iterator[int]:
        """After a start, only the stand-ins tell what the last list had."""
        names = {each.name for each in self._needing(home)}
        for obj in self._expansion.cache.stores[REPOSITORY].values():
            maker, number = obj.provenance.maker, getattr(obj.status, "external_id", 0)
            if maker and maker.key.name in names and number:
                yield number
