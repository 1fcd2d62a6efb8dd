"""`/readyz` passes once the first round of work is answered, and then for good."""

import functools
from datetime import UTC, datetime

from sandbox.github.effects import Hang, Hold
from sandbox.kube import reference
from tests.health.helpers import BRISK, in_phase, invalid_ruleset, outage
from tests.support.invariants import condition
from tests.support.manifests import name_of
from tests.support.waiting import PATIENCE, eventually, eventually_passes

LEASE = "8e4b4b51.k8sready.com"
LEADER = "leader_election_master_status"
RBAC = "rbac.authorization.k8s.io"


def waits_for(operator, *items):
    """Wait until these are all that `/readyz` waits for. Passing meanwhile is a failure."""
    __tracebackhide__ = True

    def check():
        status, text = operator.probe("/readyz?verbose")
        if status != 503:
            raise RuntimeError(f"/readyz answered {status} while it should wait for {items}")
        assert sorted(text.splitlines()[1:]) == sorted(f"waiting for: {each}" for each in items)

    eventually_passes(check)


def named(obj, state):
    namespace = obj["metadata"]["namespace"]
    return f"{obj['kind']} {namespace}{'/' * bool(namespace)}{name_of(obj)}: {state}"


def electing(world):
    return "--leader-elect", f"--leader-election-namespace={world.namespace}"


def test_readyz_fails_while_github_is_down_then_passes_and_stays_so_through_an_outage(solo, health):
    solo.apply(team := solo.new.team())
    with outage(solo):
        operator = solo.start_operator(timers=BRISK)
        waits_for(operator, *(named(o, "ReconciliationFailed") for o in (solo.provider, team)))
        health.fails("GitHubReachable")
        assert operator.probe("/readyz") == (503, "not ready\n")
        assert operator.probe("/healthz")[0] == 200

    operator.wait_ready()
    assert [condition(solo.kube.get(o))["status"] for o in (solo.provider, team)] == ["True"] * 2
    health.recovers("GitHubReachable")

    with outage(solo):
        solo.edit(team, description="During the outage")
        solo.not_ready(team, "ReconciliationFailed")
        health.fails("GitHubReachable")
        assert [operator.probe(path)[0] for path in ("/healthz", "/readyz")] == [200, 200]


def test_waiting_on_a_person_is_an_answer_and_a_restart_needs_no_github(solo):
    new, github = solo.new, solo.github
    wrong = new.source("wrong", token="not-a-token")
    refused = new.provider(github, wrong, meta=f"{solo.namespace}-refused")
    keyless = new.provider(github, new.source("absent"), meta=f"{solo.namespace}-keyless")
    repository, orphan = new.repository(), new.environment(new.repository("absent"))
    actor = {"actorType": "Team", "teamSlug": "no-such-team", "bypassMode": "always"}
    answers = [
        (repository, "RepositoryCreated"),
        (new.team("paused", suspended=True), "ReconciliationSuspended"),
        (invalid_ruleset(solo), "InvalidDesiredState"),
        (orphan, "DependencyUnavailable"),
        (new.variable(orphan, new.source("absent"), "NESTED"), "DependencyUnavailable"),
        (new.variable(repository, new.source("absent")), "SourceUnavailable"),
        (new.ruleset(repository, bypassActors=[actor]), "BypassActorUnavailable"),
        (refused, "CredentialsRejected"),
        (keyless, "CredentialsUnavailable"),
        (new.team("keyless", providerConfigRef=name_of(keyless)), "DependencyUnavailable"),
        (new.team("cycle", parentTeamRef={"name": "cycle"}), "InvalidDesiredState"),
        (new.team("nested", parentTeamRef={"name": "cycle"}), "DependencyUnavailable"),
        (new.member(github.outsider()), "InvitationPending"),
    ]
    held_by_another = new.team("held")
    held_by_another["metadata"]["finalizers"] = ["example.com/hold"]
    solo.apply(wrong, held_by_another, *(obj for obj, _ in answers))
    solo.kube.delete(held_by_another)

    first = solo.start_operator()
    first.wait_ready()

    found = [condition(solo.kube.get(obj)).get("reason") for obj, _ in answers]
    assert found == [why for _, why in answers]
    solo.kube.patch(held_by_another, {"metadata": {"finalizers": None}})
    assert first.stop(PATIENCE) == 0
    with outage(solo):
        solo.start_operator().wait_ready()


