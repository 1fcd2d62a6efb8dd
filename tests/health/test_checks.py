"""Each health check turns and recovers, and an administrator can tune the verdict.

GitHubReachable and DriftChecksCurrent turn and recover in `test_phases`, through an outage.
"""

from datetime import datetime

import pytest

from controller.api.operator_status import OperatorSpec
from controller.health.checks import Evidence, run_checks
from controller.health.survey import Survey
from sandbox.github.effects import Hold, RateLimit
from sandbox.kube import ApiError
from tests.health.helpers import (
    BRISK,
    check_of,
    crd_of,
    invalid_ruleset,
    outage,
    refusal,
    without_crd,
)
from tests.support.invariants import condition
from tests.support.manifests import name_of
from tests.support.waiting import PATIENCE, eventually


def probes(world):
    return [world.operator.probe(path)[0] for path in ("/healthz", "/readyz")]


def test_a_refused_credential_or_a_spent_quota_fails_its_check_and_no_probe(solo, health):
    solo.start_operator().wait_ready()
    health.says("Healthy", True, "ChecksPass")

    solo.set_data(solo.credential, token="not-a-token")
    health.fails("CredentialsAccepted", f"{name_of(solo.provider)} (CredentialsRejected)")
    assert health.says("Healthy", False)["reason"] == (
        "NotCredentialsAccepted,NotDegradedWithinTolerance"
    )
    assert probes(solo) == [200, 200]
    solo.suspend(solo.provider)
    health.recovers("CredentialsAccepted")
    solo.set_data(solo.credential, token=solo.github.token)
    solo.resume(solo.provider)
    solo.ready(solo.provider)

    solo.github.inject(RateLimit("primary", 3600), write=True)
    solo.apply(team := solo.new.team())
    health.fails("QuotaAvailable", name_of(solo.provider))
    assert probes(solo) == [200, 200]
    fresh = solo.github.simulator.create_token(solo.github.org, user=f"{solo.github.login}-other")
    solo.set_data(solo.credential, token=fresh.value)
    solo.ready(team)
    health.recovers("QuotaAvailable")


def test_max_degraded_and_ignored_checks_tune_healthy(solo, health):
    name = "DegradedWithinTolerance"
    broken = [invalid_ruleset(solo, f"broken-{n}") for n in range(2)]
    solo.apply(*broken, solo.new.team())
    solo.start_operator().wait_ready()
    health.fails(name, f"0 allowed: GitHubRepositoryRuleset {solo.namespace}/broken-0 and 1 more")

    # Two of the four objects are Degraded.
    for tolerated, healthy in [(2, True), (1, False), ("50%", True), ("49.9%", False)]:
        health.configure(maxDegraded=tolerated)
        assert condition(health.wait(bool), "Healthy")["status"] == str(healthy), tolerated

    health.configure(maxDegraded=None, ignoredChecks=["Degraded"])
    health.says("Healthy", False, name, "there is no check named Degraded")
    health.configure(ignoredChecks=[name])
    health.says("Healthy", True, f"ignored: {name}")
    result = check_of(health.get(), name)
    assert (result["passing"], result["ignored"]) == (False, True)
    assert health.gauge("health_check", check=name) == [0]
    assert health.gauge("health_check_ignored", check=name) == [1]

    health.configure(ignoredChecks=None)
    health.fails(name)
    solo.delete(*broken)
    health.recovers(name)

    for mistake in (-1, 1.5, "5", "101%", "many"):
        with pytest.raises(ApiError, match="maxDegraded"):
            health.configure(maxDegraded=mistake)


def test_a_refused_deletion_is_stuck_and_a_destructive_one_holds_upgrades(solo, health):
    solo.start_operator()
    doomed, kept = solo.new.team(deletionPolicy="Delete"), solo.new.repository()
    solo.establish(doomed, kept)
    health.says("Upgradeable", True)

    with solo.github.inject(Hold(), method="DELETE", times=None) as held:
        solo.kube.delete(doomed)
        held.wait()
        health.says("Upgradeable", False, "DeletionInProgress", f"{solo.namespace}/platform")
        health.says("Converged", False, f"{solo.namespace}/platform")
        health.says("Healthy", True)
        refused = refusal(solo)
    health.fails("DeletionsProgressing", f"GitHubTeam {solo.namespace}/platform")
    refused.remove()
    solo.request_pass(doomed)
    solo.gone(doomed)
    health.recovers("DeletionsProgressing")
    health.says("Upgradeable", True)

    # It waits for the repository, and would destroy nothing.
    solo.kube.delete(solo.provider)
    solo.not_ready(solo.provider, "ProviderInUse")
    health.says("Converged", False, name_of(solo.provider))
    health.says("Upgradeable", True)


def test_a_deletion_that_waits_longer_than_the_window_is_stuck(solo, health):
    solo.apply(team := solo.new.team())
    solo.start_operator("--provisioning-timeout=1s", timers=BRISK).wait_ready()

    solo.kube.delete(solo.provider)

    health.fails("DeletionsProgressing", name_of(solo.provider))
    solo.delete(team)
    health.recovers("DeletionsProgressing")


