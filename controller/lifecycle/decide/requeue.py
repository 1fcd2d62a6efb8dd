"""Decides, for a reconcile that ended in a problem, whether status shows it and when to try again.

Both are pure: the clock and chance come in as numbers.
"""

import math
from dataclasses import dataclass

from controller.api.base import AnyObject
from controller.api.reasons import STALLED, Reason
from controller.lifecycle.decide.conditions import has_been_ready
from controller.lifecycle.problems import (
    Deferred,
    Drifted,
    InLine,
    Polling,
    Postponed,
    Problem,
    Retrying,
    RetryThenStall,
    Stalled,
    Suspended,
)
from controller.runtime.controller import Done, Failed, Parked, RequeueAfter, Result, Terminal
from controller.runtime.queue import CHANGE, ROUTINE

# A wait that GitHub asks for is lengthened by up to this share, so that not all return at once.
JITTER = 0.05
# A stall that takes more requests than this is rechecked less often, in proportion. At the default
# interval that comes to 48 an hour.
STALL_REQUESTS_PER_INTERVAL = 4
SHORTEST_POLL = 0.5


@dataclass(frozen=True, kw_only=True, slots=True)
class Circumstances:
    """What the time of the next try depends on, besides the problem. Times are in seconds."""

    # Whether the reconcile had more to do than check for drift.
    pending_work: bool
    # The usual time between two checks of this object, with jitter.
    recheck: float
    # From now until its next drift check.
    next_check: float
    # What is left of a running provisioning window, which has to end on time.
    window_left: float | None = None
    # A wait of our own that is no longer than this does not show in status.
    consistency_window: float = 0.0
    # For how long the object has been polling.
    polling_for: float = 0.0
    # How many requests the reconcile has made.
    requests: int = 0
    # Whether an outage may back off beyond `recheck`. A provider's may not: it notices the end.
    may_back_off: bool = True
    # A random number from 0 to 1.
    chance: float = 0.0


def requeue(problem: Problem, now: Circumstances) -> Result:
    """When to reconcile again, if nothing in the cluster calls for it sooner."""
    deadline = now.window_left or math.inf
    priority = CHANGE if now.pending_work else ROUTINE
    match problem:
        case Suspended():
            return Done()
        case Drifted():
            return RequeueAfter(now.next_check)
        case Polling():
            return RequeueAfter(min(max(now.polling_for, SHORTEST_POLL), now.recheck, deadline))
        case Deferred(seconds=seconds):
            return RequeueAfter(min(seconds, now.recheck, deadline))
        case Stalled():
            return Terminal(now.recheck * max(1, now.requests / STALL_REQUESTS_PER_INTERVAL))
        case InLine(seconds=seconds):
            # It is woken for its turn. This is only so that status says when the wait grows long.
            brief = now.pending_work and seconds <= now.consistency_window
            return Parked(min(now.consistency_window if brief else now.recheck, deadline))
        case Postponed(seconds=seconds):
            return RequeueAfter(min(seconds * (1 + JITTER * now.chance), deadline), priority)
        case Retrying():
            patient = problem.transient and now.pending_work and now.may_back_off
            return Failed(deadline if patient else min(now.recheck, deadline), priority)
        case _:
            return RequeueAfter(min(now.recheck, deadline))


def hardened(problem: RetryThenStall, lasted: float, consistency_window: float) -> Problem:
    """The problem as a stall, once it has lasted too long to be GitHub's reads lagging."""
    if lasted < 2 * consistency_window:
        return problem
    return Stalled(problem.reason, problem.message + problem.hint)


def shows_in_status(
    problem: Problem, obj: AnyObject, *, pending_work: bool, consistency_window: float
) -> bool:
    """Whether the problem replaces the object's conditions.

    An outage says nothing about an object that was only being checked, so that stays Ready.
    """
    if problem.transient and not pending_work:
        return False
    if isinstance(problem, Postponed):
        unseen = problem.self_imposed and _can_wait_unseen(obj, problem, consistency_window)
        return not (problem.quiet or unseen)
    return not (problem.quiet and not obj.status.reason)


def _can_wait_unseen(obj: AnyObject, wait: Postponed, consistency_window: float) -> bool:
    """Whether conditions can stay as they are during a delay of our own.

    They can if the delay is short, or if `observedGeneration` already shows pending work.
    """
    status = obj.status
    stalled = status.condition(STALLED) and status.reason != Reason.RATE_LIMITED
    if stalled and obj.generation_observed:
        return True
    brief = wait.seconds <= consistency_window
    if brief and isinstance(wait, InLine):
        return True
    return has_been_ready(status) and (brief or not obj.generation_observed)
