"""Keeps one credential under GitHub's documented secondary limits.

Nobody waits here for long: a caller that would have to is given a time to come back, so that it
frees its worker for another credential. Urgent callers go before routine ones.
"""

import asyncio
from collections import deque
from dataclasses import dataclass

from controller.clock import now
from controller.github.errors import Paced

# GitHub allows 900 points a minute. A read costs 1 and a write 5.
READS_PER_MINUTE = 780
READ_BURST = 90
WRITE_POINTS = 5
# It allows 80 new things a minute and 500 an hour, and asks for a second between writes.
WRITES_PER_MINUTE = 60
WRITE_BURST = 15
CREATES_PER_HOUR = 490
# It allows 90 s of response time a minute.
BUSY_SECONDS_PER_MINUTE = 78
BUSY_BURST = 10
# One hiccup makes every read in flight overrun. Edits may skip that debt for this many seconds of
# response time a minute, as long as GitHub's own minute has room.
BUSY_OVERDRAFT = 10
# A read is charged the usual response time as it leaves, or a crowd would all slip through
# before the first answer. The figure follows the answers by this share of each difference.
RESPONSE_TIME_WEIGHT = 0.2
MAX_PREPAID = 128  # more than can be in flight
# The share of a burst of reads that routine callers leave, so that an edit finds it ready.
HEADROOM = 0.4
# This many reads that webhooks prompt go ahead of drift checks. A flood queues with them.
WEBHOOK_READS_PER_MINUTE = 120
WEBHOOK_BURST = 30

URGENT_PATIENCE = 5.0
ROUTINE_PATIENCE = 2.0
MINUTE, HOUR = 60.0, 3600.0
# A shorter timer may fire before the clock has moved.
TICK = 0.001


@dataclass(frozen=True, slots=True)
class Rates:
    """Requests a minute for each credential. Zero turns that pacing off."""

    reads: int = READS_PER_MINUTE
    writes: int = WRITES_PER_MINUTE
    # Seconds in which the drift checks are meant to go round once.
    interval: float = 300.0


@dataclass(slots=True)
class RequestPriority:
    """How urgent the requests of one reconcile, or one command, are. It also counts them.

    Once its first request has been let in, the rest are never turned away.
    """

    urgent: bool = True
    # Prompted by a webhook, which anyone who can change the organisation can cause.
    from_webhook: bool = False
    reading: bool = False
    writing: bool = False
    # How many turns it has been given.
    requests: int = 0

    @property
    def routine(self) -> bool:
        return not (self.urgent or self.from_webhook)

    @property
    def patience(self) -> float:
        return URGENT_PATIENCE if self.urgent else ROUTINE_PATIENCE


