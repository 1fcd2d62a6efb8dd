"""Many worlds at once, served by the same operator, since waiting side by side costs nothing."""

import contextlib
import json
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support import invariants
from tests.support.manifests import key_ref
from tests.support.remote import SimulatedOrg
from tests.support.waiting import PATIENCE
from tests.support.world import World

POLL = 0.4  # seconds; slower than `eventually`, because twenty threads poll together
SHOWN_LINES = 80  # of the log, under a test that has failed
MANY_WORKERS = "--max-concurrent-reconciles=64"


def patiently(check, timeout=PATIENCE):
    """Call `check` until it fails no assertion."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        time.sleep(POLL)


def side_by_side(jobs):
    """Run each named job in a thread, and raise every failure, under its job's name."""
    with ThreadPoolExecutor(len(jobs)) as pool:
        futures = {name: pool.submit(job) for name, job in jobs.items()}
    failures = {name: error for name, each in futures.items() if (error := each.exception())}
    for name, error in failures.items():
        error.add_note(f"in {name}")
    if failures:
        raise ExceptionGroup(f"failed: {', '.join(map(str, failures))}", list(failures.values()))
    return {name: each.result() for name, each in futures.items()}


class Fleet:
    """Like `Worlds`, but reads the logs once for all its worlds, and also checks metrics."""

    def __init__(self, stage, simulator):
        self.stage = stage
        self.simulator = simulator
        self.worlds = []
        self._audit_start = stage.cluster.audit.mark()

    @classmethod
    @contextlib.contextmanager
    def checked(cls, stage, simulator):
        fleet = cls(stage, simulator)
        try:
            yield fleet
            fleet.check()
        finally:
            fleet.close()

    def world(self, *, app=False, spec=None, alone=False, **settings):
        """A world with its provider applied. `world.signer` is the credential that this uses.

        `alone`: its provider admits no other world's namespace.
        """
        world = World(self.stage, SimulatedOrg(self.simulator, **settings))
        self.worlds.append(world)
        world.signer = self._sign_as_app(world) if app else world.github.credential
        world.provider["spec"] |= spec or {}
        if alone:
            world.provider["spec"]["access"] = [{"namespaces": [world.namespace]}]
        world.apply(world.credential, world.provider)
        return world

    def start(self, *flags, wait=True, timers=None, **options):
        timers = {"consistency_window": SimulatedOrg.consistency_window, **(timers or {})}
        operator = self.stage.start_operator(*flags, timers=timers, **options)
        if wait:
            operator.wait_alive()
        return operator

    def check(self):
        calls = self.stage.cluster.audit.calls(self._audit_start)
        written = [call for call in calls if call.response and call.status < 300]
        statuses = [c.response for c in written if c.subresource == "status"]
        invariants.check_statuses(s for s in statuses if s["kind"] != "GitHubOperatorStatus")
        texts = {
            "the log": "".join(each.output() for each in self.stage.operators),
            "a status or an Event": json.dumps([call.response for call in written]),
            "a metric": "".join(each.metrics_text() for each in self.stage.running_operators()),
        }
        invariants.check_no_crash(texts["the log"])
        sensitive = {value for world in self.worlds for value in world.sensitive}
        for where, text in texts.items():
            invariants.check_no_leak(where, text, sensitive)
        for world in self.worlds:
            violations = world.github.violations()
            assert not violations, violations

    def close(self):
        lines = "".join(each.output() for each in self.stage.operators).splitlines()
        print(*[line for line in lines if '"level": "debug"' not in line][-SHOWN_LINES:], sep="\n")
        self.stage.dismiss_operators()
        with contextlib.ExitStack() as steps:
            for world in self.worlds:
                steps.callback(world.github.close)
                steps.callback(world.remove_everything)

    def _sign_as_app(self, world):
        app = self.simulator.create_app(world.github.org)
        world.credential = world.new.source("credential", key=app.private_key)
        world.sensitive.add(app.private_key.splitlines()[2])
        world.provider["spec"]["credentials"] = {
            "githubApp": {
                "appID": str(app.id),
                "installationID": app.installation_id,
                "privateKeySecretRef": key_ref(world.credential, "key"),
            }
        }
        return app
