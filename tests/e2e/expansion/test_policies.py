"""One policy governs many repositories, declared or not."""

from sandbox.github.effects import Respond
from tests.e2e.expansion.generated import generated, only, policy, reached, ruleset_entry
from tests.e2e.safety.test_removal_limits import limit
from tests.support.manifests import name_of
from tests.support.waiting import becomes
from tests.support.world import message

RULESET = "GitHubRepositoryRuleset"


def seed(world, *names):
    world.github.simulator.seed({"repositories": list(names)}, world.github.org)


def setting(world, name, field="delete_branch_on_merge"):
    return world.github.rest("GET", f"/repos/{world.github.login}/{name}")[field]


def rulesets(world, name):
    listed = world.github.rest("GET", f"/repos/{world.github.login}/{name}/rulesets")
    return {each["name"]: each["enforcement"] for each in listed}


def adopting(world, **spec):
    return policy(world, adopt={"namespace": world.namespace}, **spec)


def test_adopt_covers_what_nothing_declares_and_deleting_the_policy_writes_nothing(world):
    seed(world, "svc-a", "svc-b", "svc-legacy", "other")
    world.establish(world.new.team())
    baseline = adopting(
        world,
        selector={"repositories": ["SVC-*"], "exceptRepositories": ["svc-legacy"]},
        enforced={"deleteBranchOnMerge": True, "teams": {"platform": "pull"}},
        resources=[ruleset_entry()],
    )

    world.apply(baseline)

    assert reached(world, baseline, 2)["ready"] == 2
    assert [setting(world, it) for it in ("svc-a", "svc-b", "svc-legacy")] == [True, True, False]
    assert (rulesets(world, "svc-a"), rulesets(world, "other")) == ({"Protect main": "active"}, {})
    traffic = world.github_traffic()
    world.edit(baseline, resources=[ruleset_entry(enforcement="disabled")])
    reached(world, baseline, 2)
    assert len(traffic.writes()) == 2

    traffic = world.github_traffic()
    world.establish(world.new.repository("svc-a"))
    assert only(world, "GitHubRepository")["spec"]["name"] == "svc-b"
    reached(world, baseline, 2)
    world.delete(baseline)
    becomes(lambda: generated(world, RULESET) + generated(world, "GitHubRepository"), [])
    assert traffic.writes() == []


def test_enforced_outranks_the_spec_which_outranks_defaults_and_status_says_so(world):
    repository = world.new.repository(deleteBranchOnMerge=False, features={"wiki": True})
    world.establish(repository)
    baseline = policy(
        world,
        enforced={"deleteBranchOnMerge": True},
        defaults={"features": {"wiki": False, "issues": False}},
    )

    world.apply(baseline)

    reached(world, baseline, 1)
    found = [
        setting(world, "api", it) for it in ("delete_branch_on_merge", "has_wiki", "has_issues")
    ]
    assert found == [True, True, False]
    stored = world.ready(repository)
    [given] = stored["status"]["policies"]
    assert (given["overruled"], given["defaults"]) == (["deleteBranchOnMerge"], ["features.issues"])
    assert stored["metadata"]["generation"] == 1
    world.delete(baseline)
    becomes(lambda: setting(world, "api"), False)


def test_what_is_enforced_holds_while_the_object_is_suspended(world):
    repository = world.new.repository()
    baseline = policy(world, enforced={"deleteBranchOnMerge": True})
    world.establish(repository, baseline)

    world.suspend(repository)
    world.github.rest(
        "PATCH", f"/repos/{world.github.login}/api", {"delete_branch_on_merge": False}
    )

    world.reconcile(only(world, "GitHubRepository"))
    assert setting(world, "api")
    world.resume(repository)
    becomes(lambda: generated(world, "GitHubRepository"), [])


