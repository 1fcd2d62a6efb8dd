"""The operator at its default pace: work waits in line, in no worker, and is woken."""

from controller.github.pacing import READS_PER_MINUTE
from sandbox.github.effects import Hold
from tests.e2e.safety.estate import neighbour
from tests.support.waiting import becomes, eventually
from tests.support.world import reason

PACED = (f"--github-reads-per-minute={READS_PER_MINUTE}", "--github-writes-per-minute=120")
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
