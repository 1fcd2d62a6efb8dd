"""Lists the objects in a parent, and which still have a write to make, for `Parent`'s hooks."""

from functools import partial
from typing import cast

import msgspec

from controller.api.base import Managed, ManagedSpec
from controller.api.reasons import Reason
from controller.clock import now
from controller.kube.errors import Forbidden, NotFound
from controller.kube.objects import NAMESPACES, Key, ObjectMeta
from controller.lifecycle.kind import Kinds
from controller.lifecycle.parent import Child, Children
from controller.lifecycle.problems import Polling
from controller.lifecycle.reconcile.context import Context
from controller.lifecycle.reconcile.reconciliation import ManagedReconciliation


class _Namespace(msgspec.Struct):
    metadata: ObjectMeta


def children_of(run: ManagedReconciliation) -> Children:
    context = run.context
    wait_for_unseen_children(context, run.ref.kind)
    found = context.cache.descendants(run.ref)
    return Children(
        tuple(Child(ref, obj, _writing(context, Child(ref, obj, False))) for ref, obj in found),
        partial(_terminating, context, run.metadata.namespace),
        run.state.created_at + context.timing.consistency_window - now(),
    )


def wait_for_unseen_children(context: Context, parent: str) -> None:
    """Raises while a kind that can live in this one has a CRD, and may not be listed."""
    for resource, refusal in context.stopped_kinds().items():
        if refusal.installed and _can_live_in(context.kinds, resource.kind, parent):
            message = f"a {resource.kind} may refer to it, and the operator may not list that kind"
            raise Polling(Reason.DEPENDENCY_UNAVAILABLE, message)


def _can_live_in(kinds: Kinds, kind: str, parent: str) -> bool:
    homes = kinds[kind].lives_in if kind in kinds else ()
    return any(home == parent or _can_live_in(kinds, home, parent) for home in homes)


def _writing(context: Context, child: Child) -> bool:
    obj = child.obj
    if obj.metadata.deleting:
        return child.cleans_up
    if not obj.generation_observed or context.states.is_being_retried(obj):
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
