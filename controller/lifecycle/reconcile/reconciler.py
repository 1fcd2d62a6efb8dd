"""The frame of every pass: the finalizer, the kind's work, one verdict and one status write."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Any

import structlog

from controller.api.base import AnyObject
from controller.api.model import Model
from controller.api.reasons import READY, STALLED, Phase, Reason
from controller.clock import now
from controller.kube.errors import KubeError
from controller.kube.objects import Key
from controller.lifecycle.decide.conditions import Settled, conclude, has_been_ready, window_left
from controller.lifecycle.problems import (
    EXPECTED,
    Drifted,
    Polling,
    Postponed,
    Problem,
    Retrying,
    RetryThenStall,
    Stalled,
    Suspended,
    Waiting,
    problem_of,
)
from controller.lifecycle.reconcile.context import Context
from controller.lifecycle.reconcile.object_writer import ObjectWriter, Vanished
from controller.lifecycle.reconcile.reconciliation import Reconciliation
from controller.runtime.backoff import jittered
from controller.runtime.controller import Done, Failed, RequeueAfter, Result, Terminal
from controller.runtime.informer import Informer
from controller.runtime.queue import CHANGE, ROUTINE

log = structlog.get_logger()

REMOTE_TIMEOUT = 60.0
JITTER = 0.05
# A stall that takes more requests than this is rechecked less often, in proportion. At the default
# interval that comes to 48 an hour.
STALL_REQUESTS_PER_INTERVAL = 4
SHORTEST_POLL = 0.5

AnyReconciliation = Reconciliation[Any, Any]
# `None` means that there was nothing to check yet, or that the finalizer may go.
Work = Callable[[AnyReconciliation], Awaitable[Settled | None]]


class Reconciler:
    def __init__(
        self,
        context: Context,
        model: Model[Any, Any],
        informer: Informer[AnyObject],
        *,
        reconcile: Work,
        finalize: Work,
    ) -> None:
        self._context = context
        self._model = model
        self._informer = informer
        self._object_writer = ObjectWriter(context.kube, model, informer)
        self._reconcile_spec = reconcile
        self._finalize = finalize

    async def __call__(self, key: Key) -> Result:
        obj = self._informer.get(key)
        if obj is None:
            return Done()
        structlog.contextvars.bind_contextvars(
            kind=self._model.kind, object=str(key), reconcile=f"{random.getrandbits(32):08x}"
        )
        try:
            return await self._reconcile(obj)
        except Vanished:
            return Done()
        except KubeError as error:
            log.warning("Cannot write to the API server", error=str(error))
            return Failed(at_most=self._context.timing.drift_interval)
        finally:
            current = self._informer.get(key)
            if current is None or current.metadata.uid != obj.metadata.uid:
                self._context.states.drop(obj)

    async def _reconcile(self, obj: AnyObject) -> Result:
        obj = await self._object_writer.add_finalizer(obj)
        if self._model.finalizer not in obj.metadata.finalizers:
            return Done()
        run: AnyReconciliation = Reconciliation(
            self._context, self._model, self._object_writer, obj
        )
        with run.cleanup:
            return await self._run(run, obj)

    async def _run(self, run: AnyReconciliation, obj: AnyObject) -> Result:
        try:
            async with asyncio.timeout(REMOTE_TIMEOUT):
                settled = await (self._finalize if obj.metadata.deleting else self._reconcile_spec)(
                    run
                )
        except EXPECTED as error:
            return await self._fail(run, problem_of(error))
        except Vanished:
            raise
        except Exception as bug:
            # Status must not go on saying Ready, and must keep any ID that the pass has learnt.
            message = f"the operator met an internal error ({type(bug).__name__}); see its log"
            await self._fail(run, Retrying(Reason.RECONCILIATION_FAILED, message))
            raise
        if obj.metadata.deleting:
            without_identity = await self._object_writer.remove_finalizer(obj)
            return Done() if without_identity else RequeueAfter(0, CHANGE)
        if settled:
            await self._settle(run, settled)
        elif run.state.unstored is not None:
            await run.save()  # GitHub needs no visit, but an earlier verdict is still unstored
        return RequeueAfter(max(run.next_pass - now(), 0.001))

    async def _settle(self, run: AnyReconciliation, settled: Settled) -> None:
        self._conclude(run, settled)
        _finish(run)
        run.state.missing_since = None
        await run.save()
        self._context.findings.last_success = now()

    async def _fail(self, run: AnyReconciliation, problem: Problem) -> Result:
        problem = self._hardened(run, problem)
        before = run.status.condition(READY)
        routine = not run.has_pending_work
        if _shows(run, problem):
            self._conclude(run, problem)
        elif isinstance(problem, Retrying):
            _echo_request(run)
        _report(run, problem, changed=run.status.condition(READY) != before)
        if not isinstance(problem, Retrying | Postponed) and run.status.reason:
            _finish(run)
        elif isinstance(problem, Retrying) and not (routine and problem.transient):
            run.state.refresh_after = now()
        run.state.failing |= isinstance(problem, Retrying)
        run.state.waiting = False
        await run.save()
        run.state.waiting = isinstance(problem, Waiting)
        return self._retry(run, problem, ROUTINE if routine else CHANGE)

    def _hardened(self, run: AnyReconciliation, problem: Problem) -> Problem:
        state = run.state
        if not isinstance(problem, RetryThenStall):
            return problem
        state.missing_since = state.missing_since or now()
        if now() < state.missing_since + 2 * self._context.timing.consistency_window:
            return problem
        return Stalled(problem.reason, problem.message + problem.hint)

    def _conclude(self, run: AnyReconciliation, verdict: Settled | Problem) -> None:
        window = self._context.timing.provisioning_timeout
        run.status = conclude(run.status, run.metadata, verdict, datetime.now(UTC), window)
        _echo_request(run)

    def _retry(self, run: AnyReconciliation, problem: Problem, priority: int) -> Result:
        timing = self._context.timing
        left = window_left(run.status, datetime.now(UTC), timing.provisioning_timeout)
        # The window has to end on time, with no outside event.
        deadline = float("inf") if left is None or left <= 0 else left
        recheck = jittered(run.next_pass - run.started)
        match problem:
            case Suspended():
                return Done()
            case Drifted():
                return RequeueAfter(max(run.next_pass - now(), 0.001))
            case Polling():
                since = run.state.missing_since = run.state.missing_since or now()
                return RequeueAfter(min(max(now() - since, SHORTEST_POLL), recheck, deadline))
            case Stalled():
                requests = sum(
                    request_priority.requests for request_priority in run.request_priorities
                )
                return Terminal(recheck * max(1, requests / STALL_REQUESTS_PER_INTERVAL))
            case Postponed(seconds=seconds):
                wait = seconds + random.uniform(0, JITTER * seconds)
                return RequeueAfter(min(wait, deadline), priority)
            case Retrying():
                patient = problem.transient and priority == CHANGE and self._model.namespaced
                return Failed(deadline if patient else min(recheck, deadline), priority)
            case _:
                return RequeueAfter(min(recheck, deadline))


def _shows(run: AnyReconciliation, problem: Problem) -> bool:
    """Whether a problem belongs in the object's conditions."""
    if problem.transient and not run.has_pending_work:
        return False
    if isinstance(problem, Postponed):
        return not (problem.quiet or (problem.self_imposed and _can_wait_unseen(run, problem)))
    return not (problem.quiet and not run.status.reason)


