"""How long to wait before a retry or a reconnect."""

import asyncio
import math
import random

from controller.clock import now

MAX_DOUBLINGS = 64  # beyond every cap, and far from where a float overflows
INTERVAL_JITTER = 0.05

RECONNECT_FIRST = 0.8
# Up to 40 s with jitter, so that a restored cluster is noticed within a minute.
RECONNECT_LONGEST = 20.0
RECONNECT_RESET = 120.0


def exponential(failures: int, first: float, longest: float) -> float:
    return min(first * 2.0 ** min(failures - 1, MAX_DOUBLINGS), longest)


def jittered(interval: float) -> float:
    """`interval`, give or take 5%, so that timers set together drift apart."""
    return interval * random.uniform(1 - INTERVAL_JITTER, 1 + INTERVAL_JITTER)


class ReconnectBackoff:
    """Waits between attempts to reach the API server. Two minutes without a failure reset it."""

    def __init__(self) -> None:
        self._failures = 0
        self._last_failure = -math.inf

    async def wait(self) -> None:
        if now() - self._last_failure > RECONNECT_RESET:
            self._failures = 0
        self._failures += 1
        self._last_failure = now()
        delay = exponential(self._failures, RECONNECT_FIRST, RECONNECT_LONGEST)
        await asyncio.sleep(delay * random.uniform(1, 2))
