"""When a repository waits for the objects in it, before it is archived or destroyed."""

from collections.abc import Iterable
from datetime import UTC, datetime

from controller.api.base import AnyObject, Managed
from controller.api.reasons import RECONCILING, STALLED, Phase, Reason
from controller.lifecycle.parent import Child, Children
from controller.lifecycle.problems import Postponed, Waiting

# `kubectl delete -f` reaches a repository a moment before the objects that are in it.
STRAGGLER_WAIT = 3.0


async def before_delete(obj: Managed, children: Children) -> None:
    if obj.spec.deletion_policy == "Archive":
        await _let_them_finish(obj, children)
    else:
        await _let_them_leave(children)


def before_archiving(children: Children) -> None:
    """Holds `spec.archived` back until all that is declared in the repository is in it."""
    _wait_for("archiving", (it for it in children.each if it.writing or _on_its_way(it.obj)))
    if children.new_for > 0:
        message = "archiving waits in case objects for this new repository are still being applied"
        raise Postponed(Reason.REPOSITORY_IN_USE, message, children.new_for, self_imposed=True)


async def _let_them_finish(obj: Managed, children: Children) -> None:
    """Holds the Archive policy back for writes on their way, which archiving would refuse."""
    cleaning = [each for each in children.each if each.cleans_up]
    busy = [each for each in children.each if each.writing]
    # The namespace controller deletes one kind after another, and may take a while over it.
    if cleaning and await children.namespace_terminating():
        busy += cleaning
    _wait_for("archiving", busy)
    deleted_at = datetime.fromisoformat(obj.metadata.deletion_timestamp or "")
    left = STRAGGLER_WAIT - abs((datetime.now(UTC) - deleted_at).total_seconds())
    if cleaning and left > 0:
        message = "archiving waits in case the objects in this repository are being deleted too"
        raise Postponed(Reason.REPOSITORY_IN_USE, message, left, self_imposed=True)


async def _let_them_leave(children: Children) -> None:
    """In a namespace that is being deleted, holds the Delete policy back until the children go.

    A credential that does not see every repository could never prove to them that it has gone.
    """
    cleaning = [each for each in children.each if each.cleans_up]
    stuck = any(_stuck(each.obj) for each in cleaning)
    if cleaning and not stuck and await children.namespace_terminating():
        _wait_for("deletion", cleaning)


def _wait_for(what: str, busy: Iterable[Child]) -> None:
    if first := min((each.ref for each in busy), default=None):
        raise Waiting(Reason.REPOSITORY_IN_USE, f"{what} waits for {first} to finish")


def _on_its_way(obj: AnyObject) -> bool:
    waits = obj.status.condition(RECONCILING) is not None
    new = obj.status.phase == Phase.PROVISIONING  # and so bounded by the provisioning window
    return waits and new and obj.status.reason != Reason.INVITATION_PENDING


def _stuck(obj: AnyObject) -> bool:
    suspended = obj.status.reason == Reason.RECONCILIATION_SUSPENDED
    halted = suspended or obj.status.condition(STALLED) is not None
    return obj.metadata.deleting and obj.generation_observed and halted
