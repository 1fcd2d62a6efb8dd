"""Branch protection under the running operator, which alone gives up on a change."""

from tests.kinds.branch_protection.case import BranchProtection
from tests.support.invariants import condition


def test_an_app_that_github_drops_is_reported_and_not_written_in_a_loop(solo):
    solo.start_operator(timers={"drift_interval": solo.github.short_drift_interval})
    case, github = BranchProtection(solo), solo.github
    app = github.simulator.register_app(github.org, public=True).slug
    case.prepare()

    case.apply(pushRestrictions={"actors": [{"appSlug": app}]})

    message = condition(case.reports("ChangeNotApplied"))["message"]
    assert f"cannot write to the repository, so check the app {app}" in message
    assert case.rules.held()["main"]["restrictsPushes"]
    traffic = github.traffic()
    solo.wait_for_passes(case.kind, 2)
    assert traffic.writes() == []

    github.configure(apps_that_write={app: ["*"]})
    solo.reconcile(case.manifest)

    case.settled()
    assert case.rules.held()["main"]["pushActorIds"] == [f"app {app}"]
