"""The GitHubRepositoryCollaborator resource."""

from collections.abc import Hashable, Iterator
from typing import Annotated

from msgspec import field

from controller.api.base import Access, Fact
from controller.api.fields import (
    doc,
)
from controller.api.model import POLICY_COLUMN, REPOSITORY_COLUMN, Model
from controller.kinds.shared.access.model import (
    ACCESS_REASONS,
    PERMISSION_COLUMN,
    AccessSpec,
    AccessStatus,
)
from controller.kinds.shared.people.model import (
    PENDING_COLUMN,
    USERNAME_COLUMN,
    InvitationPending,
    InvitationsSent,
    Login,
    NamesUser,
    RecordsUser,
    UserId,
    Username,
    UserPin,
)
from controller.kinds.shared.people.tags import ACCESS, user_tags

WAS_MEMBER = Fact(
    "SeenAsMember",
    "the user has been a member of the organisation, so if they leave it they are not invited back",
)


class CollaboratorSpec(NamesUser, AccessSpec, frozen=True, kw_only=True):
    username: Username
    user_id: UserPin = field(default=None, name="userID")

    @property
    def access(self) -> Access:
        return Access(self.username, to_its_repository=True)

    def tags(self) -> Iterator[Hashable]:
        return user_tags(ACCESS, self.username)


class CollaboratorStatus(RecordsUser, AccessStatus, frozen=True, kw_only=True):
    username: Login = ""
    user_id: UserId = 0
    invitation_pending: InvitationPending = False
    invitation_id: Annotated[int, doc("The open invitation's ID in GitHub.")] = 0
    invitation_void: Annotated[
        bool, doc("The last invitation expired or was withdrawn, so another may be sent.")
    ] = False
    invitations_sent: InvitationsSent = 0

    def tags(self) -> Iterator[Hashable]:
        return user_tags(ACCESS, self.username, self.user_id)


MODEL = Model(
    kind="GitHubRepositoryCollaborator",
    plural="githubrepositorycollaborators",
    short_name="ghcollab",
    description="One user's direct role on one repository. An outsider is invited.",
    finalizer_name="collaborator-finalizer",
    spec=CollaboratorSpec,
    status=CollaboratorStatus,
    core=True,
    generable=True,
    reasons=ACCESS_REASONS,
    columns=(REPOSITORY_COLUMN, USERNAME_COLUMN, PERMISSION_COLUMN, PENDING_COLUMN, POLICY_COLUMN),
)
