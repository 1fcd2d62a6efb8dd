"""What managing an organisation's ruleset takes."""

from controller.kinds.shared.permissions import METADATA, ORGANIZATION_ADMINISTRATION, READ, WRITE
from controller.kinds.shared.rulesets.permissions import BYPASS_ACTORS, EVALUATING
from controller.lifecycle.permissions import Feature, Need, Permissions, Plan, When

PERMISSIONS = Permissions(
    needs=(
        # Even to read them.
        Need(ORGANIZATION_ADMINISTRATION, WRITE, WRITE),
        Need(
            METADATA,
            READ,
            READ,
            When("`repositoryRefs`", lambda spec: bool(spec.conditions.repository_refs)),
        ),
        *BYPASS_ACTORS,
    ),
    features=(Feature("Organisation rulesets", Plan.TEAM), EVALUATING),
)
