"""What keeps a deletion, or archiving, waiting for other objects."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import cast

import msgspec

from controller.api.base import ORPHAN, AnyObject, Managed, ManagedSpec
from controller.api.reasons import RECONCILING, STALLED, Phase, Reason
from controller.api.references import Ref
from controller.clock import now
from controller.kube.errors import Forbidden, NotFound
from controller.kube.objects import NAMESPACES, Key, ObjectMeta
from controller.lifecycle.problems import Postponed, Waiting
from controller.lifecycle.reconcile.context import Context
from controller.lifecycle.reconcile.sending import ManagedReconciliation

# `kubectl delete -f` reaches a repository a moment before the objects that are in it.
STRAGGLER_WAIT = 3.0


class _Namespace(msgspec.Struct):
    metadata: ObjectMeta


def refuse_while_used(reason: Reason, users: Iterable[tuple[Ref, AnyObject]]) -> None:
    if first := min((ref for ref, _ in users), default=None):
        raise Waiting(reason, f"deletion waits until nothing refers to it; {first} still does")


async def let_children_finish(context: Context, ref: Ref, metadata: ObjectMeta) -> None:
    """An archived repository takes no writes, so the ones that are on their way go first."""
    children = list(context.cache.descendants(ref))
    cleaning = [(child, obj) for child, obj in children if _cleans_up(obj)]
    busy = [(child, obj) for child, obj in children if _writing(context, obj)]
    # The namespace controller deletes one kind after another, and may take a while over it.
    if cleaning and await _terminating(context, metadata.namespace):
        busy += cleaning
    if first := min((child for child, _ in busy), default=None):
        raise Waiting(Reason.REPOSITORY_IN_USE, f"archiving waits for {first} to finish")
    deleted_at = datetime.fromisoformat(metadata.deletion_timestamp or "")
    left = STRAGGLER_WAIT - abs((datetime.now(UTC) - deleted_at).total_seconds())
    if cleaning and left > 0:
        message = "archiving waits in case the objects in this repository are being deleted too"
        raise Postponed(Reason.REPOSITORY_IN_USE, message, left, self_imposed=True)


def let_children_settle(run: ManagedReconciliation) -> None:
    """Before `spec.archived` is applied: what is declared in the repository has to be in it."""
    context = run.context
    children = context.cache.descendants(Ref(run.model.kind, run.metadata.key))
    busy = (ref for ref, obj in children if _writing(context, obj) or _on_its_way(obj))
    if first := min(busy, default=None):
        raise Waiting(Reason.REPOSITORY_IN_USE, f"archiving waits for {first} to finish")
    left = run.state.created_at + context.timing.consistency_window - now()
    if left > 0:
        message = "archiving waits in case objects for this new repository are still being applied"
        raise Postponed(Reason.REPOSITORY_IN_USE, message, left, self_imposed=True)


def _on_its_way(obj: AnyObject) -> bool:
    waits = obj.status.condition(RECONCILING) is not None
    new = obj.status.phase == Phase.PROVISIONING  # and so bounded by the provisioning window
    return waits and new and obj.status.reason != Reason.INVITATION_PENDING


async def let_children_leave(context: Context, ref: Ref) -> None:
    """In a namespace that is being deleted, a repository is destroyed after what is in it.

    A credential that does not see every repository could never prove to them that it has gone.
    """
    cleaning = {child: obj for child, obj in context.cache.descendants(ref) if _cleans_up(obj)}
    if not cleaning or any(map(_stuck, cleaning.values())):
        return
    if await _terminating(context, ref.key.namespace):
        raise Waiting(Reason.REPOSITORY_IN_USE, f"deletion waits for {min(cleaning)} to finish")


def _stuck(obj: AnyObject) -> bool:
    suspended = obj.status.reason == Reason.RECONCILIATION_SUSPENDED
    halted = suspended or obj.status.condition(STALLED) is not None
    return obj.metadata.deleting and obj.generation_observed and halted


def _cleans_up(obj: AnyObject) -> bool:
    return (
        isinstance(obj.spec, ManagedSpec)
        and obj.spec.deletion_policy != ORPHAN
        and not obj.spec.observes
    )


def _writing(context: Context, obj: AnyObject) -> bool:
    if obj.metadata.deleting:
        return _cleans_up(obj)
    retrying = obj.status.reason in (Reason.RATE_LIMITED, Reason.AWAITING_GITHUB) or (
        obj.status.reason == Reason.RECONCILIATION_FAILED and obj.status.condition(RECONCILING)
    )
    # One that waits for a team to appear has the same reason as one that is being retried.
    state = context.states.peek(obj)
    if not obj.generation_observed or (retrying and not (state and state.waiting)):
        return True
    # A new value in the source Secret changes no generation.
    settled = obj.status.ready and isinstance(obj.spec, ManagedSpec)
    return settled and not context.sources.applied(cast(Managed, obj))


async def _terminating(context: Context, namespace: str) -> bool:
    try:
        body = await context.kube.get(NAMESPACES, Key("", namespace))
    except (Forbidden, NotFound):
        return False  # The reference operator's roles do not allow this read.
    return msgspec.json.decode(body, type=_Namespace).metadata.deleting
