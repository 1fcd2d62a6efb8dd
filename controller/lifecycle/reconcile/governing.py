"""The steps of a reconcile that only concern objects with lists, and those that policies govern."""

from typing import Any

from msgspec.structs import replace

from controller.api.base import ManagedSpec, ManagedStatus
from controller.api.provenance import OVERRIDDEN
from controller.api.reasons import Reason
from controller.api.references import REPOSITORY, Ref
from controller.clock import now
from controller.kube.errors import Forbidden
from controller.lifecycle.decide import visibility
from controller.lifecycle.decide.conditions import Settled
from controller.lifecycle.decide.ownership import Conflict
from controller.lifecycle.decide.progress import entry_counts, has_refused, is_applied
from controller.lifecycle.problems import Awaited, Stalled, Superseded
from controller.lifecycle.reconcile.identifying import HEIR_POLL, LONGEST_WAIT_FOR_HEIRS
from controller.lifecycle.reconcile.reconciliation import ManagedReconciliation, Reconciliation


def note_provenance(run: Reconciliation[Any, Any]) -> None:
    """For the start of a reconcile."""
    status, provenance = run.status, run.obj.provenance
    returned = provenance.maker and not run.metadata.deleting
    if returned and isinstance(status, ManagedStatus) and status.removal:
        # It was dropped and is yielded again. Another drop is another removal.
        run.status = replace(run.status, removal=None)
    _note_entries(run)
    _note_visibility(run)


def _note_visibility(run: Reconciliation[Any, Any]) -> None:
    """Also while it is suspended or fails, since the policy may be gone by the time that ends."""
    readable = run.model.kind == REPOSITORY and isinstance(run.spec, ManagedSpec)
    if readable and not run.metadata.deleting:
        run.set_status(policy_visibility=visibility.remembered(run.context.cache, run.obj))


def pass_on_visibility(run: ManagedReconciliation) -> None:
    """Raises until the other objects for a deleted one's repository have stored what it knows.

    Only a stand-in waits without end: what is lost otherwise leads to a hold, and not past one.
    """
    if not isinstance(run.spec, ManagedSpec):
        return
    heirs = list(visibility.uninformed_heirs(run.context.cache, run.obj))
    for heir in heirs:
        run.context.enqueue_refresh(Ref(REPOSITORY, heir.metadata.key))
    patient = run.obj.provenance.maker
    if heirs and (patient or run.state.note_bequeathing(now()) < LONGEST_WAIT_FOR_HEIRS):
        raise Superseded("another object has yet to store status.policyVisibility", HEIR_POLL)


def _note_entries(run: Reconciliation[Any, Any]) -> None:
    if hasattr(run.status, "entries"):
        run.set_status(entries=entry_counts(run.context.offspring.of(run.ref)))


def note_verdict(run: Reconciliation[Any, Any], reason: str) -> None:
    """As `observedGeneration` does for the spec, this says which policies' values it is about."""
    if hasattr(run.status, "policies") and reason != Reason.ROLLOUT_HALTED:
        run.set_status(policies=run.obj.provenance.policies)
    _note_entries(run)
    if reason == Reason.OWNERSHIP_CONFLICT:
        _note_visibility(run)  # It has just forgotten all that it knew.


def wait_while_halted(run: ManagedReconciliation) -> None:
    """Only what a roll-out has yet to reach waits. What has refused it keeps trying."""
    obj, offspring = run.obj, run.context.offspring
    halted = min(filter(offspring.is_halted, obj.provenance.governors), default=None)
    if halted is None or obj.spec.observes or has_refused(obj):
        return
    if not obj.competes and offspring.suspects(halted, obj.provenance.subject):
        return  # Only this stand-in can clear its repository.
    reached = is_applied(obj) if obj.provenance.maker else not obj.provenance.behind
    if not reached:
        message = f"too many repositories have refused {halted}; its status names them"
        raise Awaited(Reason.ROLLOUT_HALTED, message)


def require_generated(run: Reconciliation[Any, Any]) -> None:
    """Raises if the API server refuses the objects that this one yields."""
    if refusal := run.context.offspring.refusal(run.ref):
        forbidden = isinstance(refusal.error, Forbidden)
        raise Stalled(
            Reason.PERMISSION_MISSING if forbidden else Reason.RECONCILIATION_FAILED,
            f"the API server refuses to create or delete {refusal.ref}: {refusal.error}",
        )


def overridden(run: ManagedReconciliation, conflict: Conflict) -> Settled | None:
    """The verdict of a generated object that gives way by design. `None` for any other conflict."""
    if not conflict.overrides(run.obj):
        return None
    run.set_status(applied_spec=run.spec.fingerprint())
    return Settled(OVERRIDDEN, f"{conflict.owner} manages the same thing, and takes precedence")
