"""The GitHubRepositoryTeamAccess resource."""

from collections.abc import Iterator
from typing import Annotated

from controller.api.base import Access
from controller.api.fields import (
    FIXED,
    PINNED,
    Text,
    doc,
)
from controller.api.model import POLICY_COLUMN, REPOSITORY_COLUMN, Column, Model
from controller.api.references import Ref, team_slug_ref
from controller.kinds.shared.access.model import (
    ACCESS_REASONS,
    PERMISSION_COLUMN,
    AccessSpec,
    AccessStatus,
)


class TeamAccessSpec(AccessSpec, frozen=True, kw_only=True):
    team_slug: Annotated[
        Text, FIXED, doc("Slug of any team in the organisation. It needs no GitHubTeam.")
    ]

    @property
    def external_name(self) -> str:
        return self.team_slug

    @property
    def access(self) -> Access:
        return Access(to_its_repository=True)

    def uses(self, namespace: str) -> Iterator[Ref]:
        yield team_slug_ref(self.team_slug)


class TeamAccessStatus(AccessStatus, frozen=True, kw_only=True):
    team_slug: Annotated[str, doc("The team's slug, as last seen.")] = ""
    team_id: Annotated[int, PINNED, doc("The team's ID in GitHub. It outlives a rename.")] = 0

    @property
    def external_id(self) -> int:
        return self.team_id


MODEL = Model(
    kind="GitHubRepositoryTeamAccess",
    plural="githubrepositoryteamaccesses",
    short_name="ghteamaccess",
    description="One team's role on one repository.",
    finalizer_name="team-access-finalizer",
    spec=TeamAccessSpec,
    status=TeamAccessStatus,
    core=True,
    reasons=ACCESS_REASONS,
    columns=(
        REPOSITORY_COLUMN,
        Column("Team", ".spec.teamSlug"),
        PERMISSION_COLUMN,
        POLICY_COLUMN,
    ),
)
