"""What a listener does about clients that are idle, slow, oversized or too many."""

import asyncio
import gzip
import json
import logging
import resource
import socket
import sys
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import pytest
from prometheus_client.core import GaugeMetricFamily

from controller.runtime.access import AccessReviewer
from controller.runtime.servers import metrics_server, probe_server
from sandbox.crowd import client_hello, crowd, still_open, trusting
from tests.kube.helpers import until
from tests.runtime.fake_api import hang
from tests.support.clock import now, settle, virtual_time

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads the state of sockets")

ANY_PORT = "127.0.0.1:0"
PROBE = b"GET /healthz HTTP/1.1\r\nHost: a\r\n"
SCRAPE = b"GET /metrics HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer good\r\n"


class Bulky:
    """A collector that makes a scrape 1 MB long, and counts how often it is asked."""

    asked = 0

    def collect(self):
        self.asked += 1
        yield GaugeMetricFamily("bulky", "x" * 1_000_000, self.asked)


async def allowed(_):
    return json.dumps({"status": {"authenticated": True, "allowed": True}}).encode()


@pytest.fixture
def bulky(registry):
    registry.register(collector := Bulky())
    return collector


@pytest.fixture
def listen(api, registry, bulky):
    api.intercept = allowed

    def listener(name):
        if name == "probes":
            return probe_server(ANY_PORT, waiting_for=list)
        return metrics_server(ANY_PORT, registry, secure=name == "tls", client=api.client)

    return listener


@pytest.fixture
async def skip(monkeypatch):
    """Moves the event loop's clock on, while its sockets stay real."""
    loop = asyncio.get_running_loop()

    async def skip(seconds):
        await asyncio.sleep(0.1)
        monkeypatch.setattr(loop, "time", lambda before=loop.time: before() + seconds)
        await asyncio.sleep(0.1)

    return skip


@asynccontextmanager
async def crowding(*arguments, **options):
    with ExitStack() as exits:
        yield await asyncio.to_thread(exits.enter_context, crowd(*arguments, **options))


async def status_of(name, port):
    url = f"http{'s' * (name == 'tls')}://127.0.0.1:{port}/"
    url += "healthz" if name == "probes" else "metrics"
    async with (
        aiohttp.ClientSession(headers={"Authorization": "Bearer good"}) as session,
        session.get(url, ssl=False) as response,
    ):
        await response.read()
        return response.status


