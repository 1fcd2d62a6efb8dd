"""What managing the organisation's settings takes."""

from controller.kinds.shared.permissions import METADATA, ORGANIZATION_ADMINISTRATION, READ, WRITE
from controller.lifecycle.permissions import Feature, Need, Permissions, Plan, When

PERMISSIONS = Permissions(
    needs=(
        Need(ORGANIZATION_ADMINISTRATION, WRITE, READ),
        Need(METADATA, READ, READ, When("`selectedRepositoryRefs`", lambda it: any(it.uses("")))),
    ),
    features=(
        Feature(
            "Letting members create internal repositories",
            Plan.ENTERPRISE,
            When(
                "`membersCanCreateInternalRepositories: true`",
                lambda spec: bool(spec.members_can_create_internal_repositories),
            ),
        ),
        Feature(
            "Letting members create private repositories and no public ones",
            Plan.ENTERPRISE,
            When(
                "`membersCanCreatePublicRepositories: false` with private ones allowed",
                lambda spec: (
                    spec.members_can_create_public_repositories is False
                    and bool(spec.members_can_create_private_repositories)
                ),
            ),
        ),
    ),
)
