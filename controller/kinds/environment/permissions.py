"""What managing an environment takes."""

from controller.kinds.shared.permissions import ACTIONS, ADMINISTRATION, MEMBERS, NONE, READ, WRITE
from controller.lifecycle.permissions import Feature, Need, Permissions, Plan, When

_TEAM_REVIEWS = When("a `teamSlug`", lambda spec: any(it.team_slug for it in spec.reviewers or ()))

PERMISSIONS = Permissions(
    needs=(
        Need(ACTIONS, READ, READ),
        Need(ADMINISTRATION, WRITE, NONE),
        Need(MEMBERS, READ, READ, _TEAM_REVIEWS),
    ),
    features=(
        Feature("Environments", Plan.TEAM, unless_public=True),
        Feature(
            "Wait timers and required reviewers",
            Plan.ENTERPRISE,
            When(
                "`waitTimer` or `reviewers`", lambda spec: bool(spec.wait_timer or spec.reviewers)
            ),
            unless_public=True,
        ),
    ),
)
