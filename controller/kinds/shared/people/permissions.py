"""What managing members, teams and who is in them takes."""

from controller.kinds.shared.permissions import MEMBERS, READ, WRITE
from controller.lifecycle.permissions import Need, Permissions

PERMISSIONS = Permissions(needs=(Need(MEMBERS, WRITE, READ),))
