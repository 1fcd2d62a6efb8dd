"""Deploy keys against the simulator: the engine, `plan` and `import`."""

import pytest

from controller.github.cache.view import Consistency
from controller.github.errors import Refused
from controller.lifecycle.decide.ownership import Conflict
from controller.lifecycle.problems import Stalled
from tests.kinds.deploy_key.keys import fingerprint, private_key, public_key
from tests.offline.organisation import command, create_repository, imported, manifests_in
from tests.support.planning import config_map, edited, new

API = new.repository("api")


class Keys:
    """The repository `api`, which GitHub has, and keys for it."""

    def __init__(self, github):
        self.github = github
        self.path = f"{create_repository(github, 'api')}/keys"
        self.one, self.two, self.three = (public_key(github.login, n) for n in range(3))

    def add(self, key, title="flux", *, read_only=True):
        body = {"key": key, "title": title, "read_only": read_only}
        return self.github.rest("POST", self.path, body)["id"]

    def held(self):
        return {it["key"]: (it["title"], it["read_only"]) for it in self.github.find(self.path)}


@pytest.fixture
def keys(github):
    return Keys(github)


def methods(changes):
    return [change.request.method for change in changes]


def test_a_key_is_found_by_its_material_and_never_by_its_title(engine, keys):
    ours = keys.add(keys.one)
    keys.add(keys.two, "release")
    adopter = new.deploy_key(API, f"\n {keys.one} me@laptop\n")

    assert engine.establish(API, adopter) == []
    assert engine.status(adopter)["keyID"] == ours

    namesake = new.deploy_key(API, keys.three, "release", readOnly=False, deletionPolicy="Revoke")
    assert methods(engine.establish(namesake)) == ["POST"]
    assert keys.held()[keys.three] == ("release", False)
    engine.delete(namesake)
    assert keys.held() == {keys.one: ("flux", True), keys.two: ("release", True)}


@pytest.mark.parametrize("policy", ["Orphan", "Revoke"])
def test_a_new_key_is_added_before_the_old_one_is_removed(engine, keys, policy):
    flux = new.deploy_key(API, keys.one, deletionPolicy=policy)
    engine.establish(API, flux)

    engine.edit(flux, key=keys.two)

    assert methods(engine.converge(flux)) == ["POST", "DELETE"]
    assert keys.held() == {keys.two: ("flux", True)}
    assert engine.status(flux)["fingerprint"] == fingerprint(keys.two)
    assert "replacedFingerprints" not in engine.status(flux)


def test_the_old_key_stays_while_the_new_one_is_refused(engine, keys, github):
    github.rest("POST", f"{create_repository(github, 'other')}/keys", {"key": keys.two})
    flux = new.deploy_key(API, keys.one)
    engine.establish(API, flux)

    engine.edit(flux, key=keys.two)

    with pytest.raises(Refused, match="key is already in use"):
        engine.converge(flux)
    assert list(keys.held()) == [keys.one]
    assert engine.status(flux)["fingerprint"] == fingerprint(keys.one)


@pytest.mark.parametrize("then", ["goes on", "is edited again", "is edited back", "is deleted"])
def test_a_replacement_that_stops_halfway_leaves_no_key_behind(engine, keys, then):
    flux = new.deploy_key(API, keys.one, deletionPolicy="Revoke")
    engine.establish(API, flux)
    engine.edit(flux, key=keys.two)
    engine.send(flux, engine.compare(flux).changes[0])
    assert keys.held().keys() == {keys.one, keys.two}
    wanted = {"goes on": keys.two, "is edited again": keys.three, "is edited back": keys.one}

    if then in wanted:
        engine.edit(flux, key=wanted[then])
        engine.converge(flux)
    else:
        engine.delete(flux)

    assert list(keys.held()) == ([wanted[then]] if then in wanted else [])