def test_a_wait_for_the_operators_own_work_is_no_answer_and_a_newcomer_is_not_waited_for(solo):
    new = solo.new
    repository = new.repository()
    solo.apply(repository, environment := new.environment(repository))
    solo.github.inject(Hang(), write=True, path="/teams$", times=None)
    with solo.github.inject(Hold(), write=True, path="/environments/", times=None) as held:
        with outage(solo, write=True, path="/repos$"):
            operator = solo.start_operator("--provisioning-timeout=1s")
            # Running out of time does not make a retry an answer.
            in_phase(solo, repository, "Degraded")
            waits_for(
                operator,
                named(repository, "ReconciliationFailed"),
                named(environment, "DependencyUnavailable"),
            )
        held.wait()
        solo.apply(newcomer := new.team())
        waits_for(operator, named(environment, "DependencyUnavailable"))
        held.release()

    operator.wait_ready()

    assert condition(solo.kube.get(environment))["status"] == "True"
    assert condition(solo.kube.get(newcomer)).get("status") != "True"
    solo.github.close()


def test_unsynced_caches_or_a_status_that_cannot_be_written_keep_it_not_ready(solo):
    def allow(verbs, *resources):
        return {"apiGroups": ["*"], "resources": list(resources), "verbs": verbs}

    account = reference("v1", "ServiceAccount", "operator", solo.namespace)
    role = reference(f"{RBAC}/v1", "ClusterRole", solo.namespace)
    binding = reference(f"{RBAC}/v1", "ClusterRoleBinding", solo.namespace) | {
        "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": solo.namespace},
        "subjects": [{"kind": "ServiceAccount", **account["metadata"]}],
    }
    solo.apply(account, role, binding, team := solo.new.team())
    kubeconfig = solo.cluster.service_account_kubeconfig(solo.namespace, "operator")

    operator = solo.start_operator(kubeconfig=kubeconfig, timers=BRISK)
    waits_for(operator, "the caches to sync")

    refused = functools.partial(solo.cluster.audit.forbidden, solo.cluster.audit.mark())
    writable = allow(["patch"], "githubteams", "githubproviderconfigs")
    rules = [allow(["get", "list", "watch", "create"], "*"), writable]
    solo.kube.patch(role, {"rules": [*rules, allow(["patch"], "githubproviderconfigs/status")]})
    eventually(lambda: any(call.resource == "githubteams" and call.is_write for call in refused()))
    solo.wait_for_passes("GitHubTeam", 2)
    waits_for(operator, named(team, "its spec has not been answered yet"))

    solo.kube.patch(role, {"rules": [allow(["*"], "*")]})
    operator.wait_ready()


def test_a_standby_is_ready_once_a_live_replica_holds_the_lease(solo):
    """The leader is not ready here, and a rolling update must still be able to replace it."""
    with outage(solo):
        leader = solo.start_operator(*electing(solo))
        waits_for(leader, named(solo.provider, "ReconciliationFailed"))

        standby = solo.start_operator(*electing(solo))
        standby.wait_ready()

        metrics = standby.metrics(LEADER, "github_platform_operator_condition")
        assert [(sample.name, sample.value) for sample in metrics.samples] == [(LEADER, 0)]
        assert leader.probe("/readyz")[0] == 503


def test_a_dead_replicas_lease_does_not_make_a_standby_ready(solo, worlds):
    worlds.leaves_work_undone = True
    renewed = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    lease = reference("coordination.k8s.io/v1", "Lease", LEASE, solo.namespace)
    spec = {"holderIdentity": "gone", "leaseDurationSeconds": 3600, "renewTime": renewed}
    solo.apply(lease | {"spec": spec})
    calls = solo.kube_traffic()

    operator = solo.start_operator(*electing(solo))
    eventually(lambda: sum(call.resource == "leases" for call in calls()) >= 2)

    waits_for(operator, "the Lease, or a live replica that holds it")
