"""Policies follow GitHub's own list of repositories, and lose none to a bad answer."""

import time
from itertools import pairwise

import pytest

from sandbox.github.effects import Hold, Respond
from tests.e2e.expansion.generated import generated, only, reached, ruleset_entry
from tests.e2e.expansion.test_policies import RULESET, adopting, rulesets, seed, setting
from tests.e2e.safety.test_removal_limits import limit
from tests.e2e.scale.estate import ONE_ROUND, WEBHOOK_SECRET
from tests.e2e.scale.hooks import Hook
from tests.health.helpers import STATUS, Health
from tests.support.manifests import key_ref
from tests.support.waiting import becomes, eventually
from tests.support.world import message

LIST = r"/org[^/]*/[^/]+/repos$"
GOLD = {"customProperties": {"Tier": ["GOLD"]}}
ENFORCED = {"deleteBranchOnMerge": True}


def adopted(world):
    return sorted(each["spec"]["name"] for each in generated(world, "GitHubRepository"))


def lists(traffic):
    return [each for each in traffic.log(write=False) if each.path.endswith("/repos")]


def starts(traffic):
    """When each whole list was begun."""
    return [each.started for each in lists(traffic) if "&page=" not in each.query]


def create(world, name, **fields):
    body = {"name": name, "private": True, **fields}
    return world.github.rest("POST", f"/orgs/{world.github.login}/repos", body)["id"]


def change(world, repository, method, tail="", /, **body):
    world.github.rest(method, f"/repos/{world.github.login}/{repository}{tail}", body or None)


def set_tier(world, tier, *names):
    organization = f"/orgs/{world.github.login}/properties"
    world.github.rest("PUT", f"{organization}/schema/tier", {"value_type": "string"})
    values = [{"property_name": "tier", "value": tier}]
    body = {"repository_names": list(names), "properties": values}
    world.github.rest("PATCH", f"{organization}/values", body)


def object_writes(calls):
    own = ("events", "githubrepositorypolicies", "githubproviderconfigs")
    return [(it.verb, it.name) for it in calls() if it.is_write and it.resource not in own]


@pytest.fixture
def hooked(solo):
    """Only webhooks can tell this operator anything."""
    hook, secret = Hook(), solo.new.source("hook", secret=WEBHOOK_SECRET)
    solo.apply(secret)
    solo.edit(solo.provider, webhookSecretRef=key_ref(secret, "secret"))
    solo.start_operator(hook.flag, timers=ONE_ROUND).wait_ready()
    solo.github.simulator.set_webhook(solo.github.org, hook.url, WEBHOOK_SECRET)
    return solo


def test_webhooks_bring_repositories_in_and_take_them_out_without_a_list(hooked):
    world, baseline = hooked, adopting(hooked, enforced=ENFORCED, resources=[ruleset_entry()])
    seed(world, "archived", "deleted", "renamed")
    world.apply(baseline)
    reached(world, baseline, 3)
    traffic = world.github_traffic()

    fork = create(world, "api-ghsa-abcd-1234-wxyz")
    # The event comes before reads show the repository.
    with world.github.inject(Respond(404), path=rf"/repositories/(?!{fork}$)\d+$") as lag:
        eventually(lambda: any(it.path == f"/repositories/{fork}" for it in traffic.log()))
        create(world, "new")
        lag.wait()
    reached(world, baseline, 4)
    assert (setting(world, "new"), rulesets(world, "new")) == (True, {"Protect main": "active"})
    assert sum(it.path == f"/repositories/{fork}" for it in traffic.log()) == 1
    assert lists(traffic) == []

    traffic = world.github_traffic()
    change(world, "renamed", "PATCH", name="other")
    change(world, "archived", "PATCH", archived=True)
    change(world, "deleted", "DELETE")
    becomes(lambda: adopted(world), ["new", "other"])
    reached(world, baseline, 2)
    assert (len(generated(world, RULESET)), traffic.writes(), lists(traffic)) == (2, [], [])

    world.delete(baseline)
    becomes(lambda: adopted(world), [])
    change(world, "other", "PATCH", name="secret")
    calls = world.kube_traffic()
    later = adopting(world, stem="later", selector={"repositories": ["other"]}, enforced=ENFORCED)
    world.apply(later)
    reached(world, later, 0)
    assert object_writes(calls) == [], "it has acted on the list of the policy before it"


def test_a_changed_property_moves_a_repository_and_a_low_quota_leaves_it_to_the_list(hooked):
    world, baseline = hooked, adopting(hooked, selector=GOLD, enforced=ENFORCED)
    seed(world, "api", "web", "docs")
    set_tier(world, "gold", "web")
    world.establish(world.new.repository(deleteBranchOnMerge=False))
    world.apply(baseline)
    reached(world, baseline, 1)
    traffic = world.github_traffic()

    set_tier(world, "Gold", "api", "docs")
    set_tier(world, "silver", "web")
    becomes(lambda: (adopted(world), setting(world, "api")), (["docs"], True))
    set_tier(world, None, "api")
    becomes(lambda: setting(world, "api"), False)
    assert (setting(world, "web"), lists(traffic)) == (True, [])

    world.github.configure(primary_limits=True, rest_quota=1000)
    world.github.simulator.set_quota(world.github.credential, 150)
    world.reconcile(baseline)
    set_tier(world, "gold", "web")
    name = "github_platform_operator_webhook_deliveries_total"
    eventually(lambda: world.operator.metrics(name).total(name, result="dropped"))
    wanted = world.passes("GitHubRepositoryPolicy") + 1
    world.reconcile(only(world, "GitHubRepository"))  # which wakes the policy, to count
    eventually(lambda: world.passes("GitHubRepositoryPolicy") >= wanted)
    assert adopted(world) == ["docs"]
    world.reconcile(baseline)
    becomes(lambda: adopted(world), ["docs", "web"])


