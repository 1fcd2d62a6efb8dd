"""Observe mode reports, and never writes, deletes or owns."""

import json

from sandbox.kube import reference
from sandbox.manager import API_VERSION
from tests.offline.organisation import create_repository, create_team
from tests.support.cases import for_each_kind
from tests.support.invariants import condition
from tests.support.waiting import becomes, eventually_passes
from tests.support.world import message, reason

OBSERVE = {"managementPolicy": "Observe"}
DRIFTED = "DriftDetected"


def drift(obj):
    return obj["status"].get("drift", [])


@for_each_kind()
def test_every_kind_is_reported_on_and_never_written_or_deleted(case):
    world = case.world
    case.prepare()
    traffic = world.github_traffic()

    case.apply(**OBSERVE, deletionPolicy=case.destructive_policy)
    assert [each["action"] for each in drift(case.reports(DRIFTED))] == ["create"]

    case.put(case.declared)
    stored = world.reconcile(case.manifest)
    assert (reason(stored), drift(stored)) in ((case.available, []), ("InvitationPending", []))

    if case.setting and case.readable:
        case.put(case.other)
        stored = world.reconcile(case.manifest)
        assert reason(stored) == DRIFTED
        assert [each["action"] for each in drift(stored)] == ["update"]

    held = case.read()
    world.delete(case.manifest)
    assert case.read() == held is not None
    assert traffic.writes() == []


def test_switching_on_applies_the_drift_and_switching_off_lets_go(world):
    path = create_repository(world.github, "api", description="Theirs")
    api = world.new.repository(description="Ours", deletionPolicy="Delete", **OBSERVE)
    world.apply(api)
    entry = {"action": "update", "subject": "repository api", "field": "description"}
    assert drift(world.not_ready(api, DRIFTED)) == [
        entry | {"actual": '"Theirs"', "wanted": '"Ours"'}
    ]

    world.edit(api, managementPolicy="Manage")
    assert drift(world.ready(api, "RepositoryUpdated")) == []
    assert world.github.find(path)["description"] == "Ours"

    traffic = world.github_traffic()
    world.edit(api, description="Changed", **OBSERVE)
    world.not_ready(api, DRIFTED)
    world.delete(api)
    assert traffic.writes() == []


def test_a_provider_observes_for_all_its_objects_whatever_they_say(world):
    api = world.new.repository(managementPolicy="Manage")
    old = world.new.repository("old", deletionPolicy="Delete")
    world.establish(api, old)
    world.edit(world.provider, **OBSERVE)
    world.wait(api, lambda obj: obj["status"].get("observing"))
    traffic = world.github_traffic()
    team = world.new.team()

    world.apply(team)
    world.edit(api, description="Edited")
    world.delete(old)

    world.not_ready(api, DRIFTED)
    world.not_ready(team, DRIFTED)
    assert traffic.writes() == []

    world.edit(world.provider, managementPolicy=None)

    world.ready(api, "RepositoryUpdated")
    world.ready(team, "TeamCreated")
    assert "old" in world.github.state()["repositories"]


def test_an_observer_neither_blocks_nor_inherits_from_an_owner(world):
    observer = world.new.repository(meta="a-observer", description="Other", **OBSERVE)
    owner = world.new.repository(description="Owned", deletionPolicy="Delete")
    path = create_repository(world.github, "api", description="Other")
    world.establish(observer, owner)

    assert reason(world.reconcile(observer)) == DRIFTED
    world.edit(observer, managementPolicy="Manage")
    world.not_ready(observer, "OwnershipConflict")
    assert reason(world.reconcile(owner)) == "RepositoryAvailable"

    world.edit(observer, **OBSERVE)
    world.not_ready(observer, DRIFTED)
    world.delete(owner)
    assert world.github.find(path) is None


def test_children_of_an_observed_parent_are_managed_even_while_it_drifts(world):
    api = world.new.repository(description="Differs", **OBSERVE)
    ruleset = world.new.ruleset(api, deletionPolicy="Delete")
    world.apply(api, ruleset)
    world.not_ready(ruleset, "DependencyUnavailable")
    path = create_repository(world.github, "api")
    traffic = world.github_traffic()

    assert reason(world.reconcile(api)) == DRIFTED
    number = world.ready(ruleset)["status"]["rulesetID"]
    world.delete(api, ruleset)

    assert traffic.writes() == [f"POST {path}/rulesets", f"DELETE {path}/rulesets/{number}"]


