"""`Remove` on the Kubernetes organisation takes what was added by hand, and nothing else.

The whole organisation takes minutes, so without a request only a part of it is used:

    LARGE_TESTS=1 hack/test tests/e2e/undeclared/test_real_organisation.py -k kubernetes -n0 -s
"""

import gzip
import json
import time

import pytest

from sandbox.manager import API_VERSION
from tests.e2e.safety.test_removal_limits import held
from tests.e2e.scale.estate import ONE_ROUND
from tests.e2e.test_round_trip import adopt, timed
from tests.e2e.undeclared.watched import findings
from tests.offline.organisation import command, imported, manifests_in
from tests.support.data import shared_data
from tests.support.large import large
from tests.support.waiting import PATIENCE
from tests.undeclared import samples
from tests.undeclared.surveyor import collections_of

# These are in either size. The team has a parent, a child and a grant on the repository.
REPOSITORY, TEAM = "release", "release-engineering"
PART = ("sig-release", TEAM, "release-managers")
MEMBERS_OF_EACH = 2
sizes = pytest.mark.parametrize("size", ["part", pytest.param("kubernetes", marks=large)])


def seed(github, size):
    state = json.loads(gzip.decompress(shared_data("orgs/kubernetes.json.gz").read_bytes()))
    if size == "part":
        teams = [each for each in state["teams"] if each["name"] in PART]
        for each in teams:
            each |= {role: each[role][:MEMBERS_OF_EACH] for role in ("maintainers", "members")}
            each["repos"] = {name: it for name, it in each["repos"].items() if name == REPOSITORY}
        state = {"admins": state["admins"][:2], "teams": teams, "repositories": [REPOSITORY]}
    github.simulator.seed(state, github.org)


def removing(manifest):
    """With `Remove` for every collection that allows it, and `Report` for the other."""
    modes = {
        it: "Report" if it == "repositories" else "Remove"
        for it in collections_of(manifest["kind"])
    }
    return manifest | {"spec": manifest["spec"] | {"undeclared": modes}} if modes else manifest


def by_hand(github):
    """Makes a finding in every collection. Returns each as `audit` lists it."""
    login, state = github.login, github.state()
    repository = f"{login}/{REPOSITORY}"
    parents = {
        samples.ORGANIZATION: login,
        samples.TEAM: f"@{login}/{TEAM}",
        samples.REPOSITORY: repository,
        samples.ENVIRONMENT: f"{repository}/production",
    }
    # What is declared already is used where it can be, so that each change makes one finding.
    member = min(
        state["members"].keys() - state["teams"][TEAM]["members"].keys() - {github.org.owner}
    )
    guest = samples.Outsiders(github, REPOSITORY).add("guest")
    made = {
        (samples.ORGANIZATION, "outsideCollaborators"): guest,
        (samples.REPOSITORY, "collaborators"): guest,
        (samples.ORGANIZATION, "roleAssignments"): samples.UserRoles(github).give(member),
        (samples.TEAM, "members"): samples.TeamMembers(github, TEAM).join(member),
        (samples.REPOSITORY, "teams"): samples.TeamGrants(github, REPOSITORY).grant(
            "sig-release", "pull"
        ),
        (samples.ORGANIZATION, "teams"): "stray",
    }
    github.simulator.seed({"teams": [{"name": "stray"}]}, github.org)
    for sort in samples.SAMPLES:
        if (sort.kind, sort.collection) not in made:
            made[sort.kind, sort.collection] = sort(github, REPOSITORY).add("stray")
    return sorted((collection, name, parents[kind]) for (kind, collection), name in made.items())


def audited(github, *source):
    done = command(github, "audit", *source, "-o", "json")
    listed = json.loads(done.stdout)["undeclared"]
    assert done.returncode == (2 if listed else 0), done.stderr
    return sorted((each["collection"], each["name"], each["parent"]) for each in listed)


def wait_for(read, expected, objects):
    """After a start, the checks of many objects are spread over minutes."""
    deadline = time.monotonic() + PATIENCE + objects / 5
    while (found := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.1 + objects / 1000)
    assert found == expected


def unsettled(world):
    """What the objects with collections report, or are yet to read whole, or to remove."""
    kinds = {each.kind for each in samples.SAMPLES}
    left = []
    for each in (
        it for kind in kinds for it in world.kube.items(API_VERSION, kind, world.namespace)
    ):
        found, modes = findings(each), each["spec"]["undeclared"]
        left += [
            (it["collection"], it["name"])
            for it in (*found.get("items", ()), *found.get("removals", ()))
        ]
        left += modes.keys() - found.get("armed", {}).keys() - {"repositories"}
        left += found.get("unread", {}).items()
    return left


@sizes
def test_an_import_has_no_finding_and_loses_only_what_is_added_by_hand(worlds, tmp_path, size):
    world = worlds.private()
    github, cluster = world.github, ("--kubeconfig", world.cluster.kubeconfig)
    seed(github, size)
    github.rest("PUT", f"/repos/{github.login}/{REPOSITORY}/environments/production", {})
    imported(github, tmp_path, "--all", f"--provider={world.new.provider_name}")
    manifests = [*map(removing, manifests_in(tmp_path))]
    world.provider["spec"]["removals"] = {"delay": "1s"}

    operator = world.start_operator(timers=ONE_ROUND)
    timed(f"adopt {len(manifests)} objects", world, lambda: adopt(world, manifests, "kubernetes"))
    wait_for(lambda: unsettled(world), [], len(manifests))
    operator.stop()
    assert world.all_traffic.writes() == []

    before = github.state()
    made = by_hand(github)
    assert timed("audit", world, lambda: audited(github, "-f", tmp_path)) == made
    assert audited(github, *cluster) == made

    def added():
        """A repository is only reported."""
        state = github.state()
        del state["repositories"]["stray"]
        return state != before

    world.start_operator(timers=ONE_ROUND)
    timed(f"{len(made)} findings", world, lambda: wait_for(added, False, len(manifests)))
    wait_for(lambda: unsettled(world), [("repositories", "stray")], len(manifests))
    writes = world.all_traffic.writes()
    # The outsider's grant is in two collections, and may have gone before the second turn.
    assert len(made) - 2 <= len(writes) == len(set(writes)) <= len(made) - 1, writes
    assert all(each.startswith("DELETE") for each in writes)


@sizes
def test_switching_on_with_one_team_declared_removes_nothing(world, size):
    github = world.github
    seed(github, size)
    before = github.state()
    # Limits that would let everything through at once.
    world.edit(world.provider, removals={"delay": "0s", "limit": 100_000})
    world.ready(world.provider)
    team, organization = map(removing, (world.new.team(TEAM), world.new.organization_settings()))

    world.establish(team, organization)

    # Not the credential's own user, nor the team and its parent.
    members, teams = len(before["members"]) - 1, len(before["teams"]) - 2
    waiting = members + teams + len(before["teams"][TEAM]["members"])
    held(world, waiting)
    for each in (team, organization):
        world.reconcile(each)
    print(f"\n{held(world, waiting)['count']} removals are held")
    assert (world.all_traffic.writes(), github.state()) == ([], before)
