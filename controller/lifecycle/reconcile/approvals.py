"""A provider's part in removal limits: it takes approvals, and shows and stores what is held."""

from datetime import UTC, datetime

from controller.api.durations import seconds_in
from controller.api.provider import ProviderSpec, ProviderStatus
from controller.api.reasons import Reason
from controller.kube.objects import APPROVED_REMOVALS, CANCELLED_REMOVALS
from controller.lifecycle.problems import Deferred, Polling
from controller.lifecycle.reconcile.reconciliation import Reconciliation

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
    run.set_status(removal_ledger=ledger, held_removals=held)
    if held and not before.held_removals:
        note = (
            f"{held.count} removals are held; to approve or cancel them, "
            f"run: kubectl github approve {run.metadata.name}"
        )
        run.event("RemovalsHeld", note, warning=True)
    if run.status != before:
        await run.save()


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
    if not run.context.removals.hand_over(home, name):
        raise Polling(Reason.PROVIDER_IN_USE, message)


def _decide(run: _Run, annotation: str, digest: str, *, approved: bool) -> None:
    count = run.context.removals.decide(run.spec.home, digest, approved=approved)
    if count is None:
        note = f"{annotation} does nothing: its digest is unknown, or has been used"
        run.event("UnknownDigest", note, warning=True)
    else:
        done = "approved" if approved else "cancelled"
        run.event(f"Removals{done.title()}", f"{count} removals were {done} by {digest.strip()}")
