"""The fields of the kinds that stand for one user, somewhere."""

from typing import Annotated, Any, ClassVar, Literal, Protocol

from msgspec import field
from msgspec.structs import replace

from controller.api.base import ManagedSpec, ManagedStatus, Named
from controller.api.fields import PINNED, Id, Text, doc
from controller.api.identity import USER_ACTOR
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


Username = Annotated[
    Text, doc("The user's login, in any letter case. An edit must mean the same user.")
]
UserPin = Annotated[
    Id | None,
    doc("Pins the user by GitHub's ID. Editing it applies the deletion policy to the old one."),
]


class NamesUser:
    """The methods of a spec that has a `username` and a `user_id`."""

    __slots__ = ()
    actor_sort: ClassVar[str] = USER_ACTOR
    pin_field: ClassVar[str] = "spec.userID"

    @property
    def external_name(self: Any) -> str:
        return str(self.username)

    @property
    def pin(self: Any) -> int:
        return int(self.user_id or 0)

    def pinned_to(self: Any, external_id: int) -> Any:
        return replace(self, user_id=external_id)

    def naming(self: Any, name: str) -> Any:
        return replace(self, username=name)


class RecordsUser:
    """The methods of a status that has a `username` and a `user_id`."""

    __slots__ = ()

    @property
    def external_id(self: Any) -> int:
        return int(self.user_id)

    @property
    def actor(self: Any) -> Named:
        return Named(self.user_id, self.username)

    def with_actor(self: Any, actor: Named) -> Any:
        return replace(self, user_id=actor.id, username=actor.name)


class MembershipSpec(NamesUser, ManagedSpec, frozen=True, kw_only=True):
    username: Username
    user_id: UserPin = field(default=None, name="userID")
    deletion_policy: Annotated[
        Literal["Orphan", "Revoke"],
        doc("What deleting this object does: leave the membership, or end it."),
    ] = "Orphan"


class MembershipStatus(RecordsUser, ManagedStatus, frozen=True, kw_only=True):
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
