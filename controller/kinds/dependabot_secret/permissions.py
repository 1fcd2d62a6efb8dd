"""What managing a Dependabot secret takes."""

from controller.kinds.shared.actions.permissions import by_target
from controller.kinds.shared.permissions import DEPENDABOT_SECRETS, ORGANIZATION_DEPENDABOT_SECRETS

PERMISSIONS = by_target(DEPENDABOT_SECRETS, ORGANIZATION_DEPENDABOT_SECRETS, environments=False)
