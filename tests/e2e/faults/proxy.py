"""A proxy on loopback between the operator and the sandbox's API server, which can misbehave."""

import asyncio
import contextlib
import json
import math
import re
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass

import aiohttp
from aiohttp import web
from yarl import URL

from sandbox.process import LOOPBACK, free_port
from tests.support.waiting import eventually, eventually_passes

FORWARDED = ("Authorization", "Accept", "Content-Type")
EXPIRED = {
    "kind": "Status",
    "apiVersion": "v1",
    "status": "Failure",
    "reason": "Expired",
    "message": "too old resource version",
    "code": 410,
}


@dataclass
class Rule:
    """Takes requests whose "METHOD /path?query" matches."""

    pattern: str
    act: Callable
    times: float
    hits: int = 0

    def wait(self, hits=1):
        def check():
            assert self.hits >= hits, f"only {self.hits} requests matched {self.pattern}"

        eventually_passes(check)


@dataclass(eq=False)
class Watch:
    line: str
    transport: asyncio.Transport
    silent: bool = False


class KubeProxy:
    def __init__(self, cluster):
        self._cluster = cluster
        self._port = free_port()
        self._rules = []
        self._watches = set()
        self._loop = asyncio.new_event_loop()
        self.requests = []
        # Bytes to swap in the answers to anything but a watch.
        self.replacements = {}
        # Seconds for which a watch holds back what it has received. It may take twice as long.
        self.watch_lag = 0.0

    @classmethod
    @contextlib.contextmanager
    def running(cls, cluster):
        proxy, started, stop = cls(cluster), threading.Event(), asyncio.Event()

        def serve():
            with asyncio.Runner(loop_factory=lambda: proxy._loop) as runner:
                runner.run(proxy._serve(started, stop))

        thread = threading.Thread(target=serve)
        thread.start()
        started.wait()
        try:
            yield proxy
        finally:
            proxy._loop.call_soon_threadsafe(stop.set)
            thread.join()

    def kubeconfig(self, **user):
        config = json.loads(self._cluster.operator_kubeconfig.read_text())
        config["clusters"][0]["cluster"] = {"server": f"http://{LOOPBACK}:{self._port}"}
        config["users"][0]["user"] = user or config["users"][0]["user"]
        path = self._cluster.folder / f"proxy-{self._port}.kubeconfig"
        path.write_text(json.dumps(config))
        return path

    # Faults

    def hold(self, pattern, *, applied=False, times=1):
        """Never answer."""

        async def act(rule, request, body):
            if applied:
                async with self._upstream(request, body) as answer:
                    await answer.read()
            rule.hits += 1
            await asyncio.Future()

        return self._add(pattern, act, times)

    def precede(self, pattern, job, *, times):
        """Call `job` with the request's path just before passing the request on."""

        async def act(rule, request, body):
            await asyncio.to_thread(job, request.path)
            rule.hits += 1
            return await self._forward(request, body)

        return self._add(pattern, act, times)

    def expire_watches(self, pattern, *, in_stream):
        """End the open watches, and answer the next with 410: as a status, or in an event."""

        async def act(rule, request, body):
            rule.hits += 1
            if in_stream:
                return web.Response(text=json.dumps({"type": "ERROR", "object": EXPIRED}) + "\n")
            return web.json_response(EXPIRED, status=410)

        rule = self._add(f"{pattern}.*watch=", act, 1)
        for watch in self._open(pattern):
            self._loop.call_soon_threadsafe(watch.transport.close)
        return rule

    def silence_watches(self, pattern):
        """The open watches stay open, and carry nothing more."""
        for watch in self._open(pattern):
            watch.silent = True

    def cut_off(self):
        """As a partition would: nothing is refused, and nothing arrives."""
        self.hold("", times=math.inf)
        self.silence_watches("")

    def lists(self, plural):
        return [
            line for line in self.requests if re.match(rf"GET \S+/{plural}\?(?!.*watch=)", line)
        ]

    def _open(self, pattern):
        def found():
            return [each for each in list(self._watches) if re.search(pattern, each.line)]

        return eventually(found)

    def _add(self, pattern, act, times):
        self._rules.append(rule := Rule(pattern, act, times))
        return rule

    # Serving

    async def _serve(self, started, stop):
        tls = ssl.create_default_context(cafile=self._cluster.ca_file)
        connector = aiohttp.TCPConnector(ssl=tls, limit=0)
        timeout = aiohttp.ClientTimeout(total=None)
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        runner = web.ServerRunner(server, shutdown_timeout=0.01)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as self._session:
            await runner.setup()
            await web.TCPSite(runner, LOOPBACK, self._port, backlog=1024).start()
            started.set()
            await stop.wait()
            await runner.cleanup()

    async def _handle(self, request):
        line, body = f"{request.method} {request.raw_path}", await request.read()
        self.requests.append(line)
        try:
            for rule in self._rules:
                if rule.times > 0 and re.search(rule.pattern, line):
                    rule.times -= 1
                    return await rule.act(rule, request, body)
            return await self._forward(request, body)
        except (aiohttp.ClientError, ConnectionError):
            if request.transport:
                request.transport.abort()
            return web.Response(status=502)

    def _upstream(self, request, body):
        return self._session.request(
            request.method,
            URL(self._cluster.url + request.raw_path, encoded=True),
            data=body or None,
            headers={name: request.headers[name] for name in FORWARDED if name in request.headers},
        )

    async def _forward(self, request, body):
        async with self._upstream(request, body) as answer:
            if "watch" in request.query and answer.ok:
                return await self._relay(request, answer)
            content = await answer.read()
        for old, new in self.replacements.items():
            content = content.replace(old, new)
        return web.Response(status=answer.status, body=content, content_type=answer.content_type)

    async def _relay(self, request, answer):
        watch, response = Watch(request.raw_path, request.transport), web.StreamResponse()
        await response.prepare(request)
        self._watches.add(watch)
        try:
            async for chunk in answer.content.iter_any():
                if self.watch_lag:
                    await asyncio.sleep(self.watch_lag)
                if not watch.silent:
                    await response.write(chunk)
            if watch.silent:
                await asyncio.Future()
        finally:
            self._watches.discard(watch)
        return response
