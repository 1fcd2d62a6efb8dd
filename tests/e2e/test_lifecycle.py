"""The life of an object: once for every kind, and what the engine decides once for each scope.

`tests/kinds/test_conformance.py` has the rest of what every kind does, without a control plane.

This module can also run against a real organisation. Use one that you can throw away: the tests
create and delete public and private repositories, teams, rulesets, keys, hooks, secrets and
variables, and send invitations.
Run it serially, as `hack/test tests/e2e/test_lifecycle.py -n0`, with:

    LIVE_GITHUB_ORG           the organisation's login; setting it turns the live check on
    LIVE_GITHUB_API_URL       the REST root, such as https://api.github.com; it has no default
    LIVE_GITHUB_TOKEN         an owner's classic token: repo, admin:org, admin:org_hook, delete_repo
    LIVE_GITHUB_SECOND_TOKEN  optional: another, for the changes made behind the operator's back
    LIVE_GITHUB_MEMBER        an account of yours that is a member and not an owner
    LIVE_GITHUB_OUTSIDER      an account of yours outside it. It gets invitations, also as an
                              owner, which are cancelled afterwards; do not accept them

A live run sees less: it cannot read a secret's value back, and it counts writes but not reads.
GitHub limits how fast repositories are created, so take a kind at a time with `-k`.
"""

import pytest

from sandbox.manager import GROUP
from tests.support.cases import ONE_FOR_EACH_SCOPE, only
from tests.support.invariants import condition
from tests.support.manifests import name_of
from tests.support.waiting import eventually
from tests.support.world import reason

pytestmark = pytest.mark.live

in_each_scope = only(lambda case: case.id in ONE_FOR_EACH_SCOPE)
suspending = pytest.mark.parametrize("whom", ["provider", "object"])


def suspend(case, whom):
    target = case.world.provider if whom == "provider" else case.manifest
    case.world.suspend(target)
    case.reports("ReconciliationSuspended")
    return target


def check_creation(case):
    created = case.create(deletionPolicy=case.destructive_policy)

    case.shows(case.declared)
    common = {"providerConfigRef": name_of(case.world.provider), "organization": case.github.login}
    expected = common | case.status()
    assert {field: created["status"].get(field) for field in expected} == expected
    assert created["metadata"]["finalizers"] == [f"{GROUP}/{case.finalizer}"]
    case.world.event(case.manifest)

    traffic = case.world.github_traffic()
    checked = case.world.reconcile(case.manifest)
    assert reason(checked) == case.available
    assert traffic.writes() == []
    assert condition(checked)["lastTransitionTime"] == condition(created)["lastTransitionTime"]


def check_repair_of_drift(case):
    case.drift()
    traffic = case.world.github_traffic()

    case.world.reconcile(case.manifest)

    eventually(lambda: len(traffic.writes()) == 1)
    case.reports(case.updated if case.setting else case.created)
    case.shows(case.declared)


def check_edit(case):
    traffic = case.world.github_traffic()

    case.edit(case.other)

    case.shows(case.other)
    case.reports(case.updated)
    assert len(traffic.writes()) == 1
    case.world.event(case.manifest, case.setting)


def test_it_is_created_repaired_edited_and_deleted(case):
    check_creation(case)
    check_repair_of_drift(case)
    if case.setting:
        check_edit(case)
    traffic = case.world.github_traffic()

    case.world.delete(case.manifest)

    case.shows(None)
    assert [write.split()[0] for write in traffic.writes()] in (["DELETE"], ["MUTATION"])


@only(lambda case: case.id in ONE_FOR_EACH_SCOPE and case.readable)
def test_adopts_a_match_without_writing(case):
    case.prepare()
    case.put(case.declared)
    expected = case.status()
    traffic = case.world.github_traffic()

    case.apply()

    assert expected.items() <= case.reports(case.available)["status"].items()
    assert traffic.writes() == []


@in_each_scope
def test_adopts_and_corrects_what_differs(case):
    case.prepare()
    case.put(case.other)
    traffic = case.world.github_traffic()

    case.apply()

    case.reports(case.updated)
    case.shows(case.declared)
    assert len(traffic.writes()) == 1


@in_each_scope
def test_what_is_removed_in_github_is_created_again(case):
    case.create()
    case.remove()
    case.shows(None)

    case.world.reconcile(case.manifest)

    case.shows(case.declared)
    eventually(lambda: case.status().items() <= case.settled()["status"].items())


@in_each_scope
def test_timed_passes_are_silent_until_there_is_drift_to_repair(solo_case):
    case, world = solo_case, solo_case.world
    world.start_operator(timers={"drift_interval": case.github.short_drift_interval})
    case.prepare()
    case.apply()
    case.reports(case.available)
    for parent in (parent for parent in case.parents if GROUP in parent["apiVersion"]):
        world.wait(parent, lambda stored: reason(stored).endswith("Available"))
    world.event(case.manifest)  # Events are sent in order, so the parents' are out too

    github, kube = world.github_traffic(), world.kube_traffic()
    world.wait_for_passes(case.kind, 2)
    assert github.writes() == []
    assert [call for call in kube() if call.is_write] == []

    case.drift()
    eventually(lambda: len(github.writes()) == 1)
    case.shows(case.declared)


@in_each_scope
def test_orphan_is_the_default_and_leaves_github_alone(case):
    case.create()
    traffic = case.world.github_traffic()

    case.world.delete(case.manifest)

    assert traffic.requests(provider_checks=False) == []
    assert case.read() == case.declared


@in_each_scope
def test_deleting_what_is_already_gone_succeeds(case):
    case.create(deletionPolicy=case.destructive_policy)
    case.remove()

    case.world.delete(case.manifest)

    assert case.read() is None


@only(lambda case: case.kind == "GitHubRepository")
def test_archive_keeps_the_repository_read_only(case):
    case.create(deletionPolicy="Archive")

    case.world.delete(case.manifest)

    assert case.field("archived") is True


@in_each_scope
@suspending
def test_suspension_holds_work_back_until_resumed(case, whom):
    world = case.world
    case.create()
    suspended = suspend(case, whom)
    github, kube = world.github_traffic(), world.kube_traffic()

    if whom == "provider":  # a changed Secret is one that no cache could stand in for
        world.set_data(world.credential, token=f"{case.github.token}\n")
    case.edit(case.other)
    assert reason(world.reconcile(case.manifest)) == "ReconciliationSuspended"

    assert github.requests(provider_checks=whom == "provider") == []
    assert [call for call in kube() if call.resource == "secrets"] == []
    world.resume(suspended)
    case.shows(case.other)
    case.settled()


@in_each_scope
@suspending
def test_a_destructive_deletion_waits_out_a_suspension(case, whom):
    world = case.world
    case.create(deletionPolicy=case.destructive_policy)
    suspended = suspend(case, whom)
    traffic = world.github_traffic()

    world.kube.delete(case.manifest)

    assert case.reports("ReconciliationSuspended")["metadata"]["deletionTimestamp"]
    assert traffic.requests(provider_checks=whom == "provider") == []
    world.resume(suspended)
    world.gone(case.manifest)
    case.shows(None)


@in_each_scope
@suspending
def test_orphan_lets_a_suspended_object_go_even_if_chosen_late(case, whom):
    world = case.world
    case.create(deletionPolicy=case.destructive_policy)
    suspend(case, whom)
    world.kube.delete(case.manifest)
    case.reports("ReconciliationSuspended")

    world.edit(case.manifest, deletionPolicy="Orphan")

    world.gone(case.manifest)
    assert case.read() == case.declared
