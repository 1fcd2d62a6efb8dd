"""Reads the keys of Secrets and ConfigMaps that hold values and credentials."""

import asyncio
from collections.abc import Callable
from typing import Any

from controller.api.base import Managed
from controller.api.reasons import Reason
from controller.api.references import CONFIG_MAP, SECRET, SourceRef
from controller.github.pool import OrgClient
from controller.kube.objects import PartialObject
from controller.lifecycle.cluster import Source
from controller.lifecycle.problems import Retrying, Waiting
from controller.runtime.informer import Informer
from controller.runtime.secrets import SecretData, Secrets

SYNC_PATIENCE = 10.0


class Sources:
    """ConfigMaps are watched only once an object uses one, so others need no role for them."""

    def __init__(self, secrets: Secrets, config_maps: Secrets) -> None:
        self._holders = {SECRET: secrets, CONFIG_MAP: config_maps}
        self._config_maps_wanted = asyncio.Event()

    @property
    def informers(self) -> list[Informer[PartialObject]]:
        return [holders.informer for holders in self._holders.values()]

    async def watch_config_maps(self, started: Callable[[Informer[Any]], None]) -> None:
        await self._config_maps_wanted.wait()
        started(self._holders[CONFIG_MAP].informer)
        await self._holders[CONFIG_MAP].informer.run()

    async def prepare(self, obj: Managed) -> None:
        """Starts the watch that the object's source needs, and waits for its first list."""
        source = obj.spec.source(obj.metadata.namespace)
        if source is None or (synced := self._holders[source.ref.kind].informer.synced).is_set():
            return
        patience = (
            0 if self._holders[CONFIG_MAP].informer.stale_for() > SYNC_PATIENCE else SYNC_PATIENCE
        )
        self._config_maps_wanted.set()
        try:
            await asyncio.wait_for(synced.wait(), patience)
        except TimeoutError:
            message = "cannot list ConfigMaps; the operator's roles may be out of date"
            raise Retrying(Reason.SOURCE_UNAVAILABLE, message) from None

    def applied(self, obj: Managed) -> bool:
        """Whether status speaks of the source as it is now. This reads no object's data."""
        source = obj.spec.source(obj.metadata.namespace)
        if source is None or obj.status.observing:
            return True
        if source.ref.kind == CONFIG_MAP:
            self._config_maps_wanted.set()  # A suspended object never gets as far as `prepare`.
        holder = self._holders[source.ref.kind].informer.get(source.ref.key)
        current = holder and (holder.metadata.uid, holder.metadata.resource_version)
        return current == obj.status.source_version

    async def value(self, obj: Managed, client: OrgClient) -> Source | None:
        """The value that the spec's source names, with a digest that the credential keys."""
        source = obj.spec.source(obj.metadata.namespace)
        if source is None:
            return None
        holder = await self.read(source, Reason.SOURCE_UNAVAILABLE)
        value = holder.data[source.key]
        digest = client.digest(obj.metadata.uid, value)
        sensitive = source.ref.kind == SECRET
        return Source(value, digest, holder.uid, holder.resource_version, source.key, sensitive)

    async def read(self, source: SourceRef, missing: Reason) -> SecretData:
        holder = await self._holders[source.ref.kind].read(source.ref.key)
        if holder is None:
            raise Waiting(missing, f"{source.ref} does not exist")
        if source.key not in holder.data:
            raise Waiting(missing, f"{source.ref} has no key {source.key}")
        return holder
