"""A provider's part in removal limits: it takes approvals, and shows and stores what is held."""

from datetime import UTC, datetime

from controller.api.durations import seconds_in
from controller.api.provider import ProviderSpec, ProviderStatus
from controller.api.reasons import Reason
from controller.api.removals import HeldRemovals
from controller.github.classify import readable
from controller.kube.objects import APPROVED_REMOVALS, CANCELLED_REMOVALS
from controller.lifecycle.decide.limits import joined, parts_of
from controller.lifecycle.problems import Deferred, Polling
from controller.lifecycle.reconcile.reconciliation import Reconciliation
from controller.lifecycle.reconcile.removal_queue import MAX_ITEMS, RemovalQueue

_Run = Reconciliation[ProviderSpec, ProviderStatus]


async def publish_removals(run: _Run) -> None:
    """Acts on new annotations, and stores the ledger. It needs no credential."""
    if not isinstance(run.spec, ProviderSpec):
        return
    given, before = run.metadata.annotations, run.status
    # If both name the same removals, the safer one wins.
    if given.cancelled_removals not in ("", before.last_handled_cancellation):
        _decide(run, CANCELLED_REMOVALS, given.cancelled_removals, approved=False)
        run.set_status(last_handled_cancellation=given.cancelled_removals)
    if given.approved_removals not in ("", before.last_handled_approval):
        _decide(run, APPROVED_REMOVALS, given.approved_removals, approved=True)
        run.set_status(last_handled_approval=given.approved_removals)
    ledger, held = run.context.removals.report(run.spec.home)
    offboarding_ledger, leavers = run.context.offboardings.report(run.spec.home)
    held = _together(held, leavers)
    run.set_status(removal_ledger=ledger, offboarding_ledger=offboarding_ledger, held_removals=held)
    if held and not before.held_removals:
        note = (
            f"{_removals(held.count, 'is', 'are')} held; to approve or cancel, "
            f"run: kubectl github approve {run.metadata.name}"
        )
        run.event("RemovalsHeld", note, warning=True)
    if run.status != before:
        await run.save()


def _together(held: HeldRemovals | None, leavers: HeldRemovals | None) -> HeldRemovals | None:
    """Both holds as one. The leavers come straight after the repositories."""
    if not (held and leavers):
        return held or leavers
    first = held.repositories
    return HeldRemovals(
        count=held.count + leavers.count,
        repositories=held.repositories,
        digest=joined((held.digest, leavers.digest)),
        items=(*held.items[:first], *leavers.items, *held.items[first:])[:MAX_ITEMS],
    )


def _queues(run: _Run) -> tuple[RemovalQueue, ...]:
    return run.context.removals, run.context.offboardings


def outlast_burst(run: _Run) -> None:
    """Raises while a deleted provider's limits are still needed for the organisation's others.

    The commit that deleted it may have deleted their objects too, a moment earlier or later.
    """
    if not (isinstance(run.spec, ProviderSpec) and run.spec.removals):
        return
    name, home, cache = run.metadata.name, run.spec.home, run.context.cache
    others = (it.metadata.name for it in cache.providers() if it.spec.home == home)
    if not any(each != name and cache.has_destructive(each) for each in others):
        return
    message = "deletion waits in case its spec.removals has to hold other providers' removals"
    deleted_at = datetime.fromisoformat(run.metadata.deletion_timestamp or "")
    # The timestamp has lost its fraction of a second.
    waited = (datetime.now(UTC) - deleted_at).total_seconds() - 1
    if (left := seconds_in(run.spec.removals.delay) - waited) > 0:
        raise Deferred(Reason.PROVIDER_IN_USE, message, left)
    stored = [queue.hand_over(home, name) for queue in _queues(run)]
    if not all(stored):
        raise Polling(Reason.PROVIDER_IN_USE, message)


def _decide(run: _Run, annotation: str, digest: str, *, approved: bool) -> None:
    answers = (
        queue.decide(run.spec.home, part, approved=approved)
        for part in parts_of(digest)
        for queue in _queues(run)
    )
    counts = [each for each in answers if each is not None]
    if not counts:
        note = f"{annotation} does nothing: its digest is unknown, or has been used"
        run.event("UnknownDigest", note, warning=True)
    else:
        done = "approved" if approved else "cancelled"
        note = f"{_removals(sum(counts), 'was', 'were')} {done} by {readable(digest)}"
        run.event(f"Removals{done.title()}", note)


def _removals(count: int, singular: str, plural: str) -> str:
    return f"1 removal {singular}" if count == 1 else f"{count:,} removals {plural}"
