"""Says whether an object's drift check is due, and books the next one.

`schedule.py` has the arithmetic. A start, or a change to the provider, enqueues every object; this
is what keeps that from becoming a burst of requests.
"""

from collections.abc import Hashable

from controller.clock import now
from controller.lifecycle.decide.location import Location
from controller.lifecycle.reconcile.reconciliation import ManagedReconciliation


def begin_if_due(run: ManagedReconciliation, location: Location) -> bool:
    """Returns whether to ask GitHub now. If not, `run.next_check` is when to come back."""
    state, context = run.state, run.context
    if not (context.sources.applied(run.obj) and location.matches(run.status)):
        run.note_pending_work()
    if state.requested and state.refresh_after is None and not run.has_pending_work:
        state.request_refresh(run.started)
    if run.has_pending_work or state.refresh_after is not None:
        return True
    if not context.github.affords_webhooks(location.provider.metadata.name):
        state.drop_webhook()
    due_at = _due_at(run, location)
    state.schedule_check(due_at)
    if due_at > now() and state.webhook_at is None:
        run.next_check = due_at
        return False
    return True


def book_next(run: ManagedReconciliation, location: Location) -> bool:
    """Books the next drift check, and returns whether this reconcile has counted as one."""
    state, context = run.state, run.context
    due_at = state.due_at
    was_check = state.requested or due_at is None or due_at <= run.started
    if was_check and due_at is not None:
        late = context.schedule.misses_turn(due_at, now())
        context.github.note_check_done(location.provider.metadata.name, late=late)
    if was_check or state.wrote or due_at is None:
        due_at = context.schedule.next_check(_group(run, location), now())
    state.schedule_check(due_at)
    run.next_check = due_at
    return was_check


def _due_at(run: ManagedReconciliation, location: Location) -> float:
    """When the check is due. While the interval is stretched, a group skips some of its turns."""
    state, context = run.state, run.context
    group, schedule, due_at = _group(run, location), context.schedule, state.due_at
    if due_at is None:
        due_at = schedule.first_check(group, now(), len(context.cache))
    stretch = context.github.revise_stretch(location.provider.metadata.name)
    if due_at > now() or schedule.takes_turn(group, due_at, stretch):
        return due_at
    # A stretch that keeps changing must not pass a group over for ever.
    waited = now() - (state.checked_at or schedule.start(now()))
    return schedule.next_check(group, now()) if waited < stretch * schedule.interval else due_at


def _group(run: ManagedReconciliation, location: Location) -> Hashable:
    """The ID of the repository or team whose reads the object shares, or else its own."""
    outermost = location.scope_ref.repository or location.scope_ref.team
    return outermost.id if outermost else run.status.external_id
