"""The Authorization header for the API server, kept fresh.

A source that cannot produce a credential raises, so a request never goes out anonymously
in place of an authenticated one.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from controller.kube.errors import ConfigError

REREAD_INTERVAL = 60.0  # the kubelet replaces a projected token minutes before it expires


@dataclass(frozen=True, slots=True)
class Credential:
    header: str = field(repr=False)  # empty when a client certificate is the credential
    lifetime: float = math.inf


Source = Callable[[], Awaitable[Credential]]


class Credentials:
    """Caches the header until it expires. Requests that wait for a new one share one fetch."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._header = ""
        self._expires = -math.inf
        self._lock = asyncio.Lock()

    async def header(self) -> str:
        now = asyncio.get_running_loop().time
        async with self._lock:
            if now() >= self._expires:
                credential = await self._source()
                self._header, self._expires = credential.header, now() + credential.lifetime
        return self._header

    def rejected(self, header: str) -> None:
        """The server answered 401 to `header`, so ask the source again."""
        if header == self._header:
            self._expires = -math.inf


def bearer(token: str, origin: str) -> str:
    token = token.strip()
    if not token or not token.isascii() or not token.isprintable():
        raise ConfigError(f"{origin} does not hold a token: it is empty or not one line of ASCII")
    return f"Bearer {token}"


def fixed(header: str) -> Source:
    async def source() -> Credential:
        return Credential(header)

    return source


def token_file(path: Path) -> Source:
    async def source() -> Credential:
        # Read on the event loop: the file is tiny, and Lease renewal must not queue for a thread.
        token = read_file(path, "token file").decode(errors="replace")
        return Credential(bearer(token, str(path)), REREAD_INTERVAL)

    return source


def read_file(path: Path, what: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read the {what} {path}: {error.strerror}") from None
