"""A thing is known by its ID. Whoever comes to hold its name is somebody else."""

from urllib.parse import urlsplit

import pytest

from sandbox.github.effects import Respond
from sandbox.process import LOOPBACK
from tests.e2e.safety.estate import (
    WAY_OUT,
    Estate,
    in_repository,
    reconcile,
    reports,
    start_deleting,
)
from tests.e2e.safety.relays import Relay
from tests.support.manifests import ref
from tests.support.world import message


def rename(github, path, name):
    github.rest("PATCH", path, {"name": name})


def create_repository(github, name):
    return github.rest("POST", f"/orgs/{github.login}/repos", {"name": name})["id"]


def transfer(world, name):
    """To another organisation, in which the credential still sees it. Returns its state there."""
    github, simulator = world.github, world.github.simulator
    elsewhere = simulator.create_org(owner=github.rest("GET", "/user")["login"])
    github.rest("POST", f"/repos/{github.login}/{name}/transfer", {"new_owner": elsewhere.login})
    return lambda: simulator.state(elsewhere)["repositories"][name]


def test_a_rename_in_github_is_followed_by_children_and_set_back(world, estate):
    github = estate.create().world.github
    before = github.state()
    rename(github, f"/repos/{github.login}/parent", "renamed")
    rename(github, f"/orgs/{github.login}/teams/crew", "renamed")
    traffic = world.github_traffic()

    estate.reconcile()
    estate.ready()
    assert traffic.writes() == []

    reconcile(world, *estate.parents)
    estate.reconcile()
    estate.ready()
    assert github.state() == before
    assert [write.split()[0] for write in traffic.writes()] == ["PATCH", "PATCH"]


def test_editing_a_name_renames_in_place_and_children_stay(world, estate):
    estate.create()
    before, traffic = world.github.state(), world.github_traffic()
    renamed = (estate.parent("GitHubRepository"), estate.parent("GitHubTeam"))

    for obj in (*renamed, estate["ruleset"].manifest):
        world.edit(obj, name="renamed")
        world.ready(obj)
    estate.reconcile()
    estate.ready()

    after = world.github.state()
    assert after["teams"]["renamed"]["id"] == before["teams"]["crew"]["id"]
    assert after["repositories"]["renamed"]["id"] == before["repositories"]["parent"]["id"]
    assert [write.split()[0] for write in traffic.writes()] == ["PATCH", "PATCH", "PUT"]


def test_a_newcomer_under_the_old_name_is_never_written_to_or_deleted(world):
    estate = Estate(world).destructive(parents=True).create()
    github = world.github
    repository, team = estate.parent("GitHubRepository"), estate.parent("GitHubTeam")
    rename(github, f"/repos/{github.login}/parent", "renamed")
    rename(github, f"/orgs/{github.login}/teams/crew", "renamed")
    create_repository(github, "parent")
    github.rest("POST", f"/orgs/{github.login}/teams", {"name": "crew"})
    children = [case for case in estate if case.parent_kind != "GitHubProviderConfig"]
    github.rest("PUT", f"/repos/{github.login}/parent/environments/production", {})
    for case in children:
        case.put_namesake()

    def newcomers():
        state = github.state()
        return state["repositories"]["parent"], state["teams"]["crew"]

    before = newcomers()
    reconcile(world, *estate.everything)
    for parent in (repository, team):
        reports(world, parent, "NameTaken", saying="renamed")
    world.delete(*estate.manifests)
    emptied = github.state()
    world.delete(*estate.parents)

    assert newcomers() == before
    assert not any(emptied["repositories"]["renamed"][part] for part in ("secrets", "teams"))
    assert emptied["teams"]["renamed"]["members"] == {}
    assert (list(github.state()["repositories"]), list(github.state()["teams"])) == (
        ["parent"],
        ["crew"],
    )


