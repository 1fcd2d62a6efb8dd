"""What managing a hook takes."""

from controller.kinds.shared.permissions import HOOKS, ORGANIZATION_HOOKS, READ, WRITE
from controller.kinds.shared.targets import IN_ORGANIZATION, IN_REPOSITORY
from controller.lifecycle.permissions import Need, Permissions

PERMISSIONS = Permissions(
    needs=(
        Need(HOOKS, WRITE, READ, IN_REPOSITORY),
        Need(ORGANIZATION_HOOKS, WRITE, READ, IN_ORGANIZATION),
    )
)
