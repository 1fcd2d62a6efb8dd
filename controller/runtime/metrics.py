"""The runtime's series, under the names that controller-runtime dashboards already query."""

import asyncio
from collections.abc import Sequence

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)

from controller.clock import now

RESULTS = ("success", "error", "requeue", "requeue_after")
RECONCILE_BUCKETS = (
    *(0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5),
    *(0.6, 0.7, 0.8, 0.9, 1, 1.25, 1.5, 1.75, 2, 2.5, 3, 3.5, 4, 4.5, 5),
    *(6, 7, 8, 9, 10, 15, 20, 25, 30, 40, 50, 60),
)
QUEUE_BUCKETS = (0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000)
LAG_BUCKETS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
LOOP_SAMPLE_INTERVAL = 0.5

_CONTROLLER = ("controller",)
_QUEUE = ("name", "controller")


class RuntimeMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        # The library has only a process-wide switch. `_created` would double every counter.
        disable_created_metrics()  # type: ignore[no-untyped-call]
        ProcessCollector(registry=registry)
        self._registry = registry
        self._declare_controllers()
        self._declare_queues()
        self.leader = self._gauge(
            "leader_election_master_status", "1 on the leader, 0 on a standby.", ("name",)
        )
        self._tasks = self._gauge(
            "github_platform_operator_asyncio_tasks", "Unfinished asyncio tasks.", ()
        )
        self._lag = self._histogram(
            "github_platform_operator_event_loop_lag_seconds",
            "How late the event loop ran a timer.",
            (),
            LAG_BUCKETS,
        )

    async def sample_loop(self) -> None:
        while True:
            self._tasks.set(len(asyncio.all_tasks()))
            due = now() + LOOP_SAMPLE_INTERVAL
            await asyncio.sleep(LOOP_SAMPLE_INTERVAL)
            self._lag.observe(max(0.0, now() - due))

    def _declare_controllers(self) -> None:
        def counter(name: str, text: str) -> Counter:
            return self._counter(f"controller_runtime_{name}", text, _CONTROLLER)

        self.reconciles = self._counter(
            "controller_runtime_reconcile_total", "Reconciles, by result.", ("controller", "result")
        )
        self.errors = counter("reconcile_errors_total", "Reconciles that failed.")
        self.terminal_errors = counter(
            "terminal_reconcile_errors_total", "Failures that a retry cannot fix."
        )
        self.panics = counter("reconcile_panics_total", "Reconciles that raised an exception.")
        self.timeouts = counter("reconcile_timeouts_total", "Reconciles that ran out of time.")
        self.reconcile_time = self._histogram(
            "controller_runtime_reconcile_time_seconds",
            "How long a reconcile took.",
            _CONTROLLER,
            RECONCILE_BUCKETS,
        )
        self.active_workers = self._gauge(
            "controller_runtime_active_workers", "Workers in a reconcile.", _CONTROLLER
        )
        self.max_workers = self._gauge(
            "controller_runtime_max_concurrent_reconciles", "Workers in all.", _CONTROLLER
        )

    def _declare_queues(self) -> None:
        self.depth = self._gauge("workqueue_depth", "Keys that are due.", (*_QUEUE, "priority"))
        self.adds = self._counter("workqueue_adds_total", "Keys that became due.", _QUEUE)
        self.retries = self._counter("workqueue_retries_total", "Delayed adds.", _QUEUE)
        self.queue_duration = self._histogram(
            "workqueue_queue_duration_seconds",
            "How long a due key waited for a worker.",
            _QUEUE,
            QUEUE_BUCKETS,
        )
        self.work_duration = self._histogram(
            "workqueue_work_duration_seconds", "How long a key was held.", _QUEUE, QUEUE_BUCKETS
        )
        self.unfinished_work = self._gauge(
            "workqueue_unfinished_work_seconds", "Total age of the running reconciles.", _QUEUE
        )
        self.longest_running = self._gauge(
            "workqueue_longest_running_processor_seconds",
            "Age of the oldest running reconcile.",
            _QUEUE,
        )

    def _counter(self, name: str, text: str, labels: Sequence[str]) -> Counter:
        return Counter(name, text, labels, registry=self._registry)

    def _gauge(self, name: str, text: str, labels: Sequence[str]) -> Gauge:
        return Gauge(name, text, labels, registry=self._registry)

    def _histogram(
        self, name: str, text: str, labels: Sequence[str], buckets: Sequence[float]
    ) -> Histogram:
        return Histogram(name, text, labels, registry=self._registry, buckets=buckets)
