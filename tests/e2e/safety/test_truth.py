"""Status never claims what did not happen, and what cannot be seen is never read as gone."""

import pytest

from sandbox.github.effects import HugeHtml, Respond
from sandbox.github.records import ALL_PERMISSIONS
from tests.e2e.safety.estate import (
    WAY_OUT,
    Estate,
    change_token,
    in_repository,
    is_secret,
    is_value,
    reconcile,
    reports,
    start_deleting,
)
from tests.support.invariants import condition
from tests.support.waiting import eventually
from tests.support.world import message

IDS = ("repositoryId", "rulesetID", "environmentId", "teamId", "userId")


def recorded_ids(estate):
    statuses = [estate.world.kube.get(obj)["status"] for obj in estate.everything]
    return [[status.get(name) for name in IDS] for status in statuses]


@pytest.mark.parametrize("obstacle", ["failed upload", "suspension"])
def test_a_source_version_is_recorded_only_once_github_has_taken_it(world, obstacle):
    estate = Estate(world, is_value).create()

    def versions():
        stored = map(world.kube.get, estate.manifests)
        return [obj["status"]["sourceSecretResourceVersion"] for obj in stored]

    before = versions()
    if obstacle == "suspension":
        world.suspend(world.provider)
    with world.github.inject(Respond(500, {"message": "Not now"}), write=True, times=None):
        for case in estate:
            case.edit(case.other)
        estate.reports("ReconciliationSuspended", "ReconciliationFailed")
        assert (versions(), estate.held()) == (before, estate.declared())
    world.resume(world.provider)

    assert estate.ready().held() == {case.id: case.other for case in estate}
    assert versions() == [case.status()["sourceSecretResourceVersion"] for case in estate]


def check_access_is_lost_and_nothing_else(estate, lose, regain, reasons=("AccessLost",)):
    world, ids = estate.world, recorded_ids(estate)
    lose()
    traffic = world.github_traffic()

    reconcile(world, *estate.everything)
    estate.reports(*reasons)
    start_deleting(world, *estate.manifests)
    estate.reports(*reasons, saying=WAY_OUT)

    assert traffic.writes() == []
    assert recorded_ids(estate) == ids
    assert estate.held() == estate.declared()
    regain()
    for obj in estate.manifests:
        if world.kube.find(obj):
            world.request_pass(obj)
    world.gone(*estate.manifests)
    assert estate.held() == estate.nothing()


def private_estate(world, wanted):
    estate = Estate(world, wanted).destructive()
    estate.parent("GitHubRepository")["spec"]["visibility"] = "private"
    return estate.create()


def test_a_repository_taken_from_the_credential_is_not_read_as_deleted(world):
    token, simulator = change_token(world, kind="fine-grained"), world.github.simulator
    estate = private_estate(world, lambda case: in_repository(case) or case.id == "repository")

    check_access_is_lost_and_nothing_else(
        estate,
        lambda: simulator.update_credential(token, repositories=[]),
        lambda: simulator.update_credential(token, repositories="all"),
    )


def test_a_credential_whose_user_has_left_reads_nothing_as_deleted(world):
    github = world.github
    token = change_token(world, user=f"{github.login}-robot")
    estate = private_estate(world, lambda case: True)
    membership = f"/orgs/{github.login}/memberships/{token.user}"

    check_access_is_lost_and_nothing_else(
        estate,
        lambda: github.rest("DELETE", membership),
        lambda: github.rest("PUT", membership, {"role": "admin"}),
        reasons=("AccessLost", "ReconciliationFailed"),
    )


