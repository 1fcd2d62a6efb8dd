"""Stands between a socket and aiohttp, which by itself reads all that comes and waits for ever.

A connection carries one request, so nothing idles between requests and nothing is pipelined.
aiohttp gets the headers once they are whole, and the body only as a handler asks for it. Each
stage has a deadline, and all that is kept in memory counts towards the listener's `Occupancy`.
"""

import asyncio
import re
import ssl
import struct
from asyncio import sslproto
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum, auto
from socket import SO_LINGER, SOL_SOCKET
from typing import cast

from controller.clock import now
from controller.runtime.occupancy import Occupancy

MAX_HEAD = 16 * 1024
# GitHub itself gives up on a delivery after this long, as Prometheus does on a scrape.
TIMEOUT = 10.0
# A handler may have to ask the API server twice.
HANDLER_TIMEOUT = 30.0
# How much is read from TLS, or left unsent in a transport, at a time.
PIECE = 16 * 1024
# A client that sends less than this has made no progress, however often it sends.
PROGRESS = 1024

# Estimates of the memory behind a socket, a TLS session, a request and each parsed header.
_SOCKET_BYTES, _TLS_BYTES, _REQUEST_BYTES, _HEADER_BYTES = 4096, 128 * 1024, 16 * 1024, 400
# What does not begin like a method is handed over at once, for aiohttp to refuse.
_END_OF_HEAD = re.compile(rb"\n\r?\n|\A[^A-Z]")
_RESET = struct.pack("ii", 1, 0)
_HEAD_TOO_LARGE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\n"
    b"Content-Length: 0\r\nConnection: close\r\n\r\n"
)


class Stage(IntEnum):
    HEAD = auto()  # with the TLS handshake
    BODY = auto()
    HANDLER = auto()
    ANSWER = auto()
    # Closing a socket while the client still sends resets it, which can destroy the answer.
    LINGER = auto()