def test_a_read_that_lags_behind_a_replacement_does_not_lose_the_new_key(engine, keys, github):
    flux = new.deploy_key(API, keys.one, deletionPolicy="Revoke")
    engine.establish(API, flux)
    github.simulator.advance_clock(github.org, 120)
    github.configure(read_lag=60)
    engine.edit(flux, key=keys.two)
    for change in engine.compare(flux).changes:
        engine.send(flux, change)

    lagging = engine.compare(flux)
    assert methods(lagging.changes) == ["POST", "DELETE"]
    engine.record(flux, lagging)
    github.configure(read_lag=0)
    engine.delete(flux)

    assert keys.held() == {}


def test_a_new_title_or_mode_takes_removing_the_key_first(engine, keys, github):
    flux = new.deploy_key(API, keys.one)
    keys.add(keys.one, read_only=False)

    assert methods(engine.establish(API, flux)) == ["DELETE", "POST"]
    assert keys.held() == {keys.one: ("flux", True)}

    engine.edit(flux, title="Argo")
    github.configure(deploy_keys_enabled_for_repositories=False)
    with pytest.raises(Stalled) as refusal:
        engine.converge(flux)
    assert refusal.value.reason == "ChangeRefused"
    assert keys.held() == {keys.one: ("flux", True)}


@pytest.mark.parametrize("holder", [new.source, config_map], ids=["Secret", "ConfigMap"])
def test_a_key_follows_its_source_and_a_private_one_is_not_sent(engine, keys, github, holder):
    source = holder("flux", value=f"{keys.one} flux@cluster\n")
    flux = new.deploy_key(API, source, deletionPolicy="Revoke")
    engine.establish(API, source, flux)

    assert methods(engine.establish(holder("flux", value=keys.two), flux)) == ["POST", "DELETE"]
    version = engine.kube.get(source)["metadata"]["resourceVersion"]
    assert engine.status(flux)["sourceResourceVersion"] == version

    traffic, private = github.traffic(), private_key("flux")
    with pytest.raises(Stalled, match=r"spec\.keyFrom: this is a private key") as refusal:
        engine.establish(holder("flux", value=private), flux)
    assert refusal.value.reason == "InvalidDesiredState"
    assert private.splitlines()[1] not in refusal.value.message
    assert (traffic.requests(), list(keys.held())) == ([], [keys.two])
    engine.delete(flux)
    assert keys.held() == {}


def test_one_key_has_one_owner_however_each_object_gives_it(engine, keys):
    source = new.source("flux", value=keys.one)
    engine.establish(API, source, new.deploy_key(API, keys.one))

    for key in (f"{keys.one} a comment", source):
        with pytest.raises(Conflict):
            engine.establish(new.deploy_key(API, key, "rival"))

    assert keys.held() == {keys.one: ("flux", True)}


def test_an_observer_would_not_remove_the_key_that_it_saw_before(engine, keys):
    keys.add(keys.one)
    flux = new.deploy_key(API, keys.one, managementPolicy="Observe", deletionPolicy="Revoke")
    assert engine.establish(API, flux) == []

    engine.edit(flux, key=keys.two)

    assert methods(engine.compare(flux).changes) == ["POST"]
    assert engine.delete(flux) == []


def test_a_key_that_went_with_its_token_is_added_again(engine, keys, github):
    flux, successor = new.deploy_key(API, keys.one), github.simulator.create_token(github.org)
    engine.establish(API, flux)

    github.simulator.revoke(github.credential)
    engine.use_token(successor.value)

    [change] = engine.converge(flux)
    assert "personal token" in change.if_recreated
    assert list(keys.held()) == [keys.one]


def test_a_drift_check_reads_keys_in_bulk(engine, keys, github):
    flux = new.deploy_key(API, keys.one)
    engine.establish(API, flux)
    engine.add_neighbours()
    traffic = github.traffic()

    assert engine.compare(flux, Consistency.CACHED).changes == ()

    assert set(traffic.requests()) == {"POST /graphql"}


