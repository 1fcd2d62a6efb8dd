import pytest
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from sandbox.github.handle import SimulatorError
from sandbox.github.ssh import new_public_key
from tests.simulator.client import Client


@pytest.fixture(autouse=True)
def repository(sim, org, owner):
    owner.repo()
    yield
    assert sim.violations(org) == []


def add(api, where="R", **fields):
    return api.ok("POST", f"{where}/keys", **{"key": new_public_key(), **fields})


def titles(api):
    return [key["title"] for key in api.get("R/keys")]


def public(private):
    return private.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()


def private_key():
    key = ed25519.Ed25519PrivateKey.generate()
    return key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()).decode()


def test_the_comment_is_stripped_and_an_omitted_mode_grants_write(api):
    key = new_public_key()
    made = add(api, key=f"  {key} deploy at build\n")
    assert api.get(made["url"]) == made
    stored = {"key": key, "title": "deploy at build", "read_only": False, "enabled": True}
    assert stored.items() <= made.items()
    assert api.state("api")["deploy_keys"] == [{"id": made["id"], **stored}]


def test_titles_may_repeat_and_the_list_is_paged(api):
    made = [add(api, title="ci", read_only=True) for _ in range(3)]
    first = api.send("GET", "R/keys?per_page=2")
    following = first.headers["link"].split(">")[0].removeprefix("<")
    assert first.body + api.get(following) == made


def test_rsa_and_ecdsa_keys_are_accepted(api):
    keys = [
        public(rsa.generate_private_key(65537, 2048)),
        public(ec.generate_private_key(ec.SECP256R1())),
    ]
    assert [add(api, key=key)["key"] for key in keys] == keys


BAD_KEYS = {
    "blank": lambda: " ",
    "one word": lambda: "ssh-ed25519",
    "not base64": lambda: "ssh-ed25519 ü!",
    "cut short": lambda: new_public_key()[:-4],
    "another algorithm's name": lambda: new_public_key().replace("ssh-ed25519", "ssh-rsa"),
    "options": lambda: f"no-pty {new_public_key()}",
    "two keys": lambda: f"{new_public_key()} a\n{new_public_key()} b",
    "short RSA": lambda: public(rsa.generate_private_key(65537, 1024)),
    "private": private_key,
}


@pytest.mark.parametrize("name", BAD_KEYS)
def test_anything_but_one_public_key_is_refused(api, name):
    api.refused(422, "key is invalid", "POST", "R/keys", key=BAD_KEYS[name]())
    assert titles(api) == []


def test_a_key_serves_one_repository_on_all_of_github(sim, api):
    other = sim.create_org()
    stranger, made = Client(sim, other, other.token), add(api)
    stranger.repo()
    for client in (api, stranger):
        client.refused(422, "key is already in use", "POST", "R/keys", key=made["key"] + " new")
    assert [api.status("DELETE", made["url"]) for _ in range(2)] == [204, 404]
    assert add(stranger, key=made["key"])["id"] != made["id"]


@pytest.mark.parametrize(("fate", "status"), [("held", 422), ("freed", 201)])
def test_the_key_of_a_deleted_repository(sim, org, api, fate, status):
    sim.configure(org, keys_of_deleted_repositories=fate)
    key = add(api)["key"]
    api.ok("DELETE", "R")
    api.repo()
    assert api.status("POST", "R/keys", key=key) == status


def test_a_key_cannot_be_edited(sim, org, api):
    assert api.status("PATCH", add(api)["url"], title="new") == 404
    assert [each.message for each in sim.violations(org, clear=True)] == ["no such operation"]


def test_an_archived_repository_shows_its_keys_and_refuses_even_a_delete(api):
    made = add(api, title="ci")
    api.ok("PATCH", "R", archived=True)
    api.refused(403, "archived", "POST", "R/keys", key=new_public_key())
    api.refused(403, "archived", "DELETE", made["url"])
    assert titles(api) == ["ci"]


def test_the_organisation_can_disable_every_key(sim, org, api, owner):
    made = add(api)
    sim.configure(org, deploy_keys_enabled_for_repositories=False)
    assert api.get("O")["deploy_keys_enabled_for_repositories"] is False
    assert api.get(made["url"]) == made | {"enabled": False}
    owner.refused(422, "Deploy keys are disabled", "POST", "R/keys", key=new_public_key())
    assert api.status("DELETE", made["url"]) == 204


def test_keys_take_the_administration_permission(api):
    reader = api.with_token(kind="fine-grained", permissions={"administration": "read"})
    made = add(api, title="ci")
    assert titles(reader) == ["ci"]
    assert reader.status("POST", "R/keys", key=new_public_key()) == 403
    assert reader.status("DELETE", made["url"]) == 403
    assert api.with_token(kind="fine-grained", permissions={}).status("GET", "R/keys") == 403


def test_an_admin_who_is_no_owner_trips_over_keys_they_cannot_see(api):
    api.member("user-1")
    api.ok("PUT", "R/collaborators/user-1", permission="admin")
    admin, hidden = api.with_token(user="user-1"), add(api, title="owner's")
    add(admin, title="own")
    assert (titles(admin), titles(api)) == (["own"], ["owner's", "own"])
    assert admin.status("GET", hidden["url"]) == 404
    admin.refused(422, "already in use", "POST", "R/keys", key=hidden["key"])


def test_keys_go_with_a_personal_token_and_outlive_an_app(sim, org, api, owner):
    app = sim.create_app(org)
    key = add(api, title="token")["key"]
    add(api.as_installation(app), title="app")
    add(owner, title="another token")
    sim.revoke(api.token)
    sim.revoke(app)
    assert titles(owner) == ["app", "another token"]
    assert owner.status("POST", "R/keys", key=key) == 201


def test_a_seeded_key_is_in_use_and_outlives_the_owners_token(sim, org, api):
    key = new_public_key()
    sim.seed({"deploy_keys": {"api": [{"key": f"{key} ci", "read_only": True}]}}, org)
    sim.revoke(org.token)
    [read] = api.get("R/keys")
    assert (read["key"], read["title"], read["read_only"]) == (key, "ci", True)
    with pytest.raises(SimulatorError, match="Validation Failed"):
        sim.seed({"deploy_keys": {"web": [{"key": key}]}}, org)


def test_a_lagging_list_misses_a_key_that_is_already_in_use(sim, org, api):
    sim.configure(org, read_lag=600)
    sim.advance_clock(org, 601)
    made = add(api, title="ci")
    assert (titles(api), api.status("GET", made["url"])) == ([], 404)
    api.refused(422, "already in use", "POST", "R/keys", key=made["key"])
    sim.advance_clock(org, 601)
    assert titles(api) == ["ci"]
