"""A delivery that lands on a standby."""

import signal

from tests.e2e.scale.estate import ONE_ROUND, Estate
from tests.e2e.scale.hooks import Hook
from tests.support.waiting import PATIENCE, becomes

DELIVERIES = "github_platform_operator_webhook_deliveries_total"
LEADER = "leader_election_master_status"
RELAYED = (202, "relayed")


def test_it_reaches_the_leader_and_outlasts_a_handover(worlds):
    world = worlds.private()
    estate = Estate(world, kinds={"GitHubRepository"})
    flags = ("--leader-elect", f"--leader-election-namespace={world.namespace}")
    hooks = {"leader": Hook(), "standby": Hook()}
    leader = estate.adopt(*flags, hooks["leader"].flag)
    standby = world.start_operator(*flags, hooks["standby"].flag, timers=ONE_ROUND)
    standby.wait_ready()
    path = estate.owner.repository("repo-0")

    estate.owner("PATCH", path, {"description": "Changed by hand"})
    assert hooks["standby"].deliver("repository", repository={"name": "repo-0"}) == RELAYED

    becomes(lambda: estate.owner("GET", path)["description"], "As declared")
    assert leader.metrics(DELIVERIES).total(DELIVERIES, result="accepted") == 1

    # A new leader checks everything once, so a repair would prove nothing. A second read does:
    # the first round reads in bulk, and only a prompted pass reads one repository exactly.
    leader.send(signal.SIGTERM)
    assert leader.wait(PATIENCE) == 0
    traffic = world.github_traffic()
    status, _ = hooks["standby"].deliver("repository", repository={"name": "repo-0"})

    assert status == 202
    becomes(lambda: standby.metrics(LEADER).total(LEADER), 1)
    exact = f"GET /repositories/{estate.owner('GET', path)['id']}"
    # Once or twice: a delivery that lands during the first pass prompts that pass and another.
    becomes(lambda: {each for each in traffic.requests() if "/repositories/" in each}, {exact})
