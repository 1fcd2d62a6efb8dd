"""A deletion removes what its object recorded, and waits when that would take more with it."""

import pytest

from sandbox.github.effects import Drop, Hold, Respond
from tests.e2e.safety.estate import (
    WAY_OUT,
    Estate,
    change_token,
    in_repository,
    reports,
    start_deleting,
)
from tests.support.invariants import condition
from tests.support.waiting import eventually_passes


def plant(estate):
    """Somebody makes each thing directly in GitHub."""
    for case in estate:
        case.put(case.other if case.setting else case.declared)
    return estate.held()


def test_an_object_that_never_got_to_work_deletes_nothing(world, estate):
    before = plant(estate.prepare())
    traffic = world.github_traffic()
    for case in estate:
        case.apply(suspended=True)
    estate.reports("ReconciliationSuspended")

    world.delete(*estate.manifests)

    assert traffic.requests(provider_checks=False) == []
    assert estate.held() == before


def test_a_refused_create_gives_no_claim_on_what_takes_the_name_later(world, estate):
    estate.prepare()
    with world.github.inject(Respond(422, {"message": "Refused"}), write=True, times=None):
        world.apply(*estate.manifests)
        estate.reports("ReconciliationFailed", saying="Refused")
    before, traffic = plant(estate), world.github_traffic()

    world.delete(*estate.manifests)

    assert traffic.writes() == []
    assert estate.held() == before


def test_a_spec_that_cannot_be_applied_adopts_nothing(world):
    wanted = ("ruleset", "organization-secret", "organization-variable", "repository-variable")
    estate = Estate(world, lambda case: case.id in wanted).destructive().prepare()
    before = plant(estate)
    estate["ruleset"].manifest["spec"]["bypassActors"] = [{"actorType": "Team", "teamSlug": "no"}]
    for name in wanted[1:3]:
        estate[name].manifest["spec"]["target"]["organization"]["visibility"] = "selected"
    estate["repository-variable"].edit(b"\xff is not text")
    world.apply(*estate.manifests)
    estate.reports("BypassActorUnavailable", "DependencyUnavailable", "InvalidDesiredState")

    world.delete(*estate.manifests)

    assert estate.held() == before


def test_a_create_whose_answer_was_lost_is_found_by_name_and_removed(world, estate):
    estate.prepare()
    for case in estate:
        with case.github.inject(Hold(applied=True), write=True) as held:
            case.apply()
            held.wait()
            assert world.kube.get(case.manifest)["status"]["pendingCreate"]
            world.kube.delete(case.manifest)
        world.gone(case.manifest)

    assert estate.held() == estate.nothing()


def test_a_create_that_never_arrived_does_not_hold_the_finalizer(world, estate):
    estate.prepare()
    traffic = world.github_traffic()
    with world.github.inject(Drop(), write=True, times=None):
        world.apply(*estate.manifests)
        estate.reports("ReconciliationFailed")

        world.delete(*estate.manifests)

    assert not [write for write in traffic.writes() if write.startswith("DELETE")]


def test_a_team_with_child_teams_is_held(world):
    github, team = world.github, world.new.team("crew", deletionPolicy="Delete")
    teams = f"/orgs/{github.login}/teams"
    parent_id = world.establish(team)["status"]["teamId"]
    github.rest("POST", teams, {"name": "juniors", "parent_team_id": parent_id})

    world.kube.delete(team)

    reports(world, team, "TeamInUse", saying="juniors")
    assert set(github.state()["teams"]) == {"crew", "juniors"}
    world.establish(child := world.new.team("juniors", deletionPolicy="Delete"))
    world.delete(child)
    world.gone(team)
    assert github.state()["teams"] == {}


def use_an_app(world):
    app = world.github.simulator.create_app(world.github.org)
    world.apply(key := world.new.source("app", key=app.private_key))
    settings = {
        "appID": str(app.id),
        "installationID": app.installation_id,
        "privateKeySecretRef": {"namespace": world.namespace, "name": "app", "key": "key"},
    }
    world.sensitive.add(key["data"]["key"])
    world.edit(world.provider, credentials={"secretRef": None, "githubApp": settings})
    world.ready(world.provider)


def add_owner(github):
    login = github.member("second-owner")
    github.rest("PUT", f"/orgs/{github.login}/memberships/{login}", {"role": "admin"})
    return login


@pytest.mark.parametrize("who", ["last owner", "credential"])
def test_an_indispensable_owner_is_neither_demoted_nor_removed(world, who):
    login = world.github.rest("GET", "/user")["login"]
    if who == "last owner":
        use_an_app(world)
    else:
        add_owner(world.github)
    member = world.new.member(login, role="admin", deletionPolicy="Revoke")
    world.establish(member)

    world.edit(member, role="member")
    reports(world, member, "ChangeRefused", saying=who)
    world.kube.delete(member)
    reports(world, member, "ChangeRefused", saying="remove")

    assert world.all_traffic.writes() == []