def test_a_transferred_repository_gets_no_write_and_no_delete(world):
    estate = Estate(world, in_repository).destructive(parents=True).create()
    repository = estate.parent("GitHubRepository")
    there = transfer(world, "parent")
    before, traffic = there(), world.github_traffic()

    world.edit(repository, description="An edit")
    for case in estate:
        if case.setting:
            case.edit(case.other)
    estate.reconcile()
    reports(world, repository, "RepositoryTransferred")
    estate.reports("RepositoryTransferred")

    start_deleting(world, repository, *estate.manifests)
    reports(world, repository, "RepositoryTransferred", saying=WAY_OUT)
    estate.reports("RepositoryTransferred", saying=WAY_OUT)
    assert traffic.writes() == []
    assert there() == before


def test_a_redirect_is_not_followed_on_a_write(world, estate):
    estate.prepare()
    github = world.github
    target = f"/repositories/{create_repository(github, 'bystander')}"
    moved = Respond(307, {"message": "Moved Permanently"}, {"location": github.api_url + target})
    traffic = world.github_traffic()

    with github.inject(moved, write=True, times=None):
        world.apply(*estate.manifests)
        estate.reports("ReconciliationFailed", saying="307")

    assert not [request for request in traffic.requests() if request.endswith(target)]


@pytest.mark.parametrize("how", ["renamed", "transferred"])
def test_a_former_name_adopts_nothing(world, how):
    github = world.github
    create_repository(github, "api")
    if how == "renamed":
        rename(github, f"/repos/{github.login}/api", "renamed")
    else:
        transfer(world, "api")
    repository = world.new.repository("api", description="Mine", deletionPolicy="Delete")

    world.apply(repository)

    assert "repositoryId" not in reports(world, repository, "NameTaken")["status"]
    world.delete(repository)
    assert world.all_traffic.writes() == []


class RenamedUser:
    """One user, declared in every way there is, who then leaves their login to a stranger."""

    def __init__(self, world):
        github, new = world.github, world.new
        self.login = github.member()
        self.id = github.find(f"/users/{self.login}")["id"]
        self.repository, self.team = new.repository(), new.team()
        self.grants = [
            new.member(self.login, deletionPolicy="Revoke"),
            new.membership(self.team, self.login, deletionPolicy="Revoke"),
            new.collaborator(self.repository, self.login, deletionPolicy="Revoke"),
        ]
        actors = [{"actorType": "User", "username": self.login}]
        self.ruleset = new.ruleset(self.repository, bypassActors=actors)
        world.establish(self.repository, self.team, *self.grants, self.ruleset)
        self.renamed = f"{self.login}-renamed"
        github.simulator.rename_user(self.login, self.renamed, stranger=True)
        self.github, self.traffic = github, world.github_traffic()

    def check_has_everything(self, team="platform"):
        state = self.github.state()
        repository = state["repositories"]["api"]
        assert list(state["teams"][team]["members"]) == [self.renamed]
        assert list(repository["collaborators"]) == [self.renamed]
        assert [a["actor_id"] for a in repository["rulesets"]["main"]["bypass_actors"]] == [self.id]
        assert not [write for write in self.traffic.writes() if write.endswith(self.login)]


def test_a_user_keeps_their_access_through_a_change_of_login(world):
    user = RenamedUser(world)

    for obj in (*user.grants, user.ruleset):
        assert user.renamed in message(world.settled_quietly(obj))

    user.check_has_everything()
    world.delete(*user.grants[1:])
    world.delete(user.grants[0])
    assert [write.rsplit("/", 1)[1] for write in user.traffic.writes()] == [user.renamed] * 3


def test_access_that_is_granted_anew_goes_to_the_user_and_not_to_the_stranger(world):
    user = RenamedUser(world)
    other_team = world.new.team("other")
    world.establish(other_team)

    world.github.rest("DELETE", f"/repos/{world.github.login}/api")
    world.reconcile(user.repository)
    world.edit(user.grants[1], teamRef=ref(other_team))
    reconcile(world, *user.grants, user.ruleset)

    for obj in (*user.grants, user.ruleset):
        world.ready(obj)
    user.check_has_everything("other")


