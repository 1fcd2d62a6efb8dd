"""The reads that only `Report` makes are paid for like those of any drift check."""

from tests.e2e.scale.estate import Estate, routes
from tests.e2e.scale.test_sweep import REPOSITORIES, STRETCH, wait_for_rounds
from tests.support.waiting import eventually
from tests.undeclared.surveyor import collections_of


def test_report_is_free_while_nothing_changes_and_otherwise_keeps_to_the_budget(worlds):
    world = worlds.private(graphql_quota=10**6)
    estate = Estate(world, 2, REPOSITORIES)
    for each in estate.objects:
        # So that the check's own reads are free.
        world.edit(each, visibility="public", allowForking=None, vulnerabilityAlerts=None)
        world.edit(each, undeclared=dict.fromkeys(collections_of(each["kind"]), "Report"))
        hook = {"repository": each["spec"]["name"], "config": {"url": "https://ci.invalid"}}
        world.github.simulator.seed({"hooks": [hook]}, world.github.org)
    operator = estate.adopt(timers={"drift_interval": 0.5})
    wait_for_rounds(estate, 1)

    def paid(traffic):
        return routes(each for each in traffic.log() if each.charged and each.resource == "core")

    traffic = world.github_traffic()
    wait_for_rounds(estate, 2)

    assert routes(traffic.log())["/repo-N/hooks"] > 0
    assert paid(traffic) == {}

    world.github.configure(busy_hooks=True)  # No object has a hook, so only Report pays for these.
    estate.limit_quota(5000, 5000)
    eventually(lambda: operator.metrics(STRETCH).total(STRETCH) > 1)

    assert paid(traffic).keys() == {"/repo-N/hooks"}

    estate.limit_quota(5000, 100)
    world.wait_for_passes("GitHubProviderConfig", 2)
    estate.wait_idle()
    traffic = world.github_traffic()
    world.wait_for_passes("GitHubProviderConfig", 3)

    assert paid(traffic) == {}
    estate.wait_all_ready()
