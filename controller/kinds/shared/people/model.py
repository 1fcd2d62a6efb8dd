"""The fields of the kinds that stand for one user, somewhere."""

from typing import Annotated, Literal, Protocol

from controller.api.base import ManagedSpec, ManagedStatus
from controller.api.fields import FIXED, PINNED, Text, doc
from controller.api.model import POLICY_COLUMN, Column

UserId = Annotated[int, PINNED, doc("The user's ID in GitHub. It outlives a change of login.")]
Login = Annotated[str, PINNED, doc("The user's login, as last seen.")]
InvitationPending = Annotated[bool, doc("Whether an invitation is open.")]
InvitationsSent = Annotated[int, doc("Invitations sent in a row that nobody accepted.")]

# The values of a team membership's `status.state` for a user who is not in the team.
ABSENT, INVITED = "absent", "invited"

USERNAME_COLUMN = Column("Username", ".spec.username")
PENDING_COLUMN = Column("Pending", ".status.invitationPending", "boolean")
MEMBERSHIP_COLUMNS = (
    USERNAME_COLUMN,
    Column("Role", ".status.role"),
    PENDING_COLUMN,
    POLICY_COLUMN,
)


class Invitable(Protocol):
    """A status that records a user, and the invitations sent to them."""

    @property
    def username(self) -> str: ...

    @property
    def user_id(self) -> int: ...

    @property
    def invitation_pending(self) -> bool: ...

    @property
    def invitations_sent(self) -> int: ...


class MembershipSpec(ManagedSpec, frozen=True, kw_only=True):
    username: Annotated[Text, FIXED, doc("The user's login, in any letter case.")]
    deletion_policy: Annotated[
        Literal["Orphan", "Revoke"],
        doc("What deleting this object does: leave the membership, or end it."),
    ] = "Orphan"

    @property
    def external_name(self) -> str:
        return self.username


class MembershipStatus(ManagedStatus, frozen=True, kw_only=True):
    username: Login = ""
    user_id: UserId = 0
    state: Annotated[str, doc("`active`, or `pending` while an invitation is open.")] = ""
    role: Annotated[str, doc("The user's role, as last seen.")] = ""
    invitation_pending: InvitationPending = False
    invitations_sent: InvitationsSent = 0

    @property
    def has_identity(self) -> bool:
        return bool(self.role)

    @property
    def seen_as_member(self) -> bool:
        return self.state in ("active", ABSENT)

    @property
    def external_id(self) -> int:
        return self.user_id