def test_a_broken_watch_or_an_outdated_crd_fails_its_check(solo, health):
    solo.start_operator(timers=BRISK).wait_ready()
    with without_crd(solo, "GitHubTeamMembership"):
        health.fails("WatchesCurrent", "githubteammemberships")
        assert probes(solo) == [200, 200]
    health.recovers("WatchesCurrent")

    current, old = crd_of("GitHubProviderConfig"), crd_of("GitHubProviderConfig")
    schema = old["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    del schema["properties"]["status"]["properties"]["phase"]
    try:
        solo.kube.patch(old, {"spec": old["spec"]})
        eventually(lambda: "phase" not in solo.kube.get(solo.provider)["status"])
        solo.request_pass(solo.provider)
        health.fails("CRDsCurrent", "GitHubProviderConfig", "kubectl apply")
    finally:
        solo.kube.patch(current, {"spec": current["spec"]})
    health.recovers("CRDsCurrent")


def test_a_restart_in_an_outage_does_not_report_a_recovery(solo, health):
    first = solo.start_operator()
    solo.ready(solo.provider)
    with outage(solo):
        solo.request_pass(solo.provider)
        health.fails("GitHubReachable")
        assert first.stop(PATIENCE) == 0
    with solo.github.inject(Hold(), times=None) as held:
        solo.start_operator()
        held.wait()
        health.configure(revision="restarted")

        assert condition(health.wait(bool), "Healthy")["reason"] == "NotGitHubReachable"
        held.release()
    health.recovers("GitHubReachable")


def test_an_author_can_add_a_check_and_a_broken_one_only_fails_itself():
    checks = {"Fine": lambda _: "", "Unwell": lambda _: "a fault", "Broken": lambda _: 1 / 0}
    evidence = Evidence(None, [], Survey(), OperatorSpec(ignored_checks=("unwell",)))

    results = [(r.name, r.passing, r.ignored, r.message) for r in run_checks(evidence, checks)]

    assert results == [
        ("Fine", True, False, ""),
        ("Unwell", False, True, "a fault"),
        ("Broken", False, False, "the check raised ZeroDivisionError"),
    ]


def test_held_removals_are_unhealthy_and_their_absent_limits_only_a_warning(solo, health):
    team = solo.new.team(deletionPolicy="Delete")
    solo.apply(team)
    solo.start_operator(timers={"provisioning_timeout": 1.0})
    solo.ready(team)
    health.says("Safeguarded", False, "NoRemovalLimits", solo.provider["metadata"]["name"])
    health.says("Healthy", True)

    solo.edit(solo.provider, removals={"limit": 0, "delay": "2s"})
    health.says("Safeguarded", True)
    solo.kube.delete(team)

    health.fails("RemovalsWithinLimits", "kubectl github approve")
    assert condition(health.get(), "Healthy")["reason"] == "NotRemovalsWithinLimits"
    assert health.gauge("removals", state="held") == [1]
    solo.edit(team, deletionPolicy="Orphan")
    health.recovers("RemovalsWithinLimits")


def test_a_token_is_warned_of_once_from_two_weeks_before_it_expires(solo, health):
    github, day, expiring = solo.github, 24 * 3600, "TokenExpiring"

    def use_token(**options):
        token = github.simulator.create_token(github.org, **options)
        solo.sensitive.add(token.value)
        solo.set_data(solo.credential, token=token.value)

    def provider_says(status):
        return solo.wait(solo.provider, lambda it: condition(it, expiring).get("status") == status)

    def warnings():
        return [each for each in solo.events(solo.provider) if each["reason"] == expiring]

    solo.start_operator(timers={"provisioning_timeout": 1.0})
    assert condition(solo.ready(solo.provider), expiring) == {}
    use_token(expires_in=15 * day)
    early = provider_says("False")
    when = condition(early, expiring)["message"].rpartition(" ")[2]
    left = datetime.fromisoformat(when).timestamp() - github.simulator.now(github.org)
    assert 14.9 * day < left <= 15 * day
    assert (condition(early)["message"], warnings()) == ("GitHub accepts the credential", [])

    github.simulator.advance_clock(github.org, 2 * day)
    solo.request_pass(solo.provider)

    ready = condition(provider_says("True"))
    assert (ready["status"], when in ready["message"]) == ("True", True)
    solo.event(solo.provider, when, type="Warning")
    health.says("Safeguarded", False, expiring, solo.provider["metadata"]["name"], when)
    health.says("Healthy", True)
    solo.operator.stop()
    solo.start_operator(timers={"provisioning_timeout": 1.0})
    solo.edit(solo.provider, removals={})
    solo.ready(solo.provider)
    solo.suspend(solo.provider)
    solo.resume(solo.provider)
    assert when in condition(solo.ready(solo.provider))["message"]
    assert [each.get("series") or each.get("count", 1) for each in warnings()] == [1]

    use_token()
    provider_says(None)
    health.says("Safeguarded", True)
