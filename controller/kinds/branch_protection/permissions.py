"""What managing a branch protection rule takes."""

from controller.kinds.shared.permissions import ADMINISTRATION, MEMBERS, READ, WRITE
from controller.lifecycle.permissions import Feature, Need, Permissions, Plan, When

_NAMES_A_TEAM = When("a `teamSlug`", lambda spec: any(it.team_slug for it in spec.named))

PERMISSIONS = Permissions(
    needs=(
        Need(ADMINISTRATION, WRITE, READ),
        Need(MEMBERS, READ, READ, _NAMES_A_TEAM),
        Need(MEMBERS, READ, READ, without="a rule that lists a team cannot be edited"),
    ),
    features=(Feature("Protected branches", Plan.TEAM, unless_public=True),),
)
