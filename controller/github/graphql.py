"""GraphQL, for what REST cannot tell or needs many requests for. It is never required.

Users' text only ever travels in variables.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import structlog

from controller.clock import now
from controller.github.client import Client
from controller.github.errors import Busy, RateLimited, Refused, Unavailable
from controller.github.gate import CORE, GRAPHQL
from controller.github.priority import RequestPriority

log = structlog.get_logger()

# How long REST stands in before GraphQL gets another try.
COOLDOWN = 900.0
_TOO_HEAVY = ("RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED")

Path = tuple[str | int, ...]


class TooHeavy(Exception):
    """GitHub gave up on a query. A smaller one may work."""


class _Error(msgspec.Struct):
    type: str = ""
    message: str = ""
    path: Path | None = None


class _Body(msgspec.Struct):
    data: dict[str, Any] | None = None
    errors: list[_Error] = []


@dataclass(frozen=True, slots=True)
class Answer:
    data: dict[str, Any]
    # Where `data` has a hole. What is there is unknown, and never empty.
    failed: tuple[Path, ...] = ()
    forbidden: tuple[Path, ...] = ()
    not_found: tuple[Path, ...] = ()

    def complete(self, *prefix: str | int) -> bool:
        """Whether no error touches what is at `prefix`."""
        return not any(path[: len(prefix)] == prefix[: len(path)] for path in self.failed)


class GraphQL:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._cooldown_until = 0.0

    @property
    def available(self) -> bool:
        return self._cooldown_until <= now() and self._client.gate.paused_for(GRAPHQL) <= 0

    def start_cooldown(self, cause: str) -> None:
        log.info("GraphQL is not available; using REST", cause=cause)
        self._cooldown_until = now() + COOLDOWN

    async def ask(
        self, priority: RequestPriority, query: str, variables: Mapping[str, Any]
    ) -> Answer | None:
        """Runs a query. `None` if GraphQL is missing, refused, spent or too slow: use REST."""
        try:
            return await self.ask_heavy(priority, query, variables)
        except TooHeavy:
            return None

    async def ask_heavy(
        self, priority: RequestPriority, query: str, variables: Mapping[str, Any]
    ) -> Answer | None:
        """As `ask`, for a caller that can make the query smaller."""
        body = await self._send(priority, query, variables) if self.available else None
        if body is None:
            return None
        if any(error.type in _TOO_HEAVY for error in body.errors):
            raise TooHeavy
        if body.data is None:
            # A query that GitHub cannot place at all: this host lacks one of its fields.
            if body.errors and not any(error.type for error in body.errors):
                self.start_cooldown(body.errors[0].message[:200])
            return None
        return Answer(
            body.data,
            tuple(error.path or () for error in body.errors),
            tuple(error.path or () for error in body.errors if error.type == "FORBIDDEN"),
            tuple(error.path or () for error in body.errors if error.type == "NOT_FOUND"),
        )

    async def _send(
        self, priority: RequestPriority, query: str, variables: Mapping[str, Any]
    ) -> _Body | None:
        gate = self._client.gate
        try:
            return (await self._client.query(priority, query, variables)).parse(_Body)
        except RateLimited:
            if gate.paused_for(CORE) > 0:
                raise
        except Unavailable:
            # In an outage REST is failing too, and the size of the query is not to blame.
            if not gate.troubled:
                raise TooHeavy from None
        except (Refused, Busy) as refusal:
            self.start_cooldown(str(refusal))
        return None