class Connection(asyncio.Protocol):
    def __init__(
        self, occupancy: Occupancy, make_http: Callable[[], asyncio.Protocol], max_received: int
    ) -> None:
        """`max_received` bounds what the client may send after its headers, wanted or not."""
        self.stage = Stage.HEAD
        self.progressed_at = now()
        # As far as it has been decoded. It is kept here so that dropping frees it at once.
        self.body = bytearray()
        self._occupancy = occupancy
        self._make_http = make_http
        self._allowance = MAX_HEAD + max_received
        self._since_progress = 0
        self._overhead = _SOCKET_BYTES
        self._unread = bytearray()
        self._answer = b""
        self._ended = False
        self._arrived = asyncio.Event()
        self._deadline: asyncio.TimerHandle | None = None
        self._http: asyncio.Protocol | None = None
        self._socket: asyncio.Transport | None = None
        # The socket's transport, or that of the TLS session over it.
        self._transport: asyncio.Transport | None = None

    # From the event loop

    def accepted(self, socket: asyncio.BaseTransport) -> None:
        self._socket = cast(asyncio.Transport, socket)
        self._socket.set_write_buffer_limits(PIECE)
        self.enter(Stage.HEAD)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if transport.get_extra_info("sslcontext"):
            self._transport.set_write_buffer_limits(PIECE)
        else:
            self.accepted(transport)

    def data_received(self, data: bytes) -> None:
        self._allowance -= len(data)
        if self._socket and self.stage < Stage.ANSWER:
            self._unread += data
            self._arrived.set()
            self.note_progress(len(data))
            if self.stage is Stage.HEAD:
                self._look_for_head(len(data))
            self._account()
        elif self._allowance < 0:
            self.drop()

    def eof_received(self) -> bool:
        """Stays open for the answer if the client has closed only its own half."""
        self._ended = True
        self._arrived.set()
        return self._transport is self._socket and Stage.HEAD < self.stage < Stage.LINGER

    def pause_writing(self) -> None:
        if self._http:
            self._http.pause_writing()

    def resume_writing(self) -> None:
        if self._http:
            self._http.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._release()
        http, self._http, self._transport = self._http, None, None
        if http:
            http.connection_lost(exc)

    # From the listener

    def enter(self, stage: Stage, answer: bytes = b"") -> None:
        """Begins a stage, and the time that it may take."""
        if self._socket is None:
            return
        self.stage, self.progressed_at, self._answer = stage, now(), answer
        if stage >= Stage.ANSWER:
            self._forget_input()
        if self._deadline:
            self._deadline.cancel()
        # A handler times its own wait for a body, so as to answer with 408.
        seconds = HANDLER_TIMEOUT if stage in (Stage.BODY, Stage.HANDLER) else TIMEOUT
        self._deadline = asyncio.get_running_loop().call_later(seconds, self.drop)
        self._account()

    def reserve(self, size: int) -> None:
        """Counts memory that aiohttp or the transport may come to hold for this connection."""
        self._overhead += size

    def note_progress(self, size: int) -> None:
        self._since_progress += size
        if self._since_progress >= PROGRESS:
            self._since_progress, self.progressed_at = 0, now()

    async def pass_on(self, most: int) -> int:
        """Gives aiohttp more of the body, and returns how much. Raises if no more will come."""
        while not (self._unread or self._ended):
            self._arrived.clear()
            await self._arrived.wait()
        if not (self._unread and self._http):
            raise ConnectionResetError
        piece = self._take(most)
        self._http.data_received(piece)
        return len(piece)

    async def linger(self) -> None:
        """After the answer: waits for the client to close, and discards what it sends."""
        self._close_our_half()
        while not self._ended:
            self._arrived.clear()
            await self._arrived.wait()

    def drop(self) -> None:
        if socket := self._socket:
            self._release()
            if self.stage is Stage.ANSWER:
                # Otherwise the kernel would keep what is unsent, and go on trying for minutes.
                with suppress(OSError):
                    socket.get_extra_info("socket").setsockopt(SOL_SOCKET, SO_LINGER, _RESET)
            socket.abort()

    def _look_for_head(self, new: int) -> None:
        assert self._transport
        if self._unread[0] in b"\r\n":
            self._unread = self._unread.lstrip(b"\r\n")
        end = _END_OF_HEAD.search(self._unread, max(len(self._unread) - new - 2, 0), MAX_HEAD)
        if end:
            head = self._take(end.end())
            self._overhead += _REQUEST_BYTES + 3 * len(head) + _HEADER_BYTES * head.count(b"\n")
            self._http = self._make_http()
            self._http.connection_made(self._transport)
            self._http.data_received(head)
            self.enter(Stage.HANDLER)
        elif len(self._unread) >= MAX_HEAD:
            self._transport.write(_HEAD_TOO_LARGE)
            self._close_our_half()

    def _close_our_half(self) -> None:
        self.enter(Stage.LINGER)
        if self._transport is None:
            return
        try:
            if self._transport.can_write_eof():
                self._transport.write_eof()
            else:
                self._transport.close()
        except OSError:  # The client has reset it meanwhile.
            self.drop()

    def _take(self, most: int) -> bytes:
        taken = bytes(self._unread[:most])
        del self._unread[:most]
        return taken

    def _account(self) -> None:
        if self._socket:
            size = self._overhead + len(self._unread) + len(self.body)
            self._occupancy.hold(self, size, self._answer)

    def _forget_input(self) -> None:
        # New ones, as emptying would leave a stub of each in the middle of the freed memory.
        self._unread, self.body = bytearray(), bytearray()

    def _release(self) -> None:
        self._occupancy.leave(self)
        self._socket, self._answer, self._ended = None, b"", True
        self._forget_input()
        if self._deadline:
            self._deadline.cancel()


class Secured(sslproto.SSLProtocol):
    """asyncio's TLS, which tells a `Connection` of its socket before the handshake begins."""

    max_size = PIECE  # of a buffer that each connection has; asyncio's own is 256 KiB

    def __init__(self, connection: Connection, context: ssl.SSLContext) -> None:
        super().__init__(asyncio.get_running_loop(), connection, context, None, server_side=True)  # type: ignore[arg-type]
        self._connection = connection
        self._received = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._connection.reserve(_TLS_BYTES)
        self._connection.accepted(transport)

    def buffer_updated(self, nbytes: int) -> None:
        self._received += nbytes
        # OpenSSL would collect a handshake message of many times that size.
        if self._connection.stage is Stage.HEAD and self._received > MAX_HEAD + PIECE:
            self._connection.drop()
        else:
            super().buffer_updated(nbytes)

    def connection_lost(self, exc: BaseException | None) -> None:
        super().connection_lost(exc)
        self._connection.connection_lost(None)
