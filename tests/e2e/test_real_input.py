"""Real organisations and real rulesets become Ready, and GitHub then matches them.

The Kubernetes organisation takes minutes, so it runs only on request:

    LARGE_TESTS=1 hack/test tests/e2e/test_real_input.py -k kubernetes -n0 -s
"""

import gzip
import random
import re
import time
from pathlib import Path

import pytest

from sandbox.manager import API_VERSION, load_manifests
from tests.support.data import shared_data
from tests.support.invariants import condition
from tests.support.large import large
from tests.support.rulesets import EXPORTS, export
from tests.support.waiting import PATIENCE
from tests.support.world import is_answered

ROLES = {"pull": "read", "push": "write"}
DRIFT_INTERVAL = {"etcd-io": 5.0, "kubernetes": 60.0}  # how soon an acceptance is noticed


def declared(manifests):
    """The organisation that the manifests describe, as a set of facts."""
    specs = {(m["kind"], m["metadata"]["name"]): m["spec"] for m in manifests}
    facts = set()
    for (kind, _), spec in specs.items():
        match kind.removeprefix("GitHub"):
            case "OrganizationMember":
                facts.add(("member", spec["username"].lower(), spec["role"]))
            case "Repository":
                facts.add(("repository", spec["name"], spec["visibility"]))
            case "Team":
                facts.add(
                    ("team", spec["name"], spec.get("description", "").strip(), spec["privacy"])
                )
            case "TeamMembership":
                team = specs["GitHubTeam", spec["teamRef"]["name"]]["name"]
                facts.add(("in team", team, spec["username"].lower(), spec["role"]))
            case "RepositoryTeamAccess":
                repository = specs["GitHubRepository", spec["repositoryRef"]["name"]]["name"]
                role = ROLES.get(spec["permission"], spec["permission"])
                facts.add(("access", spec["teamSlug"], repository, role))
    return facts


def actual(state, owner):
    """The same facts as GitHub has them. The owner who made the organisation is not declared."""
    members = {login: member for login, member in state["members"].items() if login != owner}
    facts = {("member", login.lower(), member["role"]) for login, member in members.items()}
    facts |= {("repository", name, r["visibility"]) for name, r in state["repositories"].items()}
    for slug, team in state["teams"].items():
        facts.add(("team", team["name"], (team["description"] or "").strip(), team["privacy"]))
        facts |= {("in team", team["name"], u.lower(), role) for u, role in team["members"].items()}
        facts |= {("access", slug, name, role) for name, role in team["repositories"].items()}
    return facts


def wait_until_all_ready(world, kinds, patience):
    """Gives up only when the count of objects that are not Ready has stopped falling."""
    fewest, deadline = float("inf"), 0
    while True:
        started = time.monotonic()
        stored = [o for kind in kinds for o in world.kube.items(API_VERSION, kind, world.namespace)]
        left = [o for o in stored if not (is_answered(o) and condition(o).get("status") == "True")]
        if not left:
            return
        if len(left) < fewest:
            fewest, deadline = len(left), started + patience
        assert started < deadline, f"{len(left)} are not Ready: {[*map(condition, left[:5])]}"
        time.sleep(0.2 + 5 * (time.monotonic() - started))  # leave the machine to the operator


def peak_memory(pid):
    status = Path(f"/proc/{pid}/status")
    found = status.exists() and re.search(r"VmHWM:\s*(\d+) kB", status.read_text())
    return f"{int(found[1]) / 1024:.0f} MiB" if found else "unknown on this system"


@pytest.mark.parametrize("name", ["etcd-io", pytest.param("kubernetes", marks=large)])
def test_an_organisation_applied_in_any_order_becomes_ready(worlds, name):
    manifests = load_manifests(gzip.decompress(shared_data(f"orgs/{name}.yaml.gz").read_bytes()))
    world = worlds.private(auto_accept=True, any_login_exists=True)
    world.provider["metadata"]["name"] = "default"
    for manifest in manifests:
        manifest["metadata"]["namespace"] = world.namespace
    random.Random(name).shuffle(manifests)
    operator = world.start_operator(
        timers={"drift_interval": DRIFT_INTERVAL[name]}, from_scratch=True
    )
    began = time.monotonic()

    world.apply(*manifests, world.credential, world.provider)

    applied = time.monotonic()
    wait_until_all_ready(world, {m["kind"] for m in manifests}, PATIENCE + 2 * DRIFT_INTERVAL[name])
    ready, requests = time.monotonic(), world.all_traffic.log()
    print(
        f"\n{len(manifests)} objects applied in {applied - began:.0f}s, "
        f"all Ready {ready - applied:.0f}s after the provider; {len(requests)} GitHub requests, "
        f"of which {sum(r.write for r in requests)} writes and "
        f"{sum(r.status == 304 for r in requests)} answered 304; "
        f"operator's peak memory {peak_memory(operator.pid)}"
    )
    assert actual(world.github.state(), world.github.org.owner) == declared(manifests)


def as_spec(exported):
    """A ruleset as GitHub exports it, in the words of a manifest."""
    spec = {key: exported[key] for key in ("target", "enforcement", "rules")}
    spec["bypassActors"] = [
        {"actorType": actor["actor_type"], "bypassMode": actor["bypass_mode"]}
        for actor in exported["bypass_actors"]
    ]
    conditions = exported["conditions"]
    return spec | {"conditions": conditions and {"refName": conditions["ref_name"]}}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_exported_ruleset_is_applied_and_settles(world, name):
    exported = export(name)
    repository = world.new.repository()
    ruleset = world.new.ruleset(repository, exported["name"], **as_spec(exported))

    world.establish(repository, ruleset)

    made = world.github.state()["repositories"]["api"]["rulesets"][exported["name"]]
    assert (made["target"], made["enforcement"]) == (exported["target"], exported["enforcement"])
    assert (made["conditions"] or None) == exported["conditions"]
    assert [actor["actor_type"] for actor in made["bypass_actors"]] == ["OrganizationAdmin"]
    parameters = {rule["type"]: rule.get("parameters") or {} for rule in made["rules"]}
    assert parameters.keys() == {rule["type"] for rule in exported["rules"]}
    for rule in exported["rules"]:
        assert rule.get("parameters", {}).items() <= parameters[rule["type"]].items()
    world.settled_quietly(ruleset)
