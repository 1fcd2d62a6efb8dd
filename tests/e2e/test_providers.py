"""Providers: credentials, Apps and addresses."""

import pytest
from cryptography.hazmat.primitives import serialization

from tests.support.manifests import key_ref
from tests.support.waiting import becomes
from tests.support.world import message


def credentials_used(traffic):
    return {request.credential for request in traffic.log()}


def app_credentials(world, app, app_id, key_format=serialization.PrivateFormat.PKCS8):
    key = serialization.load_pem_private_key(app.private_key.encode(), None)
    pem = key.private_bytes(serialization.Encoding.PEM, key_format, serialization.NoEncryption())
    world.sensitive.add(pem.decode().splitlines()[2])
    secret = world.new.source("app", key=pem)
    world.apply(secret)
    return {
        "githubApp": {
            "appID": str(app_id),
            "installationID": app.installation_id,
            "privateKeySecretRef": key_ref(secret, "key"),
        }
    }


def test_a_working_token_makes_the_provider_ready(world):
    stored = world.ready(world.provider, "CredentialsAvailable")

    assert stored["metadata"]["finalizers"] == ["github.k8sready.com/provider-config-finalizer"]


def test_secrets_are_read_one_at_a_time_and_only_when_referred_to(empty_world):
    world, kube = empty_world, empty_world.kube_traffic()

    world.establish(world.new.source("unrelated", value="v"), world.credential, world.provider)

    becomes(
        lambda: {(c.verb, c.name) for c in kube() if c.resource == "secrets"},
        {("get", "credential")},
    )


def test_an_unused_provider_goes_without_touching_github(world):
    world.delete(world.provider)

    assert world.all_traffic.writes() == []


@pytest.mark.parametrize("data", [None, {"other": "x"}, {"token": " \n"}], ids=str)
def test_a_missing_or_blank_credential_is_reported_until_it_is_supplied(empty_world, data):
    world, repository = empty_world, empty_world.new.repository()
    if data:
        world.apply(world.new.source("credential", **data))
    world.apply(world.provider, repository)

    assert "credential" in message(world.not_ready(world.provider, "CredentialsUnavailable"))
    world.not_ready(repository, "DependencyUnavailable")
    assert world.all_traffic.requests() == []

    if data:
        world.set_data(world.credential, token=f"  {world.github.token}\n")
    else:
        world.apply(world.credential)
    world.ready(world.provider, "CredentialsAvailable")
    world.ready(repository, "RepositoryCreated")


def test_a_revoked_token_is_reported_and_its_replacement_needs_no_restart(world):
    github, repository = world.github, world.new.repository()
    world.establish(repository)
    github.simulator.revoke(github.credential)
    world.request_pass(world.provider)
    world.not_ready(world.provider, "CredentialsRejected")
    replacement = github.simulator.create_token(github.org)
    world.sensitive.add(replacement.value)

    world.set_data(world.credential, token=replacement.value)

    world.ready(world.provider, "CredentialsAvailable")
    traffic = world.github_traffic()
    world.edit(repository, description="After rotation")
    world.ready(repository, "RepositoryUpdated")
    assert {request.credential for request in traffic.log(write=True)} == {replacement.label}


@pytest.mark.parametrize(
    ("identifier", "key_format"),
    [
        ("id", serialization.PrivateFormat.TraditionalOpenSSL),
        ("client_id", serialization.PrivateFormat.PKCS8),
    ],
)
def test_an_app_signs_in_once_for_all_its_objects(empty_world, identifier, key_format):
    world, new = empty_world, empty_world.new
    app = world.github.simulator.create_app(world.github.org)
    world.provider["spec"]["credentials"] = app_credentials(
        world, app, getattr(app, identifier), key_format
    )
    repository = new.repository()

    world.establish(world.provider, repository, new.team(), new.ruleset(repository))

    assert credentials_used(world.all_traffic) == {app.label}
    assert sum(r.endswith("/access_tokens") for r in world.all_traffic.requests()) == 1


