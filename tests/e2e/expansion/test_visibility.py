"""A change of visibility that a policy causes is held, though no provider here sets limits."""

from tests.e2e.expansion.generated import generated, only, policy, reached
from tests.e2e.expansion.test_policies import adopting, seed, setting
from tests.e2e.safety.test_removal_limits import held
from tests.support.waiting import becomes
from tests.support.world import message

REPOSITORY = "GitHubRepository"
PRIVATE = {"visibility": "private"}


def visibility(world, name="api"):
    return setting(world, name, "visibility")


def by_hand(world, value, name="api"):
    world.github.rest("PATCH", f"/repos/{world.github.login}/{name}", {"visibility": value})


def decide(world, verb="approved"):
    digest = held(world, 1)["digest"]
    annotations = {f"github.k8sready.com/{verb}-removals": digest}
    world.kube.patch(world.provider, {"metadata": {"annotations": annotations}})


def test_overruling_and_ceasing_to_are_held_through_a_restart_and_a_repair_is_not(solo):
    first = solo.start_operator()
    repository = solo.new.repository(visibility="public")
    solo.establish(repository)
    baseline = policy(solo, enforced=PRIVATE | {"deleteBranchOnMerge": True})

    solo.apply(baseline)

    assert "as a policy causes it" in message(solo.not_ready(repository, "RemovalHeld"))
    assert (visibility(solo), setting(solo, "api")) == ("public", True)
    assert held(solo, 1)["items"][0]["subject"] == "public visibility (for private) from api"
    decide(solo)
    reached(solo, baseline, 1)
    assert visibility(solo) == "private"

    first.stop()
    by_hand(solo, "public")
    second = solo.start_operator()
    solo.reconcile(repository)
    becomes(lambda: visibility(solo), "private")

    solo.ready(repository)
    second.stop()
    solo.kube.patch(baseline, {"metadata": {"finalizers": None}})
    solo.delete(baseline)
    solo.start_operator()
    solo.not_ready(repository, "RemovalHeld")
    decide(solo, "cancelled")
    solo.not_ready(repository, "ChangeRefused")
    assert visibility(solo) == "private"
    solo.reconcile(repository)
    decide(solo)
    assert "policyVisibility" not in solo.ready(repository)["status"]
    assert visibility(solo) == "public"


def test_the_hold_passes_from_a_stand_in_to_an_object_that_the_policy_does_not_match(world):
    seed(world, "api")
    by_hand(world, "private")
    unlabelled = {"matchExpressions": [{"key": "exempt", "operator": "DoesNotExist"}]}
    baseline = adopting(world, selector={"labels": unlabelled}, enforced=PRIVATE)
    world.apply(baseline)
    reached(world, baseline, 1)
    repository = world.new.repository(visibility="public", managementPolicy="Observe")
    repository["metadata"]["labels"] = {"exempt": "true"}

    world.apply(repository)
    becomes(lambda: generated(world, REPOSITORY), [])
    world.edit(repository, managementPolicy="Manage")

    world.not_ready(repository, "RemovalHeld")
    assert visibility(world) == "private"


def test_creating_is_not_held_nor_is_a_repair_by_the_stand_in_that_takes_over(world):
    baseline = adopting(world, enforced=PRIVATE)
    repository = world.new.repository(visibility="public")
    world.establish(baseline, repository)
    assert visibility(world) == "private"
    world.reconcile(baseline)

    by_hand(world, "public")
    world.delete(repository)

    world.ready(only(world, REPOSITORY))
    assert visibility(world) == "private"


def test_a_spec_that_outranks_a_default_is_not_held_and_falling_back_on_it_is(world):
    repository = world.new.repository()
    world.establish(policy(world, defaults=PRIVATE), repository)

    world.edit(repository, visibility="public")
    world.ready(repository)
    world.edit(repository, visibility=None)

    world.not_ready(repository, "RemovalHeld")
    assert visibility(world) == "public"
