"""The waits of every removal under limits, whether a deletion policy or an edit asks for it."""

from controller.api.base import Access
from controller.api.provenance import Rank
from controller.api.reasons import Reason
from controller.clock import now
from controller.lifecycle.decide.limits import Fate
from controller.lifecycle.decide.location import Location
from controller.lifecycle.problems import Deferred, Waiting
from controller.lifecycle.reconcile.reconciliation import ManagedReconciliation
from controller.lifecycle.reconcile.removal_queue import Turn

# How long a removal of access waits at most for a grant that could replace it, and how often it
# checks on that.
LONGEST_YIELD = 600.0
YIELD_POLL = 2.0
TOO_MANY = "too many were asked for at once"


def wait_for_turn(turn: Turn, location: Location, subject: str, why: str = TOO_MANY) -> None:
    """Raises while the removal is held, for the reason `why`, or is in its delay."""
    provider = location.provider.metadata.name
    if turn.fate is Fate.HELD:
        raise Waiting(
            Reason.REMOVAL_HELD,
            f"the removal of {subject} is held, as {why}; to approve or cancel them, run: "
            f"kubectl github approve {provider}",
        )
    if turn.delay_left:
        message = f"the removal of {subject} waits for spec.removals.delay of its provider"
        raise Deferred(Reason.REMOVAL_PENDING, message, turn.delay_left)


def yield_to_grants(
    run: ManagedReconciliation, taken: Access | None, location: Location, *, own: bool = False
) -> None:
    """Raises while a grant that could replace this access is unsent, perhaps the object's `own`."""
    if taken is None:
        return
    grant = run.ref if own else run.context.replacements.on_its_way(run.obj, taken, location)
    if grant and run.state.note_yielding(now()) < LONGEST_YIELD:
        message = f"the removal waits for {grant}, which may give the same access"
        raise Deferred(Reason.REMOVAL_PENDING, message, YIELD_POLL)


def wait_for_new_names(run: ManagedReconciliation) -> None:
    """Raises while a dropped entry may turn out to be in its lists still, under a new name.

    A corrected login or slug is another object, which takes over once it has asked GitHub.
    """
    provenance = run.obj.provenance
    if not (provenance.rank is Rank.LISTED and provenance.maker and run.metadata.deleting):
        return
    context = run.context
    entries = (it for it in context.offspring.of(provenance.maker) if it[0].kind == run.ref.kind)
    other = context.replacements.may_be_renamed(run.obj, entries)
    if other and run.state.note_yielding(now()) < LONGEST_YIELD:
        message = f"the removal waits for {other}, which may mean the same under a new name"
        raise Deferred(Reason.REMOVAL_PENDING, message, YIELD_POLL)
