"""What managing a secret or a variable takes, which depends on its target."""

from controller.kinds.shared.permissions import ACTIONS, ENVIRONMENTS, METADATA, READ, WRITE
from controller.lifecycle.permissions import Need, Permission, Permissions, When

_IN_REPOSITORY = When("`target.repositoryRef`", lambda spec: bool(spec.target.repository_ref))
_IN_ENVIRONMENT = When("`target.environmentRef`", lambda spec: bool(spec.target.environment_ref))
_IN_ORGANIZATION = When("`target.organization`", lambda spec: bool(spec.target.organization))
_SELECTS = When(
    "`selectedRepositoryRefs`",
    lambda spec: bool(
        spec.target.organization and spec.target.organization.selected_repository_refs
    ),
)


def by_target(in_repository: Permission, in_organization: Permission) -> Permissions:
    return Permissions(
        needs=(
            Need(in_repository, WRITE, READ, _IN_REPOSITORY),
            Need(ENVIRONMENTS, WRITE, READ, _IN_ENVIRONMENT),
            # To find the environment.
            Need(ACTIONS, READ, READ, _IN_ENVIRONMENT),
            Need(in_organization, WRITE, READ, _IN_ORGANIZATION),
            Need(METADATA, READ, READ, _SELECTS),
        )
    )
