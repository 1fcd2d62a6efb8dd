"""A real organisation, imported: the manifests change nothing there, and rebuild it elsewhere.

It is first given every kind and every part of a repository, and what is compared is the
simulator's own state. The Kubernetes organisation takes minutes, so it runs only on request:

    LARGE_TESTS=1 hack/test tests/e2e/test_round_trip.py -k kubernetes -n0 -s
"""

import json
import re
import time

import pytest
from msgspec.structs import fields

from controller.kinds import KINDS
from controller.kinds.repository.model import RepositorySpec
from controller.kinds.repository.parts.registry import PARTS
from sandbox.manager import load_manifests
from tests.e2e.test_real_input import DRIFT_INTERVAL, wait_until_all_ready
from tests.kinds.deploy_key.keys import public_key
from tests.offline import organisation
from tests.offline.organisation import command, contents, imported, manifests_in
from tests.support.command import PROGRAM
from tests.support.large import large
from tests.support.waiting import PATIENCE, eventually

# What differs between two organisations that are alike. No manifest carries a commit.
PARTICULAR = ("id", "login", "updated_at", "branches", "failed_invitations")
# No import can carry these over: a deploy key serves one repository, and a hook's secret is hidden.
NOT_CARRIED = ("key", "secret")


@pytest.mark.parametrize("name", ["etcd-io", pytest.param("kubernetes", marks=large)])
def test_an_import_changes_nothing_and_rebuilds_the_organisation(worlds, tmp_path, name):
    world, first, second = worlds.private(), tmp_path / "first", tmp_path / "second"
    github, flags = world.github, ("--all", f"--provider={world.new.provider_name}")
    organisation.seed(github, name)
    organisation.furnish_fully(github)

    report = timed("import", world, lambda: imported(github, first, *flags, program=PROGRAM))
    manifests = [*hook_urls(world, report), *as_kubectl_reads(world, first)]
    assert lacking([*manifests, *secrets(world)]) == set()

    (urls := tmp_path / "urls.json").write_text(json.dumps(manifests[0]))
    files = ("-f", first, "-f", urls, f"--namespace={world.namespace}")
    planned = timed("plan", world, lambda: command(github, "plan", *files, program=PROGRAM))
    assert planned.returncode == 0, planned.stdout + planned.stderr
    assert "Plan: no changes" in planned.stdout

    world.start_operator(timers={"drift_interval": 60.0})
    timed(f"adopt {len(manifests)} objects", world, lambda: adopt(world, manifests, name))
    imported(github, second, *flags)
    assert contents(second) == contents(first)
    assert world.all_traffic.writes() == []

    world.stage.dismiss_operators()
    world.remove_everything()
    copy = worlds.private(auto_accept=True)
    organisation.found(copy.github)
    copy.provider["metadata"]["name"] = world.new.provider_name
    copy.start_operator(timers={"drift_interval": DRIFT_INTERVAL[name]})
    timed("rebuild", copy, lambda: rebuild(copy, [*manifests, *secrets(world)], name))

    rebuilt = copy.github.state()
    del rebuilt["members"][copy.github.org.owner]
    assert comparable(rebuilt) == comparable(without_hidden_grants(github.state(), report))


def as_kubectl_reads(world, folder):
    """The manifests of an import. kubectl does not read YAML quite as Python does."""
    paths = sorted(each for each in folder.iterdir() if each.name != "kustomization.yaml")
    files = (f"--filename={each}" for each in paths)
    read = world.cluster.kubectl("create", "--dry-run=client", "-o", "json", *files)
    manifests = json.loads("[" + read.replace("\n}\n{", "},{") + "]")
    kustomized = load_manifests(world.cluster.kubectl("kustomize", str(folder)))
    written = sorted(map(identity, manifests_in(folder)))
    assert sorted(map(identity, manifests)) == sorted(map(identity, kustomized)) == written
    return manifests


