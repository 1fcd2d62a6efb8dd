"""How an offline command reaches GitHub, and runs many reads at once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Protocol, TypeVar

from controller.github.bulk.prefetch import PrefetchPlan
from controller.github.pool import OrgClient

K = TypeVar("K")
T = TypeVar("T")


class Access(Protocol):
    """The way to GitHub. A provider's own address and credential are never used."""

    def connect(self, organization: str, prefetch: Callable[[], PrefetchPlan]) -> OrgClient: ...

    async def patiently(self, read: Callable[[], Awaitable[T]]) -> T:
        """Runs a read again after any wait that the rate limits call for."""

    def begin(self, step: str, total: int | None = None) -> None: ...

    def advance(self) -> None: ...


async def for_each(
    access: Access, items: Iterable[K], read: Callable[[K], Awaitable[T]], *, workers: int
) -> dict[K, T]:
    """Reads some items at a time, and shows the progress. The first failure ends all of it.

    `read` starts again from its beginning if a rate limit interrupts it.
    """
    pending = iter(items)
    results: dict[K, T] = {}

    async def work() -> None:
        for item in pending:
            results[item] = await access.patiently(partial(read, item))
            access.advance()

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(workers):
                group.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return results