def test_a_provider_can_switch_to_an_app_whose_token_is_then_renewed(world):
    github, repository = world.github, world.new.repository()
    world.establish(repository)
    app = github.simulator.create_app(github.org)
    world.edit(
        world.provider, credentials=app_credentials(world, app, app.id) | {"secretRef": None}
    )
    world.ready(world.provider)
    traffic = world.github_traffic()

    github.simulator.advance_clock(github.org, 2 * 3600)
    world.edit(repository, description="Two hours on")

    world.ready(repository, "RepositoryUpdated")
    assert credentials_used(traffic) == {app.label}
    assert any(request.endswith("/access_tokens") for request in traffic.requests())


def test_an_app_key_that_does_not_parse_is_reported(empty_world):
    world, repository = empty_world, empty_world.new.repository()
    secret = world.new.source("app", key=world.secret_value())
    app = {"appID": "1", "installationID": 1, "privateKeySecretRef": key_ref(secret, "key")}
    world.provider["spec"]["credentials"] = {"githubApp": app}

    world.apply(secret, world.provider, repository)

    assert "key" in message(world.not_ready(world.provider, "CredentialsInvalid"))
    world.not_ready(repository, "DependencyUnavailable")


def test_an_enterprise_server_address_works_with_a_trailing_slash(worlds):
    world = worlds.shared(invitations=False, rate_limit_headers=False)
    new, login = world.new, world.github.outsider()
    world.provider["spec"]["apiURL"] = f"{world.github.simulator.enterprise_url}/"
    repository, team = new.repository(vulnerabilityAlerts=True), new.team()

    world.establish(world.credential, world.provider, repository, team, new.member(login))
    world.establish(new.membership(team, login))

    state = world.github.state()
    assert state["repositories"]["api"]["vulnerability_alerts"] is True
    assert state["teams"]["platform"]["members"][login] == "member"


def test_a_suspended_provider_is_silent_and_another_carries_on(world, worlds):
    other = worlds.shared()
    other.establish(other.credential, other.provider)
    world.suspend(world.provider)
    github, kube = world.github_traffic(), world.kube_traffic()

    world.set_data(world.credential, token=f"{world.github.token}\n")
    world.apply(world.new.repository())
    world.not_ready(world.new.repository(), "ReconciliationSuspended")
    world.reconcile(world.provider)
    other.establish(other.new.repository())

    assert github.requests() == []
    assert [call for call in kube() if call.resource == "secrets"] == []
    world.resume(world.provider)
    world.ready(world.new.repository(), "RepositoryCreated")


def test_the_provider_says_why_bulk_reads_are_reduced_until_it_has_another_credential(solo):
    world, github, login = solo, solo.github, solo.github.member()
    github.simulator.update_credential(github.credential, scopes=["repo", "read:org"])
    world.start_operator(timers={"drift_interval": github.short_drift_interval})
    repositories = [world.new.repository(f"repo-{n}") for n in range(3)]
    world.establish(*repositories, world.new.collaborator(repositories[0], login))

    def says():
        return message(world.kube.get(world.provider))

    becomes(
        says,
        "GitHub accepts the credential; bulk reads are reduced: the token's scopes do not cover "
        "repository.collaborators.permissionSources",
    )
    world.set_data(world.credential, token=github.simulator.create_token(github.org).value)
    becomes(says, "GitHub accepts the credential")


def test_an_app_of_another_organisation_is_rejected_and_proves_no_deletion(world):
    github, repository = world.github, world.new.repository(deletionPolicy="Delete")
    world.establish(repository)
    app = github.simulator.create_app(github.simulator.create_org())
    own = world.provider["spec"]["credentials"]

    world.edit(
        world.provider, credentials=app_credentials(world, app, app.id) | {"secretRef": None}
    )

    assert "not installed on" in message(world.not_ready(world.provider, "CredentialsRejected"))
    world.kube.delete(repository)
    assert "not installed on" in message(world.not_ready(repository, "DependencyUnavailable"))
    world.edit(world.provider, credentials=own | {"githubApp": None})
    world.gone(repository)
    assert github.state()["repositories"] == {}