def test_a_setting_that_github_hides_is_unknown_and_the_permission_is_named(world):
    repository = world.new.repository(mergeOptions={"allowAutoMerge": True})
    ruleset = world.new.ruleset(repository, bypassActors=[{"actorType": "OrganizationAdmin"}])
    world.establish(repository, ruleset)
    weaker = {**ALL_PERMISSIONS, "contents": "read", "administration": "read"}
    change_token(world, kind="fine-grained", permissions=weaker)
    traffic = world.github_traffic()

    reconcile(world, repository, ruleset)

    hidden = reports(world, repository, "PermissionMissing", saying="Contents")
    assert "mergeOptions" not in hidden["status"]
    reports(world, ruleset, "PermissionMissing", saying="Administration")
    assert traffic.writes() == []


def test_a_write_that_github_ignores_is_reported_once_and_not_sent_in_a_loop(world):
    estate = Estate(world, lambda case: case.setting and case.readable).create()
    traffic = world.github_traffic()
    done = Respond(200, {"data": {"result": {"clientMutationId": None}}})

    with (
        world.github.inject(done, path="/graphql", write=True, times=None),
        world.github.inject(Respond(204), write=True, times=None),
    ):
        for case in estate:
            case.edit(case.other)
        estate.reports("ChangeNotApplied")
        sent = traffic.writes()
        # Resuming calls for a pass, and for no further attempt.
        world.suspend(world.provider)
        estate.reports("ReconciliationSuspended")
        world.resume(world.provider)
        estate.reports("ChangeNotApplied")

    assert len(sent) == 2 * len(estate.cases)
    assert traffic.writes() == sent
    estate.reconcile()
    assert estate.ready().held() == {case.id: case.other for case in estate}


def test_a_megabyte_of_html_becomes_a_short_message(world, estate):
    estate.prepare()

    with world.github.inject(HugeHtml(), write=True, times=None):
        world.apply(*estate.manifests)
        said = [
            reports(world, obj, "ReconciliationFailed", saying="502") for obj in estate.manifests
        ]

    assert not [text for text in map(message, said) if len(text) > 300 or "<" in text]


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (422, "Validation Failed"),
        (403, "Resource not accessible by personal access token"),
        (403, "Upgrade to GitHub Pro or make this repository public to enable this feature."),
    ],
)
def test_a_refusal_is_shown_and_kept_off_the_error_backoff(world, estate, status, said):
    estate.prepare()
    # The clock of this test: an object that is on the error backoff.
    failing = world.new.environment(estate.parent("GitHubRepository"), "failing")
    backoff = world.github.inject(Respond(500), method="PUT", path="/failing$", times=None)

    with world.github.inject(Respond(status, {"message": said}), write=True, times=None) as refusal:
        world.apply(*estate.manifests)
        for obj in estate.manifests:
            assert condition(reports(world, obj, "ReconciliationFailed", saying=said), "Stalled")
        sent = refusal.hits()
        world.apply(failing)
        backoff.wait(3)
        assert refusal.hits() == sent

    assert sent <= 2 * len(estate.cases)  # a parent that turns Ready may call for one more pass
    for obj in estate.manifests:
        world.edit(obj, deletionPolicy="Orphan")
    assert estate.ready().held() == estate.declared()


def test_a_secret_overwritten_in_github_is_uploaded_again_once(world):
    estate = Estate(world, is_secret).create()
    world.github.simulator.advance_clock(world.github.org, 5)
    for case in estate:
        case.put(case.other)
    traffic = world.github_traffic()

    estate.reconcile()
    eventually(lambda: estate.held() == estate.declared())
    estate.ready().reconcile()

    assert len(traffic.writes()) == len(estate.cases)


def test_an_archive_that_github_ignores_keeps_the_finalizer(world):
    github = world.github
    repository = world.new.repository("api", deletionPolicy="Archive")
    world.establish(repository)
    github.simulator.configure(github.org, ignored_fields=["archived"])

    start_deleting(world, repository)

    reports(world, repository, "ChangeNotApplied", saying=WAY_OUT)
    github.simulator.configure(github.org, ignored_fields=[])
    world.request_pass(repository)
    world.gone(repository)
    assert github.state()["repositories"]["api"]["archived"]
