"""`GitHubOperatorStatus`: who makes it, what it holds, when it is written, and its mirror."""

import itertools
import json
from datetime import UTC, datetime

import pytest

from controller import __version__
from sandbox.kube import ApiError, reference
from tests.health.helpers import BRISK, STATUS, invalid_ruleset, without_crd
from tests.support.waiting import becomes, eventually

HEARTBEAT = 2.0  # seconds
DEBOUNCE = 0.25
OLM = "operators.coreos.com"
_CONDITIONS = {
    "type": "array",
    "items": {
        "type": "object",
        "required": ["type", "status", "reason", "message", "lastTransitionTime"],
        "x-kubernetes-preserve-unknown-fields": True,
    },
}
_SPEC = {"type": "object", "properties": {"conditions": _CONDITIONS, "overrides": _CONDITIONS}}
OLM_CRD = reference(
    "apiextensions.k8s.io/v1", "CustomResourceDefinition", f"operatorconditions.{OLM}"
) | {
    "spec": {
        "group": OLM,
        "scope": "Namespaced",
        "names": {"kind": "OperatorCondition", "plural": "operatorconditions"},
        "versions": [
            {
                "name": "v2",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": _SPEC}}},
            }
        ],
    }
}


def counted(stored, kind, **phases):
    return stored["status"].get("objects", {}).get(kind) == phases


def test_the_leader_keeps_one_object_whose_size_does_not_grow(solo, health):
    began = datetime.now(UTC).replace(microsecond=0)
    solo.start_operator()
    solo.establish(solo.new.team())
    first = health.wait(lambda stored: counted(stored, "GitHubTeam", Ready=1))
    status = first["status"]
    health.says("Converged", True)
    assert status["version"] == __version__
    assert began <= datetime.fromisoformat(status["lastSuccessfulReconcile"]) <= datetime.now(UTC)
    assert {each["passing"] for each in status["checks"]} == {True}
    table = solo.cluster.kubectl("get", "ghstatus").splitlines()
    assert [line.split()[:3] for line in table] == [
        ["NAME", "HEALTHY", "CONVERGED"],
        ["cluster", "True", "True"],
    ]
    with pytest.raises(ApiError, match="must be named cluster"):
        solo.kube.create(STATUS | {"metadata": {"name": "another"}})

    def with_waiting_objects(numbers):
        absent = solo.new.repository("absent")
        solo.apply(*(solo.new.environment(absent, f"env-{n}") for n in numbers))
        total = numbers.stop - 10
        return health.wait(
            lambda stored: (
                counted(stored, "GitHubEnvironment", Provisioning=total)
                and all(each.get("reason") for each in stored["status"]["notReady"])
            )
        )["status"]

    solo.apply(invalid := invalid_ruleset(solo))
    solo.not_ready(invalid)
    some, many = with_waiting_objects(range(10, 35)), with_waiting_objects(range(35, 90))

    assert [(each["name"], each["reason"]) for each in many["notReady"]] == [
        ("invalid", "InvalidDesiredState"),
        *((f"env-{n}", "DependencyUnavailable") for n in range(10, 29)),
    ]
    assert abs(len(json.dumps(many)) - len(json.dumps(some))) < 10
    assert health.gauge("objects", kind="GitHubEnvironment", phase="Provisioning") == [80]
    assert health.gauge("objects", kind="GitHubEnvironment", phase="Ready") == [0]
    holds = {"Healthy": 0, "Converged": 0, "Upgradeable": 1, "KindsRunning": 1, "Safeguarded": 1}
    assert health.gauge("condition") == list(holds.values())
    assert len(health.gauge("health_check")) == len(many["checks"])
    moments = [call.received for call in health.writes()]
    assert min(b - a for a, b in itertools.pairwise(moments)) >= DEBOUNCE

    solo.kube.delete(STATUS)
    health.wait(lambda stored: stored["metadata"]["uid"] != first["metadata"]["uid"])


def test_with_no_change_it_is_written_once_a_drift_interval(solo, health):
    solo.start_operator(timers={"drift_interval": HEARTBEAT})
    health.wait(lambda stored: counted(stored, "GitHubProviderConfig", Ready=1))
    health.says("Converged", True)

    def quiet_writes():
        """The last writes, for as far back as they say the same."""
        writes = health.writes()
        said = [call.response["status"]["conditions"] for call in writes]
        same = [call for call, each in zip(writes, said, strict=True) if each == said[-1]]
        assert len(same) >= 3
        return same

    writes = eventually(quiet_writes)

    for before, after in itertools.pairwise(writes):
        assert after.received - before.received >= HEARTBEAT
        assert after.response["status"]["updatedAt"] > before.response["status"]["updatedAt"]
    status = writes[-1].response["status"]
    updated, stale = (datetime.fromisoformat(status[key]) for key in ("updatedAt", "staleAfter"))
    assert (stale - updated).total_seconds() == HEARTBEAT + 60


def test_without_the_crd_it_reconciles_and_says_once_how_to_install_it(solo, health):
    advice = "github-platform-operator crds | kubectl apply"
    with without_crd(solo, "GitHubOperatorStatus"):
        calls = solo.cluster.audit.mark()
        operator = solo.start_operator(timers=BRISK)
        operator.wait_ready()
        solo.establish(solo.new.team())

        def tries():
            made = solo.cluster.audit.writes(calls)
            return sum(call.resource == "githuboperatorstatuses" for call in made)

        eventually(lambda: tries() >= 3)
        assert operator.output().count(advice) == 1
        becomes(lambda: health.gauge("condition", condition="Healthy"), [1])

    health.says("Healthy", True)


def test_upgradeable_and_healthy_are_mirrored_for_the_operator_lifecycle_manager(solo, health):
    def theirs(kind):
        time = "2030-01-01T00:00:00Z"
        stated = {"status": "True", "reason": "Manual", "message": "", "lastTransitionTime": time}
        return {"type": kind, **stated}

    def mirrored():
        conditions = solo.kube.get(mirror)["spec"]["conditions"]
        return {each["type"]: (each["status"], each["reason"]) for each in conditions}

    solo.cluster.install_crds([OLM_CRD])
    solo.applied.append(OLM_CRD)
    mirror = reference(f"{OLM}/v2", "OperatorCondition", "operator.v1", "default")
    spec = {"overrides": [theirs("Upgradeable")], "conditions": [theirs("Other")]}
    solo.apply(mirror | {"spec": spec}, team := solo.new.team(deletionPolicy="Delete"))
    solo.start_operator(env={"OPERATOR_CONDITION_NAME": "operator.v1"})
    solo.ready(team)
    well = {
        "Other": ("True", "Manual"),
        "Healthy": ("True", "ChecksPass"),
        "Upgradeable": ("True", "NoDeletionInProgress"),
    }
    becomes(mirrored, well)

    solo.suspend(team)
    solo.kube.delete(team)
    solo.apply(invalid := invalid_ruleset(solo))
    unwell = {
        "Healthy": ("False", "NotDegradedWithinTolerance"),
        "Upgradeable": ("False", "DeletionInProgress"),
    }
    becomes(mirrored, well | unwell)

    solo.resume(team)
    solo.delete(invalid)
    becomes(mirrored, well)
    assert solo.kube.get(mirror)["spec"]["overrides"] == spec["overrides"]
