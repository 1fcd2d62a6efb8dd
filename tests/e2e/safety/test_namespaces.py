"""Everything at once: a namespace is deleted, and its controller picks the order."""

import pytest

from sandbox.github.effects import Hold
from sandbox.kube import reference
from tests.e2e.safety.estate import (
    WAY_OUT,
    Estate,
    change_token,
    neighbour,
    reports,
    start_deleting,
)
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def namespace_controller(shared_stage):
    process = shared_stage.cluster.start_controllers("namespace")
    yield
    process.kill()


def namespace_of(world):
    return reference("v1", "Namespace", world.namespace)


def archiving(world):
    estate = Estate(world).destructive(parents=True)
    estate.parent("GitHubRepository")["spec"]["deletionPolicy"] = "Archive"
    return estate.create()


def check_only_an_empty_archive_is_left(github):
    state = github.state()
    assert list(state["repositories"]) == ["parent"]
    archive = state["repositories"]["parent"]
    assert archive["archived"]
    parts = ("rulesets", "teams", "collaborators", "environments", "secrets", "variables")
    assert [part for part in parts if archive[part]] == []
    assert [part for part in ("teams", "secrets", "variables") if state[part]] == []


@pytest.mark.usefixtures("namespace_controller")
def test_a_namespace_cleans_up_and_archives_last_while_its_provider_is_held(world):
    tenant = neighbour(world)
    archiving(tenant)
    world.kube.delete(world.provider)
    world.not_ready(world.provider, "ProviderInUse")

    world.delete(namespace_of(tenant))

    check_only_an_empty_archive_is_left(world.github)
    world.gone(world.provider)


def test_objects_deleted_parents_first_clean_up_all_the_same(world):
    estate = archiving(world)
    repository = estate.parent("GitHubRepository")

    # The repository waits only seconds for stragglers. This child holds it for the rest.
    with world.github.inject(Hold(), method="DELETE", path="/rulesets/") as held:
        world.kube.delete(estate["ruleset"].manifest)
        held.wait()
        start_deleting(world, world.provider, *estate.sources, *estate.everything)
        reports(world, repository, "RepositoryInUse")
        held.release()
    world.gone(*estate.everything, world.provider)

    check_only_an_empty_archive_is_left(world.github)


@pytest.mark.usefixtures("namespace_controller")
def test_a_namespace_goes_under_a_credential_that_cannot_prove_a_repository_gone(world):
    world.github.rest("POST", f"/orgs/{world.github.login}/repos", {"name": "x", "private": True})
    change_token(world, kind="fine-grained", repositories=[])
    tenant = neighbour(world)
    estate = Estate(tenant).destructive(parents=True).create()
    repository = estate.parent("GitHubRepository")

    # The controller starts some seconds after the namespace is marked, so this one goes first.
    start_deleting(world, namespace_of(tenant), repository)
    world.gone(namespace_of(tenant))

    assert list(world.github.state()["repositories"]) == ["x"]


@pytest.mark.usefixtures("namespace_controller")
def test_a_namespace_that_held_the_credential_says_how_to_get_out(world, estate):
    estate.create()
    world.delete(world.credential)
    world.not_ready(world.provider, "CredentialsUnavailable")

    world.kube.delete(namespace_of(world))

    for obj in estate.manifests:
        eventually(lambda obj=obj: "deletionTimestamp" in world.kube.get(obj)["metadata"])
    estate.reports("DependencyUnavailable", saying=WAY_OUT)
    for obj in estate.manifests:
        world.edit(obj, deletionPolicy="Orphan")
    world.gone(*estate.everything)
    assert estate.held() == estate.declared()


def test_a_provider_is_held_by_an_object_whose_status_alone_names_it(world):
    repository = world.new.repository()
    ruleset = world.new.ruleset(repository, deletionPolicy="Delete")
    world.establish(repository, ruleset)
    world.delete(repository)

    world.kube.delete(world.provider)

    reports(world, world.provider, "ProviderInUse", saying="GitHubRepositoryRuleset")
    world.delete(ruleset)
    world.gone(world.provider)
    assert world.github.state()["repositories"]["api"]["rulesets"] == {}