def test_what_depends_on_a_missing_thing_is_drift_too(world):
    new = world.new
    create_repository(world.github, "here")
    create_team(world.github, "child")
    here, missing = new.repository("here", **OBSERVE), new.repository("missing", **OBSERVE)
    absent = [{"actorType": "Team", "teamSlug": "parent"}]
    expected = [
        (missing, "create"),
        (new.environment(missing, **OBSERVE), "create"),
        (new.team("parent", **OBSERVE), "create"),
        (new.team("child", parentTeamRef={"name": "parent"}, **OBSERVE), "update"),
        (new.team_access(here, "parent", **OBSERVE), "create"),
        (new.ruleset(here, bypassActors=absent, **OBSERVE), "create"),
    ]

    world.apply(here, *(manifest for manifest, _ in expected))

    for manifest, action in expected:
        assert [each["action"] for each in drift(world.not_ready(manifest, DRIFTED))] == [action]
    assert world.all_traffic.writes() == []


def test_a_difference_in_an_archived_repository_is_drift(world):
    world.github.rest("PATCH", create_repository(world.github, "api"), {"archived": True})
    api = world.new.repository(description="New", **OBSERVE)
    ruleset = world.new.ruleset(api, **OBSERVE)

    world.apply(api, ruleset)

    assert drift(world.not_ready(api, DRIFTED))[0]["field"] == "description"
    assert drift(world.not_ready(ruleset, DRIFTED))[0]["action"] == "create"


def test_drift_is_bounded_and_shows_no_value_from_a_secret(world):
    github, new = world.github, world.new
    path = create_repository(github, "api")
    custom = {"protected_branches": False, "custom_branch_policies": True}
    github.rest("PUT", f"{path}/environments/production", {"deployment_branch_policy": custom})
    github.rest(
        "POST", f"{path}/actions/variables", {"name": "REGION", "value": world.secret_value()}
    )
    api = new.repository(description="x" * 300, **OBSERVE)
    patterns = {"branches": [f"release-{number}" for number in range(50)]}
    environment = new.environment(api, deploymentBranchPolicy=patterns, **OBSERVE)
    source = new.source("region", value=world.secret_value())
    variable = new.variable(api, source, **OBSERVE)

    world.apply(source, api, environment, variable)

    assert len(drift(world.not_ready(environment, DRIFTED))) == 20
    assert len(json.dumps(drift(world.not_ready(api, DRIFTED)))) < 250
    [entry] = drift(world.not_ready(variable, DRIFTED))
    assert entry == {"action": "update", "subject": "variable REGION of api", "field": "value"}
    # Nor through another object, which has no Secret of its own.
    beside = new.variable(api, source, meta="beside", value="plain", **OBSERVE)
    del beside["spec"]["valueFrom"]
    world.apply(beside)
    assert drift(world.not_ready(beside, DRIFTED)) == [entry | {"wanted": '"plain"'}]


@for_each_kind(lambda case: not case.readable)
def test_a_secret_that_exists_is_said_to_be_uncompared_and_is_uploaded_once_managed(case):
    case.prepare()
    case.put(case.other)
    case.apply(**OBSERVE)
    assert "not compared" in message(case.world.ready(case.manifest))

    case.world.edit(case.manifest, managementPolicy="Manage")

    case.shows(case.declared)


def test_drift_is_found_unasked_and_counted_and_is_no_fault(solo):
    path = create_repository(solo.github, "api", description="Ours")
    api = solo.new.repository(description="Ours", **OBSERVE)
    operator = solo.start_operator(timers={"drift_interval": solo.github.short_drift_interval})
    solo.establish(api)
    gauge = "github_platform_operator_drifted_objects"

    def counted():
        return operator.metrics(gauge).total(gauge, kind="GitHubRepository")

    def summary():
        stored = solo.kube.find(reference(API_VERSION, "GitHubOperatorStatus", "cluster")) or {}
        assert stored.get("status", {}).get("drifted") == {"GitHubRepository": 1}
        assert [condition(stored, kind).get("status") for kind in ("Converged", "Healthy")] == [
            "True"
        ] * 2

    solo.github.rest("PATCH", path, {"description": "Theirs"})
    solo.not_ready(api, DRIFTED)
    becomes(counted, 1)
    eventually_passes(summary)

    solo.github.rest("PATCH", path, {"description": "Ours"})
    solo.ready(api)
    becomes(counted, 0)
    assert solo.all_traffic.writes() == []
