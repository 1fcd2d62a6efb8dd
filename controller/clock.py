"""The one clock that all timing goes by. It is the event loop's, so a test can make it virtual."""

import asyncio


def now() -> float:
    """Seconds on a monotonic clock. Only differences mean anything."""
    return asyncio.get_running_loop().time()
