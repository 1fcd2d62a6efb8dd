"""Work that goes through one credential's line and pace, to a GitHub on the virtual clock.

That GitHub only takes its time and keeps the simulator's secondary limits. A job stands for an
object: it starts again from its first read whenever it has been turned away.
"""

import asyncio
from dataclasses import dataclass, field
from typing import NamedTuple

from prometheus_client import CollectorRegistry

from controller.github.auth import Token
from controller.github.client import Client
from controller.github.endpoint import Endpoint
from controller.github.errors import Queued
from controller.github.etags import ETags
from controller.github.gate import Gate
from controller.github.line import Claim, Rank
from controller.github.messages import Request, Response
from controller.github.metrics import GitHubMetrics
from controller.github.mutations import mutation
from controller.github.pacing import Rates
from controller.github.priority import RequestPriority
from sandbox.github.limits import Limiter
from tests.support.clock import now

UPDATE = Request("PATCH", "/update")
CREATE = Request("POST", "/create", creates=True)
REPOSITORY = Request("POST", "/repository", creates=True, creates_repository=True)
EDITING_MUTATION = mutation("updateThing", {}, ())
CREATING_MUTATION = mutation("createThing", {}, (), creates="thing")


class Exchange(NamedTuple):
    start: float
    end: float
    method: str
    path: str


class TimedGitHub:
    """Raises the simulator's error, which nothing here catches, as soon as a limit is passed."""

    def __init__(self, latency, query_time):
        self._latency, self._query_time = latency, query_time
        self._limiter = Limiter()
        self.log = []

    async def prepare(self, endpoint):
        pass

    async def exchange(self, endpoint, method, url, _headers, body, _guard):
        path, start = url.removeprefix(endpoint.root), now()
        resource = "graphql" if url == endpoint.graphql else "core"
        query = resource == "graphql" and b"mutation" not in body
        self._limiter.admit(resource, method != "GET" and not query, start)
        if path in (CREATE.path, REPOSITORY.path) or b"createThing" in body:
            self._limiter.create_content(start, repository=path == REPOSITORY.path)
        await asyncio.sleep(self._query_time() if query else self._latency())
        self._limiter.record_response_time(resource, now() - start, now())
        self.log.append(Exchange(start, now(), "QUERY" if query else method, path))
        return Response(200, {}, b'{"data": {"result": {"made": {"id": 1}}}}')

    @property
    def writes(self):
        return sorted(each for each in self.log if each.method not in ("GET", "QUERY"))


@dataclass(eq=False)
class Job:
    claim: Claim
    reads: int = 2
    query: bool = False
    write: Request | None = None
    closing: bool = False
    asked_at: float | None = None
    wrote_at: float | None = None
    done_at: float | None = None
    # How often it has been let in.
    turns: int = 0
    woken: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def waited(self):
        """Until its change reached GitHub, or until it was done."""
        return (self.wrote_at or self.done_at) - self.asked_at


def edit(tenant="a", write=UPDATE, *, flow="bulk", singular=False, rank=Rank.EDIT, **job):
    return Job(Claim(tenant, rank, flow, singular), write=write, **job)


def check(tenant="a", **job):
    return Job(Claim(tenant, Rank.CHECK), **job)


class Traffic:
    def __init__(self, latency=lambda: 0.3, query_time=lambda: 3.0, **rates):
        self.github = TimedGitHub(latency, query_time)
        self.gate = Gate(Rates(**rates), GitHubMetrics(CollectorRegistry()))
        parts = {"transport": self.github, "etags": ETags(), "etag_owner": ""}
        endpoint = Endpoint.parse("http://127.0.0.1")
        self._client = Client(endpoint, Token(b"t"), gate=self.gate, **parts)
        self.busy = self.most_busy = 0

    def start(self, jobs):
        return asyncio.gather(*map(self.run, jobs))

    async def run(self, job):
        job.asked_at = now()
        while True:
            job.woken.clear()
            try:
                await self._work(job, self.gate.line.enter(job, job.claim, job.woken.set))
            except Queued:
                assert self.gate.line.finish(job)
                await job.woken.wait()
            else:
                assert not self.gate.line.finish(job)
                job.done_at = now()
                return job

    async def _work(self, job, place):
        priority = RequestPriority(urgent=job.claim.rank >= Rank.EDIT, place=place)
        job.turns += 1
        self.busy += 1
        self.most_busy = max(self.most_busy, self.busy)
        try:
            if job.query:
                await self._client.query(priority, "query", {})
            for _ in range(job.reads):
                await self._client.get_response(priority, "/")
            if job.write:
                await self._client.write_turn(priority, job.write, closing=job.closing)
                await self._client.write(job.write, lambda: None)
                job.wrote_at = now()
                await self._client.get_response(priority, "/")
        finally:
            self.busy -= 1
