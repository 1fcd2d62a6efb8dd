from tests.kinds.secret.case import Secret
from tests.kinds.shared.actions import InOrganization, InRepository


class DependabotSecret(Secret):
    kind = "GitHubDependabotSecret"
    finalizer = "dependabot-secret-finalizer"
    service, dumped_as = "dependabot", "dependabot_secrets"


class OfRepository(InRepository, DependabotSecret):
    id = "repository-dependabot-secret"


class OfOrganization(InOrganization, DependabotSecret):
    id = "organization-dependabot-secret"


CASES = (OfRepository, OfOrganization)
