"""Bind addresses, and serving an aiohttp application on one."""

import os
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from aiohttp import web

OFF = ("0", "")
MAX_PORT = 65535
SHUTDOWN_TIMEOUT = 0.25  # a scrape or probe that is cut off is simply repeated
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


@asynccontextmanager
async def serve(
    app: web.Application, address: str, *, purpose: str, tls: ssl.SSLContext | None = None
) -> AsyncIterator[int | None]:
    """Serve `app` and give the port it is on, or None if `address` turns it off."""
    if (parsed := parse_address(address)) is None:
        yield None
        return
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=SHUTDOWN_TIMEOUT)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, parsed.host, parsed.port, ssl_context=tls).start()
        except OSError as error:
            # Use the system's text, as asyncio's repeats the address. A DNS error has errno < 0.
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise ServerError(f"cannot serve {purpose} on {address}: {cause}") from None
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()
