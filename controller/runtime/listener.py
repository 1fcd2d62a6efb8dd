"""Bind addresses, and serving an aiohttp application on one within fixed limits."""

import asyncio
import logging
import os
import re
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiohttp import web
from aiohttp.http import HttpProcessingError

from controller.runtime.connection import Connection, Secured, Stage
from controller.runtime.exchange import answer_and_close
from controller.runtime.occupancy import Occupancy

OFF = ("0", "")
MAX_PORT = 65535
SHUTDOWN_TIMEOUT = 0.25  # a scrape or probe that is cut off is simply repeated
MAX_HEADERS = 100
# Connections that the kernel keeps waiting. One that finds no room is tried again a second later.
BACKLOG = 1024
# Taken in one turn of the event loop: so few that those before them are read before more arrive.
# A large body takes several turns, and all that overlap with it have to fit in memory.
ACCEPTED_AT_ONCE, UPLOADS_ACCEPTED_AT_ONCE = 8, 1
# The kernel would let it grow to megabytes for a client that does not read, at the pod's expense.
SEND_BUFFER = 32 * 1024
# Of a body that is refused or not wanted. It covers the 25 MB that GitHub sends at most.
MAX_DISCARDED = 32 * 2**20
_ADDRESS = re.compile(r"(?:\[(?P<v6>[^\[\]\s]+)\]|(?P<host>[\w.-]*)):(?P<port>[0-9]{1,5})")


class ServerError(Exception):
    """A server cannot start: its port is taken, or its certificate is unusable."""


class Address(NamedTuple):
    host: str | None  # None is every interface
    port: int


def parse_address(text: str) -> Address | None:
    """Parse an address as Go writes it. None means that the server is off."""
    if text in OFF:
        return None
    match = _ADDRESS.fullmatch(text)
    if match is None or int(match["port"]) > MAX_PORT:
        raise ValueError(
            f"{text!r} is not a bind address: write :8081, 127.0.0.1:8081 or [::1]:8081 "
            f"with a port up to {MAX_PORT}, or 0 for off"
        )
    return Address(match["v6"] or match["host"] or None, int(match["port"]))


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp logs each malformed request, and quotes it. Anyone could fill the log that way."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


_http_log = logging.getLogger(__name__)
_http_log.addFilter(_is_our_fault)


@asynccontextmanager
async def serve(
    app: web.Application,
    address: str,
    *,
    purpose: str,
    tls: ssl.SSLContext | None = None,
    takes_bodies: bool = False,
) -> AsyncIterator[int | None]:
    """Serve `app` and give the port it is on, or None if `address` turns it off.

    Handlers get a body from `exchange.read_body`, and are cancelled if their connection is lost.
    """
    if (parsed := parse_address(address)) is None:
        yield None
        return
    runner, occupancy = await _runner(app), Occupancy()

    def protocol() -> asyncio.BaseProtocol:
        assert runner.server
        connection = Connection(occupancy, runner.server, MAX_DISCARDED if takes_bodies else 0)
        return Secured(connection, tls) if tls else connection

    try:
        at_once = UPLOADS_ACCEPTED_AT_ONCE if takes_bodies else ACCEPTED_AT_ONCE
        server = await _listen(protocol, parsed, at_once, f"{purpose} on {address}")
        try:
            yield server.sockets[0].getsockname()[1]
        finally:
            server.close()
    finally:
        occupancy.drop_all(but=Stage.HANDLER)
        await runner.cleanup()
        occupancy.drop_all()


async def _runner(app: web.Application) -> web.AppRunner:
    app.middlewares.append(answer_and_close)
    runner = web.AppRunner(
        app,
        access_log=None,
        logger=_http_log,
        shutdown_timeout=SHUTDOWN_TIMEOUT,
        handler_cancellation=True,
        max_headers=MAX_HEADERS,
        lingering_time=0,
        # A compressed body is signed as it is sent, and unpacked it could grow without bound.
        auto_decompress=False,
    )
    await runner.setup()
    return runner


async def _listen(
    protocol: Callable[[], asyncio.BaseProtocol], address: Address, at_once: int, what: str
) -> asyncio.Server:
    loop = asyncio.get_running_loop()
    try:
        server = await loop.create_server(protocol, *address, backlog=at_once)
    except OSError as error:
        # Use the system's text, as asyncio's repeats the address. A DNS error has errno < 0.
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise ServerError(f"cannot serve {what}: {cause}") from None
    for each in server.sockets:
        # asyncio has one figure for the backlog and for how many it accepts at once.
        with each.dup() as listening:
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)
            listening.listen(BACKLOG)
    return server
