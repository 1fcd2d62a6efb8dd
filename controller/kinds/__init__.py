"""The registry. Each kind is a folder, and all else in the program learns of it from here.

In a folder, `model.py` is the custom resource, `remote.py` GitHub's side of it, `kind.py` how the
two are compared, `discover.py` how GitHub's side is listed and written as a spec, and
`permissions.py` what all that takes of the credential.
"""

from controller.api import policy
from controller.kinds.branch_protection.kind import KIND as BRANCH_PROTECTION
from controller.kinds.collaborator.kind import KIND as COLLABORATOR
from controller.kinds.custom_property.kind import KIND as CUSTOM_PROPERTY
from controller.kinds.dependabot_secret.kind import KIND as DEPENDABOT_SECRET
from controller.kinds.deploy_key.kind import KIND as DEPLOY_KEY
from controller.kinds.environment.kind import KIND as ENVIRONMENT
from controller.kinds.member.kind import KIND as MEMBER
from controller.kinds.organization.kind import KIND as ORGANIZATION
from controller.kinds.organization_ruleset.kind import KIND as ORGANIZATION_RULESET
from controller.kinds.repository.in_policies import Settings
from controller.kinds.repository.kind import KIND as REPOSITORY
from controller.kinds.role_assignment.kind import KIND as ROLE_ASSIGNMENT
from controller.kinds.ruleset.kind import KIND as RULESET
from controller.kinds.secret.kind import KIND as SECRET
from controller.kinds.team.kind import KIND as TEAM
from controller.kinds.team_access.kind import KIND as TEAM_ACCESS
from controller.kinds.team_membership.kind import KIND as TEAM_MEMBERSHIP
from controller.kinds.variable.kind import KIND as VARIABLE
from controller.kinds.webhook.kind import KIND as WEBHOOK
from controller.lifecycle.kind import AnyKind

# `plan` goes in this order, so a kind comes after those that it lives in or refers to.
KINDS: tuple[AnyKind, ...] = (
    MEMBER,
    TEAM,
    TEAM_MEMBERSHIP,
    ROLE_ASSIGNMENT,
    CUSTOM_PROPERTY,
    REPOSITORY,
    ORGANIZATION,
    TEAM_ACCESS,
    COLLABORATOR,
    RULESET,
    ORGANIZATION_RULESET,
    DEPLOY_KEY,
    WEBHOOK,
    ENVIRONMENT,
    BRANCH_PROTECTION,
    SECRET,
    VARIABLE,
    DEPENDABOT_SECRET,
)

POLICY = policy.model(
    Settings, sorted(each.model.kind for each in KINDS if REPOSITORY.model.kind in each.lives_in)
)
