"""Keeps the connections of one listener within a count and a budget of memory.

A newcomer is never refused, or whoever came first could lock out the kubelet and GitHub. An old
connection is dropped instead. It is taken from the stage that holds the most of what has run out,
so that a crowd which is stuck at one stage pushes out only its own.
"""

import resource
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Protocol

from controller.clock import now

MAX_CONNECTIONS = 512
MAX_BYTES = 16 * 2**20
# There are three listeners, so half of the file descriptors stay free for everything else.
DESCRIPTOR_SHARE = 6
# Choosing takes a look at every connection, so one part in this many is freed at a time.
HEADROOM = 32


class Occupant(Protocol):
    @property
    def stage(self) -> Hashable: ...

    @property
    def progressed_at(self) -> float: ...

    def drop(self) -> None:
        """Closes the connection at once, and leaves the `Occupancy`."""


class Occupancy:
    def __init__(self) -> None:
        descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        allowed = descriptors // DESCRIPTOR_SHARE
        self._most = allowed if 0 < allowed < MAX_CONNECTIONS else MAX_CONNECTIONS
        self._held: dict[Occupant, tuple[int, bytes]] = {}
        # How many connections are sending each answer. Its memory counts once.
        self._senders: Counter[bytes] = Counter()
        self._bytes = 0

    def hold(self, occupant: Occupant, size: int, answer: bytes) -> None:
        """Notes all that a connection now keeps in memory, and makes room for it."""
        self.leave(occupant)
        self._held[occupant] = size, answer
        self._bytes += size + (0 if self._senders[answer] else len(answer))
        self._senders[answer] += 1
        while len(self._held) > self._most:
            self._free(self._most // HEADROOM, lambda _: 1)
        while self._bytes > MAX_BYTES and len(self._held) > 1:
            self._free(MAX_BYTES // HEADROOM, self._size)

    def leave(self, occupant: Occupant) -> None:
        if occupant not in self._held:
            return
        size, answer = self._held.pop(occupant)
        self._bytes -= size
        self._senders[answer] -= 1
        if not self._senders[answer]:
            del self._senders[answer]
            self._bytes -= len(answer)

    def drop_all(self, *, but: Hashable = None) -> None:
        for each in [each for each in self._held if each.stage != but]:
            each.drop()

    def _size(self, occupant: Occupant) -> int:
        size, answer = self._held[occupant]
        return size + len(answer) // self._senders[answer]

    def _free(self, wanted: int, share: Callable[[Occupant], int]) -> None:
        """Drops those of the fullest stage that have held the most for longest without progress."""
        shares = {each: share(each) for each in self._held}
        by_stage: dict[Hashable, int] = {}
        for each, held in shares.items():
            by_stage[each.stage] = by_stage.get(each.stage, 0) + held
        fullest, moment = max(by_stage, key=by_stage.__getitem__), now()
        crowd = (each for each in shares if each.stage == fullest)
        for each in sorted(crowd, key=lambda it: shares[it] * (it.progressed_at - moment)):
            each.drop()
            if (wanted := wanted - shares[each]) <= 0:
                return
