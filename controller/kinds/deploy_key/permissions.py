"""What managing a deploy key takes."""

from controller.kinds.shared.permissions import ADMINISTRATION, READ, WRITE
from controller.lifecycle.permissions import Need, Permissions

PERMISSIONS = Permissions(needs=(Need(ADMINISTRATION, WRITE, READ),))
