"""Works out when drift checks fall in the drift interval. `drift_checks.py` books them by it.

Each group of objects that share their reads (a repository and all that is in it, a team and its
members) has a fixed moment in the interval. That spreads the load as jitter would, and keeps the
group together, which jitter would not.
"""

import math
import zlib
from collections.abc import Hashable

# After a start, checks go at the rate of 10,000 objects in 5 minutes, and no slower than usual.
START_UP_SECONDS_PER_OBJECT = 0.03


def position(group: Hashable) -> float:
    """Where in the interval a group falls, from 0 to 1."""
    return zlib.crc32(repr(group).encode()) / 2**32


class Schedule:
    def __init__(self, interval: float) -> None:
        self.interval = interval
        self._shortest_gap = interval / 2
        self._origin: float | None = None

    @property
    def shelf_life(self) -> float:
        """How old an answer a drift check may use and still repair within two intervals."""
        return self.interval / 2

    def first_check(self, group: Hashable, moment: float, objects: int) -> float:
        """When a group is first checked after a start. A small cluster need not wait long."""
        spread = min(self.interval, objects * START_UP_SECONDS_PER_OBJECT)
        return self.start(moment) + position(group) * spread

    def next_check(self, group: Hashable, moment: float) -> float:
        """The group's first moment that is at least half an interval away."""
        offset = self.start(moment) + position(group) * self.interval
        rounds = math.ceil((moment + self._shortest_gap - offset) / self.interval)
        return offset + rounds * self.interval

    def misses_turn(self, due_at: float, moment: float) -> bool:
        """Whether a check is made so late that the group's next moment is too near to be used."""
        return moment + self._shortest_gap > due_at + self.interval

    def takes_turn(self, group: Hashable, moment: float, stretch: int) -> bool:
        """Whether this is the group's interval, when a round of checks takes `stretch` of them."""
        offset = self.start(moment) + position(group) * self.interval
        number = round((moment - offset) / self.interval)
        return (number + zlib.adler32(repr(group).encode())) % stretch == 0

    def start(self, moment: float) -> float:
        """The moment that all intervals count from. The first call sets it to `moment`."""
        if self._origin is None:
            self._origin = moment
        return self._origin
