"""Lists the operator's objects, for the commands that read a cluster."""

from collections.abc import AsyncIterator
from contextlib import suppress

from controller.api.base import AnyObject
from controller.api.model import AnyModel
from controller.kube.client import KubeClient
from controller.kube.errors import NotFound
from controller.runtime.reflector import list_pages


async def objects_of(kube: KubeClient, model: AnyModel) -> AsyncIterator[AnyObject]:
    with suppress(NotFound):  # A kind without its CRD has no objects.
        async for page in list_pages(kube, model.resource):
            for raw in page.items or ():
                yield model.decode(bytes(raw))
