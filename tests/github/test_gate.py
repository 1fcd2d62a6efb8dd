"""The gate closes for as long as GitHub says, and never makes a caller wait."""

import asyncio

import pytest
from prometheus_client import CollectorRegistry

from controller.github.classify import Limit
from controller.github.errors import RateLimited, Unavailable
from controller.github.gate import CORE, GRAPHQL, OUTAGE_PATHS, Gate
from controller.github.metrics import GitHubMetrics
from controller.github.pacing import Rates
from tests.github.responses import quota, response
from tests.support.clock import virtual_time

UNNAMED = Limit("secondary", None)


def new_gate():
    return Gate(Rates(), GitHubMetrics(CollectorRegistry()))


def is_open(gate, resource=CORE):
    try:
        gate.check(resource)
    except (RateLimited, Unavailable):
        return False
    return True


async def seconds_closed(gate):
    waited = 0
    while not is_open(gate):
        await asyncio.sleep(1)
        waited += 1
    return waited


@virtual_time
async def test_a_closed_gate_says_how_long_is_left_and_then_opens():
    gate = new_gate()
    assert gate.note_limit(CORE, Limit("secondary", 30)).seconds == 30
    await asyncio.sleep(10)

    with pytest.raises(RateLimited) as refusal:
        gate.check(CORE)

    assert refusal.value.seconds == 20
    assert await seconds_closed(gate) == 20


@virtual_time
async def test_a_shorter_limit_never_cuts_a_pause_short():
    gate = new_gate()
    gate.note_limit(CORE, Limit("primary", 100))
    gate.note_limit(CORE, Limit("secondary", 5))
    gate.note_response(CORE, "/late", response(200, **quota(4000, 10)))

    assert await seconds_closed(gate) == 100


@virtual_time
async def test_an_unnamed_pause_doubles_on_each_repeat_until_five_minutes_pass_without_one():
    gate, pauses = new_gate(), []
    for _ in range(6):
        for _in_flight in range(3):
            gate.note_limit(CORE, UNNAMED)
        pauses.append(await seconds_closed(gate))
        # While writes are blocked, the read before each one still works.
        gate.note_response(CORE, "/", response(200))
    await asyncio.sleep(301)

    assert pauses == [60, 120, 240, 480, 900, 900]
    assert gate.note_limit(CORE, UNNAMED).seconds == 60


@virtual_time
async def test_spending_the_last_request_pauses_until_just_after_the_reset():
    gate = new_gate()
    gate.note_response(CORE, "/", response(200, **quota(0, reset_in=40)))

    assert gate.quota().remaining == 0
    assert await seconds_closed(gate) == 41
    assert gate.quota() is None


@virtual_time
async def test_no_headers_means_no_limit():
    gate = new_gate()
    gate.note_response(CORE, "/", response(200))

    assert is_open(gate)
    assert gate.quota() is None


@pytest.mark.parametrize(
    ("resource", "kind", "rest_stays_open"),
    [(GRAPHQL, "primary", True), (GRAPHQL, "secondary", False), (CORE, "primary", False)],
)
@virtual_time
async def test_only_graphqls_own_quota_leaves_rest_open(resource, kind, rest_stays_open):
    gate = new_gate()
    gate.note_limit(resource, Limit(kind, 60))

    assert not is_open(gate, GRAPHQL)
    assert is_open(gate, CORE) == rest_stays_open


@pytest.mark.parametrize(("asked", "granted"), [(0, 1), (10**9, 3700)])
@virtual_time
async def test_an_absurd_wait_is_brought_within_bounds(asked, granted):
    assert new_gate().note_limit(CORE, Limit("secondary", asked)).seconds == granted


@virtual_time
async def test_one_broken_object_or_a_heavy_query_is_no_outage():
    gate = new_gate()
    for n in range(100):
        gate.note_response(CORE, "/repos/acme/broken", response(500))
        gate.note_response(GRAPHQL, f"/{n}", response(502))

    assert is_open(gate)


@virtual_time
async def test_an_outage_rests_ever_longer_until_github_answers():
    gate, rests = new_gate(), []

    def fail_everywhere():
        for n in range(2 * OUTAGE_PATHS):
            gate.note_failure(f"/{n}")

    for _ in range(7):
        fail_everywhere()
        rests.append(await seconds_closed(gate))
    gate.note_response(CORE, "/", response(404))
    fail_everywhere()

    assert rests == [1, 2, 4, 8, 16, 30, 30]
    assert await seconds_closed(gate) == 1


@virtual_time
async def test_reading_the_stretch_changes_nothing():
    """A metrics scrape reads it, and must not steer the drift checks."""
    gate = new_gate()
    gate.note_response(CORE, "/", response(200, **quota(remaining=600, reset_in=3000)))
    for _ in range(100):
        gate.budget.note_recurring_cost()
    assert [gate.stretch, gate.stretch] == [1, 1]

    stretched = gate.revise_stretch()
    assert stretched > 1
    await asyncio.sleep(3600)
    assert [gate.stretch, gate.stretch] == [stretched, stretched]
    assert gate.revise_stretch() == 1


@pytest.mark.parametrize(("status", "paused"), [(401, False), (404, True)])
@virtual_time
async def test_the_spent_quota_on_a_401_is_not_the_credentials(status, paused):
    gate = new_gate()

    gate.note_response(CORE, "/", response(status, **quota(remaining=0, reset_in=3000)))

    assert (gate.paused_for() > 0, gate.quota() is not None) == (paused, paused)
