"""The probe server and the metrics server. Each gives its port, or None when it is off."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from http import HTTPStatus

from aiohttp import web
from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder

from controller.clock import now
from controller.kube.client import KubeClient
from controller.runtime.access import AccessReviewer
from controller.runtime.certificates import server_context
from controller.runtime.listener import ServerError, parse_address, serve

__all__ = ["ServerError", "metrics_server", "parse_address", "probe_server"]

METRICS_PATH = "/metrics"


def probe_server(
    address: str, *, waiting_for: Callable[[], Sequence[str]]
) -> AbstractAsyncContextManager[int | None]:
    """`/healthz` passes while the event loop turns; `/readyz` once nothing is waited for."""

    async def healthz(_: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readyz(request: web.Request) -> web.Response:
        if not (waiting := waiting_for()):
            return web.Response(text="ok\n")
        lines = ["not ready"]
        if "verbose" in request.query:
            lines += [f"waiting for: {item}" for item in waiting]
        return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE, text="\n".join(lines) + "\n")

    app = web.Application()
    app.add_routes([web.get("/healthz", healthz), web.get("/readyz", readyz)])
    return serve(app, address, purpose="health probes")


class _Scrapes:
    """Encodes the metrics once for all scrapes that wait together, and never before one came.

    That happens on the event loop and not in a thread, because collectors read its state. So each
    encoding is followed by a rest as long, and scrapes can take only half of the loop's time.
    """

    def __init__(self, registry: CollectorRegistry) -> None:
        self._registry = registry
        self._turn = asyncio.Lock()
        self._rested_at = 0.0
        # By content type, the encodings that those who are waiting will share.
        self._shared: dict[str, bytes] = {}

    async def answer(self, accept: str) -> tuple[bytes, str]:
        encode, content_type = choose_encoder(accept)
        shared = self._shared
        async with self._turn:
            if content_type not in shared:
                await asyncio.sleep(self._rested_at - now())
                self._shared, started = {}, now()
                shared[content_type] = encode(self._registry)
                self._rested_at = now() + (now() - started)
        return shared[content_type], content_type


def metrics_server(
    address: str,
    registry: CollectorRegistry,
    *,
    secure: bool,
    client: KubeClient,
    cert_dir: str = "",
    cert_name: str = "tls.crt",
    key_name: str = "tls.key",
) -> AbstractAsyncContextManager[int | None]:
    """When `secure`: HTTPS, and only for those whom the cluster allows to get `/metrics`."""
    reviewer, scrapes = AccessReviewer(client, METRICS_PATH), _Scrapes(registry)

    async def metrics(request: web.Request) -> web.Response:
        if secure:
            status = await reviewer.review(request.headers.get("Authorization", ""))
            if status != HTTPStatus.OK:
                return web.Response(status=status, text=f"{status.phrase}\n")
        body, content_type = await scrapes.answer(request.headers.get("Accept", ""))
        return web.Response(body=body, headers={"Content-Type": content_type})

    app = web.Application()
    app.add_routes([web.get(METRICS_PATH, metrics)])
    needs_tls = secure and parse_address(address) is not None
    tls = server_context(cert_dir, cert_name, key_name) if needs_tls else None
    return serve(app, address, purpose="metrics", tls=tls)
