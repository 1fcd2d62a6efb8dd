"""Lists through restarts, and under roles that let the operator create and delete no object."""

from controller.api import rbac
from controller.cli.crds import MODELS
from sandbox.kube import reference
from tests.e2e.expansion.generated import counted, generated
from tests.e2e.expansion.test_lists import MEMBERSHIP, roles, team_of
from tests.e2e.safety.test_removal_limits import approve, held, limit
from tests.health.helpers import Health
from tests.support.leavers import traces
from tests.support.waiting import becomes
from tests.support.world import message

RBAC = "rbac.authorization.k8s.io/v1"


def restart(world):
    world.operator.kill()
    world.start_operator().wait_ready()


def tickets(world):
    stored = generated(world, MEMBERSHIP)
    return {it["spec"]["username"]: it["status"].get("removal") for it in stored}


def test_dropped_entries_keep_their_place_through_restarts_and_can_be_cancelled(solo):
    solo.start_operator()
    limit(solo, limit=1, delay="1h")
    team, ann, bob, cy = team_of(solo, "ann", "bob", "cy")
    traffic = solo.github_traffic()
    solo.edit(team, members=[bob, cy])
    becomes(lambda: bool(tickets(solo)[ann]), True)
    ticket = tickets(solo)[ann]

    solo.operator.kill()
    solo.edit(team, members=[cy])
    solo.start_operator().wait_ready()
    limit(solo, limit=1, delay="0s")
    digest = held(solo, 2)["digest"]
    limit(solo, limit=100, delay="0s")
    restart(solo)

    assert solo.reconcile(solo.provider)["status"]["heldRemovals"]["digest"] == digest
    assert tickets(solo)[ann] == ticket
    cancelled = approve(solo, "--cancel", answer="y\n")
    assert cancelled.returncode == 0, cancelled.stderr
    becomes(lambda: list(tickets(solo)), [cy])
    counted(solo, team, 1)
    assert (traffic.writes(), set(roles(solo))) == ([], {ann, bob, cy})


def bind(world, name, rules):
    account = {"kind": "ServiceAccount", "name": "operator", "namespace": world.namespace}
    role = reference(RBAC, "ClusterRole", f"{world.namespace}-{name}")
    bound = {"roleRef": {"kind": "ClusterRole", **role["metadata"]}, "subjects": [account]}
    world.apply(
        role | {"rules": rbac.manifests(rules)}, role | bound | {"kind": "ClusterRoleBinding"}
    )


def test_without_leave_to_create_objects_the_rest_goes_on_and_the_list_says_why(solo):
    needed = rbac.reconciler(MODELS)
    released = [rule for rule in needed if "create" not in rule.verbs]
    solo.apply(reference("v1", "ServiceAccount", "operator", solo.namespace))
    bind(solo, "released", (*released, *rbac.SUPPORT))
    ann, bob = solo.github.member("ann"), solo.github.member("bob")
    team, health = solo.new.team(members=[ann, bob]), Health(solo)
    solo.edit(solo.provider, removals={"delay": "0s"})
    solo.apply(team)
    kubeconfig = solo.cluster.service_account_kubeconfig(solo.namespace, "operator")

    solo.start_operator(kubeconfig=kubeconfig, timers={"drift_interval": 2.0}).wait_ready()

    said = message(solo.not_ready(team, "PermissionMissing"))
    assert 'cannot create resource "githubteammemberships"' in said
    counted(solo, team, 2, ready=0)
    health.says("Converged", False)
    becomes(lambda: health.gauge("objects", kind=MEMBERSHIP, phase="Provisioning"), [2])
    solo.establish(leaver := solo.new.member(bob, deletionPolicy="Revoke"))
    solo.delete(leaver)
    assert traces(solo.github, bob) == set()
    solo.edit(team, members=[ann])

    bind(solo, "current", needed)

    solo.ready(team)
    counted(solo, team, 1)
    health.says("Converged", True)
    assert roles(solo) == {ann: "member"}
