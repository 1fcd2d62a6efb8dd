"""Brings a generated object in the API server into line with what is yielded.

These are the only requests by which the operator creates or deletes an object, or edits a spec.
"""

from contextlib import suppress

import msgspec

from controller.api.base import GROUP, ORPHAN, AnyObject, ManagedSpec
from controller.api.model import AnyModel
from controller.api.provenance import Need
from controller.api.references import Ref
from controller.kube.errors import Conflict, Forbidden, Invalid, NotFound
from controller.kube.objects import GENERATED
from controller.lifecycle.expansion.effect import as_stored
from controller.lifecycle.problems import Superseded
from controller.lifecycle.reconcile.context import Context
from controller.lifecycle.reconcile.object_writer import Patch, Vanished, merge_patch

# For `kubectl get -l`. Nothing is decided by it.
GENERATED_BY = f"{GROUP}/generated-by"


class Generator:
    def __init__(self, context: Context, model: AnyModel) -> None:
        self._context, self._model = context, model
        self._informer = context.informers[model.kind]
        self._writer = context.writer(model)

    async def align(self, obj: AnyObject) -> None:
        """Creates or repairs it. A refusal is also passed on to whatever yields the object."""
        need = obj.provenance.need
        if need not in (Need.CREATE, Need.REPAIR) or not self._context.may_write():
            return
        try:
            await (self._create(obj) if need is Need.CREATE else self._repair(obj))
        except (Forbidden, NotFound, Invalid) as refusal:
            self._context.offspring.note_refusal(self._ref(obj), obj, refusal)
            raise

    async def confirm_dropped(self, obj: AnyObject) -> None:
        """The watch of one kind can be behind another's, so ask whose word a removal rests on."""
        maker = obj.provenance.maker
        if not maker or not isinstance(obj.spec, ManagedSpec) or obj.spec.deletion_policy == ORPHAN:
            return
        await self._context.reread(maker)
        current = self._context.cache.get(self._ref(obj))
        if not (current and current.metadata.deleting and current.spec == obj.spec):
            raise Superseded(f"{maker} has changed")

    async def release(self, obj: AnyObject) -> bool:
        """Lets an object go whose deletion policy is done with. False if it has changed since."""
        if obj.provenance.need is Need.DELETE:
            current = self._context.cache.get(self._ref(obj))
            if current is None or current.provenance.need is not Need.DELETE:
                return False
            obj = await self._delete(obj)
        # Nobody may keep a policy's object from coming back by holding on to the old one.
        return await self._writer.remove_finalizer(obj, and_all_others=obj.provenance.trusted)

    async def _create(self, obj: AnyObject) -> None:
        resource, metadata = self._model.resource, obj.metadata
        marks: Patch = {**_marks(obj), "finalizers": [self._model.finalizer]}
        marks["annotations"] |= msgspec.to_builtins(metadata.annotations)
        body = {
            "apiVersion": resource.api_version,
            "kind": resource.kind,
            "metadata": {"name": metadata.name, "namespace": metadata.namespace, **marks},
            "spec": _spec(obj),
        }
        try:
            written = await self._context.kube.create(resource, metadata.namespace, body)
        except Conflict:
            written = await self._context.kube.get(resource, metadata.key)
        self._informer.remember(self._model.decode(written))

    async def _repair(self, obj: AnyObject) -> None:
        stored = self._context.expansion.stored(self._ref(obj))
        if stored and isinstance(stored.spec, ManagedSpec):
            spec = merge_patch(msgspec.to_builtins(stored.spec), _spec(obj))
            with suppress(Invalid):
                await self._writer.patch(stored, {"metadata": _marks(obj), "spec": spec})
                return
        # It is unreadable, or a field that cannot be changed is wrong. It comes back.
        await self._delete(obj)

    async def _delete(self, obj: AnyObject) -> AnyObject:
        kube, metadata = self._context.kube, obj.metadata
        try:
            await kube.delete(self._model.resource, metadata.key, uid=metadata.uid)
        except Forbidden as refusal:
            self._context.offspring.note_refusal(self._ref(obj), obj, refusal)
            raise
        except (NotFound, Conflict):
            self._informer.forget(obj)
            raise Vanished from None
        await self._writer.refresh(obj)
        if (current := self._context.cache.get(self._ref(obj))) is None:
            raise Vanished
        return current

    def _ref(self, obj: AnyObject) -> Ref:
        return Ref(self._model.kind, obj.metadata.key)


def _spec(obj: AnyObject) -> Patch:
    assert isinstance(obj.spec, ManagedSpec)
    fields: Patch = msgspec.to_builtins(as_stored(obj.spec))
    return fields


def _marks(obj: AnyObject) -> Patch:
    """None of its parent's labels, and no owner: Flux and Argo CD must not take it for theirs."""
    provenance = obj.provenance
    assert provenance.maker
    return {
        "labels": {GENERATED_BY: provenance.maker.kind},
        "annotations": {GENERATED: provenance.origin},
    }
