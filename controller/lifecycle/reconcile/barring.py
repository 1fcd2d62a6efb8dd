"""Stores bars on objects, and takes them off. `lifecycle/bars.py` says what a bar is."""

from contextlib import suppress
from typing import cast

from controller.api.base import Managed
from controller.api.provenance import Need
from controller.kube.objects import BARRED
from controller.lifecycle.bars import stamp
from controller.lifecycle.comparison import Comparison
from controller.lifecycle.problems import Barred, Superseded
from controller.lifecycle.reconcile.context import Context
from controller.lifecycle.reconcile.object_writer import Vanished
from controller.lifecycle.reconcile.reconciliation import ManagedReconciliation

SENDING_POLL = 0.25


async def bar_others(context: Context, found: Comparison) -> None:
    """Bars the objects that would undo a removal. It comes first, so that no crash can lose it.

    Raises while one of them has a request on its way, which could arrive after the removal.
    """
    for ref in found.observation.bars:
        obj = cast(Managed | None, context.cache.get(ref))
        if obj and obj.provenance.need is Need.CREATE:
            # One that the API server refuses may never come, and must not keep anybody in.
            if not context.offspring.is_refused(ref, obj):
                raise Superseded(f"{ref} is about to be created", SENDING_POLL)
        elif obj:
            writer = context.writer(context.kinds[ref.kind].model)
            value = stamp(obj, found.obj.scope.organization)
            if obj.metadata.annotations.barred != value:
                with suppress(Vanished):
                    await writer.annotate(obj, BARRED, value)
    for ref in found.observation.bars:
        if (other := context.cache.get(ref)) and context.states.of(other).sending:
            raise Superseded(f"{ref} is writing to GitHub", SENDING_POLL)


async def update_own(run: ManagedReconciliation, found: Comparison) -> None:
    """Stores the bar that the object has found reason for, or takes off one that is over."""
    stored = run.metadata.annotations.barred
    if isinstance(found.problem, Barred):
        if (value := stamp(run.obj, found.obj.scope.organization)) != stored:
            await run.object_writer.annotate(run.obj, BARRED, value)
    elif stored and found.observation.ends_bar:
        await run.object_writer.annotate(run.obj, BARRED, None)
