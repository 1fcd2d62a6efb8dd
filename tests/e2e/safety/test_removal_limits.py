"""Under `spec.removals`, a burst of deletions destroys nothing until it is approved."""

import json
import os

from sandbox.github.effects import Respond
from sandbox.kube import reference
from sandbox.manager import API_VERSION, GROUP, crds
from tests.e2e.safety.estate import Estate, neighbour, reports, start_deleting
from tests.support.command import run_command
from tests.support.large import LARGE
from tests.support.manifests import name_of, ref
from tests.support.waiting import becomes
from tests.support.world import message, reason

BURST = 200 if LARGE else 30
APPROVAL = f"{GROUP}/approved-removals"
LEASE = reference("coordination.k8s.io/v1", "Lease", "8e4b4b51.k8sready.com", "default")
ELECTED = ("--leader-elect", "--leader-election-namespace=default")
HOLD_ALL = {"limit": 0, "delay": "0s"}


def limit(world, **removals):
    world.edit(world.provider, removals=removals)
    world.ready(world.provider)


def held(world, count):
    def holds(stored):
        return stored["status"].get("heldRemovals", {}).get("count", 0) == count

    return world.wait(world.provider, holds, f"holding {count}")["status"].get("heldRemovals")


def approve(world, *arguments, answer=""):
    given = ["approve", name_of(world.provider), "--kubeconfig", world.cluster.kubeconfig]
    return run_command([*given, *arguments], dict(os.environ), answer)


def in_github(world):
    return set(world.github.state()["repositories"])


def reasons(world):
    return [reason(it) for it in world.kube.items(API_VERSION, "GitHubRepository", world.namespace)]


def adopt_repositories(world, count):
    names = [f"r{number}" for number in range(count)]
    world.github.simulator.seed({"repositories": names}, world.github.org)
    world.apply(*(world.new.repository(name, deletionPolicy="Delete") for name in names))
    becomes(lambda: reasons(world), ["RepositoryAvailable"] * count)
    return set(names)


def test_a_deleted_namespace_is_held_through_a_handover_and_a_restart_until_approved(solo):
    solo.kube.delete(LEASE)
    leader = solo.start_operator(*ELECTED)
    limit(solo, delay="1s")
    doomed = neighbour(solo)
    names = adopt_repositories(doomed, BURST)
    solo.establish(solo.new.repository("bystander", deletionPolicy="Delete"))
    standby = solo.start_operator(*ELECTED)
    traffic = solo.github_traffic()

    solo.kube.delete(reference("v1", "Namespace", doomed.namespace))
    # As the namespace controller would, which this control plane lacks.
    solo.kube.request("DELETE", solo.kube.path(doomed.new.repository(), collection=True))
    becomes(lambda: reasons(doomed), ["RemovalHeld"] * BURST)
    digest = held(solo, BURST)["digest"]
    solo.event(solo.provider, "RemovalsHeld", "kubectl github approve", type="Warning")
    leader.stop(30)
    solo.reconcile(solo.provider)
    standby.stop(30)
    solo.start_operator(*ELECTED).wait_ready()
    solo.reconcile(solo.provider)

    declined = approve(solo, answer="n\n")
    assert declined.returncode == 1
    assert {line.split()[1] for line in declined.stdout.splitlines()[:BURST]} == names
    assert held(solo, BURST)["digest"] == digest
    assert [it for it in traffic.requests(provider_checks=False) if "/repos" in it] == []

    assert approve(solo, answer="y\n").returncode == 0
    becomes(lambda: reasons(doomed), [])
    assert in_github(solo) == {"bystander"}
    assert len(traffic.writes()) == BURST
    held(solo, 0)


def test_a_deleted_crd_is_held_and_cancelling_leaves_github_as_it_is(solo):
    solo.start_operator()
    limit(solo, delay="1s")
    names = adopt_repositories(solo, BURST)
    traffic = solo.github_traffic()
    crd = next(each for each in crds() if each["spec"]["names"]["kind"] == "GitHubRepository")
    try:
        solo.kube.delete(crd)
        done = approve(solo, "--cancel", "--digest", held(solo, BURST)["digest"])
        assert (done.returncode, done.stderr) == (0, "")
        solo.gone(crd)
        held(solo, 0)
    finally:
        solo.remove_everything()
        solo.gone(crd)
        solo.cluster.install_crds([crd])

    assert traffic.writes() == []
    assert in_github(solo) == names


def test_every_kind_is_held_and_then_removed(world):
    estate = Estate(world).destructive().create()
    limit(world, **HOLD_ALL)

    start_deleting(world, *estate.manifests)
    estate.reports("RemovalHeld", saying="kubectl github approve")
    assert estate.held() == estate.declared()
    digest = held(world, len(estate.manifests))["digest"]
    world.kube.patch(world.provider, {"metadata": {"annotations": {APPROVAL: digest}}})

    world.gone(*estate.manifests)
    assert estate.held() == estate.nothing()


