"""Mirrors health to the Operator Lifecycle Manager, which holds an upgrade until it is safe."""

from typing import Any

import msgspec
import structlog

from controller.api.operator_status import HEALTHY, UPGRADEABLE, OperatorStatus
from controller.clock import now
from controller.kube.client import KubeClient
from controller.kube.errors import KubeError, decode_response
from controller.kube.objects import Key, ObjectMeta, Resource

log = structlog.get_logger()

NAME_VARIABLE = "OPERATOR_CONDITION_NAME"
RESOURCE = Resource("operators.coreos.com", "v2", "operatorconditions", "OperatorCondition")
RETRY_AFTER = 5.0

_MIRRORED = (UPGRADEABLE, HEALTHY)
_COMPARED = ("type", "status", "reason", "message")


class _Spec(msgspec.Struct):
    conditions: list[dict[str, Any]] = []


class _OperatorCondition(msgspec.Struct):
    metadata: ObjectMeta
    spec: _Spec = msgspec.field(default_factory=_Spec)


class Mirror:
    def __init__(self, client: KubeClient, key: Key, interval: float) -> None:
        self._client = client
        self._key = key
        self._interval = interval
        self._mirrored: list[tuple[Any, ...]] = []
        self._look_again_at = 0.0
        self._complaint = ""

    async def update(self, status: OperatorStatus) -> None:
        wanted = [msgspec.to_builtins(c) for c in status.conditions if c.type in _MIRRORED]
        if _gist(wanted) == self._mirrored and now() < self._look_again_at:
            return
        # Book a retry before writing, since the write may fail or be cancelled.
        self._mirrored, self._look_again_at = _gist(wanted), now() + RETRY_AFTER
        try:
            await self._write(wanted)
        except KubeError as error:
            if str(error) != self._complaint:
                log.warning("Cannot update the OperatorCondition", error=str(error))
            self._complaint = str(error)
        else:
            self._look_again_at, self._complaint = now() + self._interval, ""

    async def _write(self, wanted: list[dict[str, Any]]) -> None:
        body = await self._client.get(RESOURCE, self._key)
        current = decode_response(body, _OperatorCondition)
        held = current.spec.conditions
        if _gist([each for each in held if each.get("type") in _MIRRORED]) == _gist(wanted):
            return
        # Leave out `observedGeneration`: it counts our object's edits, not the OperatorCondition's.
        ours = [{k: v for k, v in each.items() if k != "observedGeneration"} for each in wanted]
        others = [each for each in held if each.get("type") not in _MIRRORED]
        patch = {
            "metadata": {"resourceVersion": current.metadata.resource_version},
            "spec": {"conditions": [*others, *ours]},
        }
        await self._client.merge_patch(RESOURCE, self._key, patch)


def _gist(conditions: list[dict[str, Any]]) -> list[tuple[Any, ...]]:
    return sorted(tuple(each.get(name, "") for name in _COMPARED) for each in conditions)