def test_a_webhook_wakes_the_object_of_that_key_alone(engine, keys, github, deliveries_of):
    flux = new.deploy_key(API, keys.one)
    engine.establish(API, flux, new.deploy_key(API, keys.two, meta="namesake"))
    path = f"{keys.path}/{engine.status(flux)['keyID']}"

    deliveries = deliveries_of(lambda: github.rest("DELETE", path))

    assert engine.woken_by(deliveries) == {("GitHubDeployKey", "flux")}


def test_plan_shows_a_replacement_and_a_removal(plan, keys):
    keys.add(keys.one)
    old, newer = fingerprint(keys.one), fingerprint(keys.two)
    flux = new.deploy_key(API, keys.one, deletionPolicy="Revoke")
    base = [API, flux]

    assert plan(base).status == 0
    assert plan([API, edited(flux, key=keys.two)], base=base).changes() == {
        "update deploy key flux of api": {"key": (old, newer)},
        f"delete former deploy key flux ({old}) of api": {},
    }
    assert plan([API, edited(flux, readOnly=False)]).changes() == {
        f"delete former deploy key flux ({old}) of api": {},
        "update deploy key flux of api": {"readOnly": (True, False)},
    }
    assert list(plan([API], base=base).changes()) == [f"delete deploy key flux ({old}) of api"]


def test_plan_reads_a_source_among_its_files_and_calls_any_other_unknown(plan, keys):
    keys.add(keys.one)
    source = new.source("flux", value=keys.one)
    flux = new.deploy_key(API, source)

    known, unknown = plan([API, source, flux]), plan([API, flux])

    assert known.status == 0
    assert "is not among the files" not in known.out
    assert (unknown.status, unknown.changes()) == (0, {})
    assert "is not among the files" in unknown.objects["flux"]["unknowns"][0]
    rotated = plan([API, new.source("flux", value=keys.two), flux], base=[API, source, flux])
    assert [change.split()[0] for change in rotated.changes()] == ["update", "delete"]


@pytest.mark.parametrize("inline", [True, False], ids=["key", "keyFrom"])
@pytest.mark.parametrize("output", ["text", "json"])
def test_plan_refuses_a_private_key_and_does_not_quote_it(plan, keys, inline, output):
    private = private_key("flux")
    source = new.source("flux", value=private)

    result = plan([API, source, new.deploy_key(API, private if inline else source)], output=output)

    said = result.out + result.err
    assert result.status == 1
    assert "this is a private key" in " ".join(said.split())
    assert not [line for line in private.splitlines()[1:-1] if line[:20] in said]


def test_import_writes_keys_only_when_asked(github, keys, tmp_path):
    keys.add(keys.one)
    keys.add(keys.two, read_only=False)
    keys.add(keys.three, "")

    def written(*flags):
        out = tmp_path / ("".join(flags) or "plain")
        report = imported(github, out, *flags)
        assert command(github, "plan", "-f", out).returncode == 0
        specs = (it["spec"] for it in manifests_in(out) if it["kind"] == "GitHubDeployKey")
        return report, {it["key"]: (it["title"], it["readOnly"]) for it in specs}

    traffic = github.traffic()
    report, found = written()
    assert found == {}
    assert "\n  GitHubDeployKey\n" in report.partition("as well, pass --all:")[2]
    assert not [it for it in traffic.log() if "keys" in f"{it.path} {it.body}".lower()]
    for flag in ("--all", "--kind=ghdeploykey"):
        report, found = written(flag)
        assert found == {keys.one: ("flux", True), keys.two: ("flux", False)}
        assert f"deploy key {fingerprint(keys.three)} of api" in report


def test_import_names_the_keys_that_the_credential_may_not_read(github, keys, tmp_path):
    keys.add(keys.one)
    permissions = {"metadata": "read", "members": "read"}
    weak = github.simulator.create_token(github.org, kind="fine-grained", permissions=permissions)

    report = imported(github, tmp_path, "--all", token=weak.value)

    assert "  deploy keys of api: " in report
    assert "  rulesets of the organisation: " in report
    assert "GitHubDeployKey" not in {each["kind"] for each in manifests_in(tmp_path)}
