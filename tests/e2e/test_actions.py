"""Secrets and variables: their sources, and sharing them across an organisation."""

import base64

import pytest

from sandbox.github.effects import Respond
from tests.kinds.shared.actions import InOrganization
from tests.support.cases import only
from tests.support.manifests import ref
from tests.support.waiting import becomes, eventually
from tests.support.world import message

values = only(lambda case: case.setting == "value")
in_a_repository = only(lambda case: case.id in ("repository-secret", "repository-variable"))
in_the_organization = only(lambda case: issubclass(case, InOrganization))


def sharing(case):
    found = case.github.state()[getattr(case, "dumped_as", case.collection)][case.name]
    return found["visibility"], sorted(found["repositories"])


def share(case, *repositories, visibility="selected"):
    target = {"visibility": visibility, "selectedRepositoryRefs": [*map(ref, repositories)]}
    case.world.edit(case.manifest, target={"organization": target})


@values
def test_each_rotation_is_uploaded_and_recorded(case):
    case.create()

    for _ in range(2):
        case.edit(value := case.world.secret_value())
        case.shows(value)

    case.world.wait(case.manifest, lambda o: case.status().items() <= o["status"].items())
    case.world.settled_quietly(case.manifest)


@in_a_repository
def test_the_value_is_used_byte_for_byte(case):
    case.create()

    case.edit(value := "  naïve\r\n\n")

    case.shows(value)


@only(lambda case: case.id == "repository-secret")
def test_an_empty_secret_is_passed_on(case):
    case.create()

    case.edit("")

    case.shows("")


@only(lambda case: case.id == "environment-secret")
def test_a_scope_that_is_made_again_is_not_sent_what_its_namesakes_key_has_sealed(case):
    case.create()
    traffic = case.world.github_traffic()

    case.github.rest("DELETE", case.collection_path.removesuffix("/secrets"))
    case.world.reconcile(case.parent)

    def uploads():
        return [each.status for each in traffic.log(write=True) if each.path == case.path]

    assert eventually(uploads) == [201]
    case.shows(case.declared)


@in_a_repository
def test_pointing_at_another_key_uploads_it(case):
    case.create()
    case.world.set_data(case.source, spare=case.other)

    case.world.edit(case.manifest, valueFrom={"secretKeyRef": {"key": "spare"}})

    case.shows(case.other)


@in_a_repository
@pytest.mark.parametrize("missing", ["secret", "key"])
def test_github_keeps_its_copy_while_the_source_is_missing(case, missing):
    world = case.world
    case.create(deletionPolicy="Revoke")

    if missing == "secret":
        world.delete(case.source)
    else:
        world.kube.patch(case.source, {"data": {"value": None}})

    assert "source" in message(world.not_ready(case.manifest, "SourceUnavailable"))
    assert case.read() == case.declared
    world.delete(case.manifest)  # Revoke needs no source
    assert case.read() is None


@only(lambda case: case.id == "repository-secret")
def test_a_public_key_that_cannot_seal_is_reported(case):
    case.prepare()
    short = {"key_id": "1", "key": base64.b64encode(b"too short").decode()}
    case.github.inject(Respond(200, short), path="/public-key$", times=None)

    case.apply()

    case.world.not_ready(case.manifest, "EncryptionFailed")
    assert case.read() is None


@in_a_repository
def test_a_lower_case_name_settles(case):
    case.create(name=case.name.lower())

    assert case.read() == case.declared
    case.world.settled_quietly(case.manifest)


@in_the_organization
def test_the_selected_repositories_are_a_whole_set_that_survives_rotation(case):
    world = case.world
    one, two, three = (world.new.repository(name) for name in ("one", "two", "three"))
    world.establish(one, two, three)
    case.create(target=world.new.organization(one, two))
    assert sharing(case) == ("selected", ["one", "two"])

    share(case, two, three)
    becomes(lambda: sharing(case), ("selected", ["three", "two"]))

    case.edit(case.other)
    case.shows(case.other)
    assert sharing(case) == ("selected", ["three", "two"])

    share(case, visibility="all")
    becomes(lambda: sharing(case), ("all", []))
    world.settled_quietly(case.manifest)


@in_the_organization
def test_a_repository_added_in_github_is_taken_off_the_list(case):
    world, one = case.world, case.new.repository("one")
    intruder = world.establish(one, world.new.repository("intruder"))["status"]["repositoryId"]
    case.create(target=world.new.organization(one))
    case.github.rest("PUT", f"{case.path}/repositories/{intruder}")

    world.reconcile(case.manifest)

    becomes(lambda: sharing(case), ("selected", ["one"]))


@in_the_organization
@pytest.mark.parametrize("mistake", ["empty list", "not selected", "missing", "other provider"])
def test_a_selection_that_cannot_be_met_is_reported(case, worlds, mistake):
    world, new = case.world, case.new
    repository = new.repository()
    if mistake == "other provider":
        other = worlds.shared()
        other.establish(other.credential, other.provider)
        repository["spec"]["providerConfigRef"] = other.new.provider_name
    if mistake != "missing":
        world.establish(repository)
    case.prepare()
    target = {
        "empty list": new.organization(visibility="selected"),
        "not selected": new.organization(repository, visibility="all"),
    }.get(mistake, new.organization(repository))

    case.apply(target=target)

    world.not_ready(case.manifest, "DependencyUnavailable")
