"""The kinds, as `plan`, `audit` and `doctor` are given them."""

from controller.kinds import KINDS, POLICY
from controller.offline.applied import Registry

REGISTRY = Registry({kind.model.kind: kind for kind in KINDS}, POLICY)
