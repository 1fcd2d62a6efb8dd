"""One stray answer, or one change made by hand at the wrong moment, does no lasting harm."""

from sandbox.github.effects import Hold, Respond
from tests.e2e.safety.estate import reports
from tests.health.helpers import Health
from tests.support.waiting import becomes, eventually
from tests.support.world import reason


def test_one_stray_401_degrades_nothing(world):
    repositories = [world.new.repository(name) for name in ("a", "b")]
    world.establish(*repositories)
    fault = world.github.inject(Respond(401, {"message": "Bad credentials"}), path="/repositories/")

    for repository in repositories:
        world.reconcile(repository)

    assert fault.hits() == 1
    for repository in repositories:
        world.ready(repository, "RepositoryAvailable")
        assert {each["status"]["phase"] for each in world.history(repository)} == {"Ready"}


def test_an_expired_invitation_is_sent_again_even_if_the_first_try_fails(solo):
    github, repository = solo.github, solo.new.repository()
    outsider = github.outsider()
    collaborator = solo.new.collaborator(repository, outsider)
    solo.start_operator(timers={"drift_interval": 1.0})
    solo.apply(repository, collaborator)
    first = solo.not_ready(collaborator, "InvitationPending")["status"]["invitationId"]
    fault = github.inject(Respond(502, {"message": "No"}), method="PUT", path="/collaborators/")

    github.simulator.expire_invitation(github.org, outsider, "api")

    stored = solo.wait(collaborator, lambda o: o["status"].get("invitationId", first) != first)
    assert (fault.hits(), reason(stored)) == (1, "InvitationPending")


def test_archiving_does_not_wait_for_a_grant_whose_team_has_gone(world):
    github, repository = world.github, world.new.repository(deletionPolicy="Archive")
    github.rest("POST", f"/orgs/{github.login}/teams", {"name": "crew"})
    grant = world.new.team_access(repository, "crew")
    world.establish(repository, grant)
    github.rest("DELETE", f"/orgs/{github.login}/teams/crew")
    assert reason(world.reconcile(grant)) == "ReconciliationFailed"

    world.delete(repository)

    assert github.state()["repositories"]["api"]["archived"]


def test_the_namesake_of_a_deleted_team_gets_nothing_until_a_person_asks(solo):
    github, repository = solo.github, solo.new.repository()
    team = solo.new.team("crew", deletionPolicy="Delete")
    grant = solo.new.team_access(repository, "crew", permission="admin")
    solo.start_operator(timers={"drift_interval": 1.0})
    solo.establish(repository, team, grant)
    solo.suspend(solo.provider)
    solo.not_ready(team, "ReconciliationSuspended")
    github.rest("DELETE", f"/orgs/{github.login}/teams/crew")
    github.rest("POST", f"/orgs/{github.login}/teams", {"name": "crew"})

    solo.resume(solo.provider)

    for obj in (team, grant):
        reports(solo, obj, "NameTaken")
    assert github.state()["repositories"]["api"]["teams"] == {}
    solo.reconcile(team)
    solo.event(team, "Replaced", type="Warning")
    solo.ready(grant)
    assert github.state()["repositories"]["api"]["teams"] == {"crew": "admin"}


def test_a_rename_out_of_a_tenants_globs_is_set_back(world):
    github, repository = world.github, world.new.repository("pay-a")
    world.edit(world.provider, access=[{"namespaces": ["*"], "repositories": ["pay-*"]}])
    world.establish(repository)
    github.rest("PATCH", f"/repos/{github.login}/pay-a", {"name": "other"})
    fault = github.inject(Respond(502, {"message": "No"}), method="PATCH", path="/repositories/")

    world.request_pass(repository)

    becomes(lambda: list(github.state()["repositories"]), ["pay-a"])
    assert fault.hits() == 1


def test_converged_waits_for_what_a_switch_from_observe_has_to_write(solo):
    repository, source = solo.new.repository(), solo.new.source("values", value="old")
    secret = solo.new.secret(repository, source)
    solo.start_operator()
    solo.establish(repository, source, secret)
    solo.delete(secret)
    solo.edit(solo.provider, managementPolicy="Observe")
    solo.wait(repository, lambda o: o["status"].get("observing"))
    solo.establish(secret)
    health = Health(solo)

    def converged():
        stored = health.get()
        (found,) = (c for c in stored["status"]["conditions"] if c["type"] == "Converged")
        return found["observedGeneration"] == stored["metadata"]["generation"] and found["reason"]

    with solo.github.inject(Hold(), method="PUT", path="/secrets/") as upload:
        solo.edit(solo.provider, managementPolicy="Manage")
        upload.wait()
        health.configure(revision="switched-on")
        eventually(lambda: converged() not in (False, "CatchingUp"))
        assert converged() == "ChangesPending"
        upload.release()
    becomes(converged, "Applied")


def test_a_direct_role_that_a_team_masks_is_still_repaired(worlds):
    world = worlds.private(any_login_exists=True, auto_accept=True)
    github = world.github
    repositories = [world.new.repository(name) for name in ("a", "b", "c")]
    team = world.new.team("crew")
    world.start_operator(timers={"drift_interval": 1.0})
    world.establish(world.credential, world.provider, *repositories, team)
    world.establish(
        world.new.membership(team, "masked-user"),
        world.new.team_access(repositories[0], "crew", permission="push"),
        world.new.collaborator(repositories[0], "masked-user", permission="push"),
    )

    github.rest("PUT", f"/repos/{github.login}/a/collaborators/masked-user", {"permission": "pull"})

    becomes(lambda: github.state()["repositories"]["a"]["collaborators"], {"masked-user": "write"})
