"""What a team's and a user's role on a repository both take."""

from controller.github.state import ROLES, role_named
from controller.kinds.shared.permissions import (
    ADMINISTRATION,
    ORGANIZATION_ADMINISTRATION,
    READ,
    WRITE,
)
from controller.lifecycle.permissions import Feature, Need, Plan, When

_BUILT_IN = (*ROLES, "triage_plus")
_CUSTOM = When("a custom role", lambda spec: role_named(spec.permission) not in _BUILT_IN)

GRANTS = (
    Need(ADMINISTRATION, WRITE, READ),
    Need(
        ORGANIZATION_ADMINISTRATION,
        READ,
        READ,
        _CUSTOM,
        without="a misspelt role is found only by GitHub's refusal",
        classic="repo",
    ),
)
CUSTOM_ROLES = Feature("Custom repository roles", Plan.ENTERPRISE, _CUSTOM)