def identity(manifest):
    return json.dumps(
        [manifest["kind"], manifest["metadata"]["name"], manifest["spec"]], sort_keys=True
    )


def hook_urls(world, report):
    """The Secret that the report asks for."""
    [(key, name)] = re.findall(r"the key (\S+) of Secret (\S+)", report)
    return [world.new.source(name, **{key: organisation.HOOK_WITH_CREDENTIAL})]


def secrets(world):
    """What an import can only name, as someone who knows the values would declare it."""
    new, source = world.new, world.new.source("values", value=organisation.SECRET_VALUE)
    shop, shared = new.repository("Shop"), new.organization(visibility="private")
    places = {"OWN": shop, "SHARED": shared}
    kinds = (new.secret, new.dependabot_secret)
    return [source, *(kind(it, source, name) for kind in kinds for name, it in places.items())]


def lacking(manifests):
    """The kinds, and the parts of a repository, that none of these has."""
    spelt = {each.name: each.encode_name for each in fields(RepositorySpec)}
    wanted = {kind.model.kind for kind in KINDS} | {spelt[part.attribute] for part in PARTS}
    repositories = (each["spec"] for each in manifests if each["kind"] == "GitHubRepository")
    return wanted.difference((each["kind"] for each in manifests), *repositories)


def adopt(world, manifests, name):
    apply(world, manifests)
    wait(world, manifests, name)


def rebuild(world, manifests, name):
    """All at once, with new deploy keys. A site that is built from a branch waits for a push."""
    github = world.github
    for each in (it for it in manifests if it["kind"] == "GitHubDeployKey"):
        each["spec"]["key"] = public_key(github.login, each["metadata"]["name"])
    apply(world, manifests)
    eventually(lambda: github.find(f"/repos/{github.login}/site"))
    github.simulator.push(github.org, "site")
    world.request_pass(world.new.repository("site"))
    wait(world, manifests, name)


def apply(world, manifests):
    for manifest in manifests:
        manifest["metadata"]["namespace"] = world.namespace
    world.apply(world.credential, world.provider, *manifests)


def wait(world, manifests, name):
    kinds = {each["kind"] for each in manifests} - {"Secret"}
    wait_until_all_ready(world, kinds, PATIENCE + 2 * DRIFT_INTERVAL[name])


def comparable(state):
    """With names in place of IDs, and lists in one order."""
    slugs = {team["id"]: slug for slug, team in state["teams"].items()}
    names = {repository["id"]: name for name, repository in state["repositories"].items()}

    def plain(value):
        if isinstance(value, list):
            return sorted(map(plain, value), key=repr)
        if not isinstance(value, dict):
            return value
        if value.get("actor_type") == "Team":
            return value | {"actor_id": slugs[value["actor_id"]]}
        if "repository_ids" in value:
            return sorted(names[each] for each in value["repository_ids"])
        left_out = (*PARTICULAR, *NOT_CARRIED)
        kept = {name: plain(value[name]) for name in sorted(value) if name not in left_out}
        if "description" in kept:
            kept["description"] = (kept["description"] or "").strip()
        return kept

    return plain(state)


def without_hidden_grants(state, report):
    """GitHub does not tell a team's own role while its parent's is the same or higher."""
    hidden = re.findall(r"team (\S+) on (\S+): it has \S+ through the parent team (\S+)", report)
    for slug, repository, parent in hidden:
        role = state["teams"][slug]["repositories"].pop(repository)
        assert state["repositories"][repository]["teams"].pop(slug) == role
        assert state["teams"][parent]["repositories"][repository] == role, "access would be lost"
    return state


def timed(title, world, step):
    traffic, began = world.github.traffic(), time.monotonic()
    result = step()
    log = traffic.log()
    writes = sum(each.write for each in log)
    print(f"\n{title}: {time.monotonic() - began:.1f}s, {len(log)} requests, {writes} writes")
    return result
