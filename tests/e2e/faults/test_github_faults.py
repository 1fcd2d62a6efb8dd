"""Every way that GitHub can fail, met by every kind as it is created, edited and deleted.

The drift check is minutes away, so each recovery is the operator's own retry. The credentials and
the values are markers, and the `fleet` fixture looks for them in the debug log, in every status
and Event, and in the metrics.
"""

from collections import Counter
from functools import partial

from sandbox.github.effects import Drop, Hang, HugeHtml, NotJson, RateLimit, Respond, Truncate
from tests.e2e.faults.estate import Estate
from tests.e2e.model.fleet import MANY_WORKERS, side_by_side
from tests.support.world import message

LAG = 1.0
TIMERS = {"github_timeout": 3.0, "consistency_window": 3 * LAG}
FAILED_READS = 4
AN_HOUR = 3600
LONGEST_MESSAGE = 600


def injected(effect, *, reads=True):
    def arm(estate, among):
        faults = estate.inject(effect, among)
        if reads:
            faults.append(estate.world.github.inject(effect, write=False, times=FAILED_READS))
        return faults

    return arm


def echoing_the_request(estate, among):
    page = f"<h1>Bad gateway</h1><pre>{' '.join(estate.world.sensitive)}</pre>"
    return injected(Respond(502, page))(estate, among)


def revoking_tokens(estate, _among):
    estate.world.github.simulator.revoke_installation_tokens(estate.world.signer)
    return []


def nothing(_estate, _among):
    return []


def live_through(fleet, arm, **settings):
    estate = Estate(fleet.world(**settings))
    estate.wait_for_parents()
    for among, step, outcome in (
        (estate.things, estate.create, partial(estate.wait_until_settled, 0)),
        (estate.editable, estate.edit, partial(estate.wait_until_settled, 1)),
        (estate.things, estate.delete, estate.wait_until_gone),
    ):
        faults = arm(estate, among)
        step()
        outcome()
        assert all(fault.hits() for fault in faults), "a fault met no request"
    assert estate.world.github.state()["teams"].keys() == {"core"}
    return estate.world


def live_through_each(fleet, scenarios):
    fleet.start(MANY_WORKERS, timers=TIMERS, wait=False)
    return side_by_side(
        {
            name: partial(live_through, fleet, arm, **settings)
            for name, (arm, settings) in scenarios.items()
        }
    )


def test_every_kind_outlives_answers_that_are_errors_or_not_githubs(fleet):
    worlds = live_through_each(
        fleet,
        {
            "a 502 that echoes the request": (echoing_the_request, {}),
            "a megabyte of HTML": (injected(HugeHtml()), {}),
            "a proxy's 200": (injected(NotJson()), {}),
            "a proxy's 404": (injected(NotJson(404)), {}),
            "a hang": (injected(Hang()), {}),
        },
    )

    messages = [message(stored) for stored in worlds["a megabyte of HTML"].history()]
    assert any("502" in text for text in messages)
    assert all(len(text) < LONGEST_MESSAGE and "<" not in text for text in messages)


def test_every_kind_outlives_a_write_that_happened_unseen(fleet):
    worlds = live_through_each(
        fleet,
        {
            "a lost answer": (injected(Drop(applied=True)), {}),
            "a 500 after the write": (injected(Respond(500, applied=True)), {}),
            "a body cut short": (injected(Truncate()), {}),
            "broken JSON": (injected(Truncate(clean=True)), {}),
            "lag": (nothing, {"read_lag": LAG}),
            "a lost answer and lag": (injected(Drop(applied=True)), {"read_lag": LAG}),
        },
    )

    for name in worlds.keys() - {"a lost answer and lag"}:
        writes = worlds[name].all_traffic.log(write=True)
        # Secrets are sealed afresh, so their bodies differ. A 404 is a write that lag refused.
        sent = Counter((r.method, r.path, str(r.body)) for r in writes if r.status != 404)
        assert [write for write, times in sent.items() if times > 1] == [], name


def test_every_kind_outlives_limits_revoked_app_tokens_and_a_skewed_clock(fleet):
    def limited(effect):
        return lambda estate, _: [estate.world.github.inject(effect, write=True, skip=5)]

    worlds = live_through_each(
        fleet,
        {
            # The reset time is by GitHub's clock. Read by ours, it is an hour away.
            "primary, GitHub ahead": (limited(RateLimit("primary")), {"clock_skew": AN_HOUR}),
            "secondary": (limited(RateLimit("secondary", status=429)), {}),
            "content": (limited(RateLimit("content")), {}),
            "revoked, GitHub ahead": (revoking_tokens, {"app": True, "clock_skew": AN_HOUR}),
            "abuse, GitHub behind": (
                limited(RateLimit("abuse")),
                {"app": True, "clock_skew": -AN_HOUR},
            ),
        },
    )

    minted = [r for r in worlds["revoked, GitHub ahead"].all_traffic.log() if r.status == 201]
    assert sum(r.path.endswith("/access_tokens") for r in minted) == 4
    events = "github_platform_operator_github_rate_limit_events_total"
    assert fleet.stage.operators[0].metrics(events).total(events) == 12


def test_a_limited_credential_is_silent_until_its_pause_ends_and_holds_up_no_other(fleet):
    """With one worker for each kind, so that a worker left waiting would show."""
    pause = 6
    fleet.start("--max-concurrent-reconciles=1", wait=False)
    brief, long, free = (Estate(fleet.world()) for _ in range(3))
    limits = {brief: RateLimit("secondary", pause), long: RateLimit("primary", AN_HOUR)}
    traffic = {}
    for estate, limit in limits.items():
        estate.wait_for_parents()
        world = estate.world
        traffic[estate] = world.github_traffic()
        world.github.inject(limit, write=True)
        world.edit(estate.parents[0], description="The first to meet the limit")
        world.not_ready(estate.parents[0], "RateLimited")
        estate.create()
        world.request_pass(world.provider)

    free.create()

    free.wait_until_settled(0)
    brief.wait_until_settled(0)
    for manifest in long.manifests.values():
        long.world.not_ready(manifest, "RateLimited")
    for estate, limit in limits.items():
        log = traffic[estate].log()
        [refused] = [request for request in log if request.rate_limited]
        later = [r for r in log if r.cursor > refused.cursor]
        assert [r for r in later if r.started < refused.started + limit.seconds] == []
