"""Many connections to one of our own listeners on loopback, none of which behaves."""

import resource
import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from sandbox.process import LOOPBACK

PATIENCE = 60.0
# So small that an answer which is not read soon backs up into the server.
RECEIVE_BUFFER = 2048
_ESTABLISHED = 1


def trusting() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def client_hello() -> bytes:
    """What a client sends first in a TLS handshake."""
    outgoing = ssl.MemoryBIO()
    with suppress(ssl.SSLWantReadError):
        trusting().wrap_bio(ssl.MemoryBIO(), outgoing).do_handshake()
    return outgoing.read()


@contextmanager
def crowd(port: int, size: int, sent: bytes, *, tls: bool = False) -> Iterator[list[socket.socket]]:
    """Each connection sends `sent`, or as much as the server takes, and then does nothing."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 4096)), hard))
    context = trusting()
    with ExitStack() as exits:
        connections = []
        for _ in range(size):
            connection = exits.enter_context(socket.socket())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)
            connection.settimeout(PATIENCE)
            connection.connect((LOOPBACK, port))
            if tls:
                connection = exits.enter_context(context.wrap_socket(connection))
            with suppress(ConnectionError, ssl.SSLError):
                connection.sendall(sent)
            connections.append(connection)
        yield connections


def still_open(connections: list[socket.socket]) -> int:
    """How many of them the server has not closed, as Linux tells it without a read."""
    states = (each.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1) for each in connections)
    return sum(state[0] == _ESTABLISHED for state in states)
