"""Does a long piece of work in slices, so that probes and the Lease are served in between."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from time import monotonic

import structlog

log = structlog.get_logger()

SLICE = 0.05

# Arranges for a function to be called soon, as the event loop's `call_soon` does.
Defer = Callable[[Callable[[], None]], object]


class Backlog:
    def __init__(self, stages: Iterable[Callable[..., None]], defer: Defer | None) -> None:
        """No item of a stage is done while an earlier stage has any. Without `defer`, all is
        done at once.
        """
        self._items = {stage: OrderedDict[Hashable, None]() for stage in stages}
        self._defer = defer
        # Set while nothing is left over for a later slice.
        self.done = asyncio.Event()
        self.done.set()

    def add(self, stage: Callable[..., None], items: Iterable[Hashable]) -> None:
        """One that waits already keeps its place."""
        self._items[stage].update(dict.fromkeys(items))

    def start(self) -> None:
        """Does the first slice now, unless work is under way."""
        if self.done.is_set():
            self._slice()

    def _slice(self) -> None:
        until = monotonic() + SLICE
        while stage := next((it for it, items in self._items.items() if items), None):
            if self._defer and monotonic() > until:
                self.done.clear()
                self._defer(self._slice)
                return
            item, _ = self._items[stage].popitem(last=False)
            try:
                stage(item)
            except Exception:
                if not self._defer:
                    raise
                log.exception("cannot expand", item=str(item))  # and the others still are
        self.done.set()
