"""A removal that waits, or is under way, while the objects around it change."""

import pytest

from sandbox.github.effects import Hold, Respond
from tests.e2e.safety.estate import reports, start_deleting
from tests.e2e.safety.test_removal_limits import APPROVAL, HOLD_ALL, held, in_github, limit
from tests.support.manifests import ref
from tests.support.waiting import becomes
from tests.support.world import reason


class Traveller:
    """A variable that goes back and forth between the organisation and a repository."""

    def __init__(self, world):
        self.world = world
        self.repository, self.source = world.new.repository(), world.new.source("s", value="eu")
        self.manifest = world.new.variable(
            world.new.organization(), self.source, deletionPolicy="Revoke"
        )
        world.establish(self.repository, self.source)

    def to_repository(self):
        target = {"organization": None, "repositoryRef": ref(self.repository)}
        self.world.edit(self.manifest, target=target)

    def to_organization(self):
        target = {"repositoryRef": None, **self.world.new.organization()}
        self.world.edit(self.manifest, target=target)

    def found_in(self):
        state = self.world.github.state()
        scopes = {"organization": state, "repository": state["repositories"]["api"]}
        return {name for name, scope in scopes.items() if scope["variables"]}


def approve(world, digest):
    world.kube.patch(world.provider, {"metadata": {"annotations": {APPROVAL: digest}}})
    world.wait(world.provider, lambda it: it["status"].get("lastHandledApproval") == digest)


def test_an_earlier_target_that_is_declared_again_stays_while_the_object_cannot_return(world):
    variable = Traveller(world)
    world.establish(variable.manifest)
    limit(world, **HOLD_ALL)
    variable.to_repository()
    digest = held(world, 1)["digest"]
    world.not_ready(variable.manifest, "RemovalHeld")

    world.delete(variable.source)
    variable.to_organization()
    world.not_ready(variable.manifest, "SourceUnavailable")
    approve(world, digest)
    world.reconcile(variable.manifest)

    assert variable.found_in() == {"organization", "repository"}


def test_an_object_that_returns_to_the_organisation_from_a_conflict_keeps_what_it_had(world):
    variable = Traveller(world)
    world.establish(world.new.variable(variable.repository, variable.source, meta="owner"))
    world.establish(variable.manifest)
    limit(world, **HOLD_ALL)
    variable.to_repository()
    world.not_ready(variable.manifest, "OwnershipConflict")
    held(world, 1)

    variable.to_organization()

    assert "former" not in world.ready(variable.manifest)["status"]
    held(world, 0)


def test_what_was_in_a_repository_that_is_made_again_is_no_removal(world):
    variable = Traveller(world)
    world.establish(variable.manifest)
    variable.to_repository()
    before = world.ready(variable.manifest)["status"]["repositoryId"]
    limit(world, **HOLD_ALL)

    world.github.rest("DELETE", f"/repos/{world.github.login}/api")
    world.reconcile(variable.repository)

    world.wait(variable.manifest, lambda it: it["status"].get("repositoryId", before) != before)
    world.ready(variable.manifest)
    assert variable.found_in() == {"repository"}
    held(world, 0)


def test_an_earlier_target_whose_create_failed_is_let_go(world):
    variable = Traveller(world)
    limit(world, delay="0s")
    with world.github.inject(Respond(500), method="POST", path="^/orgs/", times=None):
        world.apply(variable.manifest)
        assert world.not_ready(variable.manifest)["status"]["pendingCreate"]

        variable.to_repository()

        assert "former" not in world.ready(variable.manifest)["status"]
    assert variable.found_in() == {"repository"}


@pytest.mark.parametrize("news", ["an heir", "a hold"])
def test_a_removal_that_has_begun_to_read_is_stopped_by(world, news):
    first, second = (world.new.repository(name, deletionPolicy="Delete") for name in "ab")
    number = world.establish(second, first)["status"]["repositoryId"]
    limit(world, repositoryLimit=1, delay="0s")
    heir = world.new.repository("a", meta="heir")

    with world.github.inject(Hold(), method="GET", path=f"^/repositories/{number}$") as read:
        start_deleting(world, first)
        read.wait()
        if news == "an heir":
            world.apply(heir)
            becomes(lambda: bool(world.kube.get(heir)["metadata"].get("finalizers")), True)
        else:
            start_deleting(world, second)
            held(world, 2)
        read.release()

    if news == "an heir":
        world.gone(first)
        assert world.ready(heir)["status"]["repositoryId"] == number
    else:
        reports(world, first, "RemovalHeld")
    assert in_github(world) == {"a", "b"}


def test_a_provider_that_is_deleted_with_a_burst_keeps_its_limits_until_that_is_held(world):
    name, removals = f"{world.namespace}-strict", {"limit": 0, "delay": "2s"}
    strict = world.new.provider(world.github, world.credential, meta=name, removals=removals)
    repository = world.new.repository(deletionPolicy="Delete")
    world.establish(strict, repository)

    start_deleting(world, strict)
    reports(world, strict, "ProviderInUse", saying="spec.removals")
    start_deleting(world, repository)

    world.gone(strict)
    held(world, 1)
    assert reason(world.reconcile(repository)) == "RemovalHeld"
    assert in_github(world) == {"api"}
