"""The scenarios, and the order that lets them overlap.

Most of a run is spent counting idle intervals, so each scenario has a control plane and a simulator
of its own and they count side by side. All set-up comes first: a busy machine makes the simulator
slow, and the operator answers a slow GitHub by stretching its interval.
"""

import base64
import math
import os
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from benchmark import commands, fairness, listeners, policy, steady
from benchmark.activity import Activity
from benchmark.governed import Governed
from benchmark.rig import Login, Rig, in_parallel, say
from benchmark.steady import Steady
from benchmark.table import Row
from sandbox.audit import Call
from sandbox.cluster import OPERATOR
from sandbox.kube import reference

SCENARIOS = {
    "adoption": "time, requests and writes to adopt the workload",
    "token": "a restart, drift, webhooks, edits and a steady hour, with a token",
    "app": "a steady hour with an App, whose token is rotated",
    "app-opaque": "the same, when ETags cannot be recomputed",
    "small": "a tenth of the workload: memory, and with `token` the growth from there",
    "tiny": "ten repositories: with `small` and `token`, the growth without the fixed costs",
    "roll-out": "lone edits beside a roll-out of 1,000 objects, with GitHub at its real speed",
    "rotation": "one Secret that feeds 500 objects is rotated three times, likewise",
    "policy": "one policy is applied, edited and deleted, also at a tenth of the repositories",
    "arrivals": "a restart under that policy, and how soon a new repository is under it",
    "secrets": "memory added by unrelated Secrets",
    "listeners": "memory added by a thousand idle, slow or oversized connections",
    "commands": "requests of `plan`, `doctor`, `audit` and `import`",
    "governed": "requests of `plan` and `import --all` by route, with more in each repository",
    "workflows": "the same, where each also declares its workflows' permissions",
}
FULL_SIZE = 1000
DEFAULT_INTERVAL = 300
SMALLEST_SIZE = 10
UNRELATED_SECRETS, UNRELATED_BYTES = 2000, 100_000
SETTLING = 15.0
# Linear growth gives 1 and quadratic 10. The rest is room for noise.
LINEAR = 1.5


