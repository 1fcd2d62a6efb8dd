"""A write leaves once, and only if its guard agrees when the connection is there."""

import asyncio
import contextlib
import ssl

import pytest
from prometheus_client import CollectorRegistry

from controller.github.endpoint import Endpoint
from controller.github.errors import Unavailable
from controller.github.metrics import GitHubMetrics
from controller.github.transport import Transport
from sandbox.certificates import write_self_signed
from sandbox.github.effects import Drop
from sandbox.process import LOOPBACK
from tests.support.remote import SimulatedOrg
from tests.support.waiting import PATIENCE


class Forbidden(Exception):
    pass


@pytest.fixture
async def transport():
    transport = Transport(GitHubMetrics(CollectorRegistry()), PATIENCE)
    yield transport
    await transport.close()


async def test_a_write_whose_connection_breaks_is_not_sent_again(transport, github_simulator):
    github = SimulatedOrg(github_simulator)
    endpoint, traffic = Endpoint.parse(github.api_url), github.traffic()
    url = f"{github.api_url}/orgs/{github.login}"
    headers = {"Authorization": f"Bearer {github.token}"}
    await transport.exchange(endpoint, "GET", url, headers, b"")  # leaves a connection to reuse
    github.inject(Drop(), write=True)

    with pytest.raises(Unavailable):
        await transport.exchange(endpoint, "DELETE", f"{url}/teams/a", headers, b"", lambda: None)

    assert len(traffic.writes()) == 1


async def test_a_write_that_is_forbidden_while_it_connects_is_not_sent(transport, tmp_path):
    certificate, key = tmp_path / "tls.crt", tmp_path / "tls.key"
    write_self_signed(certificate, key)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    handshakes = []
    tls.sni_callback = lambda *_: handshakes.append(True)

    def guard():
        if handshakes:
            raise Forbidden

    async def answer(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            await reader.readline()
            writer.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    async with await asyncio.start_server(answer, LOOPBACK, 0, ssl=tls) as server:
        root = f"https://{LOOPBACK}:{server.sockets[0].getsockname()[1]}"
        endpoint = Endpoint.parse(root, certificate.read_bytes())

        with pytest.raises(Forbidden):
            await transport.exchange(endpoint, "DELETE", f"{root}/thing", {}, b"", guard)
