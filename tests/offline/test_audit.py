"""`audit` lists what exists and is not declared, names what it cannot read, and never writes."""

import csv
import json
from types import SimpleNamespace

import click
import pytest

from benchmark.workload import Owner, Workload, seed
from controller.api.provider import MODEL as PROVIDER_MODEL
from controller.api.references import ENVIRONMENT, PROVIDER, REPOSITORY, TEAM
from controller.cli.audit import homes_among
from controller.lifecycle.undeclared.listings import listings_in
from sandbox.github.effects import Respond
from sandbox.github.records import ALL_PERMISSIONS
from tests.kinds.engine import BY_NAME
from tests.offline.organisation import command, create_repository, furnish, imported
from tests.offline.strays import add_hook, strew
from tests.support.planning import edited, new


def rows(done):
    assert done.stdout, done.stderr
    found = json.loads(done.stdout)["undeclared"]
    assert all(list(each) == ["collection", "name", "parent"] for each in found)
    return sorted(tuple(each.values()) for each in found)


@pytest.fixture
def audit(github, plan):
    def run(manifests, output="json", **options):
        path = plan.saved(manifests) if isinstance(manifests, list) else manifests
        traffic = github.traffic()
        done = command(github, "audit", "-f", path, "-o", output, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert traffic.writes() == []
        return done

    return run


@pytest.fixture
def owner(github):
    return new.member(github.org.owner, role="admin")


def test_it_lists_every_collection_and_what_is_inside_undeclared_parents(github, audit):
    strays = strew(github)

    done = audit([new.organization_settings()])

    assert (done.returncode, rows(done)) == (2, strays)
    scopes = PROVIDER, REPOSITORY, ENVIRONMENT, TEAM
    collections = [each for scope in scopes for each in listings_in(BY_NAME, scope)]
    assert len({(collection, parent) for collection, _, parent in strays}) == len(collections)
    assert "Auditing repositories (1)" in done.stderr


def test_after_an_import_only_the_secrets_are_left(github, audit, tmp_path):
    furnish(github)
    secrets = [each for each in strew(github) if each[0].casefold().endswith("secrets")]
    imported(github, tmp_path / "all", "--all")

    assert rows(audit(tmp_path / "all")) == secrets


def test_exceptions_and_modes_make_no_difference_and_an_invitation_counts(github, audit, owner):
    path, guest = create_repository(github, "api"), github.outsider("ci-bot")
    rules = {"collaborators": "Ignore", "except": {"collaborators": ["*-bot"]}}
    manifests = [owner, api := new.repository("API", undeclared=rules)]
    github.rest("PUT", f"{path}/collaborators/{guest}", {})

    assert rows(audit(manifests)) == [("collaborators", guest, f"{github.login}/api")]
    assert f"{guest} (invited)" in audit(manifests, "text").stdout
    declared = audit([*manifests, new.collaborator(api, guest, suspended=True)], "text")
    assert (declared.returncode, declared.stdout) == (0, "Nothing is undeclared.\n")


def test_a_name_stays_text(github, audit, owner):
    path, name = create_repository(github, "api"), "=1+1 | @all"
    github.rest("POST", f"{path}/labels", {"name": name})
    manifests = [owner, new.repository()]

    table = list(csv.reader(audit(manifests, "csv").stdout.splitlines()))

    assert table[1:] == [["labels", f"'{name}", f"{github.login}/api"]]
    assert "`=1+1 \\| @all`" in audit(manifests, "markdown").stdout


def test_what_cannot_be_read_is_named_and_the_rest_is_listed(github, audit):
    strays = strew(github)
    held = {name: at for name, at in ALL_PERMISSIONS.items() if name != "repository_hooks"}
    token = github.simulator.create_token(github.org, kind="fine-grained", permissions=held)

    done = audit([new.organization_settings()], token=token.value)

    strays.remove(("webhooks", "stray.example", f"{github.login}/api"))
    assert (done.returncode, rows(done)) == (1, strays)
    [unread] = json.loads(done.stdout)["unread"]
    assert unread.startswith(f"webhooks of {github.login}/api: ")
    assert unread in done.stderr


def test_what_the_organisations_plan_lacks_is_not_unread(github, audit, owner):
    create_repository(github, "api", private=True)
    create_repository(github, "open")
    github.configure(plan="free")
    manifests = [owner, new.repository(), new.repository("open")]
    assert audit(manifests).returncode == 0

    github.inject(Respond(403), path="/open/environments", times=None)

    assert f"environments of {github.login}/open: " in audit(manifests).stderr


def test_a_hook_cannot_hide_behind_one_whose_url_is_in_a_secret(github, audit, owner):
    path, api = create_repository(github, "api"), new.repository()
    add_hook(github, path, "https://ours.example/token")
    manifests = [owner, api, new.webhook(api, new.source("url"))]
    assert audit(manifests).returncode == 0

    add_hook(github, path, "https://theirs.example/")

    done = audit(manifests)
    assert done.returncode == 1
    assert "declares one of ours.example, theirs.example" in done.stderr


def test_a_faulty_manifest_stops_it_before_any_request(github, audit):
    traffic = github.traffic()

    done = audit([edited(new.repository(), visibilty="public")])

    assert (done.returncode, done.stdout, traffic.requests()) == (1, "", [])
    assert "spec.visibilty: unknown field" in done.stderr


def test_without_manifests_it_needs_a_cluster(github, tmp_path):
    done = command(github, "audit", "--kubeconfig", tmp_path / "absent")

    assert (done.returncode, done.stdout) == (1, "")
    assert "cannot read the cluster, and there is no -f" in done.stderr


ONE, TWO, PROXY = (f"http://127.0.0.1:{port}" for port in (1, 2, 3))


@pytest.mark.parametrize(
    ("org", "address", "chosen"),
    [
        (None, ONE, {"a", "b"}),
        ("B", ONE, {"b"}),
        ("c", PROXY, {"c"}),
        ("d", ONE, "there is no GitHubProviderConfig for d"),
        (None, PROXY, f"pass --api-url {ONE} or {TWO}"),
        ("c", None, f"pass --api-url {TWO}"),
    ],
)
def test_the_clusters_providers_give_the_organisations_and_never_the_address(org, address, chosen):
    places = {"a": ONE, "b": ONE, "c": TWO}
    remotes = (SimpleNamespace(login=name, api_url=url) for name, url in places.items())
    manifests = (new.provider(each, new.source("credential")) for each in remotes)
    known = [PROVIDER_MODEL.decode(json.dumps(each).encode()) for each in manifests]

    if isinstance(chosen, str):
        with pytest.raises(click.ClickException, match=chosen):
            homes_among(known, org, address)
    else:
        assert {name for _, name in homes_among(known, org, address)} == chosen


def test_it_reads_in_bulk_and_takes_no_more_requests_than_an_import(github, audit, tmp_path):
    workload = Workload(6)
    seed(workload, Owner(github.simulator, github.org))
    importing = github.traffic()
    imported(github, tmp_path / "all", "--all")
    most, auditing = len(importing.requests()), github.traffic()

    done = audit([*workload.manifests()])

    assert rows(done) == [("members", github.org.owner, github.login)]
    requests = auditing.requests()
    assert len(requests) <= most
    in_bulk = ("/collaborators", "/keys", "/labels", "/rulesets", "/environments")
    assert [it for it in requests if "/repos/" in it and it.split("?")[0].endswith(in_bulk)] == []
    assert requests.count("POST /graphql") == 2
