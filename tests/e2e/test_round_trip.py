"""A real organisation, imported: the manifests change nothing there, and rebuild it elsewhere.

The Kubernetes organisation takes minutes, so it runs only on request:

    LARGE_TESTS=1 hack/test tests/e2e/test_round_trip.py -k kubernetes -n0 -s
"""

import json
import re
import time

import pytest

from sandbox.manager import load_manifests
from tests.e2e.test_real_input import DRIFT_INTERVAL, wait_until_all_ready
from tests.offline import organisation
from tests.offline.organisation import command, contents, imported, manifests_in
from tests.support.command import PROGRAM
from tests.support.large import large
from tests.support.waiting import PATIENCE

# What differs between two organisations that are alike. No manifest carries a commit.
PARTICULAR = ("id", "login", "updated_at", "branches", "failed_invitations")


def comparable(state):
    slugs = {team["id"]: slug for slug, team in state["teams"].items()}

    def plain(value):
        if isinstance(value, list):
            return sorted(map(plain, value), key=repr)
        if not isinstance(value, dict):
            return value
        if value.get("actor_type") == "Team":
            return value | {"actor_id": slugs[value["actor_id"]]}
        kept = {name: plain(value[name]) for name in sorted(value) if name not in PARTICULAR}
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


def bring_to_ready(world, manifests, name):
    for manifest in manifests:
        manifest["metadata"]["namespace"] = world.namespace
    world.apply(world.credential, world.provider, *manifests)
    wait_until_all_ready(world, {m["kind"] for m in manifests}, PATIENCE + 2 * DRIFT_INTERVAL[name])


@pytest.mark.parametrize("name", ["etcd-io", pytest.param("kubernetes", marks=large)])
def test_an_import_changes_nothing_and_rebuilds_the_organisation(worlds, tmp_path, name):
    world, first, second = worlds.private(), tmp_path / "first", tmp_path / "second"
    github, provider = world.github, f"--provider={world.new.provider_name}"
    organisation.seed(github, name)
    organisation.furnish(github)

    report = timed("import", world, lambda: imported(github, first, provider, program=PROGRAM))
    planned = timed("plan", world, lambda: command(github, "plan", "-f", first, program=PROGRAM))
    assert planned.returncode == 0, planned.stdout + planned.stderr

    # As kubectl reads them, which is not quite as Python does.
    files = ["-f", first / "members.yaml", "-f", first / "variables.yaml"]
    files += ["-f", first / "teams", "-f", first / "repositories"]
    read = world.cluster.kubectl("create", "--dry-run=client", "-o", "json", *map(str, files))
    manifests = json.loads("[" + read.replace("\n}\n{", "},{") + "]")
    kustomized = load_manifests(world.cluster.kubectl("kustomize", str(first)))
    written = sorted(map(identity, manifests_in(first)))
    assert sorted(map(identity, manifests)) == sorted(map(identity, kustomized)) == written

    world.start_operator(timers={"drift_interval": 60.0})
    timed(f"adopt {len(manifests)} objects", world, lambda: bring_to_ready(world, manifests, name))
    imported(github, second, provider)
    assert contents(second) == contents(first)
    assert world.all_traffic.writes() == []

    world.stage.dismiss_operators()
    world.remove_everything()
    copy = worlds.private(auto_accept=True, custom_roles=organisation.CUSTOM_ROLES)
    copy.provider["metadata"]["name"] = world.new.provider_name
    copy.start_operator(timers={"drift_interval": DRIFT_INTERVAL[name]})
    timed("rebuild", copy, lambda: bring_to_ready(copy, manifests, name))

    rebuilt = copy.github.state()
    del rebuilt["members"][copy.github.org.owner]
    assert comparable(rebuilt) == comparable(without_hidden_grants(github.state(), report))


def identity(manifest):
    return json.dumps(
        [manifest["kind"], manifest["metadata"]["name"], manifest["spec"]], sort_keys=True
    )
