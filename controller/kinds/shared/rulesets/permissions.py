"""What a ruleset takes at either level, beside the right to write it."""

from controller.kinds.shared.permissions import MEMBERS, ORGANIZATION_ADMINISTRATION, READ
from controller.lifecycle.permissions import Feature, Need, Plan, When

BYPASS_ACTORS = (
    Need(
        MEMBERS,
        READ,
        READ,
        When("a `teamSlug`", lambda spec: any(it.team_slug for it in spec.bypass_actors or ())),
    ),
    Need(
        ORGANIZATION_ADMINISTRATION,
        READ,
        READ,
        When("an `appSlug`", lambda spec: any(it.app_slug for it in spec.bypass_actors or ())),
        without="a private App is not found",
    ),
)
EVALUATING = Feature(
    "Rulesets that only evaluate",
    Plan.ENTERPRISE,
    When("`enforcement: evaluate`", lambda spec: spec.enforcement == "evaluate"),
)
