"""One operator, which checks for drift too seldom to matter, and the deliveries that it gets."""

import gzip
import http.client
import json
import math
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import pytest

from benchmark.drift import drifts
from controller.lifecycle.webhooks.receiver import MAX_BODY
from sandbox.crowd import crowd, still_open
from sandbox.github.effects import Respond
from tests.e2e.scale.estate import WEBHOOK_SECRET, Estate
from tests.e2e.scale.hooks import Hook, head, signed
from tests.support.fixtures import Worlds
from tests.support.waiting import becomes, eventually

ACCEPTED, IGNORED, DROPPED = (202, "accepted"), (202, "ignored"), (202, "dropped")
DELIVERIES = "github_platform_operator_webhook_deliveries_total"
CHUNKED = "Transfer-Encoding: chunked"
ABOUT_A_REPOSITORY = json.dumps({"repository": {"name": "repo-3"}}).encode()


@pytest.fixture(scope="module")
def hook():
    return Hook()


@pytest.fixture(scope="module")
def running(request, hook, needs_control_plane):
    with closing(Worlds(request)) as worlds:
        estate = Estate(worlds.private(invitations=False))
        estate.adopt(hook.flag)
        yield estate
        worlds.check()


@pytest.fixture
def estate(running):
    running.wait_idle()
    return running


def things(estate):
    """As payloads name them: repo-0, and some of what is in it."""
    state = estate.world.github.state()
    repository = state["repositories"]["repo-0"]
    return {
        "repository": {"id": repository["id"], "name": "renamed-since"},
        "repository_ruleset": {"id": repository["rulesets"]["main"]["id"]},
        "team": {"id": state["teams"]["team-0"]["id"], "slug": "team-0"},
        "member": {"id": state["members"]["user-0"]["id"], "login": "user-0"},
        "membership": {"user": {"id": state["members"]["user-0"]["id"], "login": "user-0"}},
    }


@pytest.mark.parametrize(
    ("event", "parts", "kind"),
    [
        ("repository", "repository", "GitHubRepository"),
        ("security_and_analysis", "repository", "GitHubRepository"),
        ("repository_ruleset", "repository repository_ruleset", "GitHubRepositoryRuleset"),
        ("member", "repository member", "GitHubRepositoryCollaborator"),
        ("organization", "membership", "GitHubOrganizationMember"),
        ("membership", "team member", "GitHubTeamMembership"),
        ("team", "team", "GitHubTeam"),
        ("team", "team repository", "GitHubRepositoryTeamAccess"),
        ("team_add", "team repository", "GitHubRepositoryTeamAccess"),
    ],
)
def test_an_event_causes_one_read_only_pass_over_the_object_concerned(
    estate, hook, event, parts, kind
):
    payload = {part: things(estate)[part] for part in parts.split()}
    before, traffic = estate.passes(), estate.world.github_traffic()

    assert hook.deliver(event, action="deleted", **payload) == ACCEPTED

    eventually(lambda: estate.passes() != before)
    estate.wait_idle()
    assert estate.passes() - before == Counter([kind])
    paths = traffic.requests(provider_checks=False)
    assert paths
    assert not [path for path in paths if any(f"-{n}/" in f"{path}/" for n in (1, 2, 3))]
    assert traffic.writes() == []


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("ping", {"zen": "Keep it logically awesome."}),
        ("push", {"repository": {"name": "repo-0"}}),
        ("repository", {"repository": {"id": 1, "name": "unmanaged"}}),
        ("repository", {"repository": {"name": "repo-0"}, "organization": {"login": "another"}}),
    ],
)
def test_an_event_about_nothing_managed_is_ignored(estate, hook, event, payload):
    assert hook.deliver(event, **payload) == IGNORED


@pytest.mark.parametrize("body", [ABOUT_A_REPOSITORY, b"not JSON"])
@pytest.mark.parametrize("sign", [lambda _: "", lambda b: signed(b, "wrong"), lambda _: "sha256=é"])
def test_a_bad_signature_is_refused_whatever_the_body(estate, hook, body, sign):
    def refused():
        return estate.world.operator.metrics(DELIVERIES).total(DELIVERIES, result="refused")

    before = refused()

    assert hook.post(body, sign(body))[0] == http.client.UNAUTHORIZED
    assert refused() == before + 1


@pytest.mark.parametrize("body", [b"not JSON", b"[]", b"\xff", b'{"a":' * 50_000], ids=range(4))
def test_a_signed_body_that_is_no_event_is_refused(estate, hook, body):
    assert hook.post(body, signed(body)) == (400, "the body is not a GitHub event")


def test_the_body_is_capped(estate, hook):
    largest = b"{}".ljust(MAX_BODY)

    assert hook.post(largest, signed(largest)) == IGNORED
    assert hook.post(largest + b" ", signed(largest + b" "))[0] == 413
    assert hook.post(iter([largest, b" "]), signed(largest + b" "))[0] == 413  # chunked


@pytest.mark.parametrize(
    ("size", "sent", "most"),
    [
        pytest.param(40, head(f"Content-Length: {MAX_BODY}") + bytes(MAX_BODY - 1), 16, id="large"),
        pytest.param(
            40, head(CHUNKED) + b"fffff\r\n" + bytes(MAX_BODY - 9), 16, id="large and chunked"
        ),
        pytest.param(600, head("Content-Length: 9") + b"half", 512, id="small"),
        pytest.param(600, head()[:-2], 512, id="unfinished headers"),
    ],
)
def test_stalled_uploads_make_way_for_a_signed_delivery(estate, hook, size, sent, most):
    largest = b"{}".ljust(MAX_BODY)

    with crowd(hook.port, size, sent) as connections:
        assert hook.post(largest, signed(largest)) == IGNORED
        assert hook.deliver("ping") == IGNORED
        assert still_open(connections) <= most
        assert estate.world.operator.probe("/healthz")[0] == 200


