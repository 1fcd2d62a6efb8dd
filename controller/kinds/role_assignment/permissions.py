"""What managing the assignment of an organisation role takes."""

from controller.kinds.shared.permissions import MEMBERS, ORGANIZATION_ROLES, READ, WRITE
from controller.lifecycle.permissions import Need, Permissions

PERMISSIONS = Permissions(
    needs=(Need(MEMBERS, WRITE, READ, classic="admin:org"), Need(ORGANIZATION_ROLES, READ, READ))
)
