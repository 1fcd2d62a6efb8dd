import asyncio
import json
import ssl
import subprocess
import sys
import tempfile

import aiohttp
import pytest
from prometheus_client import generate_latest

from controller.kube.errors import Forbidden
from controller.runtime.access import CACHE_SIZE, AccessReviewer
from controller.runtime.certificates import self_signed
from controller.runtime.controller import Controller
from controller.runtime.leader import Elector
from controller.runtime.servers import ServerError, metrics_server, parse_address, probe_server
from sandbox.tools import tool
from tests.runtime.fake_api import failing, hang
from tests.support.clock import now, virtual_time

ANY_PORT = "127.0.0.1:0"
USER = {"username": "user-1", "uid": "7", "groups": ["readers"], "extra": {"scope": ["a"]}}


async def fetch(url, **options):
    async with aiohttp.ClientSession() as session, session.get(url, **options) as response:
        return response.status, await response.text()


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        (":8081", (None, 8081)),
        ("127.0.0.1:8081", ("127.0.0.1", 8081)),
        ("[::1]:8081", ("::1", 8081)),
        ("localhost:0", ("localhost", 0)),
        ("0", None),
    ],
)
def test_addresses_are_written_as_in_go(text, parsed):
    assert parse_address(text) == parsed


@pytest.mark.parametrize(
    "text", ["8081", "::1:8081", ":70000", ":http", "http://a:1", "a:", ":1\n"]
)
def test_a_bad_address_is_refused_with_examples(text):
    with pytest.raises(ValueError, match="is not a bind address: write :8081"):
        parse_address(text)


async def test_readiness_says_what_it_waits_for_and_liveness_does_not_wait():
    waiting = ["caches", "2 objects"]
    async with probe_server(ANY_PORT, waiting_for=lambda: waiting) as port:
        url = f"http://127.0.0.1:{port}"
        assert await fetch(f"{url}/healthz") == (200, "ok\n")
        assert await fetch(f"{url}/readyz") == (503, "not ready\n")
        verbose = "not ready\nwaiting for: caches\nwaiting for: 2 objects\n"
        assert await fetch(f"{url}/readyz?verbose") == (503, verbose)
        assert (await fetch(f"{url}/metrics"))[0] == 404
        waiting.clear()
        assert await fetch(f"{url}/readyz") == (200, "ok\n")


async def test_a_port_in_use_is_named():
    async with probe_server(ANY_PORT, waiting_for=list) as port:
        with pytest.raises(ServerError, match=f"probes on 127.0.0.1:{port}: Address already in"):
            async with probe_server(f"127.0.0.1:{port}", waiting_for=list):
                pass


async def test_a_server_that_is_off_needs_no_certificate(api, registry):
    async with metrics_server("0", registry, secure=True, client=api.client, cert_dir="?") as port:
        assert port is None


async def test_open_metrics_have_the_runtimes_series_and_no_created_ones(api, registry, metrics):
    Controller("thing", hang, workers=1, metrics=metrics)
    async with metrics_server(ANY_PORT, registry, secure=False, client=api.client) as port:
        status, text = await fetch(f"http://127.0.0.1:{port}/metrics")
    assert (status, api.calls) == (200, [])
    assert 'workqueue_depth{controller="thing",name="thing",priority="0"} 0' in text
    assert text.count("controller_runtime_reconcile_time_seconds_bucket") == 41
    assert "process_resident_memory_bytes" in text or sys.platform != "linux"
    assert "_created" not in text


def test_promtool_finds_no_fault_in_the_series(api, registry, metrics):
    Controller("thing", hang, workers=1, metrics=metrics)
    Elector(api.client, name="lock", namespace="default", metrics=metrics)
    command = [tool("promtool"), "check", "metrics"]
    done = subprocess.run(command, input=generate_latest(registry), capture_output=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, b"")


async def presented(port):
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    _, writer = await asyncio.open_connection("127.0.0.1", port, ssl=context)
    der = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
    writer.close()
    await writer.wait_closed()
    return ssl.DER_cert_to_PEM_cert(der).encode()