class Run:
    def __init__(self, exits: ExitStack, size: int, interval: float) -> None:
        self._size = size
        self._interval = interval
        self._flags = [f"--drift-detection-interval={interval:.0f}s"]
        self._pool = ThreadPoolExecutor(len(SCENARIOS))
        # Last on the way out: a scenario's thread ends once its processes have.
        exits.callback(self._pool.shutdown)
        self._exits = exits.enter_context(ExitStack())
        self._steady: dict[str, Future[Steady]] = {}
        self._adoption_peaks: dict[str, float] = {}

    def rows(self, chosen: Collection[str]) -> Iterator[Row]:
        token = None
        if "adoption" in chosen:
            token = Rig(self._exits, "token", self._size)
            yield from self._adoption(token)
            token.operator.stop()
        elif "token" in chosen:
            token = self._adopted("token", self._size, "token")
        quiet = self._quiet_rigs(chosen)
        yield from self._commands(chosen)
        if "listeners" in chosen:
            yield from listeners.rows(SMALLEST_SIZE)
        if "secrets" in chosen:
            yield self._secrets()
        yield from self._policies(chosen)
        if "roll-out" in chosen:
            yield from fairness.roll_out()
        if "rotation" in chosen:
            yield from fairness.rotation()
        for rig in quiet:
            rig.restart(*self._flags)
            self._watch(rig)
        if token and "token" in chosen:
            yield from self._token(token)
        yield from self._steady_rows()

    def _commands(self, chosen: Collection[str]) -> Iterator[Row]:
        if "commands" in chosen:
            yield from commands.rows(self._size)
        for name in (each for each in ("governed", "workflows") if each in chosen):
            workload = Governed(self._size, workflow_permissions=name == "workflows")
            yield from commands.governed_rows(name, workload)

    def _policies(self, chosen: Collection[str]) -> Iterator[Row]:
        if "policy" in chosen:
            yield from policy.rows(self._tenth, self._size)
        if "arrivals" in chosen:
            yield from policy.arrivals(self._tenth, self._interval)

    def _adopted(self, name: str, size: int, login: Login) -> Rig:
        rig = Rig(self._exits, name, size, login)
        rig.adopt()
        self._adoption_peaks[name] = rig.peak_mib()
        rig.operator.stop()
        return rig

    def _adoption(self, rig: Rig) -> Iterator[Row]:
        bare = _bare_patches(rig)
        cursor, audit = rig.github.cursor(), rig.cluster.audit.mark()
        took, log = rig.adopt(), rig.requests(cursor)
        self._adoption_peaks[rig.name] = rig.peak_mib()
        names = {obj["metadata"]["name"] for obj in rig.objects}
        calls = rig.cluster.audit.writes(audit, OPERATOR)
        own = [call for call in calls if call.resource != "events" and call.name in names]
        checks = _by_drift_checks(own)
        count = len(rig.objects)
        note = f"{count:,} objects; {checks:,} more by drift checks that fell due meanwhile"
        yield Row("Adoption: Kubernetes writes", len(own) - checks, 2 * count, note=note)
        yield Row("Adoption: GitHub requests", len(log), count, note=steady.commonest(log, 8))
        note = f"{took:.0f} s ({rig.cpu_seconds():.0f} s of CPU) against {bare:.0f} s"
        yield Row(f"Adoption: time, over {2 * count:,} bare patches", took / bare, 2.5, note=note)

    def _token(self, rig: Rig) -> Iterator[Row]:
        took = rig.restart(*self._flags, f"--github-webhook-bind-address={rig.webhook_address}")
        yield Row("Restart until /readyz passes", took, 30, "s", strict=True)
        activity = Activity(rig, self._interval)
        yield activity.webhooks()
        yield activity.edits()
        yield activity.sweep()
        self._watch(rig, activity.disturbed)

    def _quiet_rigs(self, chosen: Collection[str]) -> list[Rig]:
        known: list[tuple[str, int, Login]] = [
            ("app", self._size, "app"),
            ("app-opaque", self._size, "app-opaque"),
            ("small", self._tenth, "token"),
            ("tiny", SMALLEST_SIZE, "token"),
        ]
        started = [self._pool.submit(self._adopted, *each) for each in known if each[0] in chosen]
        return [each.result() for each in started]

    def _watch(self, rig: Rig, disturbed: Collection[tuple[str, str]] = ()) -> None:
        watch = self._pool.submit(steady.observe, rig, self._interval, disturbed)
        self._steady[rig.name] = watch

    @property
    def _tenth(self) -> int:
        return max(self._size // 10, SMALLEST_SIZE)

    def _secrets(self) -> Row:
        """Both as they arrive by watch, and as a restart lists them."""
        data = {"blob": base64.b64encode(os.urandom(UNRELATED_BYTES)).decode()}
        names = (f"unrelated-{n}" for n in range(UNRELATED_SECRETS))
        unrelated = [{**reference("v1", "Secret", name, "default"), "data": data} for name in names]
        with ExitStack() as exits:
            rig = Rig(exits, "secrets", SMALLEST_SIZE)

            def peak_after(step: Callable[[], object]) -> float:
                step()
                rig.pause(SETTLING)
                return rig.peak_mib()

            rig.adopt()
            before = peak_after(rig.restart)
            watched = peak_after(lambda: in_parallel(rig.cluster.client.create, unrelated)) - before
            listed = peak_after(rig.restart) - before
        measure = f"Memory added by {UNRELATED_SECRETS:,} unrelated Secrets of 100 KB"
        note = f"{watched:.1f} as they arrive, {listed:.1f} after a restart"
        return Row(measure, max(watched, listed), 15, "MiB", strict=True, note=note)

    def _steady_rows(self) -> Iterator[Row]:
        results = {name: future.result() for name, future in self._steady.items()}
        peaks = {name: max(s.peak_mib, self._adoption_peaks[name]) for name, s in results.items()}
        for name in SCENARIOS:
            if name in results and name != "tiny":
                yield from _rows_of(name, results[name], peaks[name])
        sizes = {"tiny": SMALLEST_SIZE, "small": self._tenth, "token": self._size}
        if sizes.keys() <= results.keys() and self._tenth > SMALLEST_SIZE:
            for measure, costs in (
                ("requests", [results[name].requests for name in sizes]),
                ("CPU", [results[name].cores for name in sizes]),
                ("memory", [peaks[name] for name in sizes]),
            ):
                yield from _growth(measure, [*sizes.values()], costs)


def _growth(measure: str, sizes: Sequence[int], costs: Sequence[float]) -> Iterator[Row]:
    """Fixed costs flatter the plain ratio, so the cost of one more object is compared too."""
    factor = sizes[2] / sizes[1]
    yield Row(f"Growth of {measure} with {factor:g} times the objects", costs[2] / costs[1], factor)
    early, late = ((costs[n + 1] - costs[n]) / (sizes[n + 1] - sizes[n]) for n in (0, 1))
    ratio, note = late / early if early > 0 else math.inf, ", ".join(f"{c:.4g}" for c in costs)
    yield Row(f"Added {measure} for one more object, large over small", ratio, LINEAR, note=note)


def _rows_of(name: str, seen: Steady, peak: float) -> Iterator[Row]:
    memory_note = f"{seen.peak_mib:.0f} without adoption"
    yield Row(
        f"{name}: peak memory", peak, 100 if name == "small" else 200, "MiB", note=memory_note
    )
    quota = 3500 if name == "app-opaque" else 250
    yield Row(f"{name}: REST quota an hour", seen.rest_per_hour, quota, note=seen.costliest)
    yield Row(f"{name}: GraphQL points an hour", seen.points_per_hour, 1500)
    yield Row(f"{name}: rate-limit responses", seen.rate_limited, 0)
    yield Row(f"{name}: writes to GitHub or to managed objects", seen.writes, 0)
    yield Row(f"{name}: steady CPU", seen.cores, 0.1, "core", strict=True)
    missed = max(100 * (1 - seen.share_checked), 0)
    yield Row(f"{name}: checks left undone", missed, 2, "%", note=f"{seen.requests:,} requests")


def _by_drift_checks(writes: list[Call]) -> int:
    """A check turns Updated to Available, at least half an interval after the first pass."""
    statuses = [call for call in writes if call.subresource == "status"]
    first = {(call.resource, call.name): call.received for call in reversed(statuses)}
    soonest = DEFAULT_INTERVAL / 2 - 1  # a pass writes its status after it has set the next check
    keys = (((call.resource, call.name), call.received) for call in statuses)
    return len({key for key, received in keys if received - first[key] > soonest})


def _bare_patches(rig: Rig) -> float:
    """Seconds for two patches of each object, with no operator running."""
    started = time.monotonic()
    for value in ("set", None):
        patch = {"metadata": {"labels": {"bare": value}}}
        in_parallel(partial(rig.cluster.client.patch, patch=patch), rig.objects)
    say(f"{rig.name}: bare patches took {time.monotonic() - started:.0f} s")
    return time.monotonic() - started