class Bucket:
    """A token bucket with a fast lane."""

    def __init__(self, per_minute: float, burst: float, headroom: float = 0) -> None:
        self._rate = per_minute / 60
        self._burst = burst
        self._kept = {True: 0, False: int(burst * headroom)}
        self._tokens = burst
        self._filled_at = now()
        self._lanes: dict[bool, deque[tuple[float, asyncio.Future[None]]]] = {
            True: deque(),
            False: deque(),
        }
        self._timer: asyncio.TimerHandle | None = None
        self._offered_until = 0.0

    async def take(self, cost: float, *, urgent: bool, patience: float | None) -> None:
        self._refill()
        ahead = [*self._lanes[True], *(() if urgent else self._lanes[False])]
        wait = (
            sum(each for each, _ in ahead) + cost + self._kept[urgent] - self._tokens
        ) / self._rate
        if wait <= 0 and not ahead:
            self._tokens -= cost
            return
        if patience is not None and wait > patience:
            raise Paced("waiting for its turn under GitHub's rate limits", self._offer(wait, cost))
        turn = asyncio.get_running_loop().create_future()
        self._lanes[urgent].append((cost, turn))
        self._serve()
        await turn

    def has_tokens(self, cost: float) -> bool:
        self._refill()
        return self._tokens >= cost

    def take_at_once(self, cost: float) -> bool:
        if enough := self.has_tokens(cost):
            self._tokens -= cost
        return enough

    def charge(self, cost: float) -> None:
        """Takes what was spent without asking. The debt delays the next callers."""
        self._refill()
        self._tokens -= cost

    def _offer(self, wait: float, cost: float) -> float:
        """Books each caller its own time to come back, so that they do not all return together."""
        self._offered_until = max(self._offered_until + cost / self._rate, now() + wait)
        return self._offered_until - now()

    def _refill(self) -> None:
        moment = now()
        self._tokens = min(self._burst, self._tokens + (moment - self._filled_at) * self._rate)
        self._filled_at = moment

    def _serve(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._refill()
        while lane := self._lanes[True] or self._lanes[False]:
            cost, turn = lane[0]
            if not turn.cancelled():
                if (missing := cost + self._kept[lane is self._lanes[True]] - self._tokens) > 1e-4:
                    loop = asyncio.get_running_loop()
                    self._timer = loop.call_later(max(missing / self._rate, TICK), self._serve)
                    return
                self._tokens -= cost
                turn.set_result(None)
            lane.popleft()


class _ResponseTime:
    """The allowance of seconds that GitHub spends answering."""

    def __init__(self) -> None:
        self._bucket = Bucket(BUSY_SECONDS_PER_MINUTE, BUSY_BURST, HEADROOM)
        self._overdraft = Bucket(BUSY_OVERDRAFT, BUSY_OVERDRAFT)
        self._usual = 0.0
        self._prepaid: deque[float] = deque(maxlen=MAX_PREPAID)
        # When, and how much. The pace bounds how many there are in a minute.
        self._spent: deque[tuple[float, float]] = deque()

    async def prepay(self, *, urgent: bool, patience: float | None) -> None:
        cost = self._usual
        if urgent and self._may_overdraw(cost):
            self._bucket.charge(cost)
        else:
            await self._bucket.take(cost, urgent=urgent, patience=patience)
        self._prepaid.append(cost)
        self._note_spent(cost)

    def settle(self, seconds: float) -> None:
        overrun = seconds - (self._prepaid.popleft() if self._prepaid else 0)
        self._bucket.charge(overrun)
        self._note_spent(overrun)
        # No more than the bucket can ever hold for a routine caller.
        capped = min(seconds, BUSY_BURST * (1 - HEADROOM))
        self._usual += RESPONSE_TIME_WEIGHT * (capped - self._usual)

    def _may_overdraw(self, cost: float) -> bool:
        if self._bucket.has_tokens(cost):
            return False
        since = now() - MINUTE
        spent = sum(seconds for moment, seconds in self._spent if moment > since)
        has_room = spent + cost <= BUSY_SECONDS_PER_MINUTE + BUSY_BURST
        return has_room and self._overdraft.take_at_once(cost)

    def _note_spent(self, seconds: float) -> None:
        self._spent.append((now(), seconds))
        while self._spent[0][0] <= now() - MINUTE:
            self._spent.popleft()


class Pacer:
    def __init__(self, rates: Rates) -> None:
        reads = self._reads = rates.reads
        self._points = Bucket(reads, min(READ_BURST, reads), HEADROOM) if reads else None
        self._busy = _ResponseTime() if reads else None
        self._webhook_reads = Bucket(min(WEBHOOK_READS_PER_MINUTE, reads / 2), WEBHOOK_BURST)
        self._writes = (
            Bucket(rates.writes, min(WRITE_BURST, rates.writes)) if rates.writes else None
        )
        self._created: deque[float] = deque(maxlen=CREATES_PER_HOUR)
        self._offers = {True: -HOUR, False: -HOUR}

    async def read_turn(self, priority: RequestPriority) -> None:
        patience = None if priority.reading else priority.patience
        if self._points and self._busy:
            fast = priority.urgent or (
                priority.from_webhook and self._webhook_reads.take_at_once(1)
            )
            await self._points.take(1, urgent=fast, patience=patience)
            # A drift check that sat out a long debt would keep its worker from an edit.
            await self._busy.prepay(urgent=fast, patience=None if priority.urgent else patience)
        priority.reading = True
        priority.requests += 1

    async def write_turn(self, priority: RequestPriority, *, creates: bool) -> None:
        if self._writes:
            if creates:
                self._check_hourly_creates(priority)
            patience = None if priority.writing else URGENT_PATIENCE
            await self._writes.take(1, urgent=priority.urgent, patience=patience)
            if creates:
                self._check_hourly_creates(priority)
                self._created.append(now())
        if self._points:
            # It waits for one point, so a burst of writes cannot pile debt on a spent minute.
            await self._points.take(1, urgent=True, patience=None)
            self._points.charge(WRITE_POINTS - 1)
        priority.writing = True
        priority.requests += 1

    def note_response_time(self, seconds: float) -> None:
        if self._busy:
            self._busy.settle(seconds)

    def time_taken(self, response_time: float) -> float:
        """For how many seconds one read keeps the pace from allowing another."""
        if not self._reads:
            return 0.0
        return 60 * max(1 / self._reads, response_time / BUSY_SECONDS_PER_MINUTE)

    def _check_hourly_creates(self, priority: RequestPriority) -> None:
        # GitHub may count a create that it refuses, and those are tried again each interval. They
        # get half of the allowance at most.
        allowed = CREATES_PER_HOUR if priority.urgent else CREATES_PER_HOUR // 2
        opens_at = self._created[-allowed] + HOUR if len(self._created) >= allowed else 0
        if opens_at <= now():
            return
        # A time of its own for each caller, at the rate at which places come free.
        offer = max(self._offers[priority.urgent] + HOUR / allowed, opens_at)
        self._offers[priority.urgent] = offer
        raise Paced("waiting for its turn under GitHub's hourly limit on creating", offer - now())
