"""What managing a repository's ruleset takes."""

from controller.kinds.shared.permissions import ADMINISTRATION, METADATA, NONE, READ, WRITE
from controller.kinds.shared.rulesets.permissions import BYPASS_ACTORS, EVALUATING
from controller.lifecycle.permissions import Feature, Need, Permissions, Plan, When

PERMISSIONS = Permissions(
    needs=(
        Need(METADATA, READ, READ),
        Need(ADMINISTRATION, WRITE, NONE),
        # GitHub shows them only to a credential that may edit the ruleset.
        Need(
            ADMINISTRATION,
            WRITE,
            WRITE,
            When("`bypassActors`", lambda spec: spec.bypass_actors is not None),
        ),
        *BYPASS_ACTORS,
    ),
    features=(Feature("Rulesets", Plan.TEAM, unless_public=True), EVALUATING),
)
