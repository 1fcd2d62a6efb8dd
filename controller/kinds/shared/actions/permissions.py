"""What managing a secret or a variable takes, which depends on its target."""

from controller.api.references import ENVIRONMENT
from controller.kinds.shared.permissions import ACTIONS, ENVIRONMENTS, METADATA, READ, WRITE
from controller.kinds.shared.targets import IN_ORGANIZATION, IN_REPOSITORY
from controller.lifecycle.permissions import Need, Permission, Permissions, When

_IN_ENVIRONMENT = When(
    "`target.environmentRef`", lambda spec: bool(spec.target.environment_ref), ENVIRONMENT
)
_SELECTS = When(
    "`selectedRepositoryRefs`",
    lambda spec: bool(
        spec.target.organization and spec.target.organization.selected_repository_refs
    ),
)
_OF_ENVIRONMENTS = (
    Need(ENVIRONMENTS, WRITE, READ, _IN_ENVIRONMENT),
    # To find the environment.
    Need(ACTIONS, READ, READ, _IN_ENVIRONMENT),
)


def by_target(
    in_repository: Permission, in_organization: Permission, *, environments: bool = True
) -> Permissions:
    return Permissions(
        needs=(
            Need(in_repository, WRITE, READ, IN_REPOSITORY),
            *(_OF_ENVIRONMENTS if environments else ()),
            Need(in_organization, WRITE, READ, IN_ORGANIZATION),
            Need(METADATA, READ, READ, _SELECTS),
        )
    )
