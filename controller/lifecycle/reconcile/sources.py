"""Reads the values of secrets and variables: from a Secret, a ConfigMap or the spec itself."""

import asyncio
from collections.abc import Callable
from typing import Any

from controller.api.base import Managed
from controller.api.provider import Provider
from controller.api.reasons import Reason
from controller.api.references import CONFIG_MAP, SECRET, SourceRef
from controller.github.pool import OrgClient
from controller.github.writes.actions import MAX_VALUE_BYTES
from controller.kube.objects import PartialObject
from controller.lifecycle.kind import Source
from controller.lifecycle.object_cache import ObjectCache
from controller.lifecycle.problems import Retrying, Waiting, invalid
from controller.runtime.informer import Informer
from controller.runtime.secrets import SecretData, Secrets

SYNC_PATIENCE = 10.0


class Sources:
    """ConfigMaps are watched only once a variable uses one, so others need no role for them."""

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

    async def value(self, obj: Managed, connection: OrgClient) -> Source | None:
        source = obj.spec.source(obj.metadata.namespace)
        if source is None:
            return inline_source(obj)
        holder = await self.read(source, Reason.SOURCE_UNAVAILABLE)
        value = checked(holder.data[source.key])
        digest = connection.digest(obj.metadata.uid, value)
        sensitive = source.ref.kind == SECRET
        return Source(value, digest, holder.uid, holder.resource_version, source.key, sensitive)

    async def read(self, source: SourceRef, missing: Reason) -> SecretData:
        holder = await self._holders[source.ref.kind].read(source.ref.key)
        if holder is None:
            raise Waiting(missing, f"{source.ref} does not exist")
        if source.key not in holder.data:
            raise Waiting(missing, f"{source.ref} has no key {source.key}")
        return holder


def inline_source(obj: Managed) -> Source | None:
    text = obj.spec.inline_value
    if text is None:
        return None
    return Source(checked(text.encode(), "spec.value"), "", sensitive=False)


def checked(value: bytes, field: str = "spec.valueFrom") -> bytes:
    if len(value) > MAX_VALUE_BYTES:
        raise invalid(f"{field}: the value is over GitHub's limit of {MAX_VALUE_BYTES // 1024} KB")
    return value


def refuse_credential_as_source(cache: ObjectCache, obj: Managed) -> None:
    source = obj.spec.source(obj.metadata.namespace)
    if source and any(source in _own_keys(each) for each in cache.providers()):
        raise invalid("spec.valueFrom.secretKeyRef: this key is a provider's credential")


def _own_keys(provider: Provider) -> list[SourceRef]:
    keys = provider.spec.credentials.secret, provider.spec.webhook_secret_ref
    return [key.source for key in keys if key]