def test_a_used_or_unknown_digest_approves_nothing_and_edits_go_on(world):
    first, second, edited = (world.new.team(n, deletionPolicy="Delete") for n in "abc")
    world.establish(first, second, edited)
    limit(world, **HOLD_ALL)
    start_deleting(world, first)
    digest = held(world, 1)["digest"]
    assert approve(world, "--digest", digest).returncode == 0
    world.gone(first)
    held(world, 0)
    start_deleting(world, second)
    held(world, 1)

    again = approve(world, "--digest", digest)
    for given in ("made-up", digest):
        world.kube.patch(world.provider, {"metadata": {"annotations": {APPROVAL: given}}})
        world.wait(world.provider, lambda it, d=given: it["status"]["lastHandledApproval"] == d)
    world.edit(edited, description="during the hold")

    assert (again.returncode, "has been used" in again.stderr) == (1, True)
    world.event(world.provider, "UnknownDigest", type="Warning")
    world.ready(edited, "TeamUpdated")
    assert reason(world.reconcile(second)) == "RemovalHeld"
    assert set(world.github.state()["teams"]) == {"b", "c"}


def test_what_went_without_approval_is_stored_before_its_object_goes(world):
    first, second = (world.new.repository(name, deletionPolicy="Delete") for name in "ab")
    world.establish(first, second)
    limit(world, repositoryLimit=1, delay="0s")

    world.delete(first)
    ledger = world.kube.get(world.provider)["status"]["removalLedger"]
    start_deleting(world, second)

    assert [(it["count"], it["repositories"]) for it in ledger["recent"]] == [(1, 1)]
    assert held(world, 1)["items"][0]["subject"] == "b"
    assert in_github(world) == {"b"}


def test_a_manifest_that_arrives_during_the_delay_takes_over(world):
    old = world.new.repository(deletionPolicy="Delete")
    number = world.establish(old)["status"]["repositoryId"]
    limit(world, delay="1h")
    traffic = world.github_traffic()

    start_deleting(world, old)
    reports(world, old, "RemovalPending", saying="spec.removals.delay")
    other = neighbour(world)
    new = other.establish(other.new.repository(deletionPolicy="Delete"))

    world.gone(old)
    assert (new["status"]["repositoryId"], traffic.writes()) == (number, [])


def test_a_new_target_is_applied_at_once_and_the_old_one_is_held(world):
    login = world.github.member()
    old, new = world.new.team("old"), world.new.team("new")
    membership = world.new.membership(old, login, deletionPolicy="Revoke")
    world.establish(old, new, membership)
    limit(world, **HOLD_ALL)

    def teams():
        root = f"/orgs/{world.github.login}/teams"
        return {
            it for it in ("old", "new") if world.github.find(f"{root}/{it}/memberships/{login}")
        }

    world.edit(membership, teamRef=ref(new))
    assert world.not_ready(membership, "RemovalHeld")["status"]["phase"] == "Deleting"
    assert teams() == {"old", "new"}

    # Declared again, the old place is no longer a removal, and the new one is.
    world.edit(membership, teamRef=ref(old))
    world.wait(membership, lambda it: f"{login} in new" in message(it))
    world.wait(world.provider, lambda it: f"{login} in new" in json.dumps(it["status"]))
    listed = approve(world, answer="y\n")

    assert f"Revoke  {login} in new" in listed.stdout
    assert "former" not in world.ready(membership)["status"]
    assert teams() == {"old"}


def test_access_goes_only_after_the_grant_that_replaces_it_but_offboarding_does_not_wait(world):
    login, leaver = world.github.member(), world.github.member("leaver")
    repository, team = world.new.repository(), world.new.team()
    direct = world.new.collaborator(repository, login, deletionPolicy="Revoke")
    member = world.new.member(leaver, deletionPolicy="Revoke")
    world.establish(repository, team, direct, member)
    limit(world, delay="0s")
    grant = world.new.team_access(repository, "platform")

    with world.github.inject(Respond(503, {}), method="PUT", times=None):
        world.apply(grant)
        world.not_ready(grant)
        start_deleting(world, direct)
        reports(world, direct, "RemovalPending", saying=name_of(grant))
        world.delete(member)
    world.reconcile(grant)

    world.gone(direct)
    assert [it.split()[0] for it in world.all_traffic.writes()[-2:]] == ["PUT", "DELETE"]


def test_without_limits_a_deletion_waits_for_an_object_that_may_mean_the_same(world):
    old = world.new.repository(deletionPolicy="Delete")
    world.establish(old)
    other = neighbour(world)
    new = other.new.repository(providerConfigRef=other.namespace)
    other.apply(new)
    other.not_ready(new, "DependencyUnavailable")

    start_deleting(world, old)
    reports(world, old, "RemovalHeld", saying=f"{other.namespace}/api")
    traffic = world.github_traffic()
    other.apply(world.new.provider(world.github, world.credential, meta=other.namespace))

    world.gone(old)
    other.ready(new)
    assert traffic.writes() == []


def test_one_organisation_behind_two_addresses_has_one_owner(world):
    url = world.github.simulator.enterprise_url
    twin = world.new.provider(
        world.github, world.credential, meta=f"{world.namespace}-2", apiURL=url
    )
    first = world.new.repository(deletionPolicy="Delete")
    second = world.new.repository(meta="twin", providerConfigRef=name_of(twin))
    world.establish(twin, first)

    world.apply(second)
    world.not_ready(second, "OwnershipConflict")
    world.delete(first)

    world.ready(second, "RepositoryAvailable")
    assert in_github(world) == {"api"}
