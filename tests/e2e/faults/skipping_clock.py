"""Runs the operator, with its real timers, on a clock that can skip idle time.

    python skipping_clock.py FILE '{"provisioning_timeout": 1}' --kubeconfig=...

While FILE holds a number of seconds that the clock has not reached, it jumps to the next timer
whenever no request and no thread is being waited for. On arrival it writes FILE.reached.
"""

import asyncio
import runpy
import selectors
import sys
import time
from pathlib import Path

import aiohttp

POLL = 0.05


class SkippingSelector(selectors.DefaultSelector):
    def __init__(self, orders):
        super().__init__()
        self.awaited = 0
        self._orders = orders
        self._offset = -time.monotonic()
        self._target = self._reached = 0.0

    def time(self):
        return time.monotonic() + self._offset

    def select(self, timeout=None):
        if self.awaited or timeout == 0:
            return super().select(timeout)
        if (left := self._target - self.time()) > 0:
            if not (events := super().select(0)):
                self._offset += min(left, timeout or left)
            return events
        if self._reached != self._target:
            self._reached = self._target
            self._orders.with_suffix(".reached").write_text(f"{self._target:g}")
        self._target = float(self._orders.read_text() or self._target)
        return super().select(min(POLL, timeout or POLL))


def install(selector):
    def counted(wait):
        async def counting(*args, **kwargs):
            selector.awaited += 1
            try:
                return await wait(*args, **kwargs)
            finally:
                selector.awaited -= 1

        return counting

    class Loop(asyncio.SelectorEventLoop):
        def time(self):
            return selector.time()

    class Policy(asyncio.DefaultEventLoopPolicy):
        def new_event_loop(self):
            return Loop(selector)

    request = aiohttp.ClientSession._request

    async def whole_exchange(session, method, url, **options):
        response = await request(session, method, url, **options)
        if "watch=" not in str(url):
            await response.content.wait_eof()
        return response

    aiohttp.ClientSession._request = counted(whole_exchange)
    asyncio.to_thread = counted(asyncio.to_thread)
    asyncio.set_event_loop_policy(Policy())


if __name__ == "__main__":
    install(SkippingSelector(Path(sys.argv.pop(1))))
    runpy.run_path("hack/sandbox/short_timers.py", run_name="__main__")
