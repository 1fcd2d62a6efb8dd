"""The `crds` command, and the list of everything that the operator defines."""

from typing import Any

from controller.api import operator_status, provider
from controller.api.crd import model_crd
from controller.api.model import Model
from controller.kinds import KINDS, POLICY

MODELS: tuple[Model[Any, Any], ...] = (provider.MODEL, POLICY, *(kind.model for kind in KINDS))


def definitions() -> list[dict[str, Any]]:
    return [*map(model_crd, MODELS), operator_status.definition()]
