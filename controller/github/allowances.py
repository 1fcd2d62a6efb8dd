"""Ways of measuring out what GitHub allows: at a steady rate, or so much in any window of time."""

import asyncio
from collections import deque

from controller.clock import now

MINUTE, HOUR = 60.0, 3600.0
# A shorter timer may fire before the clock has moved.
TICK = 0.001


class Bucket:
    """A token bucket. Express takers go first, and the others leave `headroom` tokens for them."""

    def __init__(self, per_minute: float, burst: float, headroom: float = 0) -> None:
        self._rate = per_minute / MINUTE
        self._burst = burst
        self._kept = {True: 0, False: headroom}
        self._tokens = burst
        self._filled_at = now()
        self._takers: dict[bool, deque[tuple[float, asyncio.Future[None]]]] = {
            True: deque(),
            False: deque(),
        }
        self._timer: asyncio.TimerHandle | None = None

    def wait(self, cost: float, *, express: bool = False) -> float:
        """How many seconds `take` would take, if nobody overtook."""
        self._refill()
        ahead = (*self._takers[True], *(() if express else self._takers[False]))
        missing = sum(each for each, _ in ahead) + cost + self._kept[express] - self._tokens
        return missing / self._rate if missing > 1e-4 else 0.0

    async def take(self, cost: float, *, express: bool = False) -> None:
        if not self.wait(cost, express=express):
            self._tokens -= cost
            return
        turn = asyncio.get_running_loop().create_future()
        self._takers[express].append((cost, turn))
        self._serve()
        await turn

    def take_at_once(self, cost: float) -> bool:
        if enough := not self.wait(cost):
            self._tokens -= cost
        return enough

    def charge(self, cost: float) -> None:
        """Takes what was spent without asking, or gives back what was not. A debt delays others."""
        self._refill()
        self._tokens -= cost
        if cost < 0 and self._timer:
            self._serve()

    def _refill(self) -> None:
        moment = now()
        self._tokens = min(self._burst, self._tokens + (moment - self._filled_at) * self._rate)
        self._filled_at = moment

    def _serve(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self._refill()
        while takers := self._takers[True] or self._takers[False]:
            cost, turn = takers[0]
            if not turn.cancelled():
                kept = self._kept[takers is self._takers[True]]
                if (missing := cost + kept - self._tokens) > 1e-4:
                    loop = asyncio.get_running_loop()
                    self._timer = loop.call_later(max(missing / self._rate, TICK), self._serve)
                    return
                self._tokens -= cost
                turn.set_result(None)
            takers.popleft()


class Window:
    """What has been spent in the last `span` seconds. Whoever spends bounds its size."""

    def __init__(self, span: float) -> None:
        self._span = span
        self._spent: deque[tuple[float, float]] = deque()
        self._total = 0.0

    @property
    def total(self) -> float:
        while self._spent and self._spent[0][0] <= now() - self._span:
            self._total -= self._spent.popleft()[1]
        return self._total if self._spent else 0.0

    def add(self, amount: float) -> None:
        self._total = self.total + amount
        self._spent.append((now(), amount))

    def wait(self, at_most: float) -> float:
        """The seconds until the total is down to `at_most`, or to nothing."""
        excess, until = self.total - at_most, now()
        for moment, amount in self._spent:
            if excess <= 0:
                break
            excess, until = excess - amount, moment + self._span + TICK
        return until - now() if until > now() else 0.0
