"""A scripted HTTP server on loopback, for what a real API server cannot be made to do."""

import asyncio
import json
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer

from controller.kube.client import connect
from controller.kube.objects import Resource

CONFIG_MAPS = Resource("", "v1", "configmaps", "ConfigMap")
PATIENCE = 120


def write_kubeconfig(path, server, user=None, *, cluster=None, name="test", namespace=""):
    context = {"cluster": name, "user": name, "namespace": namespace}
    config = {
        "clusters": [{"name": name, "cluster": {"server": server, **(cluster or {})}}],
        "users": [{"name": name, "user": {"token": "t0ken"} if user is None else user}],
        "contexts": [{"name": name, "context": context}],
        "current-context": name,
    }
    path.write_text(json.dumps(config))
    return str(path)


@asynccontextmanager
async def scripted(tmp_path, handler, *, user=None, registry=None):
    """Gives a client of a server that answers with `handler`, and the requests it received."""
    requests = []

    async def record(request):
        requests.append(request)
        return await handler(request)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", record)
    async with TestServer(app, host="127.0.0.1") as server:
        path = write_kubeconfig(tmp_path / "kubeconfig", f"http://127.0.0.1:{server.port}", user)
        async with connect(path, registry) as client:
            yield client, requests


@asynccontextmanager
async def running(*jobs):
    """Run coroutines for the length of a block. One that raised fails the test."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield tasks
    finally:
        for task in tasks:
            task.cancel()
        for outcome in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():  # noqa: ASYNC110 (the conditions have no event to wait on)
            await asyncio.sleep(0.01)
