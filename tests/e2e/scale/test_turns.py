"""The operator at its default pace: work waits in line, in no worker, and is woken."""

import itertools

import pytest

from controller.github.pacing import READS_PER_MINUTE
from sandbox.github.effects import Hold, Respond
from tests.e2e.safety.estate import neighbour
from tests.support.large import large
from tests.support.waiting import becomes, eventually
from tests.support.world import reason

PACED = (f"--github-reads-per-minute={READS_PER_MINUTE}", "--github-writes-per-minute=120")
AT_GITHUBS_PACE = (PACED[0], "--github-writes-per-minute=60")
BULK = 40


def seeded(world, count):
    names = [f"bulk-{number}" for number in range(count)]
    world.github.simulator.seed({"repositories": names}, world.github.org)
    return [world.new.repository(name, visibility="public") for name in names]


def test_a_credential_whose_requests_hang_holds_up_no_other(solo, worlds):
    other = worlds.private()
    solo.start_operator(*PACED)
    other.establish(other.credential, other.provider)
    solo.ready(solo.provider)
    bulk = seeded(solo, BULK)

    with solo.github.inject(Hold(), path="/repos/|/graphql", times=None) as hanging:
        solo.apply(*bulk)
        hanging.wait()
        other.establish(other.new.repository())
        # Only a reconcile that has been turned away can say so.
        eventually(lambda: "RateLimited" in {reason(solo.kube.get(each)) for each in bulk})
        hanging.release()

    for each in bulk:
        solo.ready(each)


def test_going_private_and_a_lone_edit_overtake_a_bulk_edit_that_is_prompted_again(solo, worlds):
    worlds.leaves_work_undone = True
    tenant = neighbour(solo)
    *bulk, exposed = seeded(solo, BULK)
    lone = tenant.new.team()
    solo.start_operator(*PACED)
    solo.apply(*bulk, exposed)
    tenant.apply(lone)
    for each in (*bulk, exposed, lone):
        solo.ready(each)
    traffic = solo.github_traffic()

    for number, each in enumerate(bulk):
        solo.edit(each, description="first")
        if number == BULK // 2:
            solo.edit(exposed, visibility="private")
    for each in bulk:
        solo.edit(each, description="second")
    before = len(traffic.writes())
    solo.edit(lone, description="lone")
    solo.ready(lone, "TeamUpdated")
    solo.ready(exposed, "RepositoryUpdated")

    order = [each.body for each in traffic.log(write=True)]
    assert order.index({"description": "lone"}) <= before + 8
    assert next(n for n, body in enumerate(order) if "description" not in body) <= before + 8
    assert len(order) < BULK


def test_an_edit_does_not_wait_for_a_hundred_that_github_refuses(solo, worlds):
    worlds.leaves_work_undone = True
    tenant = neighbour(solo)
    bulk, lone = seeded(solo, 100), tenant.new.team()
    unpaced = solo.start_operator()
    solo.apply(*bulk)
    tenant.establish(lone)
    for each in bulk:
        solo.ready(each)
    unpaced.stop()
    solo.start_operator(*AT_GITHUBS_PACE).wait_ready()
    solo.github.inject(Respond(422), method="PATCH", path="/repositories/", times=None)
    traffic = solo.github_traffic()

    for each in bulk:
        solo.edit(each, description="refused")
    eventually(lambda: len(traffic.writes()) > 18)
    before = len(traffic.writes())
    solo.edit(lone, description="lone")
    solo.ready(lone, "TeamUpdated")

    order = [each.body for each in traffic.log(write=True)]
    assert order.index({"description": "lone"}) <= before + 8


def test_creates_do_not_come_in_a_burst(solo):
    teams = [solo.new.team(f"team-{number}") for number in range(5)]
    solo.start_operator(*PACED)

    solo.apply(*teams)
    for each in teams:
        solo.ready(each)

    creates = [each.started for each in solo.all_traffic.log(write=True) if each.method == "POST"]
    assert max(creates) - min(creates) > 1  # at this pace they are half a second apart


@pytest.mark.parametrize("count", [pytest.param(150, marks=large)])
def test_a_secret_that_is_rotated_three_times_keeps_the_writes_going(solo, count):
    repositories, source = seeded(solo, count), solo.new.source("token", value="first")
    secrets = [solo.new.secret(it, source, meta=it["spec"]["name"]) for it in repositories]
    unpaced = solo.start_operator()
    solo.apply(source, *repositories, *secrets)
    for each in secrets:
        solo.ready(each)
    unpaced.stop()
    solo.start_operator(*AT_GITHUBS_PACE).wait_ready()
    traffic = solo.github_traffic()

    for number in range(3):
        sent = len(traffic.writes())
        version = solo.set_data(source, value=f"value {number}")["metadata"]["resourceVersion"]
        eventually(lambda sent=sent: len(traffic.writes()) >= sent + 25, timeout=120)

    def versions():
        return {solo.kube.get(it)["status"]["sourceSecretResourceVersion"] for it in secrets}

    becomes(versions, {version}, timeout=600)

    times = [each.started for each in traffic.log(write=True)]
    assert max(later - earlier for earlier, later in itertools.pairwise(times)) < 15


@pytest.mark.parametrize("count", [pytest.param(500, marks=large)])
def test_a_tenants_refused_creates_leave_some_of_the_hour_to_others(solo, worlds, count):
    worlds.leaves_work_undone = True
    tenant = neighbour(solo)
    solo.github.inject(Respond(422), method="POST", path="/teams$", times=None)
    solo.start_operator("--github-writes-per-minute=6000")
    tenant.apply(*(tenant.new.team(f"team-{number}") for number in range(count)))

    def turned_away():
        teams = solo.kube.items(solo.provider["apiVersion"], "GitHubTeam", tenant.namespace)
        spent = len(solo.all_traffic.writes()) > 450
        return spent and all(map(reason, teams)) and "RateLimited" in set(map(reason, teams))

    eventually(turned_away)
    solo.establish(solo.new.repository())


def test_checks_go_on_when_another_tool_has_spent_the_quota(worlds):
    world = worlds.private(primary_limits=True)
    world.apply(world.credential, world.provider)
    bulk = [each | {"spec": each["spec"] | {"visibility": "private"}} for each in seeded(world, 8)]
    world.start_operator(timers={"drift_interval": 1.0})
    world.apply(*bulk)
    for each in bulk:
        world.ready(each)
    world.github.simulator.set_quota(world.github.credential, 450)
    world.reconcile(world.provider)

    world.github.rest("PATCH", f"/repos/{world.github.login}/bulk-3", {"private": False})

    becomes(lambda: world.github.state()["repositories"]["bulk-3"]["private"], True)