def _can_wait_unseen(run: AnyReconciliation, wait: Postponed) -> bool:
    """An edit shows as a generation that lags. A long wait to repair drift would not show."""
    status, generation_observed = run.status, run.obj.generation_observed
    if generation_observed and status.condition(STALLED) and status.reason != Reason.RATE_LIMITED:
        return True
    brief = wait.seconds <= run.context.timing.consistency_window
    return has_been_ready(status) and (brief or not generation_observed)


def _echo_request(run: AnyReconciliation) -> None:
    if token := run.metadata.annotations.requested_at:
        run.set_status(last_handled_reconcile_at=token)


def _finish(run: AnyReconciliation) -> None:
    """The pass has answered whatever prompted it before it began."""
    state = run.state
    state.requested, state.wrote, state.checked_at = False, None, run.started
    state.waiting = state.failing = False
    if state.refresh_after is not None and state.refresh_after <= run.started:
        state.refresh_after = None
    if state.webhook_at is not None and state.webhook_at <= run.started:
        state.webhook_at = None


def _report(run: AnyReconciliation, problem: Problem, *, changed: bool) -> None:
    failed = isinstance(problem, Retrying | Stalled) or run.status.phase == Phase.DEGRADED
    # An outage is one fact, which the provider reports. It is not 10,000 of them.
    repeated = isinstance(problem, Retrying) and run.has_pending_work
    if failed and (changed or repeated):
        log.warning("Not ready", reason=str(problem.reason), message=problem.message)
        run.event(problem.reason, problem.message, warning=True)
    else:
        log.debug("Not ready yet", reason=str(problem.reason), message=problem.message)
