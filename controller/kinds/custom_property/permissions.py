"""What managing the definition of a custom property takes."""

from controller.kinds.shared.permissions import ORGANIZATION_CUSTOM_PROPERTIES, READ
from controller.lifecycle.permissions import Level, Need, Permissions

PERMISSIONS = Permissions(needs=(Need(ORGANIZATION_CUSTOM_PROPERTIES, Level.ADMIN, READ),))
