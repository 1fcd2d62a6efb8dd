"""What managing an Actions variable takes."""

from controller.kinds.shared.actions.permissions import by_target
from controller.kinds.shared.permissions import ORGANIZATION_VARIABLES, VARIABLES

PERMISSIONS = by_target(VARIABLES, ORGANIZATION_VARIABLES)