def test_an_enforced_entry_outranks_an_object_written_by_hand_and_a_default_gives_way(world):
    limit(world, delay="0s")
    repository = world.new.repository()
    by_hand = world.new.ruleset(repository, "Protect main", enforcement="disabled")
    world.establish(repository, by_hand)
    baseline = policy(world, resources=[ruleset_entry()])

    world.establish(baseline)
    world.ready(only(world, RULESET), "Overridden")
    assert rulesets(world, "api") == {"Protect main": "disabled"}
    world.edit(baseline, resources=[ruleset_entry(enforced=True)])

    world.not_ready(by_hand, "OwnershipConflict")
    becomes(lambda: rulesets(world, "api"), {"Protect main": "active"})
    reached(world, baseline, 1)

    # As a default it rests with the repository, and so makes no pass in which to give way.
    world.suspend(repository)
    world.reconcile(by_hand)
    world.edit(baseline, resources=[ruleset_entry()])
    becomes(lambda: rulesets(world, "api"), {"Protect main": "disabled"})


def test_a_mistake_changes_nothing_and_the_last_good_spec_outlasts_a_restart(solo):
    first = solo.start_operator()
    limit(solo, delay="0s")
    seed(solo, "api")
    baseline = adopting(solo, resources=[ruleset_entry(deletionPolicy="Delete")])
    solo.apply(baseline)
    reached(solo, baseline, 1)
    before, traffic = only(solo, RULESET), solo.github.traffic(None)

    solo.edit(baseline, resources=[ruleset_entry(enforcment="active")])
    said = message(solo.not_ready(baseline, "InvalidDesiredState"))
    first.stop()
    solo.start_operator().wait_ready()

    assert "spec.resources[0].spec.enforcment: unknown field; did you mean enforcement?" in said
    assert solo.reconcile(before)["metadata"]["uid"] == before["metadata"]["uid"]
    assert traffic.writes() == []
    solo.edit(baseline, resources=None)
    becomes(lambda: rulesets(solo, "api"), {})


def test_a_roll_out_halts_and_goes_on_once_the_policy_is_edited(world):
    seed(world, "early", "late")
    baseline = adopting(
        world, selector={"repositories": ["early"]}, maxFailures=1, resources=[ruleset_entry()]
    )

    with world.github.inject(Respond(422), method="POST", path="/early/rulesets", times=None):
        world.apply(baseline)
        world.not_ready(baseline, "RolloutHalted")
        world.edit(baseline, selector=None)
        status = world.wait(baseline, lambda it: it["status"]["matched"] == 2)["status"]
        becomes(lambda: len(generated(world, "GitHubRepository")), 2)
        [late] = (it for it in generated(world, "GitHubRepository") if it["spec"]["name"] == "late")
        world.not_ready(late, "RolloutHalted")
    assert [each["name"] for each in status["failures"]] == ["early"]
    assert rulesets(world, "late") == {}
    world.edit(baseline, resources=[ruleset_entry(rules=[{"type": "non_fast_forward"}])])

    reached(world, baseline, 2)


def test_observe_previews_and_writes_nothing(world):
    seed(world, "adopted")
    world.establish(world.new.repository(deleteBranchOnMerge=False))
    traffic = world.github_traffic()
    preview = adopting(
        world,
        managementPolicy="Observe",
        enforced={"deleteBranchOnMerge": True},
        resources=[ruleset_entry()],
    )

    world.apply(preview)

    status = world.not_ready(preview, "DriftDetected")["status"]
    assert (status["matched"], status["drifted"], traffic.writes()) == (2, 2, [])


def test_a_tie_leaves_only_that_field_alone(world):
    world.establish(world.new.repository())
    one = policy(world, "one", enforced={"deleteBranchOnMerge": True, "homepage": "https://a.test"})
    other = policy(world, "other", enforced={"homepage": "https://b.test"})
    world.establish(other)

    world.apply(one)

    assert name_of(other) in message(world.not_ready(one, "PolicyConflict"))
    world.not_ready(other, "PolicyConflict")
    becomes(lambda: setting(world, "api"), True)
    assert setting(world, "api", "homepage") == "https://b.test"
    world.edit(one, priority=1)
    becomes(lambda: setting(world, "api", "homepage"), "https://a.test")
