"""Whatever happens to the object that has a list, only dropping an entry revokes it."""

import pytest

from sandbox.kube import reference
from tests.e2e.expansion.generated import counted, generated, only
from tests.e2e.expansion.test_lists import MEMBERSHIP, roles, team_of
from tests.e2e.safety.estate import neighbour
from tests.e2e.safety.test_removal_limits import HOLD_ALL, held, limit
from tests.e2e.undeclared.watched import found, stages
from tests.support.waiting import becomes

ARMED = {"undeclared": {"members": "Remove"}}
# What keeps a team's lists from being applied, and the reason that it then has.
STOPS = {
    "ReconciliationSuspended": {"suspended": True},
    "InvalidDesiredState": {"maintainers": [" "]},
}


def test_the_form_changes_either_way_and_in_any_order_with_no_write(world):
    limit(world, delay="1h")
    team, ann = team_of(world, "ann")
    by_hand = world.new.membership(team, ann, deletionPolicy="Revoke")
    entry = only(world, MEMBERSHIP)
    world.edit(team, **ARMED)
    found(world, team)
    traffic = world.github_traffic()

    def add_entry():
        world.edit(team, members=[ann])
        counted(world, team, 1)

    # What goes, goes first.
    world.edit(team, members=[])
    world.not_ready(entry, "RemovalPending")
    world.establish(by_hand)
    world.gone(entry)
    world.kube.delete(by_hand)
    world.not_ready(by_hand, "RemovalPending")
    add_entry()
    world.gone(by_hand)
    # What comes, comes first.
    world.establish(by_hand)
    world.edit(team, members=[])
    world.gone(entry)
    add_entry()
    world.delete(by_hand)
    world.ready(entry, "TeamMembershipAvailable")
    # For a while, nothing declares it.
    world.edit(team, members=None)
    world.gone(entry)
    world.reconcile(team)
    stages(world, team, "Pending")
    world.establish(by_hand)
    stages(world, team)

    assert (traffic.writes(), roles(world)) == ([], {ann: "member"})


@pytest.mark.parametrize("reason", STOPS)
def test_a_list_that_cannot_be_applied_grants_and_revokes_nothing_and_still_declares(world, reason):
    limit(world, delay="0s")
    team, ann = team_of(world, "ann")
    bob, cy = world.github.member("bob"), world.github.member("cy")
    by_hand = world.new.membership(team, bob, deletionPolicy="Revoke")
    world.establish(by_hand)
    traffic = world.github_traffic()

    world.edit(team, members=[bob, cy], **STOPS[reason])
    world.not_ready(team, reason)
    world.delete(by_hand)
    assert traffic.writes() == []
    becomes(lambda: len(generated(world, MEMBERSHIP)), 3)
    for each in generated(world, MEMBERSHIP):
        world.reconcile(each)
    assert (traffic.writes(), set(roles(world))) == ([], {ann, bob})

    world.edit(team, **dict.fromkeys(STOPS[reason]))
    becomes(lambda: set(roles(world)), {bob, cy})
    counted(world, team, 2)


def test_an_observer_reports_its_entries_and_ends_their_removals(world):
    limit(world, **HOLD_ALL)
    team, ann, bob = team_of(world, "ann", "bob")
    cy, traffic = world.github.member("cy"), world.github_traffic()
    world.edit(team, members=[bob])
    held(world, 1)

    world.edit(team, members=[cy], managementPolicy="Observe")

    held(world, 0)
    world.not_ready(only(world, MEMBERSHIP), "DriftDetected")
    assert (traffic.writes(), set(roles(world))) == ([], {ann, bob})


@pytest.mark.parametrize("policy", ["Orphan", "Delete"])
def test_renaming_the_object_writes_nothing_and_deleting_it_applies_only_its_policy(world, policy):
    limit(world, delay="1h")
    first, ann = team_of(world, "ann", deletionPolicy=policy)
    second, third = (world.new.team(meta=it, **first["spec"]) for it in ("second", "third"))
    traffic = world.github_traffic()

    world.apply(second)
    world.not_ready(second, "OwnershipConflict")
    world.delete(first)
    counted(world, second, 1)
    world.kube.delete(second)
    becomes(lambda: generated(world, MEMBERSHIP), [])
    world.establish(third)
    world.gone(second)
    counted(world, third, 1)
    assert (traffic.writes(), roles(world)) == ([], {ann: "member"})

    limit(world, delay="0s")
    world.delete(third)
    becomes(lambda: generated(world, MEMBERSHIP), [])
    assert len(traffic.writes()) == (policy == "Delete")
    assert list(world.github.state()["teams"]) == ["platform"] * (policy == "Orphan")


def test_a_deleted_namespace_empties_and_revokes_nothing_in_any_order(world):
    limit(world, delay="0s")
    tenant, ann = neighbour(world), world.github.member("ann")
    repository = tenant.new.repository(collaborators={ann: "push"}, deletionPolicy="Archive")
    tenant.establish(repository)
    counted(tenant, repository, 1)
    entry, traffic = only(tenant, "GitHubRepositoryCollaborator"), world.github_traffic()

    # As the namespace controller would, which this control plane lacks. The entry cannot return.
    world.kube.delete(reference("v1", "Namespace", tenant.namespace))
    tenant.delete(entry)
    tenant.delete(repository)

    archive = world.github.state()["repositories"]["api"]
    assert (archive["archived"], list(archive["collaborators"])) == (True, [ann])
    assert len(traffic.writes()) == 1
