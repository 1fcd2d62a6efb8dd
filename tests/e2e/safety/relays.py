"""A TLS front and an HTTP proxy. Both listen on loopback and reach one loopback port alone."""

import asyncio
import contextlib
import ssl
import threading

from sandbox.certificates import write_self_signed
from sandbox.process import LOOPBACK


class Relay:
    """Passes each connection on to `port`. Use as a context manager."""

    tls = None

    def __init__(self, port):
        self.target = port
        self.connections = 0

    def __enter__(self):
        started = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._serve(started),))
        self._thread.start()
        started.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def admit(self, reader, writer):
        return True

    async def _serve(self, started):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._relay, LOOPBACK, 0, ssl=self.tls)
        self.port = server.sockets[0].getsockname()[1]
        started.set()
        await self._stop.wait()
        server.close()

    async def _relay(self, reader, writer):
        self.connections += 1
        with contextlib.closing(writer):
            if await self.admit(reader, writer):
                far_reader, far_writer = await asyncio.open_connection(LOOPBACK, self.target)
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))


class TlsFront(Relay):
    """HTTPS under an authority of its own, whose certificate is `bundle`."""

    def __init__(self, port, folder):
        super().__init__(port)
        certificate, key = folder / "front.crt", folder / "front.key"
        write_self_signed(certificate, key)
        self.bundle = certificate.read_bytes()
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)

    @property
    def url(self):
        return f"https://{LOOPBACK}:{self.port}"


class Proxy(Relay):
    """Answers CONNECT. `heads` is everything that it was told in the clear."""

    def __init__(self, port):
        super().__init__(port)
        self.heads = []

    async def admit(self, reader, writer):
        self.heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
        wanted = self.heads[-1].startswith(f"CONNECT {LOOPBACK}:{self.target} ")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n" if wanted else b"HTTP/1.1 403 Forbidden\r\n\r\n")
        return wanted


async def _copy(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