def test_two_owners_deleted_together_leave_one(world):
    logins = world.github.rest("GET", "/user")["login"], add_owner(world.github)
    use_an_app(world)
    members = [world.new.member(each, role="admin", deletionPolicy="Revoke") for each in logins]
    world.establish(*members)
    world.github.configure(latency=0.1)

    start_deleting(world, *members)

    def one_is_left():
        left = [each for each in map(world.kube.find, members) if each]
        assert [condition(each)["reason"] for each in left] == ["ChangeRefused"]

    eventually_passes(one_is_left)
    assert len(world.all_traffic.writes()) == 1


def test_a_credential_that_is_no_owner_keeps_its_own_grants(world):
    login, new = world.github.member(), world.new
    repository, team = new.repository(), new.team()
    grants = (
        new.collaborator(repository, login, permission="admin", deletionPolicy="Revoke"),
        new.membership(team, login, role="maintainer", deletionPolicy="Revoke"),
    )
    world.establish(repository, team, *grants)
    change_token(world, user=login)
    traffic = world.github_traffic()

    for grant, lower in zip(grants, ({"permission": "pull"}, {"role": "member"}), strict=True):
        world.edit(grant, **lower)
        reports(world, grant, "ChangeRefused", saying="demote")
        world.kube.delete(grant)
        reports(world, grant, "ChangeRefused", saying="remove")

    assert traffic.writes() == []


@pytest.mark.parametrize("way", ["repository", "organization", "team"])
def test_an_invitation_accepted_just_before_the_revoke_is_revoked_all_the_same(world, way):
    github, new = world.github, world.new
    login, repository, team = github.outsider(), new.repository(), new.team()
    world.establish(repository, team)
    invited = {
        "repository": new.collaborator(repository, login, deletionPolicy="Revoke"),
        "organization": new.member(login, deletionPolicy="Revoke"),
        "team": new.membership(team, login, deletionPolicy="Revoke"),
    }[way]
    world.apply(invited)
    world.not_ready(invited, "InvitationPending")

    with github.inject(Hold(), method="DELETE") as held:
        world.kube.delete(invited)
        held.wait()
        github.simulator.accept_invitation(
            github.org, login, "api" if way == "repository" else None
        )
        held.release()
        world.gone(invited)

    state = github.state()
    assert not state["invitations"]
    assert not state["teams"]["platform"]["members"]
    assert not any(state["repositories"]["api"][part] for part in ("collaborators", "invitations"))
    assert (login in state["members"]) is (way == "team")


def test_an_archived_repository_refuses_edits_and_holds_finalizers_without_a_storm(world):
    estate = Estate(world, in_repository).destructive().create()
    github, repository = world.github, estate.parent("GitHubRepository")
    path = f"/repos/{github.login}/parent"
    github.rest("PATCH", path, {"archived": True})
    traffic = world.github_traffic()
    estate.reconcile()
    estate.ready()

    world.edit(repository, description="An edit")
    reports(world, repository, "RepositoryArchived")
    for case in estate:
        if case.setting:
            case.edit(case.other)
            assert condition(reports(world, case.manifest, "RepositoryArchived"), "Stalled")
    assert traffic.writes() == []

    start_deleting(world, *estate.manifests)
    estate.reports("RepositoryArchived", saying=WAY_OUT)
    assert len(traffic.writes()) == len(estate.cases)
    github.rest("PATCH", path, {"archived": False})
    world.request_pass(repository)
    world.gone(*estate.manifests)
    assert estate.held() == estate.nothing()


def test_archiving_what_is_archived_succeeds(world):
    repository = world.new.repository(deletionPolicy="Archive")
    world.establish(repository)
    world.github.rest("PATCH", f"/repos/{world.github.login}/api", {"archived": True})
    traffic = world.github_traffic()

    world.delete(repository)

    assert traffic.writes() == []


@pytest.mark.parametrize("pending", ["first write", "rotation"])
def test_archiving_waits_for_a_write_that_is_on_its_way(world, pending):
    new, value = world.new, world.secret_value()
    repository, source = new.repository(deletionPolicy="Archive"), new.source("s", value="old")
    secret = new.secret(repository, source)
    world.establish(repository, source, *([secret] if pending == "rotation" else []))

    with world.github.inject(Hold(), method="PUT") as held:
        world.set_data(source, value=value)
        if pending == "first write":
            world.apply(secret)
        held.wait()
        world.kube.delete(repository)
        reports(world, repository, "RepositoryInUse", saying="GitHubActionsSecret")
        held.release()
        world.gone(repository)

    held = world.github.state()["repositories"]["api"]
    assert (held["archived"], held["secrets"]["TOKEN"]["value"]) == (True, value)