def test_access_that_is_granted_anew_goes_to_the_team_and_not_to_its_slug(world):
    github, repository = world.github, world.new.repository()
    teams = f"/orgs/{github.login}/teams"
    github.rest("POST", teams, {"name": "crew"})
    access = world.new.team_access(repository, "crew")
    world.establish(repository, access)
    rename(github, f"{teams}/crew", "renamed")
    github.rest("POST", teams, {"name": "crew"})

    github.rest("DELETE", f"/repos/{github.login}/api")
    world.reconcile(repository)
    world.reconcile(access)

    world.ready(access)
    assert github.state()["repositories"]["api"]["teams"] == {"renamed": "write"}


@pytest.fixture
def another_port(github_simulator):
    with Relay(urlsplit(github_simulator.url).port) as relay:
        yield relay


@pytest.mark.parametrize("changed", ["organization", "host"])
def test_objects_stop_when_their_provider_comes_back_as_another(
    world, worlds, estate, changed, another_port
):
    estate.create()
    other = worlds.shared()
    if changed == "organization":
        world.apply(replacement := world.new.source("replacement", token=other.github.token))
        provider = world.new.provider(other.github, replacement)
    else:
        url = f"http://{LOOPBACK}:{another_port.port}"
        provider = world.new.provider(world.github, world.credential, apiURL=url)
    world.kube.delete(world.provider)
    world.not_ready(world.provider, "ProviderInUse")
    world.kube.patch(world.provider, {"metadata": {"finalizers": None}})
    world.gone(world.provider)
    estate.reports("DependencyUnavailable")
    traffics = world.github_traffic(), other.github_traffic()

    world.establish(provider)

    estate.reports("ProviderChanged", saying=world.github.login)
    start_deleting(world, *estate.manifests)
    estate.reports("ProviderChanged", saying=WAY_OUT)
    assert [traffic.requests(provider_checks=False) for traffic in traffics] == [[], []]


def test_whatever_is_deleted_in_github_comes_back_with_a_warning(world, estate):
    estate.create()
    for case in estate:
        case.remove()

    estate.reconcile()

    for case in estate:
        said = world.event(case.manifest, "Recreated", type="Warning")
        assert ("transferred" in said) is (case.id == "repository")
    assert estate.ready().held() == estate.declared()


def test_a_recreated_repository_gets_back_what_was_in_it(world):
    estate = Estate(world, in_repository).destructive().create()
    world.github.rest("DELETE", f"/repos/{world.github.login}/parent")
    traffic = world.github_traffic()

    world.request_pass(estate["ruleset"].manifest)

    for case in estate:
        if case.id.startswith("environment-"):
            world.wait(case.manifest, lambda _, case=case: case.github.find(case.path))
        case.shows(case.declared)
    assert not [write for write in traffic.writes() if write.startswith("DELETE")]


def test_a_repository_that_may_not_be_recreated_is_reported_missing(world):
    repository = world.new.repository(recreatePolicy="Never", deletionPolicy="Delete")
    ruleset = world.new.ruleset(repository, deletionPolicy="Delete")
    recorded = world.establish(repository)["status"]["repositoryId"]
    world.establish(ruleset)
    world.github.rest("DELETE", f"/repos/{world.github.login}/api")
    traffic = world.github_traffic()

    reconcile(world, repository, ruleset)

    assert reports(world, repository, "RepositoryMissing")["status"]["repositoryId"] == recorded
    reports(world, ruleset, "DependencyUnavailable")
    world.delete(ruleset, repository)
    assert traffic.writes() == []


@pytest.mark.parametrize("visibility", [None, "private", "internal"])
def test_a_new_repository_is_never_public_even_briefly(world, visibility):
    github = world.github
    github.rest("POST", f"/orgs/{github.login}/repos", {"name": "seed", "is_template": True})
    spec = {"visibility": visibility} if visibility else {}
    template = {"owner": github.login, "repository": "seed"}

    world.establish(
        world.new.repository("plain", **spec),
        world.new.repository("generated", template=template, **spec),
    )

    writes = world.all_traffic.log(write=True)
    assert [each.body["private"] for each in writes if each.method == "POST"] == [True, True]
    assert not [each for each in writes if each.body.get("visibility") == "public"]
    held = github.state()["repositories"]
    assert {held[name]["visibility"] for name in ("plain", "generated")} == {
        visibility or "private"
    }
