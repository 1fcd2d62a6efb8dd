"""What managing a member takes, and keeping one out."""

from controller.kinds.shared.people import permissions as people
from controller.kinds.shared.permissions import ADMINISTRATION, READ, WRITE
from controller.lifecycle.permissions import Need, Permissions, When

PERMISSIONS = Permissions(
    needs=(
        *people.PERMISSIONS.needs,
        Need(ADMINISTRATION, WRITE, READ, When("`absent`", lambda spec: spec.absent)),
    )
)
