"""Kubernetes Events, on a best-effort basis.

Emitting never blocks or fails. A repeat raises the count of the existing Event, a flood of
different notes merges into one, and each object has a budget. They are core v1 Events, which
need only `create` and `patch`.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import structlog
from cachetools import LRUCache
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from controller.clock import now
from controller.kube.client import KubeClient
from controller.kube.errors import Conflict, KubeError, NotFound, Unreachable
from controller.kube.objects import Key, ObjectMeta, Resource

EVENTS = Resource("", "v1", "events", "Event")

BUFFER_SIZE = 1000
MEMORY_SIZE = 4096
BURST = 25
REFILL_INTERVAL = 300.0
MERGE_THRESHOLD = 10
MERGE_WINDOW = 600.0
MERGED_PREFIX = "(combined from similar events): "
MAX_NOTE_BYTES = 1024
MAX_NAME_PREFIX = 236  # of a name's 253 characters, a dot and 16 hex digits follow it
SEND_ATTEMPTS = 3

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class _Occurrence:
    resource: Resource
    metadata: ObjectMeta
    type: str
    reason: str
    note: str
    timestamp: str
    at: float


@dataclass(slots=True)
class _Budget:
    tokens: float = BURST
    updated: float = -math.inf

    def spend(self, at: float) -> bool:
        self.tokens = min(BURST, self.tokens + (at - self.updated) / REFILL_INTERVAL)
        self.updated = at
        if self.tokens < 1:
            return False
        self.tokens -= 1
        return True


@dataclass(slots=True)
class _RecentNotes:
    """Detects a flood of different notes for one reason. It keeps their hashes and times."""

    seen: dict[int, float] = field(default_factory=dict)

    def floods(self, note: str, at: float) -> bool:
        self.seen.pop(hash(note), None)
        recent = [(other, when) for other, when in self.seen.items() if at - when <= MERGE_WINDOW]
        self.seen = dict([*recent, (hash(note), at)][-MERGE_THRESHOLD:])
        return len(self.seen) == MERGE_THRESHOLD


@dataclass(slots=True)
class _Series:
    key: Key
    first_timestamp: str
    count: int = 0
    stored: bool = False


class Recorder:
    def __init__(self, client: KubeClient, component: str) -> None:
        self._client = client
        self._component = component
        self._buffer: deque[_Occurrence] = deque()
        self._filled = asyncio.Event()
        self._sending = asyncio.Lock()
        self._dropped = 0
        self._last_suffix = 0
        self._budgets: LRUCache[Hashable, _Budget] = LRUCache(MEMORY_SIZE)
        self._notes: LRUCache[Hashable, _RecentNotes] = LRUCache(MEMORY_SIZE)
        self._series: LRUCache[Hashable, _Series] = LRUCache(MEMORY_SIZE)

    def emit(
        self, resource: Resource, metadata: ObjectMeta, *, warning: bool, reason: str, note: str
    ) -> None:
        if len(self._buffer) >= BUFFER_SIZE:
            self._dropped += 1
            return
        kind = "Warning" if warning else "Normal"
        timestamp = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self._buffer.append(
            _Occurrence(resource, metadata, kind, reason, _shorten(note), timestamp, now())
        )
        self._filled.set()

    async def run(self) -> None:
        while True:
            await self._filled.wait()
            self._filled.clear()
            await self.flush()

    async def flush(self) -> None:
        """Return once everything emitted so far has been sent or given up on."""
        async with self._sending:
            while self._buffer:
                await self._record(self._buffer.popleft())
        if self._dropped:
            log.warning("dropped Events that came faster than they left", count=self._dropped)
            self._dropped = 0

    async def _record(self, event: _Occurrence) -> None:
        source = (event.metadata.uid, event.type)
        topic = (*source, event.reason)
        merged = self._notes.setdefault(topic, _RecentNotes()).floods(event.note, event.at)
        identity = (*topic, None if merged else hash(event.note))
        if (series := self._series.get(identity)) is None:
            series = self._series[identity] = _Series(self._name(event.metadata), event.timestamp)
        series.count += 1
        if not self._budgets.setdefault(source, _Budget()).spend(event.at):
            return
        note = _shorten(MERGED_PREFIX + event.note) if merged else event.note
        try:
            await self._send(event, series, note)
        except KubeError as error:
            # A namespace that is being deleted refuses new Events, as a matter of course.
            report = log.debug if "being terminated" in error.message else log.warning
            report("cannot record an Event", object=str(event.metadata.key), error=str(error))

    def _name(self, metadata: ObjectMeta) -> Key:
        self._last_suffix = max(time.time_ns(), self._last_suffix + 1)
        prefix = metadata.name[:MAX_NAME_PREFIX].rstrip(".-")
        return Key(metadata.namespace or "default", f"{prefix}.{self._last_suffix:x}")

    @retry(
        retry=retry_if_exception_type(Unreachable),
        stop=stop_after_attempt(SEND_ATTEMPTS),
        wait=wait_exponential(),
        reraise=True,
    )
    async def _send(self, event: _Occurrence, series: _Series, note: str) -> None:
        latest = {"count": series.count, "lastTimestamp": event.timestamp, "message": note}
        if series.stored:
            with suppress(NotFound):  # Events expire, usually after an hour
                await self._client.merge_patch(EVENTS, series.key, latest)
                return
        with suppress(Conflict):  # an earlier attempt landed, and its response was lost
            body = self._body(event, series) | latest
            await self._client.create(EVENTS, series.key.namespace, body)
        series.stored = True

    def _body(self, event: _Occurrence, series: _Series) -> dict[str, Any]:
        return {
            "apiVersion": EVENTS.api_version,
            "kind": EVENTS.kind,
            "metadata": {"name": series.key.name, "namespace": series.key.namespace},
            "involvedObject": {
                "apiVersion": event.resource.api_version,
                "kind": event.resource.kind,
                "namespace": event.metadata.namespace,
                "name": event.metadata.name,
                "uid": event.metadata.uid,
                "resourceVersion": event.metadata.resource_version,
            },
            "type": event.type,
            "reason": event.reason,
            "firstTimestamp": series.first_timestamp,
            "source": {"component": self._component},
            "reportingComponent": self._component,
        }


def _shorten(note: str) -> str:
    return note.encode(errors="replace")[:MAX_NOTE_BYTES].decode(errors="ignore")