async def test_a_self_signed_certificate_needs_no_writable_folder(api, registry, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/absent")
    async with metrics_server(ANY_PORT, registry, secure=True, client=api.client) as port:
        assert await fetch(f"https://127.0.0.1:{port}/metrics", ssl=False) == (
            401,
            "Unauthorized\n",
        )


async def test_a_mounted_certificate_is_reloaded_once_both_files_match(api, registry, tmp_path):
    def server():
        return metrics_server(
            ANY_PORT, registry, secure=True, client=api.client, cert_dir=str(tmp_path)
        )

    certificate, key = tmp_path / "tls.crt", tmp_path / "tls.key"
    (old, old_key), (new, new_key) = self_signed(), self_signed()
    with pytest.raises(ServerError, match=r"No such file or directory: .*tls\.crt"):
        server()
    certificate.write_bytes(old)
    key.write_bytes(new_key)
    with pytest.raises(ServerError, match="not a matching pair"):
        server()
    key.write_bytes(old_key)
    async with server() as port:
        certificate.write_bytes(new)
        assert await presented(port) == old
        key.unlink()
        assert await presented(port) == old
        key.write_bytes(new_key)
        assert await presented(port) == new


def reviews(*, authenticated=True, allowed=True):
    async def answer(call):
        status = {"authenticated": authenticated, "user": USER, "allowed": allowed}
        return json.dumps({"status": status}).encode()

    return answer


@virtual_time
async def test_the_whole_user_goes_to_the_access_review(api):
    api.intercept = reviews()
    assert await AccessReviewer(api.client, "/metrics").review("Bearer t0ken") == 200
    token, access = (call.body["spec"] for call in api.calls)
    assert token == {"token": "t0ken"}
    assert access.pop("nonResourceAttributes") == {"verb": "get", "path": "/metrics"}
    assert list(access.values()) == list(USER.values())


@pytest.mark.parametrize("header", ["", "Bearer ", "Basic dXNlcg==", "Bearer \udcff"])
@virtual_time
async def test_a_missing_token_is_refused_with_no_review(api, header):
    assert await AccessReviewer(api.client, "/metrics").review(header) == 401
    assert api.calls == []


@pytest.mark.parametrize(
    ("verdict", "status", "access_reviews"),
    [
        ({}, 200, [0, 300]),
        ({"allowed": False}, 403, list(range(0, 301, 30))),
        ({"authenticated": False}, 401, []),
    ],
)
@virtual_time
async def test_each_answer_is_cached_for_its_own_time(api, verdict, status, access_reviews):
    api.intercept = reviews(**verdict)
    reviewer = AccessReviewer(api.client, "/metrics")
    while now() <= 300:
        assert await reviewer.review("Bearer t0ken") == status
        await asyncio.sleep(10)
    assert [c.at for c in api.calls if c.plural == "tokenreviews"] == list(range(0, 301, 60))
    assert [c.at for c in api.calls if c.plural == "subjectaccessreviews"] == access_reviews


@pytest.mark.parametrize(("fault", "after"), [(hang, 10), (failing(Forbidden(403, "t0ken")), 0)])
@virtual_time
async def test_an_unavailable_review_fails_closed_and_is_not_cached(api, logs, fault, after):
    reviewer = AccessReviewer(api.client, "/metrics")
    api.intercept = fault
    assert (await reviewer.review("Bearer t0ken"), now()) == (500, after)
    assert len(logs) == 1
    assert "t0ken" not in str(logs)
    api.intercept = reviews()
    assert await reviewer.review("Bearer t0ken") == 200


@virtual_time
async def test_the_caches_are_bounded_and_hold_no_token(api):
    api.intercept = reviews()
    reviewer = AccessReviewer(api.client, "/metrics")
    for number in range(CACHE_SIZE + 10):
        await reviewer.review(f"Bearer t0ken-{number}")
    for cache in (reviewer._users, reviewer._decisions):
        assert len(cache) == CACHE_SIZE
        assert "t0ken" not in repr(dict(cache))
