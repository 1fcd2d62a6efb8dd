"""Judges the operator's writes, from GitHub's request log and from what the script did.

Nothing here reads a ticket, the ledger or any other of the operator's own records.
"""

import time
from typing import NamedTuple

from tests.e2e.model import things

# Seconds that every removal waits under limits. Their window outlasts any script.
DELAY = 1
# How long a new object may take to reach the operator, and a request to reach GitHub, under load.
UNSEEN_FOR = 2.0


class Removal(NamedTuple):
    request: object
    # The lives that may have asked for it, the one that ended first in front.
    callers: list

    def __str__(self):
        at = time.strftime("%H:%M:%S", time.gmtime(self.request.started))
        return f"{self.request} at {at}"


def removals_among(world, writes, lives):
    """Checks that something called for each write, and returns those that remove."""
    removals = []
    for request in writes:
        at = request.started
        aimed = [it for it in lives if at <= it.gone and it.thing.is_aimed_at_by(world, request)]
        remaking = any(it.remade and it.began < at for it in aimed)
        if any(it.thing.is_removed_by(world, request) for it in aimed) and not remaking:
            callers = [it for it in aimed if it.may_remove and it.ended < at]
            removals.append(Removal(request, sorted(callers, key=lambda it: it.ended)))
        else:
            callers = [it for it in aimed if it.began < at]
        assert callers, f"nothing called for {request}"
    return removals


def check_nothing_declared_is_destroyed(removals, lives):
    """An object counts as seen after a moment, or at once if it came before the removal's cause.

    Both are then of one kind, and so reach the operator in order.
    """
    for removal in removals:
        at, first = removal.request.started, removal.callers[0]
        for life in lives:
            seen = life.stored < max(first.ended, at - UNSEEN_FOR)
            declared = life.thing == first.thing and seen and at < life.ended
            assert not declared, f"{removal} destroys what {life.obj.manifest['metadata']} declares"


def check_limits(removals, limits, approvals, ledger_lost_at):
    """A provider that is restored without its status starts counting again."""
    unapproved = [it for it in removals if not _is_approved(it, approvals, it.request.started)]
    for removal in unapproved:
        waited = removal.request.started - removal.callers[0].ended
        assert waited >= DELAY, f"{removal} came only {waited:.2f} s after it was asked for"
    done = [it for it in unapproved if _went_through(it.request) and not _in_doubt(it, approvals)]
    for after_restore in (False, True):
        # A removal that is sent again, because its answer was lost, is still one.
        went = {
            it.callers[0]: str(it)
            for it in done
            if (it.request.started > ledger_lost_at) is after_restore
        }
        repositories = sum(isinstance(life.thing, things.Repository) for life in went)
        fits = len(went) <= limits.removals and repositories <= limits.repositories
        assert fits, f"more went without approval than {limits} allows: {[*went.values()]}"


def _went_through(request):
    """A mutation is answered with 200 either way, and charged only if it has run."""
    return request.status == (200 if request.mutation and request.charged else 204)


def _is_approved(removal, approvals, by):
    return any(at < by and any(map(shown.covers, removal.callers)) for at, shown in approvals)


def _in_doubt(removal, approvals):
    """Whether a crash may have come before it was counted, and it was then settled otherwise."""
    crashed = [it for it in removal.callers if it.crashed > removal.request.started]
    approved_later = _is_approved(removal, approvals, time.time())
    return any(it.spared or approved_later for it in crashed)
