"""When a reconcile that ended in a problem comes back, and whether status shows the problem."""

import math

import pytest

from controller.api.reasons import Reason
from controller.lifecycle.decide.requeue import Circumstances, hardened, requeue, shows_in_status
from controller.lifecycle.problems import (
    Drifted,
    Invited,
    Polling,
    Postponed,
    Retrying,
    RetryThenStall,
    Stalled,
    Superseded,
    Suspended,
    Waiting,
)
from controller.runtime.controller import Done, Failed, RequeueAfter, Terminal
from controller.runtime.queue import CHANGE, ROUTINE
from tests.lifecycle.objects import edited, not_ready, repository

WINDOW = 30.0
WAITING = Waiting(Reason.DEPENDENCY_UNAVAILABLE, "")
FOR_A_NEW_PARENT = Waiting(Reason.DEPENDENCY_UNAVAILABLE, "", quiet=True)
POLLING = Polling(Reason.DEPENDENCY_UNAVAILABLE, "")
STALLED = Stalled(Reason.NAME_TAKEN, "")
FAILURE = Retrying(Reason.RECONCILIATION_FAILED, "")
OUTAGE = Retrying(Reason.RECONCILIATION_FAILED, "", transient=True)
LIMITED = Postponed(Reason.RATE_LIMITED, "", 1000)
EDIT = {"pending_work": True}

REQUEUES = {
    "suspension waits for an edit": (Suspended("it"), {}, Done()),
    "drift keeps its place in the schedule": (Drifted(""), {"requests": 40}, RequeueAfter(200)),
    "a wait": (WAITING, EDIT, RequeueAfter(300)),
    "an invitation": (Invited("ann"), {}, RequeueAfter(300)),
    "a wait, as the window ends": (WAITING, {"window_left": 7}, RequeueAfter(7)),
    "the first poll": (POLLING, {}, RequeueAfter(0.5)),
    "polls double": (POLLING, {"polling_for": 16}, RequeueAfter(16)),
    "up to the interval": (POLLING, {"polling_for": 9000}, RequeueAfter(300)),
    "or the window's end": (POLLING, {"polling_for": 16, "window_left": 7}, RequeueAfter(7)),
    "a cheap stall": (STALLED, {"requests": 4}, Terminal(300)),
    "a costly stall": (STALLED, {"requests": 12}, Terminal(900)),
    "a postponed check": (LIMITED, {}, RequeueAfter(1000, ROUTINE)),
    "a postponed edit": (LIMITED, EDIT, RequeueAfter(1000, CHANGE)),
    "jitter only lengthens": (LIMITED, {"chance": 1}, RequeueAfter(1050)),
    "postponed past the window's end": (LIMITED, {"window_left": 7}, RequeueAfter(7)),
    "a failed edit": (FAILURE, EDIT, Failed(300, CHANGE)),
    "a check in an outage": (OUTAGE, {}, Failed(300, ROUTINE)),
    "an edit in an outage backs off fully": (OUTAGE, EDIT, Failed(math.inf, CHANGE)),
    "but not past the window's end": (OUTAGE, EDIT | {"window_left": 400}, Failed(400, CHANGE)),
    "and a provider does not": (OUTAGE, EDIT | {"may_back_off": False}, Failed(300, CHANGE)),
}


@pytest.mark.parametrize(("problem", "given", "expected"), REQUEUES.values(), ids=REQUEUES)
def test_the_next_try(problem, given, expected):
    usual = {"pending_work": False, "recheck": 300, "next_check": 200}
    assert requeue(problem, Circumstances(**usual | given)) == expected


def test_a_refusal_becomes_a_stall_after_two_consistency_windows():
    refusal = RetryThenStall("404", "; a hint")
    assert hardened(refusal, 2 * WINDOW - 1, WINDOW) is refusal
    stall = hardened(refusal, 2 * WINDOW, WINDOW)
    assert (type(stall), stall.reason, stall.message) == (Stalled, refusal.reason, "404; a hint")


def paced(seconds):
    return Postponed(Reason.RATE_LIMITED, "", seconds, self_imposed=True)


NEW, READY = repository(), repository("api", 1)
STUCK = not_ready(READY, Reason.NAME_TAKEN, stalled=True)

# The problem, the object, whether it has pending work, and whether the problem shows.
SHOWN = {
    "an outage during a check": (OUTAGE, READY, False, False),
    "an outage during an edit": (OUTAGE, edited(READY), True, True),
    "any other failure of a check": (FAILURE, READY, False, True),
    "a rate limit during a check": (LIMITED, READY, False, False),
    "a rate limit during an edit": (LIMITED, edited(READY), True, True),
    "a brief wait for a turn": (paced(WINDOW), READY, True, False),
    "a long wait to repair drift": (paced(WINDOW + 1), READY, True, True),
    "a long wait, which a lagging generation shows": (paced(600), edited(READY), True, False),
    "a wait before the first Ready": (paced(1), NEW, True, True),
    "a wait does not hide a stall": (paced(600), STUCK, True, False),
    "a superseded reconcile": (Superseded(""), NEW, True, False),
    "a new child of a new parent": (FOR_A_NEW_PARENT, NEW, True, False),
    "an old child of a new parent": (FOR_A_NEW_PARENT, READY, False, True),
}


@pytest.mark.parametrize(("problem", "obj", "pending", "shows"), SHOWN.values(), ids=SHOWN)
def test_what_shows_in_status(problem, obj, pending, shows):
    assert shows_in_status(problem, obj, pending_work=pending, consistency_window=WINDOW) == shows
