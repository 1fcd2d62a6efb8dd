"""A kind that is newer than the installed CRDs or roles stops alone, and starts once mended."""

import json
import shlex

import pytest

from controller.cli.crds import MODELS
from sandbox.cluster import ControlPlane
from sandbox.kube import reference
from sandbox.manager import GROUP, crds
from tests.health.helpers import Health, check_of, crd_of, run_status
from tests.install.helm import NAME, NAMESPACE, render
from tests.support.invariants import condition
from tests.support.manifests import ref
from tests.support.stage import Stage
from tests.support.waiting import becomes
from tests.support.world import message

OPTIONAL = [model for model in MODELS if not model.core]
KEY_KIND = "GitHubDeployKey"
PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIYQwLxGLvqPT+YFhupUTRn7HgrxjF7CyY5tCKsqDYKL"
RBAC = "rbac.authorization.k8s.io/v1"
APPLY = "apply --server-side --force-conflicts -f -"


@pytest.fixture(scope="module")
def private_stage(needs_control_plane):
    """A control plane with the CRDs and the roles of a release that had only the core kinds."""
    newer = {model.plural for model in OPTIONAL}
    with ControlPlane(recorded=(GROUP, "/events")) as cluster:
        cluster.install_crds(crd for crd in crds() if crd["spec"]["names"]["plural"] not in newer)
        cluster.client.create(reference("v1", "Namespace", NAMESPACE))
        for obj in render(NAME):
            for rule in obj.get("rules", ()):
                if "resources" in rule:
                    rule["resources"] = [
                        each for each in rule["resources"] if each.partition("/")[0] not in newer
                    ]
            if obj["apiVersion"] == RBAC or obj["kind"] == "ServiceAccount":
                cluster.client.create(obj)
        yield Stage(cluster)


def deploy_key(world, repository):
    spec = {"repositoryRef": ref(repository), "title": "flux", "key": PUBLIC_KEY}
    return world.new.object(KEY_KIND, "flux", spec)


def archived(world):
    return {name: each["archived"] for name, each in world.github.state()["repositories"].items()}


def all_is_well(health, revision):
    health.configure(revision=revision)
    stored = health.wait(lambda it: it["status"].get("convergedRevision") == revision)
    assert condition(stored, "Healthy")["status"] == "True"
    assert check_of(stored, "CRDsCurrent")["passing"]
    assert set(health.gauge("health_check")) == {1}  # so no alert fires


def _says(stored):
    return condition(stored, "KindsRunning")["message"]


def grant_as_told(world, health):
    """Runs the commands in the condition until every kind runs. Returns the bindings they made."""
    bindings = []
    while (said := condition(health.get(), "KindsRunning"))["status"] == "False":
        commands = [shlex.split(it) for it in said["message"].partition("run: ")[2].split("&&")]
        for program, *arguments in commands:
            assert program == "kubectl"
            world.cluster.kubectl(*arguments)
        bindings.append(reference(RBAC, "ClusterRoleBinding", commands[-1][3]))
        granted = commands[0][-1].removeprefix("--resource=").split(",")
        kinds = [model.kind for model in OPTIONAL if model.plural in granted]
        health.wait(lambda it, kinds=kinds: not any(kind in _says(it) for kind in kinds))
    return bindings


def test_a_missing_crd_or_role_stops_only_its_own_kind(solo, worlds):
    cluster, health, first = solo.cluster, Health(solo), min(each.kind for each in OPTIONAL)
    kubeconfig = cluster.service_account_kubeconfig(NAMESPACE, NAME)
    kept, early, late = (
        solo.new.repository(name, deletionPolicy="Delete") for name in ("kept", "early", "late")
    )
    team = solo.new.team(deletionPolicy="Delete")
    spare = solo.new.provider(solo.github, solo.credential, meta="spare")
    solo.apply(kept, early, late, team, spare, frozen := solo.new.repository("frozen"))

    # With neither CRD nor role, there can be no children to wait for.
    operator = solo.start_operator(kubeconfig=kubeconfig, timers={"drift_interval": 3.0})
    operator.wait_ready()
    all_is_well(health, "neither")
    health.says("KindsRunning", False, "CRDMissing", first, f"crds | kubectl {APPLY}")
    assert health.gauge("condition", condition="KindsRunning") == [0]
    shown = run_status(cluster.kubeconfig)
    assert (shown.returncode, f"crds | kubectl {APPLY}" in shown.stdout) == (0, True)
    solo.delete(early)

    # With the CRD alone there may be some, in a repository or under a provider but not in a team.
    listed = {"apiVersion": "v1", "kind": "List", "items": crds()}
    cluster.kubectl(*APPLY.split(), stdin=json.dumps(listed))
    health.says("KindsRunning", False, "RBACMissing", first)
    solo.apply(key := deploy_key(solo, kept))
    all_is_well(health, "no role")
    solo.delete(team)
    solo.edit(frozen, archived=True)
    solo.kube.delete(late)
    solo.kube.delete(spare)
    for parent in (frozen, late, spare):
        assert "may not list" in message(solo.not_ready(parent, "DependencyUnavailable"))
    assert archived(solo) == {"kept": False, "frozen": False, "late": False}
    assert worlds.log().count("carrying on without") == 2 * len(OPTIONAL)
    assert "retrying" not in worlds.log()

    bindings = grant_as_told(solo, health)
    solo.ready(key)
    solo.gone(late, spare)
    solo.ready(frozen)
    assert archived(solo) == {"kept": False, "frozen": True}

    # The role is withdrawn while the watch is open, and given back.
    stored = [solo.kube.get(each) for each in bindings]
    solo.delete(*bindings)
    user = f"--as=system:serviceaccount:{NAMESPACE}:{NAME}"
    becomes(lambda: "githubdeploykeys" in cluster.kubectl("auth", "can-i", "--list", user), False)
    all_is_well(health, "withdrawn")
    health.says("KindsRunning", False, "RBACMissing", KEY_KIND)
    assert KEY_KIND not in health.get()["status"]["objects"]
    for binding, was in zip(bindings, stored, strict=True):
        solo.kube.create(binding | {"roleRef": was["roleRef"], "subjects": was["subjects"]})
    health.says("KindsRunning", True)
    solo.settled_quietly(key)

    # The CRD is deleted, and its objects with it.
    solo.delete(crd_of(KEY_KIND))
    solo.applied.remove(key)
    health.says("KindsRunning", False, "CRDMissing", KEY_KIND)
    solo.delete(kept)
    all_is_well(health, "deleted")
    assert solo.stage.running_operators() == [operator]
