"""The operator's own health, seen from outside."""

import contextlib
import copy
import os

from sandbox.github.effects import Respond
from sandbox.kube import reference
from sandbox.manager import API_VERSION, crds
from tests.support.command import run_command
from tests.support.invariants import condition
from tests.support.waiting import becomes, eventually
from tests.support.world import is_answered

STATUS = reference(API_VERSION, "GitHubOperatorStatus", "cluster")
PREFIX = "github_platform_operator_"
# Provider checks, drift checks and the heartbeat all follow this timer.
BRISK = {"drift_interval": 1.0}


class Health:
    """The `GitHubOperatorStatus` of a world's cluster."""

    def __init__(self, world):
        self._world = world
        self._kube = world.kube
        self._since = world.cluster.audit.mark()

    def get(self):
        return self._kube.get(STATUS)

    def configure(self, **spec):
        eventually(lambda: self._kube.find(STATUS) is not None)
        return self._kube.patch(STATUS, {"spec": spec})

    def wait(self, holds):
        """Wait until status speaks of the current generation and `holds` of the object."""
        __tracebackhide__ = True

        def check():
            stored = self._kube.find(STATUS)
            assert stored, "there is no GitHubOperatorStatus"
            assert is_answered(stored), stored["status"]
            assert holds(stored), stored["status"]
            return stored

        return eventually(check)

    def says(self, kind, status, *words):
        """Wait for a condition, with all the words in its reason and message, and return it."""
        __tracebackhide__ = True

        def holds(stored):
            found = condition(stored, kind)
            text = f"{found['reason']}: {found['message']}"
            return found["status"] == str(status) and all(word in text for word in words)

        return condition(self.wait(holds), kind)

    def fails(self, name, *words):
        """Wait until a check fails, and see that Healthy and the gauges say so too."""
        __tracebackhide__ = True
        self.says("Healthy", False, f"Not{name}", f"{name}: ", *words)
        self.wait(lambda stored: not check_of(stored, name)["passing"])
        becomes(lambda: self.gauge("health_check", check=name), [0])
        becomes(lambda: self.gauge("condition", condition="Healthy"), [0])

    def recovers(self, name):
        __tracebackhide__ = True
        self.says("Healthy", True)
        self.wait(lambda stored: check_of(stored, name)["passing"])
        becomes(lambda: self.gauge("health_check", check=name), [1])
        becomes(lambda: self.gauge("condition", condition="Healthy"), [1])

    def gauge(self, name, **labels):
        series = self._world.operator.metrics(PREFIX + name).series(PREFIX + name, **labels)
        return [sample.value for sample in series]

    def writes(self):
        """Each status write that the operator has made in this test."""
        return [
            call
            for call in self._world.cluster.audit.writes(self._since)
            if (call.resource, call.subresource, call.status)
            == ("githuboperatorstatuses", "status", 200)
        ]


def check_of(stored, name):
    return next(each for each in stored["status"]["checks"] if each["name"] == name)


def phases(world, obj):
    """The phases that an object has been through, in order."""
    seen = [each["status"].get("phase") for each in world.history(obj)]
    seen = [phase for phase in seen if phase]
    return [phase for n, phase in enumerate(seen) if seen[n - 1 : n] != [phase]]


def in_phase(world, obj, phase):
    __tracebackhide__ = True
    return world.wait(obj, lambda stored: stored["status"].get("phase") == phase, phase)


def outage(world, **match):
    return world.github.inject(Respond(503, {"message": "Unavailable"}), times=None, **match)


def refusal(world, **match):
    """GitHub turns every write down for good."""
    body = {"message": "Resource not accessible by personal access token"}
    return world.github.inject(Respond(403, body), write=True, times=None, **match)


def invalid_ruleset(world, name="invalid"):
    """Admission lets it through, and the operator finds fault before it needs the repository."""
    return world.new.ruleset(world.new.repository("absent"), " ", meta=name)


def crd_of(kind):
    return copy.deepcopy(next(crd for crd in crds() if crd["spec"]["names"]["kind"] == kind))


@contextlib.contextmanager
def without_crd(world, kind):
    crd = crd_of(kind)
    try:
        world.delete(crd)
        yield
    finally:
        world.cluster.install_crds([crd])


def run_status(kubeconfig, *arguments, **env):
    command = ["status", f"--kubeconfig={kubeconfig}"]
    direct = {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
    plain = {k: v for k, v in os.environ.items() if k not in ("FORCE_COLOR", "COLUMNS")}
    return run_command([*command, *arguments], plain | direct | env)
