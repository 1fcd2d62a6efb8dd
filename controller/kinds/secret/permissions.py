"""What managing an Actions secret takes."""

from controller.kinds.shared.actions.permissions import by_target
from controller.kinds.shared.permissions import ORGANIZATION_SECRETS, SECRETS

PERMISSIONS = by_target(SECRETS, ORGANIZATION_SECRETS)
