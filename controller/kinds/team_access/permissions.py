"""What managing a team's role on a repository takes."""

from controller.kinds.shared.access.permissions import CUSTOM_ROLES, GRANTS
from controller.kinds.shared.permissions import MEMBERS, READ
from controller.lifecycle.permissions import Need, Permissions

PERMISSIONS = Permissions(needs=(*GRANTS, Need(MEMBERS, READ, READ)), features=(CUSTOM_ROLES,))
