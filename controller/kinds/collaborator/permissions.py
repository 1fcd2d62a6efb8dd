"""What managing a user's role on a repository takes."""

from controller.kinds.shared.access.permissions import CUSTOM_ROLES, GRANTS
from controller.kinds.shared.permissions import MEMBERS, ORGANIZATION_ADMINISTRATION, READ
from controller.lifecycle.permissions import Need, Permissions

PERMISSIONS = Permissions(
    needs=(
        *GRANTS,
        Need(MEMBERS, READ, READ, without="a higher role from a team or ownership reads as drift"),
        Need(
            ORGANIZATION_ADMINISTRATION,
            READ,
            READ,
            without="collaborators are not read in bulk, and a higher role hides the direct one",
        ),
    ),
    features=(CUSTOM_ROLES,),
)