async def answer_to(port, sent, **options):
    """All that the server sends before it closes the connection."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, **options)
    writer.write(sent)
    try:
        return await asyncio.wait_for(reader.read(), 5)
    finally:
        writer.transport.abort()


def server_sockets(port):
    """How many connections to `port` the server has a file descriptor for."""
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
    # By inode, as the table repeats rows when other sockets come and go while it is read.
    return len({r[9] for r in rows if r[1].endswith(f":{port:04X}") and r[3] != "0A"} - {"0"})


@pytest.mark.parametrize(
    ("name", "sent", "tls"),
    [
        pytest.param("probes", b"", False, id="silent"),
        pytest.param("probes", PROBE, False, id="unfinished headers"),
        pytest.param("probes", PROBE + b"\r\n", False, id="idle after an answer"),
        pytest.param("probes", PROBE + b"Content-Length: 9\r\n\r\nhalf", False, id="half a body"),
        pytest.param("metrics", SCRAPE + b"\r\n", False, id="the answer is not read"),
        pytest.param("tls", b"", False, id="no handshake"),
        pytest.param("tls", client_hello(), False, id="half a handshake"),
        pytest.param("tls", SCRAPE, True, id="unfinished headers over TLS"),
        pytest.param("tls", SCRAPE + b"\r\n", True, id="the answer is not read over TLS"),
    ],
)
async def test_a_connection_that_stalls_is_closed_after_ten_seconds(listen, skip, name, sent, tls):
    async with listen(name) as port, crowding(port, 3, sent, tls=tls):
        await skip(8)
        assert server_sockets(port) == 3
        await skip(2)
        assert server_sockets(port) == 0


async def test_a_trickle_of_headers_does_not_put_the_deadline_off(listen, skip):
    async with listen("probes") as port, crowding(port, 1, PROBE) as connections:
        for _ in range(4):
            with suppress(ConnectionError):
                connections[0].sendall(b"X: " + b"y" * 2000 + b"\r\n")
            await skip(3)
        assert still_open(connections) == 0


@pytest.mark.parametrize(
    ("name", "sent", "tls", "most"),
    [
        pytest.param("probes", b"", False, 512, id="silent"),
        pytest.param("probes", PROBE + b"X: y\r\n" * 2000, False, 512, id="unfinished headers"),
        pytest.param("probes", PROBE + b"X: y\r\n" * 90 + b"\r\n", False, 300, id="many headers"),
        pytest.param("metrics", SCRAPE + b"\r\n", False, 512, id="answers are not read"),
        pytest.param("tls", client_hello(), False, 130, id="half a handshake"),
    ],
)
async def test_a_newcomer_is_served_among_a_crowd_of_which_the_oldest_go(
    listen, name, sent, tls, most
):
    async with listen(name) as port, crowding(port, 600, sent, tls=tls) as connections:
        assert await status_of(name, port) == 200
        # A batch that has just been accepted makes room for itself a moment later.
        await until(lambda: 0 < server_sockets(port) <= most)
        assert still_open(connections[:1]) == 0


async def test_a_crowd_of_idle_connections_does_not_push_out_a_scrape_under_review(listen, api):
    reviewing, reviewed = asyncio.Event(), asyncio.Event()

    async def slow(call):
        reviewing.set()
        await reviewed.wait()
        return await allowed(call)

    api.intercept = slow
    async with listen("tls") as port:
        scrape = asyncio.create_task(status_of("tls", port))
        await reviewing.wait()
        async with crowding(port, 300, b"") as connections:
            await asyncio.sleep(0.2)
            assert still_open(connections) < 300
            reviewed.set()
            assert await scrape == 200


async def test_a_listener_takes_a_sixth_of_the_file_descriptors_at_most(listen):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (600, limits[1]))
    try:
        async with listen("probes") as port, crowding(port, 200, b""):
            assert await status_of("probes", port) == 200
            await until(lambda: 0 < server_sockets(port) <= 100)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        pytest.param(PROBE + b"X: %b\r\n" % (b"y" * 8000) * 2 + b"\r\n", b"200", id="large"),
        pytest.param(PROBE + b"X: %b\r\n" % (b"y" * 8000) * 3, b"431", id="too large"),
        pytest.param(PROBE + b"X: y\r\n" * 101 + b"\r\n", b"400", id="too many"),
        pytest.param(b"\r\n" + PROBE + b"\r\n", b"200", id="after an empty line"),
        pytest.param(PROBE + b"no colon\r\n\r\n", b"400", id="malformed"),
        pytest.param(client_hello(), b"400", id="TLS on a plain port"),
        pytest.param(PROBE.replace(b"healthz", b"absent") + b"\r\n", b"404", id="no such path"),
    ],
)
async def test_headers_are_capped_and_bad_ones_are_not_logged(listen, caplog, sent, status):
    caplog.set_level(logging.WARNING)
    async with listen("probes") as port:
        assert (await answer_to(port, sent)).split()[1] == status
    assert caplog.records == []


@pytest.mark.parametrize("name", ["metrics", "tls"])
async def test_of_pipelined_requests_only_the_first_is_answered(listen, bulky, name):
    async with listen(name) as port:
        tls = trusting() if name == "tls" else None
        answer = await answer_to(port, (SCRAPE + b"\r\n") * 40, ssl=tls)
    assert (answer.count(b"HTTP/1.1 200"), bulky.asked) == (1, 1)
    assert b"\r\nConnection: close\r\n" in answer
    assert answer.endswith(b"bulky 1.0\n")


async def test_a_head_request_gets_no_body(listen):
    async with listen("probes") as port:
        answer = await answer_to(port, PROBE.replace(b"GET", b"HEAD") + b"\r\n")
    assert b"Content-Length: 3\r\n" in answer
    assert answer.endswith(b"\r\n\r\n")


async def test_a_client_that_has_closed_its_half_is_still_answered(listen):
    async with listen("probes") as port, crowding(port, 1, PROBE + b"\r\n") as [connection]:
        connection.shutdown(socket.SHUT_WR)
        assert (await asyncio.to_thread(connection.recv, 12)) == b"HTTP/1.1 200"


@pytest.mark.parametrize("framing", [b"Content-Length: 99999999", b"Transfer-Encoding: chunked"])
async def test_a_body_that_nobody_wants_is_not_read_for_long(listen, framing):
    head = PROBE + b"Content-Encoding: gzip\r\n" + framing + b"\r\n\r\nffffff\r\n"
    sent = head + gzip.compress(bytes(2**20)) * 1000
    async with listen("probes") as port, crowding(port, 3, sent):
        await asyncio.sleep(0.2)
        assert server_sockets(port) == 0


async def test_scrapes_that_wait_together_share_an_encoding_and_none_is_stale(listen, bulky):
    async with listen("metrics") as port:
        with crowd(port, 100, SCRAPE + b"\r\n"):
            assert await status_of("metrics", port) == 200
        asked = bulky.asked
        assert asked <= 30
        assert (await answer_to(port, SCRAPE + b"\r\n")).endswith(b"bulky %d.0\n" % (asked + 1))


@virtual_time
async def test_strangers_tokens_do_not_hold_up_the_review_of_one_that_was_allowed(api):
    async def review(call):
        return await (hang if "stranger" in str(call.body) else allowed)(call)

    api.intercept, reviewer = review, AccessReviewer(api.client, "/metrics")
    assert await reviewer.review("Bearer good") == 200
    await asyncio.sleep(600)
    strangers = asyncio.gather(*(reviewer.review(f"Bearer stranger-{n}") for n in range(100)))
    await settle()
    asked = now()

    assert (await reviewer.review("Bearer good"), now()) == (200, asked)
    assert set(await strangers) == {500}
