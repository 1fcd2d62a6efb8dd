"""Injected faults: which request each one takes, and how long it holds it."""

import asyncio
import re
from collections import defaultdict
from dataclasses import dataclass, field

from sandbox.github.effects import Effect
from sandbox.github.records import LoggedRequest


@dataclass(eq=False)
class Fault:
    org: str
    effect: Effect
    method: str | None
    path: re.Pattern[str] | None
    credential: str | None
    write: bool | None
    skip: int
    times: int | None
    hits: int = 0
    proceed: bool = False
    _hit: asyncio.Event = field(default_factory=asyncio.Event)
    _removed: asyncio.Event = field(default_factory=asyncio.Event)

    def takes(self, entry: LoggedRequest, unhindered: bool) -> bool:
        if self.times == 0 or not self._matches(entry, unhindered):
            return False
        if self.skip:
            self.skip -= 1
            return False
        if self.times is not None:
            self.times -= 1
        return True

    def _matches(self, entry: LoggedRequest, unhindered: bool) -> bool:
        return (
            (self.credential == entry.credential if self.credential else not unhindered)
            and self.method in (None, entry.verb)
            and self.write in (None, entry.write)
            and (self.path is None or self.path.search(entry.path) is not None)
        )

    def count_hit(self) -> None:
        self.hits += 1
        self._hit.set()

    async def wait_for_hits(self, hits: int) -> None:
        while self.hits < hits:
            self._hit.clear()
            await self._hit.wait()

    async def hold(self) -> bool:
        """Wait until the fault is removed. True if the request is then to go on."""
        await self._removed.wait()
        return self.proceed

    def end(self, proceed: bool) -> None:
        self.proceed = proceed
        self._removed.set()


class Faults:
    def __init__(self) -> None:
        self.all: list[Fault] = []
        """Removed ones too, so that their hits can still be read. A fault's ID is its index."""
        self._active: defaultdict[str | None, list[Fault]] = defaultdict(list)

    def add(self, fault: Fault) -> int:
        self.all.append(fault)
        self._active[fault.org].append(fault)
        return len(self.all) - 1

    def remove(self, fault: Fault, proceed: bool) -> None:
        if fault in self._active[fault.org]:
            self._active[fault.org].remove(fault)
            fault.end(proceed)

    def clear(self, org: str) -> None:
        for fault in self._active.pop(org, []):
            fault.end(False)

    def taking(self, entry: LoggedRequest, unhindered: bool) -> Fault | None:
        active = self._active.get(entry.org, ())
        return next((fault for fault in active if fault.takes(entry, unhindered)), None)