def test_without_webhooks_each_interval_has_one_list_and_a_failing_policy_keeps_looking(solo):
    interval, baseline = 1.0, adopting(solo, enforced=ENFORCED)
    # Enough pages that a stall's usual thrift would put the next list off.
    seed(solo, "moved", "refusing", *(f"other-{number}" for number in range(900)))
    baseline["spec"]["selector"] = {"exceptRepositories": ["other-*"]}
    solo.start_operator(timers={"drift_interval": interval})
    traffic, started = solo.github_traffic(), time.monotonic()

    with solo.github.inject(Respond(422), method="PATCH", times=None, skip=1):
        solo.apply(baseline)
        solo.not_ready(baseline, "ReconciliationFailed")
        stalled = solo.github_traffic()
        eventually(lambda: any(b - a < 2 * interval for a, b in pairwise(starts(stalled))))
        create(solo, "new")
        becomes(lambda: adopted(solo), ["moved", "new", "refusing"])
    elsewhere = solo.github.simulator.create_org(owner=solo.github.org.owner)
    change(solo, "moved", "POST", "/transfer", new_owner=elsewhere.login)

    becomes(lambda: adopted(solo), ["new", "refusing"])
    assert len(starts(traffic)) <= (time.monotonic() - started) / interval + 1
    with solo.github.inject(Respond(502), path=LIST, times=None):
        assert "cannot list the repositories" in eventually(
            lambda: "cannot list" in (said := message(solo.kube.get(baseline))) and said
        )
    assert adopted(solo) == ["new", "refusing"]


def test_a_restart_changes_nothing_even_if_the_first_list_fails_and_the_next_is_partial(solo):
    first, health = solo.start_operator(timers=ONE_ROUND), Health(solo)
    limit(solo, delay="0s")
    seed(solo, "api", "web")
    set_tier(solo, "gold", "api", "web")
    entry = ruleset_entry(deletionPolicy="Delete")
    baseline = adopting(solo, selector=GOLD, enforced=ENFORCED, resources=[entry])
    solo.establish(solo.new.repository(deleteBranchOnMerge=False))
    with solo.github.inject(Hold(), method="POST", path="/web/rulesets") as held:
        solo.apply(baseline)
        held.wait()
        health.configure(revision="with the policy")
        health.says("Converged", False, "ChangesPending")
        solo.not_ready(baseline, "RollingOut")
        held.release()
    health.says("Converged", True)
    assert solo.kube.get(baseline)["status"]["ready"] == 2
    for each in (*generated(solo, RULESET), *generated(solo, "GitHubRepository"), solo.applied[-2]):
        solo.reconcile(each)  # so that the next drift check has no reason to change
    first.stop()
    calls, traffic = solo.kube_traffic(), solo.github_traffic()

    with solo.github.inject(Respond(502), path=LIST, times=None):
        solo.start_operator(timers=ONE_ROUND)
        stored = solo.not_ready(baseline, "ReconciliationFailed")
        health.says("Converged", False, "GitHubRepositoryPolicy")
        solo.github.inject(Respond(200, []), path=LIST, times=None)
    assert "cannot list the repositories" in message(stored)
    assert stored["status"]["matched"] == 2

    reached(solo, baseline, 2)
    health.says("Converged", True)
    assert (object_writes(calls), traffic.writes()) == ([], [])
    solo.kube.delete(STATUS)


def test_what_goes_out_of_a_credential_s_sight_stays_and_holds_up_no_other(solo):
    github, simulator = solo.github, solo.github.simulator
    for name in ("api", "web", "later"):
        create(solo, name)
    set_tier(solo, "gold", "api", "web", "later")
    token = simulator.create_token(github.org, kind="fine-grained", repositories=["api", "web"])
    solo.set_data(solo.credential, token=token.value)
    first, baseline = solo.start_operator(timers=ONE_ROUND), adopting(solo, selector=GOLD)
    solo.apply(baseline)
    reached(solo, baseline, 2)

    simulator.update_credential(token, repositories=["api"])
    assert solo.reconcile(baseline)["status"]["matched"] == 2
    first.stop()
    simulator.update_credential(token, repositories=["api", "later"])
    solo.start_operator(timers=ONE_ROUND)

    counts = {"matched": 3, "ready": 2, "failing": 1}
    status = solo.wait(baseline, lambda it: counts.items() <= it["status"].items())["status"]
    assert [(it["name"], it["reason"]) for it in status["failures"]] == [("web", "AccessLost")]
    # If it was deleted, deleting its object says so.
    [lost] = (it for it in generated(solo, "GitHubRepository") if it["spec"]["name"] == "web")
    solo.kube.delete(lost)
    eventually(lambda: (solo.kube.find(lost) or lost)["metadata"]["uid"] != lost["metadata"]["uid"])
    solo.reconcile(baseline)
    becomes(lambda: adopted(solo), ["api", "later"])