def test_unfinished_headers_cost_little_memory(estate, hook):
    status = Path(f"/proc/{estate.world.operator.pid}/status")
    if not status.exists():
        pytest.skip("memory is read from /proc")
    padding = "".join(f"X-{number}: {'a' * 8000}\r\n" for number in range(120))

    def resident():
        return int(re.search(r"VmRSS:\s*(\d+)", status.read_text())[1]) / 1024

    before = resident()
    with crowd(hook.port, 200, f"POST /webhook HTTP/1.1\r\n{padding}".encode()):
        assert hook.deliver("ping") == IGNORED
        assert resident() - before < 30


def test_a_burst_of_signed_deliveries_is_taken_whole(estate, hook):
    body = b"{}".ljust(MAX_BODY // 4)
    with ThreadPoolExecutor(40) as pool:
        assert set(pool.map(lambda _: hook.post(body, signed(body)), range(200))) == {IGNORED}


def test_what_cannot_be_a_delivery_is_refused_before_its_body_comes(estate, hook):
    assert hook.send(head("Content-Length: 9", signature="sha256=short")) == 401
    assert hook.send(head(f"Content-Length: {MAX_BODY + 1}")) == 413
    assert hook.post(bytes(25_000_000), signed(b""))[0] == 413  # as large as GitHub sends


@pytest.mark.parametrize(("chunk", "status"), [(1000, 202), (1, 413)])
def test_a_body_may_come_in_chunks_but_not_in_crumbs(estate, hook, chunk, status):
    body = b"{}".ljust(100_000)
    pieces = (b"%x\r\n%b\r\n" % (chunk, body[n : n + chunk]) for n in range(0, len(body), chunk))
    sent = head(CHUNKED, signature=signed(body)) + b"".join(pieces) + b"0\r\n\r\n"

    assert hook.send(sent) == status


def test_a_compressed_body_is_not_unpacked(estate, hook):
    packed, encoding = gzip.compress(b"{}"), {"Content-Encoding": "gzip"}

    assert hook.post(packed, signed(b"{}"), **encoding)[0] == 401
    assert hook.post(packed, signed(packed), **encoding)[0] == 400


def test_a_form_encoded_delivery_is_understood(estate, hook):
    body, before = urlencode({"payload": ABOUT_A_REPOSITORY}).encode(), estate.passes()
    form = {"Content-Type": "application/x-www-form-urlencoded"}

    assert hook.post(body, signed(body), **form) == ACCEPTED
    becomes(lambda: estate.passes() - before, Counter(["GitHubRepository"]))


def test_githubs_own_events_repair_drift_and_the_repairs_cause_no_loop(estate, hook):
    github, traffic = estate.world.github, estate.world.github_traffic()
    made = [d for d in drifts(estate.workload, estate.owner, range(3), 0) if d.sends_event]
    github.simulator.set_webhook(github.org, hook.url, WEBHOOK_SECRET)

    for drift in made:
        drift.make()

    becomes(lambda: [d.kind for d in made if not d.repaired_at(traffic.log())], [])
    becomes(lambda: {each.status for each in github.simulator.deliveries(github.org)}, {202})
    assert len(github.simulator.deliveries(github.org)) >= 2 * len(made)  # the repairs' own too
    for drift in made:  # a pass after each echo
        estate.world.settled_quietly(estate.object(drift.kind, drift.name))
    assert len(traffic.writes()) == len(made)
    github.simulator.set_webhook(github.org, None)


def test_a_flood_does_not_hurry_an_object_that_is_failing(estate, hook):
    world, failing = estate.world, estate.object("GitHubRepository", "repo-1")
    world.github.inject(Respond(500), method="PATCH", times=None)
    world.edit(failing, description="Refused")
    world.not_ready(failing, "ReconciliationFailed")
    traffic, started = world.github_traffic(), time.monotonic()

    for _ in range(200):
        assert hook.deliver("repository", repository={"name": "repo-1"}) == ACCEPTED

    # The backoff begins at 0.75 s and doubles.
    assert len(traffic.writes()) <= 2 + math.log2(1 + time.monotonic() - started)
    world.github.simulator.clear_faults(world.github.org)
    world.reconcile(failing)
    world.ready(failing)


def test_a_flood_cannot_spend_the_reserve(estate, hook):
    world, limit = estate.world, 200
    estate.limit_quota(limit, 46)
    world.reconcile(world.provider)

    def flood():
        names = estate.workload.repositories
        return {hook.deliver("repository", repository={"name": name}) for name in names}

    becomes(flood, {DROPPED})
    estate.wait_idle()
    before = estate.passes()

    assert set().union(*(flood() for _ in range(50))) == {DROPPED}
    estate.wait_idle()
    # A look that was accepted just before may have been waiting out its second.
    assert (estate.passes() - before).total() <= len(estate.workload.repositories)
    assert limit / 10 < estate.quota_left() <= 40
    edited = estate.object("GitHubRepository", "repo-3")
    world.edit(edited, description="In spite of the flood")
    world.ready(edited, "RepositoryUpdated")
    world.github.configure(primary_limits=False)
    world.reconcile(world.provider)


def test_a_suspended_provider_ignores_events(estate, hook):
    world = estate.world
    world.suspend(world.provider)
    estate.wait_idle()
    traffic = world.github_traffic()

    assert hook.deliver("repository", repository={"name": "repo-0"}) == IGNORED

    estate.wait_idle()
    assert traffic.requests() == []
    world.resume(world.provider)
    estate.wait_all_ready()
