"""GitHubRepositoryTeamAccess and GitHubRepositoryCollaborator: who may use a repository."""

from collections.abc import Iterator
from typing import Annotated, Literal

from controller.api.base import (
    InRepositorySpec,
    InRepositoryStatus,
    InvitationPending,
    InvitationsSent,
    Object,
    UserId,
)
from controller.api.fields import FIXED, Text, doc
from controller.api.model import (
    PENDING_COLUMN,
    POLICY_COLUMN,
    REPOSITORY_COLUMN,
    USERNAME_COLUMN,
    Column,
    Model,
    ReadyReasons,
)
from controller.api.references import Ref, team_slug_ref

_REASONS = ReadyReasons.of("Access", created="Configured")
_PERMISSION_COLUMN = Column("Permission", ".status.permission")


class AccessSpec(InRepositorySpec, frozen=True, kw_only=True):
    permission: Annotated[
        Text,
        doc(
            "`pull` or `read`, `triage`, `push` or `write`, `maintain`, `admin`, or a custom role."
        ),
    ]
    deletion_policy: Annotated[
        Literal["Orphan", "Revoke"],
        doc("What deleting this object does: leave the access, or take it away."),
    ] = "Orphan"


class AccessStatus(InRepositoryStatus, frozen=True, kw_only=True):
    permission: Annotated[str, doc("The role granted or offered, as last seen.")] = ""

    @property
    def has_identity(self) -> bool:
        return bool(self.permission)


class TeamAccessSpec(AccessSpec, frozen=True, kw_only=True):
    team_slug: Annotated[
        Text, FIXED, doc("Slug of any team in the organisation. It needs no GitHubTeam.")
    ]

    @property
    def external_name(self) -> str:
        return self.team_slug

    def references(self, namespace: str) -> Iterator[Ref]:
        yield self.parent(namespace)
        yield team_slug_ref(self.team_slug)


class TeamAccessStatus(AccessStatus, frozen=True, kw_only=True):
    team_slug: Annotated[str, doc("The team's slug, as last seen.")] = ""
    team_id: Annotated[int, doc("The team's ID in GitHub. It outlives a rename.")] = 0

    @property
    def external_id(self) -> int:
        return self.team_id


class CollaboratorSpec(AccessSpec, frozen=True, kw_only=True):
    username: Annotated[Text, FIXED, doc("The user's login, in any letter case.")]

    @property
    def external_name(self) -> str:
        return self.username


class CollaboratorStatus(AccessStatus, frozen=True, kw_only=True):
    username: Annotated[str, doc("The user's login, as last seen.")] = ""
    user_id: UserId = 0
    invitation_pending: InvitationPending = False
    invitation_id: Annotated[int, doc("The open invitation's ID in GitHub.")] = 0
    invitation_void: Annotated[
        bool, doc("The last invitation expired or was withdrawn, so another may be sent.")
    ] = False
    invitations_sent: InvitationsSent = 0

    @property
    def external_id(self) -> int:
        return self.user_id


TeamAccess = Object[TeamAccessSpec, TeamAccessStatus]
Collaborator = Object[CollaboratorSpec, CollaboratorStatus]

TEAM_ACCESS = Model(
    kind="GitHubRepositoryTeamAccess",
    plural="githubrepositoryteamaccesses",
    short_name="ghteamaccess",
    description="One team's role on one repository.",
    finalizer_name="team-access-finalizer",
    spec=TeamAccessSpec,
    status=TeamAccessStatus,
    reasons=_REASONS,
    columns=(
        REPOSITORY_COLUMN,
        Column("Team", ".spec.teamSlug"),
        _PERMISSION_COLUMN,
        POLICY_COLUMN,
    ),
)

COLLABORATOR = Model(
    kind="GitHubRepositoryCollaborator",
    plural="githubrepositorycollaborators",
    short_name="ghcollab",
    description="One user's direct role on one repository. An outsider is invited.",
    finalizer_name="collaborator-finalizer",
    spec=CollaboratorSpec,
    status=CollaboratorStatus,
    reasons=_REASONS,
    columns=(REPOSITORY_COLUMN, USERNAME_COLUMN, _PERMISSION_COLUMN, PENDING_COLUMN, POLICY_COLUMN),
)
